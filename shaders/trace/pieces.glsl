// How a path meets a piece that has a surface shader. A clear one is a surface with a depth under it: light goes in
// and is absorbed on its way down and back at once, so rays from below and shadow rays pass it by, as in the rasteriser.

// What each metre of the path's present segment absorbs, if it has just gone into a clear piece.
vec3 murk = vec3(0.0);
// Whether the path's vertex is on one.
bool is_on_clear = false;

// The first clear piece that the view meets guides the denoiser, whatever lies beyond: its paths scatter too widely
// for what they find to be a guide. Light that comes from under it counts as diffuse, and keeps its own albedo.
struct ClearGuide {
    bool is_met;
    bool is_entered;
    vec3 normal;
    float depth;
    vec3 albedo;
} clear_guide = ClearGuide(false, false, vec3(0.0), 0.0, vec3(0.0));

// When a pixel's paths have ended.
void guide_by_clear() {
    if (!HAS_SHADERS || !clear_guide.is_met) return;
    vec3 light = found.diffuse + found.other;
    found.diffuse = light * float(clear_guide.is_entered);
    found.other = light - found.diffuse;
    found.diffuse_albedo = (found.diffuse_albedo + found.other_albedo) * float(clear_guide.is_entered);
    found.other_albedo = clear_guide.albedo;
    found.normal = clear_guide.normal;
    found.depth = clear_guide.depth;
}

// Paints the piece at `point`. Returns whether it is there for this ray.
bool paint_piece(float t, out Place at, out Paint paint) {
    is_on_clear = is_clear_piece();
    if (is_on_clear && !point.is_front) return false;
    at = piece_place(path.direction, 0.1 * t);
    if (is_on_clear && !IS_PROBING) {
        vec3 down = refract(path.direction, at.normal, 0.75);
        vec3 from = start_toward(at.position, point.normal, point.rounding, -point.normal);
        Hit below = first_hit(from, down, nothing_at(0.0), to_ground(from, down), false);
        at.depth = min(below.t * abs(dot(down, at.normal)), BOTTOMLESS);
    }
    paint = painted(point.drawable, at, clay(at.normal));
    return !is_on_clear || random_for(FOR_PASSING).y < paint.cover;
}

// Sends the path into a clear piece, or leaves it to be scattered by the surface `s`. Returns whether it went in.
bool enters(Place at, Paint paint, out Surface s) {
    vec3 seen = is_on_clear && !IS_PROBING ? seen_under(paint, at, at.depth) : vec3(0.0);
    s = piece_surface(at, paint, seen);
    if (!is_on_clear || IS_PROBING) return false;
    float reflected = max3(response_of(s).specular), through = max3(seen) * (1.0 - reflected);
    // What lies under water is mostly far darker than the sky that it reflects.
    float chance = min(sqrt(through) / (sqrt(through) + 2.5 * sqrt(reflected + max3(s.base_color)) + 1e-9), 0.8);
    bool goes_in = random_for(FOR_PASSING).x < chance;
    if (path.guided_bounces == 0u && !clear_guide.is_met) {
        clear_guide = ClearGuide(true, goes_in, s.normal, path.travelled, path.throughput * (reflected + s.base_color));
    }
    if (!goes_in) {
        path.throughput /= 1.0 - chance;
        return false;
    }
    vec3 bent = refract(path.direction, s.normal, 1.0 / paint.ior);
    bent = dot(bent, point.normal) < 0.0 ? bent : reflect(bent, point.normal);
    murk = paint.absorption * (way_for_depth(bent, at.normal) * max(-dot(bent, at.normal), 0.1));
    path.throughput *= paint.clear * (1.0 - reflected) / chance;
    path.origin = start_toward(at.position, point.normal, point.rounding, bent);
    path.direction = bent;
    path.passed = nothing_at(0.0);
    path.density = FAR;
    path.sun_met = path.lamp_met = vec3(0.0);
    path.bounces++;
    if (path.guided_bounces > 0u) path.guided_bounces++;
    return true;
}
