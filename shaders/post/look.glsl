// A look's curves and cube, in the rows of one image; `resident/color_table.rs` lays it out.

layout(set = 0, binding = 2) uniform sampler2D color_table;

const int CURVES_HEADER = 0, CUBE_HEADER = 2, FIRST_COLOR = 4;

vec4 table_entry(int index) { return texelFetch(color_table, ivec2(index & 4095, index >> 12), 0); }

int lattice_side(int header) { return int(table_entry(header).w); }

// The cell of a lattice that a colour is in, and where in that.
ivec3 lattice_cell(int header, vec3 color, out vec3 within) {
    float last = float(lattice_side(header) - 1);
    vec3 at = saturate((color - table_entry(header).rgb) * table_entry(header + 1).rgb) * last;
    vec3 cell = min(floor(at), last - 1.0);
    within = at - cell;
    return ivec3(cell);
}

vec3 through_curves(vec3 color) {
    vec3 within;
    ivec3 at = FIRST_COLOR + lattice_cell(CURVES_HEADER, color, within);
    vec3 below = vec3(table_entry(at.r).r, table_entry(at.g).g, table_entry(at.b).b);
    return mix(below, vec3(table_entry(at.r + 1).r, table_entry(at.g + 1).g, table_entry(at.b + 1).b), within);
}

vec3 cube_color(ivec3 point) {
    int side = lattice_side(CUBE_HEADER);
    return table_entry(FIRST_COLOR + lattice_side(CURVES_HEADER) + point.r + side * (point.g + side * point.b)).rgb;
}

// Mixes the corners of the tetrahedron that the colour is in, as the format asks, so that greys come from greys.
vec3 through_cube(vec3 color) {
    vec3 f;
    ivec3 cell = lattice_cell(CUBE_HEADER, color, f);
    ivec3 leads = ivec3(greaterThanEqual(f, f.yzx)), trails = 1 - leads.zxy;
    float most = max3(f), least = -max3(-f), middle = f.x + f.y + f.z - most - least;
    return cube_color(cell) * (1.0 - most) + cube_color(cell + min(leads, trails)) * (most - middle)
        + cube_color(cell + max(leads, trails)) * (middle - least) + cube_color(cell + 1) * least;
}
