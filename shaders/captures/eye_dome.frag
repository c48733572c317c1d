#version 450
// Eye-dome shading (Boucheny, 2009): a point is darker for each neighbour in the picture that stands before it, which
// shows shape without normals or lights.

layout(set = 0, binding = 0) uniform sampler2D colors;
layout(set = 0, binding = 1) uniform sampler2D depth;

layout(push_constant) uniform Dome {
    // A difference of stored depth is a slope, once it is divided by x times the neighbour's depth, plus y.
    vec2 run;
    int radius;
};

layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_depths;

// Past this slope, a neighbour is simply in front.
const float STEEPEST = 6.0;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), last = textureSize(depth, 0) - 1;
    vec4 color = texelFetch(colors, pixel, 0);
    if (color.a == 0.0) discard;
    float own = texelFetch(depth, pixel, 0).r, hidden = 0.0;
    const ivec2 AROUND[4] = ivec2[](ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1));
    for (int i = 0; i < 4; i++) {
        float other = max(texelFetch(depth, clamp(pixel + AROUND[i] * radius, ivec2(0), last), 0).r, own);
        hidden += min((other - own) / max(run.x * other + run.y, 1e-30), STEEPEST) / 4.0;
    }
    float strength = (color.a * 255.0 - 1.0) / 254.0;
    out_color = vec4(color.rgb * exp(-0.6 * strength * hidden), 1.0);
    out_depths = vec4(own, 1.0, 0.0, 1.0);
}
