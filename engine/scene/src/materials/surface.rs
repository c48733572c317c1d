//! The component that makes an entity a material.

use glam::{Vec2, Vec3};
use longshot_ecs::{AssetRef, Component, Reflect};

use crate::library::Pattern;

/// Makes the entity a material, which others wear through the pair (MadeOf, this entity).
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Surface {
    /// The surface's colour, which multiplies its texture.
    #[reflect(color)]
    pub base_color: Vec3,
    /// Procedural pictures of colour, relief and gloss, for the maps that name no file.
    pub pattern: Pattern,
    /// A picture of its colour.
    pub base_color_texture: AssetRef,
    /// 1 for bare metal, 0 for anything else. It multiplies its texture.
    #[reflect(range = 0.0..=1.0)]
    pub metallic: f32,
    /// A grey picture that is white where it is metal.
    pub metallic_texture: AssetRef,
    /// 0 is a mirror finish and 1 is matt. It multiplies its texture.
    #[reflect(range = 0.0..=1.0)]
    pub roughness: f32,
    /// A grey picture that is white where it is rough.
    pub roughness_texture: AssetRef,
    /// Roughness in green and metal in blue, as in glTF and in ARM maps. The two separate pictures come first.
    pub metallic_roughness_texture: AssetRef,
    /// A tangent-space normal map.
    pub normal_texture: AssetRef,
    /// How steep the normal map's slopes are.
    #[reflect(range = -10.0..=10.0)]
    pub normal_strength: f32,
    /// Which way green points in its normal maps.
    pub normal_convention: NormalConvention,
    /// A picture whose red is dark in the crevices.
    pub occlusion_texture: AssetRef,
    /// How much the crevices are darkened.
    #[reflect(range = 0.0..=1.0)]
    pub occlusion_strength: f32,
    /// How its pictures are laid on what wears it.
    pub mapping: Mapping,
    /// The length that one repeat covers, where it is mapped in metres.
    #[reflect(unit = "m", min = 1e-6, max = 1e9)]
    pub tile: f32,
    /// How often the pictures repeat across and down, in one tile or one unit of the coordinates.
    #[reflect(range = -1e6..=1e6)]
    pub repeat: Vec2,
    /// Where in the pictures it starts, in repeats.
    #[reflect(range = -1e6..=1e6)]
    pub offset: Vec2,
    /// Turns the pictures clockwise.
    #[reflect(unit = "°")]
    pub rotation: f32,
    /// What lies past the pictures' edges.
    pub edges: Edges,
    /// Shows each texel as a sharp square.
    pub pixelated: bool,
    /// Which of a model's sets of coordinates the pictures are read by.
    #[reflect(max = 255.0)]
    pub uv_set: u32,
    /// Another set for the occlusion map, which is then not repeated, moved or turned.
    #[reflect(max = 255.0)]
    pub occlusion_uv_set: Option<u32>,
    /// How brightly it glows.
    #[reflect(unit = "nit", min = 0.0, max = 1e12)]
    pub emission: f32,
    /// The colour that it glows with.
    #[reflect(color)]
    pub emission_color: Vec3,
    /// A picture of its glow.
    pub emission_texture: AssetRef,
    /// Below 1, what is behind it shows through.
    #[reflect(range = 0.0..=1.0)]
    pub opacity: f32,
    /// A grey picture that is black where nothing is.
    pub opacity_texture: AssetRef,
    /// What the colour picture's alpha, or the opacity picture, does.
    pub alpha: AlphaUse,
    /// A cut-out has holes where its alpha is less than this.
    #[reflect(range = 0.0..=1.0)]
    pub alpha_cutoff: f32,
    /// Draws the backs of its triangles too.
    pub double_sided: bool,
    /// Shows the base colour as it is, whatever the light and exposure.
    pub unlit: bool,
    /// Its index of refraction: 1.33 for water, 1.5 for glass, 2.4 for diamond.
    #[reflect(range = 1.0..=10.0)]
    pub ior: f32,
    /// How much light passes through it, as through glass.
    #[reflect(range = 0.0..=1.0)]
    pub transmission: f32,
    /// A grey picture that is white where light passes.
    pub transmission_texture: AssetRef,
    /// 0 is a thin sheet. Otherwise it is a solid that bends light, and is about this thick.
    #[reflect(unit = "m", min = 0.0, max = 1e9)]
    pub thickness: f32,
    /// A picture whose green multiplies the thickness.
    pub thickness_texture: AssetRef,
    /// What is left of white light after the attenuation distance inside it.
    #[reflect(color)]
    pub attenuation_color: Vec3,
    /// The depth at which it has the attenuation colour.
    #[reflect(unit = "m", min = 1e-6, max = 1e9)]
    pub attenuation_distance: f32,
    /// How far it spreads colours: 20 over the Abbe number.
    #[reflect(range = 0.0..=20.0)]
    pub dispersion: f32,
    /// How much of its usual reflection a non-metal has.
    #[reflect(range = 0.0..=1.0)]
    pub specular: f32,
    /// A grey picture that multiplies the specular amount.
    pub specular_texture: AssetRef,
    /// Tints a non-metal's reflection.
    #[reflect(color)]
    pub specular_color: Vec3,
    /// A picture of that tint.
    pub specular_color_texture: AssetRef,
    /// How much of a varnish it has.
    #[reflect(range = 0.0..=1.0)]
    pub clearcoat: f32,
    /// A grey picture that is white where it is varnished.
    pub clearcoat_texture: AssetRef,
    /// How rough the varnish is.
    #[reflect(range = 0.0..=1.0)]
    pub clearcoat_roughness: f32,
    /// A picture whose green multiplies the varnish's roughness.
    pub clearcoat_roughness_texture: AssetRef,
    /// A normal map of the varnish.
    pub clearcoat_normal_texture: AssetRef,
    /// How steep its slopes are.
    #[reflect(range = -10.0..=10.0)]
    pub clearcoat_normal_strength: f32,
    /// The soft rim of light that cloth has. Black is none.
    #[reflect(color)]
    pub sheen_color: Vec3,
    /// A picture of the sheen's colour.
    pub sheen_color_texture: AssetRef,
    /// How far the sheen spreads.
    #[reflect(range = 0.0..=1.0)]
    pub sheen_roughness: f32,
    /// A grey picture that multiplies the sheen's roughness.
    pub sheen_roughness_texture: AssetRef,
    /// How far highlights are drawn out, as on brushed metal.
    #[reflect(range = 0.0..=1.0)]
    pub anisotropy: f32,
    /// The way that they are drawn out.
    #[reflect(unit = "°")]
    pub anisotropy_rotation: f32,
    /// That way in red and green, and the amount in blue.
    pub anisotropy_texture: AssetRef,
    /// How much of a thin film it has, as of soap or oil.
    #[reflect(range = 0.0..=1.0)]
    pub iridescence: f32,
    /// A grey picture that is white where the film is.
    pub iridescence_texture: AssetRef,
    /// The film's index of refraction.
    #[reflect(range = 1.0..=10.0)]
    pub iridescence_ior: f32,
    /// The film's least and greatest thickness.
    #[reflect(unit = "nm", min = 0.0, max = 1e6)]
    pub iridescence_thickness: Vec2,
    /// A picture whose green chooses between the two.
    pub iridescence_thickness_texture: AssetRef,
}

