// The switches that specialise a pipeline; mirrors `features.rs`. The driver removes what is switched off.
#ifndef FEATURES_GLSL
#define FEATURES_GLSL

layout(constant_id = 0) const uint SURFACE = 0u;
// A bit for each texture slot that the material fills.
layout(constant_id = 1) const uint TEXTURES = 0u;
layout(constant_id = 2) const uint LIGHTING = 0u;
layout(constant_id = 3) const uint SUNS = 0u;
const uint ANY_SUNS = 255u;
#define SUN_COUNT (SUNS == ANY_SUNS ? frame.sun_count : SUNS)

#define HAS(flags, bit) ((flags & (1u << bit)) != 0u)

#ifdef TRACED
// A ray can meet any surface, so the constants say what some have, and these what the one that it met has.
uint surface_features, surface_textures;
#define USES(bit) (HAS(TRACED_FEATURES, bit) && HAS(SURFACE, bit) && HAS(surface_features, bit))
#define FILLS(slot) (HAS(TRACED_SLOTS, slot) && HAS(TEXTURES, slot) && HAS(surface_textures, slot))
const uint SEEN_THROUGH_FEATURES = 1u << 6 | 1u << 7 | 1u << 14, VOLUME_FEATURE = 1u << 15;
#else
#define USES(bit) HAS(SURFACE, bit)
#define FILLS(slot) HAS(TEXTURES, slot)
#endif

#define HAS_NORMALS USES(0)
#define HAS_TANGENTS USES(1)
#define HAS_SECOND_UVS USES(2)
#define HAS_COLORS USES(3)
#define IS_SKINNED USES(4)
#define IS_POINTS USES(5)
#define IS_MASKED USES(6)
#define IS_BLENDED USES(7)
#define IS_DOUBLE_SIDED USES(8)
#define IS_UNLIT USES(9)
#define HAS_UV_TRANSFORMS USES(11)
#define HAS_CLEARCOAT USES(12)
#define HAS_SHEEN USES(13)
#define HAS_TRANSMISSION USES(14)
#define HAS_VOLUME USES(15)
#define HAS_DISPERSION USES(16)
#define HAS_ANISOTROPY USES(17)
#define HAS_IRIDESCENCE USES(18)
#define HAS_UVS USES(19)
#define IS_DEFORMED USES(20)
#define HAS_MORE_UVS USES(22)
#define IS_GATHERED USES(23)
#define SHARES_TEXTURES USES(24)
#define IS_IN_METRES USES(25)
#define IS_SHUFFLED USES(26)
#define IS_PAINTED USES(27)

#define IS_CHEAP HAS(LIGHTING, 0)
#define HAS_SUN_SHADOWS HAS(LIGHTING, 1)
#define HAS_LOCAL_LIGHTS HAS(LIGHTING, 2)
#define HAS_LOCAL_SHADOWS HAS(LIGHTING, 3)
#define HAS_WIDE_PENUMBRAS HAS(LIGHTING, 4)
#define HAS_AMBIENT_OCCLUSION HAS(LIGHTING, 5)
#define HAS_PROBES HAS(LIGHTING, 6)
#define HAS_FOG HAS(LIGHTING, 7)
#define HAS_GROUND HAS(LIGHTING, 8)
#define HAS_CLOUDS HAS(LIGHTING, 9)
#define HAS_STARS HAS(LIGHTING, 10)
#define HAS_SKY_PICTURE HAS(LIGHTING, 11)
#define HAS_FULL_RANGE HAS(LIGHTING, 13)
#define IS_UNDERCOAT HAS(LIGHTING, 14)
#define IS_TILE HAS(LIGHTING, 15)
#define HAS_AIR HAS(LIGHTING, 16)
#define HAS_MOON HAS(LIGHTING, 17)
#define HAS_CLOUD_LAYER HAS(LIGHTING, 18)
#define HAS_SPHERES HAS(LIGHTING, 20)
#define HAS_RECTANGLES HAS(LIGHTING, 21)
#define HAS_PROFILES HAS(LIGHTING, 22)

#define DEBUG_VIEW (LIGHTING >> 24)
const uint DEBUG_WIREFRAME = 1u, DEBUG_NORMALS = 2u, DEBUG_BASE_COLOR = 3u, DEBUG_DEPTH = 4u, DEBUG_OVERDRAW = 5u;
const uint DEBUG_WORLD_NORMALS = 6u;

// The most that the picture can hold: a little under the largest half or full float.
float brightest() { return HAS_FULL_RANGE ? 1e30 : 65000.0; }

#endif
