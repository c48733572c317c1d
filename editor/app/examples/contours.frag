#version 450
#include <longshot/pass.glsl>

void main() {
    float height = surface_position(uv).y - pass.placement[3].y - params.speed * pass.time;
    float lines = height / params.spacing, crowding = fwidth(lines);
    float pixels_off = abs(lines - round(lines)) / max(crowding, 1e-6);
    // Level floors have no lines, and where lines would crowd together they fade.
    float fade = smoothstep(1e-5, 1e-4, crowding) * (1.0 - smoothstep(0.15, 0.3, crowding));
    float ink = saturate(params.width + 0.5 - pixels_off) * fade * float(is_surface(uv));
    out_color = vec4(mix(texture(radiance, uv).rgb, params.color, ink), 1.0);
}
