//! The switches that specialise a pipeline; mirrors `shaders/include/features.glsl`.

use bitflags::bitflags;

bitflags! {
    /// What a geometry has and a material uses.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub(crate) struct Surface: u32 {
        const NORMALS = 1 << 0;
        const TANGENTS = 1 << 1;
        const SECOND_UVS = 1 << 2;
        const COLORS = 1 << 3;
        const SKINNED = 1 << 4;
        const POINTS = 1 << 5;
        const MASKED = 1 << 6;
        const BLENDED = 1 << 7;
        const DOUBLE_SIDED = 1 << 8;
        const UNLIT = 1 << 9;
        /// A plain dielectric too rough to show a reflection's shape, which a cheap picture lights at its vertices.
        const MATTE = 1 << 10;
        const UV_TRANSFORMS = 1 << 11;
        const CLEARCOAT = 1 << 12;
        const SHEEN = 1 << 13;
        const TRANSMISSION = 1 << 14;
        const VOLUME = 1 << 15;
        const DISPERSION = 1 << 16;
        const ANISOTROPY = 1 << 17;
        const IRIDESCENCE = 1 << 18;
        const UVS = 1 << 19;
        const DEFORMED = 1 << 20;
        const LINES = 1 << 21;
        /// The material reads more than two sets of coordinates.
        const MORE_UVS = 1 << 22;
        /// Each vertex has an entry of its own, which names it.
        const GATHERED = 1 << 23;
        /// Its textures are in the array that materials share.
        const SHARES_TEXTURES = 1 << 24;
        /// The material's coordinates and thickness are metres of the world.
        const IN_METRES = 1 << 25;
        /// Its textures are dealt out so that they do not repeat.
        const SHUFFLED = 1 << 26;
        /// A plugin's surface shader runs on it.
        const PAINTED = 1 << 27;

        /// What decides where a surface is.
        const SHAPE = Self::SKINNED.bits() | Self::POINTS.bits() | Self::DEFORMED.bits() | Self::LINES.bits()
            | Self::GATHERED.bits();
        const HOLES = Self::MASKED.bits() | Self::BLENDED.bits();
        /// What decides the base colour's alpha.
        const ALPHA = Self::UVS.bits() | Self::SECOND_UVS.bits() | Self::MORE_UVS.bits()
            | Self::COLORS.bits() | Self::UV_TRANSFORMS.bits() | Self::SHARES_TEXTURES.bits()
            | Self::IN_METRES.bits();
    }

    /// What lights a view. Bits from 24 up hold the debug view.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Lighting: u32 {
        const CHEAP = 1 << 0;
        const SUN_SHADOWS = 1 << 1;
        const LOCAL_LIGHTS = 1 << 2;
        const LOCAL_SHADOWS = 1 << 3;
        const WIDE_PENUMBRAS = 1 << 4;
        const AMBIENT_OCCLUSION = 1 << 5;
        const PROBES = 1 << 6;
        const FOG = 1 << 7;
        const GROUND = 1 << 8;
        const CLOUDS = 1 << 9;
        const STARS = 1 << 10;
        const SKY_PICTURE = 1 << 11;
        /// The picture holds 32-bit floats.
        const FULL_RANGE = 1 << 13;
        /// The ground is painted under everything, since the prepass has drawn its depth.
        const UNDERCOAT = 1 << 14;
        /// What lies beyond this tile is read from an overview.
        const TILE = 1 << 15;
        /// There is an atmosphere; its moon is the second sun; it has clouds.
        const AIR = 1 << 16;
        const MOON = 1 << 17;
        const CLOUD_LAYER = 1 << 18;
        /// Some lamp has a radius, is a rectangle, or has a profile.
        const SPHERES = 1 << 20;
        const RECTANGLES = 1 << 21;
        const PROFILES = 1 << 22;

        const SHAPES = Self::SPHERES.bits() | Self::RECTANGLES.bits() | Self::PROFILES.bits();
        /// What comes and goes as a scene is edited. A pipeline that has one draws safely in a view that has not.
        const OPTIONAL = Self::SUN_SHADOWS.bits() | Self::LOCAL_LIGHTS.bits() | Self::LOCAL_SHADOWS.bits()
            | Self::FOG.bits() | Self::GROUND.bits() | Self::CLOUDS.bits() | Self::STARS.bits()
            | Self::SKY_PICTURE.bits() | Self::SHAPES.bits();
    }
}
