#include <longshot/pass.glsl>

const int BINS = 64;

#ifdef FRAGMENT_SHADER
readonly
#endif
buffer Counts {
    uint most;
    uint bins[BINS];
} counts;
