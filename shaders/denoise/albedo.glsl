// Light is filtered without the albedo, so that textures stay sharp. Black has none to divide by.
vec3 divisor(vec3 albedo) { return albedo + 0.005; }
