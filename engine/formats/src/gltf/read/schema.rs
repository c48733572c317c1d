//! The parts of glTF's JSON that are read, as they are written. Nothing here is checked yet.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use smol_str::SmolStr;

use crate::error::{Cause, Parsed};

/// An index, count or offset. JSON has one kind of number, so `3.0` is as good as `3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Int(pub(super) usize);

impl TryFrom<f64> for Int {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        // Small enough that sums of these, and products with a stride, cannot overflow.
        let whole = number as usize;
        let fits = whole as f64 == number && whole < 1 << 40;
        if fits { Ok(Self(whole)) } else { Err(format!("{number} is not a valid index or count")) }
    }
}

impl Int {
    /// The item of `list` that this refers to; `kind` names such items.
    pub(super) fn of<'a, T>(self, list: &'a [T], kind: &str) -> Parsed<&'a T> {
        Ok(&list[self.below(list.len(), kind)? as usize])
    }

    /// This index, if it refers to one of `count` items.
    pub(super) fn below(self, count: usize, kind: &str) -> Parsed<u32> {
        if self.0 < count {
            return Ok(self.0 as u32);
        }
        Err(Cause::Invalid(format!("{kind} {} does not exist (the file has {count})", self.0)))
    }
}

/// A property that is only handed on. Whatever it holds, it never makes a file unreadable.
#[derive(Default, Deserialize)]
#[serde(from = "Box<RawValue>")]
pub(super) struct Note(pub(super) Option<Box<Value>>);

impl From<Box<RawValue>> for Note {
    fn from(text: Box<RawValue>) -> Self {
        Self(serde_json::from_str(text.get()).ok())
    }
}

