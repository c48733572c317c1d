//! The picture of a material: a ball in front of a chequer.

use std::sync::Arc;

use glam::{DVec3, UVec2, Vec2, Vec3};
use longshot_ecs::{AssetRef, Registry};
use longshot_scene::asset::{
    Filter, GeometryData, Handle, Image, Material, Mesh, Model, Node, Texture, TextureSlot,
};
use longshot_scene::components::{Block, Shape, Transform};
use longshot_scene::library::Detail;
use longshot_scene::materials::{Surface, Surfaces};
use longshot_scene::{Scene, View};

/// Pictures are shrunk to this side on the worker, so that drawing a preview never holds up a frame.
const SIDE: u32 = 256;
/// Nits. A brighter glow would hide its own colour.
const MOST_EMISSION: f32 = 2.0;

/// All that a preview is made from.
pub(crate) struct Subject {
    pub(crate) surface: Surface,
    pub(crate) registry: Registry,
}

impl Subject {
    /// A ball that wears it, with small pictures.
    fn ball(&self) -> Option<Mesh> {
        let mut dressed = Scene::with_registry(self.registry.clone());
        dressed.extractor_mut::<Surfaces>()?.detail = Detail::Sketch;
        let ball = (Block::new(Shape::Sphere, DVec3::ONE), self.surface.clone());
        let ball = dressed.world_mut().edit().spawn("Ball", None, ball).ok()?;
        dressed.update();
        let mut ball = Mesh::clone(&dressed.instance(ball)?.mesh);
        for primitive in &mut ball.primitives {
            let mut material = Material::clone(&primitive.material);
            material.textures.values_mut().for_each(|texture| texture.image = shrunk(&texture.image));
            material.emissive /= (material.emissive.max_element() / MOST_EMISSION).max(1.0);
            primitive.material = Handle::new(material);
        }
        Some(ball)
    }

    pub(crate) fn stage(self: Arc<Self>) -> Option<(Scene, View)> {
        // Two repeats go round it.
        let size = f64::from(self.surface.tile).clamp(0.01, 1e3) * 2.0 / std::f64::consts::PI;
        self.before_chequer(self.ball()?, size)
    }

    /// Its colour picture alone, flat and unlit.
    pub(crate) fn stage_picture(&self) -> Option<(Scene, View)> {
        let image =
            self.ball()?.primitives.first()?.material.textures.get(&TextureSlot::BaseColor)?.image.clone();
        let shape = UVec2::from(image.size()).as_vec2();
        self.before_chequer(card(1.14 * shape / shape.max_element(), 0.0, 1.0, Texture::new(image))?, 1.0)
    }

    fn before_chequer(&self, mesh: Mesh, size: f64) -> Option<(Scene, View)> {
        let transform = Transform { scale: DVec3::splat(size), ..Transform::IDENTITY };
        let nodes = Vec::from([0, 1].map(|mesh| Node { mesh: Some(mesh), transform, ..Node::default() }));
        let model = Model {
            nodes: nodes.into(),
            meshes: vec![Handle::new(mesh), Handle::new(chequer()?)],
            ..Model::default()
        };
        let mut scene = Scene::with_registry(self.registry.clone());
        scene.place_model(AssetRef::new("preview"), Arc::new(model)).ok()?;
        Some((scene, View::look_at(DVec3::Z * 2.15 * size, DVec3::ZERO, 30.0)))
    }
}

/// What shows through glass and holes.
fn chequer() -> Option<Mesh> {
    let greys = [38, 58, 58, 38].map(|grey| [grey, grey, grey + 4, 255]);
    let mut texture = Texture::new(Handle::new(Image::new("chequer", [2, 2], greys.into())));
    texture.sampler.magnify = Filter::Nearest;
    card(Vec2::splat(1.6), -0.6, 3.0, texture)
}

fn card(size: Vec2, z: f32, repeats: f32, texture: Texture) -> Option<Mesh> {
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    let geometry = GeometryData {
        positions: corners.map(|corner| ((corner - 0.5) * size).extend(z)).into(),
        normals: vec![Vec3::Z; 4],
        uvs: Vec::from(corners.map(|corner| Vec2::new(corner.x, 1.0 - corner.y) * repeats)).into(),
        indices: vec![0, 1, 2, 0, 2, 3],
        ..GeometryData::default()
    };
    let textures = [(TextureSlot::BaseColor, texture)].into();
    Mesh::new(geometry, Material { unlit: true, textures, ..Material::default() }).ok()
}

/// Each texel is the mean of those that it covers.
fn shrunk(image: &Handle<Image>) -> Handle<Image> {
    let [width, height] =
        image.size().map(|side| (side * SIDE / image.width.max(image.height).max(SIDE)).max(1));
    let Ok(texels) = image.rgba() else { return Handle::new(Image::missing()) };
    let mut sums = vec![([0_u32; 4], 0); (width * height) as usize];
    for (y, row) in (0..).zip(texels.chunks(image.width as usize)) {
        let sums = &mut sums[(y * height / image.height * width) as usize..];
        for (x, texel) in (0..).zip(row) {
            let (sum, count) = &mut sums[(x * width / image.width) as usize];
            (*sum, *count) =
                ([0, 1, 2, 3].map(|channel| sum[channel] + u32::from(texel[channel])), *count + 1);
        }
    }
    let means =
        sums.into_iter().map(|(sum, count): (_, u32)| sum.map(|channel| (channel / count.max(1)) as u8));
    Handle::new(Image::new(&image.name, [width, height], means.collect()))
}
