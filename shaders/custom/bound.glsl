// The thing that is being drawn in pieces; mirrors `custom/things.rs`.
layout(constant_id = 4) const uint KIND = 0u;

layout(set = 1, binding = 0) uniform Thing {
    uint id;
    float time;
    uvec4 words[1023];
} thing;

#define WORDS(index) thing.words[index]
#define IS_KIND(kind, wanted) (KIND == wanted)
