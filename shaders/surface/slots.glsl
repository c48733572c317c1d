// A material's textures. Whoever includes this says how one is read, with SLOT_TEXEL(slot).

// Declares a function that reads a slot's texture: white if the material has none. A texture of one or
// two numbers keeps them first (see `textures/reading.rs`), and `channels` puts them where glTF has them.
#define SLOT(name, slot, channels) \
    vec4 name##_texel() { return FILLS(slot) ? SLOT_TEXEL(slot).channels : vec4(1.0); }

const int NORMAL_SLOT = 2, CLEARCOAT_NORMAL_SLOT = 7, ANISOTROPY_SLOT = 14;

SLOT(base_color, 0, rgba)
SLOT(metallic_roughness, 1, rrgg)
SLOT(normal, NORMAL_SLOT, rggg)
SLOT(occlusion, 3, rrrr)
SLOT(emissive, 4, rgba)
SLOT(clearcoat, 5, rrrr)
SLOT(clearcoat_roughness, 6, rrrr)
SLOT(clearcoat_normal, CLEARCOAT_NORMAL_SLOT, rggg)
SLOT(sheen_color, 8, rgba)
SLOT(sheen_roughness, 9, rrrr)
SLOT(specular, 10, rrrr)
SLOT(specular_color, 11, rgba)
SLOT(transmission, 12, rrrr)
SLOT(thickness, 13, rrrr)
SLOT(anisotropy, ANISOTROPY_SLOT, rgba)
SLOT(iridescence, 15, rrrr)
SLOT(iridescence_thickness, 16, rrrr)

// A wireframe shows every edge, also those that run through a hole.
bool is_cut_out(float alpha) {
    return (IS_MASKED || IS_BLENDED) && DEBUG_VIEW != DEBUG_WIREFRAME && alpha < material.alpha_cutoff;
}