/// How pictures are laid on a mesh.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mapping {
    /// In metres on Blocks and on meshes without coordinates; otherwise by the coordinates.
    #[default]
    Automatic,
    /// In metres on everything. A mesh gets them from the six sides of a box.
    Metres,
    /// By the mesh's own coordinates. They stretch the picture over each face of a Block.
    Coordinates,
}

/// Which way a normal map's green points.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NormalConvention {
    /// Up the picture, as in glTF and Blender.
    #[default]
    #[reflect(name = "opengl")]
    OpenGl,
    /// Down the picture, as in Unreal.
    #[reflect(name = "directx")]
    DirectX,
}

/// What lies past a picture's edge.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Edges {
    #[default]
    Repeat,
    /// Patches from all over it, so that no repeat shows. It suits pictures without rows or joints.
    Shuffle,
    Mirror,
    /// Its last texels go on.
    Clamp,
}

/// What a material does with its alpha.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AlphaUse {
    /// It blends if its opacity is below 1, is a cut-out if it has an opacity picture, and is otherwise solid.
    #[default]
    Automatic,
    /// It has holes with hard edges, as leaves and fences do.
    Cutout,
    /// It fades.
    Blend,
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            base_color: Vec3::ONE,
            pattern: Pattern::None,
            base_color_texture: AssetRef::default(),
            metallic: 0.0,
            metallic_texture: AssetRef::default(),
            roughness: 0.5,
            roughness_texture: AssetRef::default(),
            metallic_roughness_texture: AssetRef::default(),
            normal_texture: AssetRef::default(),
            normal_strength: 1.0,
            normal_convention: NormalConvention::OpenGl,
            occlusion_texture: AssetRef::default(),
            occlusion_strength: 1.0,
            mapping: Mapping::Automatic,
            tile: 1.0,
            repeat: Vec2::ONE,
            offset: Vec2::ZERO,
            rotation: 0.0,
            edges: Edges::Repeat,
            pixelated: false,
            uv_set: 0,
            occlusion_uv_set: None,
            emission: 0.0,
            emission_color: Vec3::ONE,
            emission_texture: AssetRef::default(),
            opacity: 1.0,
            opacity_texture: AssetRef::default(),
            alpha: AlphaUse::Automatic,
            alpha_cutoff: 0.5,
            double_sided: false,
            unlit: false,
            ior: 1.5,
            transmission: 0.0,
            transmission_texture: AssetRef::default(),
            thickness: 0.0,
            thickness_texture: AssetRef::default(),
            attenuation_color: Vec3::ONE,
            attenuation_distance: 1.0,
            dispersion: 0.0,
            specular: 1.0,
            specular_texture: AssetRef::default(),
            specular_color: Vec3::ONE,
            specular_color_texture: AssetRef::default(),
            clearcoat: 0.0,
            clearcoat_texture: AssetRef::default(),
            clearcoat_roughness: 0.0,
            clearcoat_roughness_texture: AssetRef::default(),
            clearcoat_normal_texture: AssetRef::default(),
            clearcoat_normal_strength: 1.0,
            sheen_color: Vec3::ZERO,
            sheen_color_texture: AssetRef::default(),
            sheen_roughness: 0.5,
            sheen_roughness_texture: AssetRef::default(),
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            anisotropy_texture: AssetRef::default(),
            iridescence: 0.0,
            iridescence_texture: AssetRef::default(),
            iridescence_ior: 1.3,
            iridescence_thickness: Vec2::new(100.0, 400.0),
            iridescence_thickness_texture: AssetRef::default(),
        }
    }
}