/// Declares objects whose properties are in camel case and may all be left out.
macro_rules! objects {
    ($($(#[$meta:meta])* struct $name:ident $(<$life:lifetime>)? {
        $($(#[$field_meta:meta])* $field:ident: $type:ty,)*
    })*) => {$(
        $(#[$meta])*
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = "an object")]
        pub(super) struct $name $(<$life>)? {
            $($(#[$field_meta])* pub(super) $field: $type,)*
        }
    )*};
}

pub(super) type Attributes = BTreeMap<SmolStr, Int>;

objects! {
    struct Header {
        asset: Asset,
    }
    struct Root<'a> {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<Int>,
        scenes: Vec<Scene>,
        /// Only delimited here, so that all cores can parse them.
        #[serde(borrow)]
        nodes: Vec<&'a RawValue>,
        buffers: Vec<Buffer>,
        buffer_views: Vec<BufferView>,
        accessors: Vec<Accessor>,
        meshes: Vec<Mesh>,
        materials: Vec<Value>,
        textures: Vec<Texture>,
        images: Vec<Image>,
        samplers: Vec<Sampler>,
        skins: Vec<Skin>,
        cameras: Vec<Camera>,
        animations: Vec<Animation>,
        extensions: RootExtensions,
        extras: Note,
    }
    struct Asset {
        version: Value,
        copyright: Note,
        extras: Note,
    }
    struct RootExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        lights: Lights,
        #[serde(rename = "KHR_materials_variants")]
        variants: Variants,
    }
    struct Variants {
        variants: Vec<Variant>,
    }
    struct Variant {
        name: String,
    }
    struct Scene {
        name: Option<String>,
        nodes: Vec<Int>,
        extras: Note,
    }

    struct Node {
        name: Option<SmolStr>,
        children: Vec<Int>,
        matrix: Option<Box<[f64; 16]>>,
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        mesh: Option<Int>,
        skin: Option<Int>,
        camera: Option<Int>,
        weights: Vec<f32>,
        extensions: NodeExtensions,
        extras: Note,
    }
    struct NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        light: NodeLight,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Instancing,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
    }
    struct Visibility {
        visible: Option<bool>,
    }
    struct NodeLight {
        light: Option<Int>,
    }
    struct Instancing {
        attributes: Attributes,
    }

    struct Buffer {
        uri: Option<String>,
        byte_length: Int,
    }
    struct BufferView {
        buffer: Int,
        byte_offset: Int,
        byte_length: Int,
        byte_stride: Int,
        extensions: BufferViewExtensions,
    }
    struct BufferViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Box<Meshopt>>,
    }
    struct Meshopt {
        buffer: Int,
        byte_offset: Int,
        byte_length: Int,
        byte_stride: Int,
        count: Int,
        mode: SmolStr,
        filter: SmolStr,
    }
    struct Accessor {
        buffer_view: Option<Int>,
        byte_offset: Int,
        component_type: Int,
        normalized: bool,
        count: Int,
        r#type: SmolStr,
        sparse: Option<Box<Sparse>>,
    }
    struct Sparse {
        count: Int,
        indices: SparsePart,
        values: SparsePart,
    }
    struct SparsePart {
        buffer_view: Int,
        byte_offset: Int,
        component_type: Int,
    }

    struct Mesh {
        name: Option<String>,
        primitives: Vec<Primitive>,
        weights: Vec<f32>,
        extras: Value,
    }
    struct Primitive {
        attributes: Attributes,
        indices: Option<Int>,
        material: Option<Int>,
        mode: Option<Int>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
        extras: Note,
    }
    struct PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
        #[serde(rename = "KHR_materials_variants")]
        variants: Mappings,
        #[serde(rename = "KHR_gaussian_splatting")]
        splatting: Option<Box<Splatting>>,
    }
    struct Splatting {
        kernel: Option<String>,
        color_space: Option<String>,
        sorting_method: Option<String>,
        extensions: SplattingExtensions,
    }
    struct SplattingExtensions {
        #[serde(rename = "KHR_gaussian_splatting_compression_spz_2")]
        spz: Option<Spz>,
    }
    struct Spz {
        buffer_view: Int,
    }
    #[derive(PartialEq, Eq, Hash)]
    struct Draco {
        buffer_view: Int,
        attributes: Attributes,
    }
    struct Mappings {
        mappings: Vec<Mapping>,
    }
    struct Mapping {
        material: Int,
        variants: Vec<Int>,
    }

    struct TextureInfo {
        index: Int,
        tex_coord: Int,
        extensions: TextureInfoExtensions,
    }
    struct TextureInfoExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }
    struct TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<Int>,
    }
    struct Texture {
        sampler: Option<Int>,
        source: Option<Int>,
        extensions: TextureExtensions,
        extras: Note,
    }
    struct TextureExtensions {
        #[serde(rename = "KHR_texture_basisu")]
        basis: TextureSource,
        #[serde(rename = "EXT_texture_webp")]
        webp: TextureSource,
        #[serde(rename = "EXT_texture_avif")]
        avif: TextureSource,
    }
    struct TextureSource {
        source: Option<Int>,
    }
    struct Image {
        name: Option<String>,
        uri: Option<String>,
        buffer_view: Option<Int>,
        extras: Note,
    }
    struct Sampler {
        mag_filter: Int,
        min_filter: Int,
        wrap_s: Int,
        wrap_t: Int,
        extras: Note,
    }

    struct Skin {
        inverse_bind_matrices: Option<Int>,
        joints: Vec<Int>,
        name: Note,
        extras: Note,
    }
    struct Camera {
        perspective: Option<Projection>,
        orthographic: Option<Projection>,
        name: Note,
        extras: Note,
    }
    struct Projection {
        yfov: f64,
        aspect_ratio: Option<f64>,
        xmag: Option<f64>,
        ymag: f64,
        znear: f64,
        zfar: Option<f64>,
    }
    struct Lights {
        lights: Vec<Light>,
    }
    struct Light {
        r#type: SmolStr,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        spot: Spot,
        name: Note,
        extras: Note,
    }
    struct Spot {
        inner_cone_angle: f32,
        outer_cone_angle: Option<f32>,
    }

    struct Animation {
        name: Option<String>,
        channels: Vec<Channel>,
        samplers: Vec<AnimationSampler>,
        extras: Note,
    }
    struct Channel {
        sampler: Int,
        target: Target,
    }
    struct Target {
        node: Option<Int>,
        path: SmolStr,
        extensions: TargetExtensions,
    }
    struct TargetExtensions {
        #[serde(rename = "KHR_animation_pointer")]
        pointer: Pointer,
    }
    struct Pointer {
        pointer: String,
    }
    struct AnimationSampler {
        input: Int,
        output: Int,
        interpolation: SmolStr,
    }
}
