//! Properties that lie over each other. Each layer has its own coordinates, so those with pictures are painted into
//! one, with a cell for each triangle.

use glam::{Vec2, Vec3, Vec4};
use longshot_scene::asset::{Image, TexelKind, Texels, Texture};

use super::properties::{Group, Properties};
use crate::error::Parsed;
use crate::mesh;
use crate::source::Source;

/// The side of that picture, at most, unless its cells would be smaller than [`LEAST_CELL`].
const SIDE: u32 = 2048;
const LEAST_CELL: u32 = 4;
/// What one picture can hold.
pub(super) const MOST_TRIANGLES: usize = 1 << 20;

struct Layer {
    /// With whether there is nothing past its edges.
    picture: Option<(Texture, [bool; 2])>,
    multiplies: bool,
    /// For each corner, a colour or coordinates.
    values: Vec<[Vec4; 3]>,
}

/// The layers of some triangles, from the bottom.
pub(super) struct Stack(Vec<Layer>);

impl Stack {
    /// `corners` index `entries`.
    pub(super) fn new(
        groups: &[(u32, bool)],
        entries: &[Vec<u32>],
        corners: &[[u32; 3]],
        properties: &Properties,
    ) -> Self {
        let layer = |(at, &(id, multiplies)): (usize, &(u32, bool))| {
            let (group, mut picture) = (properties.get(id)?, None);
            if let Group::Coordinates(id, _) = group {
                let Group::Picture(texture, is_bounded) = properties.get(*id)? else { return None };
                picture = Some((texture.clone()?, *is_bounded));
            }
            let value = |entry: u32| {
                let own = entries.get(entry as usize).and_then(|own| own.get(at)).copied().unwrap_or(0);
                match group {
                    Group::Coordinates(_, all) => all.get(own as usize).map(|uv| uv.extend(0.0).extend(0.0)),
                    _ => group.color(own),
                }
            };
            let values =
                corners.iter().map(|own| own.map(|entry| value(entry).unwrap_or_default())).collect();
            Some(Layer { picture, multiplies, values })
        };
        Self(groups.iter().enumerate().filter_map(layer).collect())
    }

    pub(super) fn has_pictures(&self) -> bool {
        self.0.iter().any(|layer| layer.picture.is_some())
    }

    /// At a point of a triangle, given by its corners' shares. `texels` has those of each layer with a picture.
    pub(super) fn color(&self, triangle: usize, shares: Vec3, texels: &[Option<Texels>]) -> Vec3 {
        let mut below = None;
        for (at, layer) in self.0.iter().enumerate() {
            let [a, b, c] = layer.values[triangle];
            let mut own = a * shares.x + b * shares.y + c * shares.z;
            if let Some(((texture, is_bounded), Some(texels))) = layer.picture.as_ref().zip(texels.get(at)) {
                let is_outside = (0..2).any(|axis| is_bounded[axis] && !(0.0..=1.0).contains(&own[axis]));
                own = mesh::linear_color(texels.get(texture.texel_at(own.truncate().truncate())).into());
                own.w = if is_outside { 0.0 } else { own.w };
            }
            below = Some(match (below, own.clamp(Vec4::ZERO, Vec4::ONE)) {
                (None, own) => own.truncate(),
                (Some(below), own) if layer.multiplies => below * own.truncate(),
                (Some(below), own) => Vec3::lerp(below, own.truncate(), own.w),
            });
        }
        below.unwrap_or(Vec3::ONE)
    }

    /// The picture, and the coordinates of each corner in it.
    pub(super) fn paint(self, name: &str, source: &Source) -> Parsed<(Image, Vec<Vec2>)> {
        let count = self.0.first().map_or(0, |layer| layer.values.len()) as u32;
        let columns = f64::from(count).sqrt().ceil().max(1.0) as u32;
        let longest = |layer: &Layer| {
            let size = glam::UVec2::from(layer.picture.as_ref()?.0.image.size()).as_vec2();
            let edge = |from: Vec4, to: Vec4| ((to - from).truncate().truncate() * size).length();
            layer.values.iter().map(|&[a, b, c]| edge(a, b).max(edge(a, c))).reduce(f32::max)
        };
        let wanted = self.0.iter().filter_map(longest).fold(0.0, f32::max).ceil() as u32;
        let cell = wanted.saturating_add(2).min(SIDE / columns).max(LEAST_CELL);
        if cell < wanted / 4 {
            source.warn(format!("{name}: its layers of textures lose detail in one picture"));
        }
        let size = [columns * cell, count.div_ceil(columns).max(1) * cell];
        source.reserve(size[0] as usize, size[1] as usize)?;

        // A triangle is half its cell, a texel in from the edges.
        let side = (cell - 2) as f32;
        let corners = |triangle: u32| {
            let start =
                glam::UVec2::new(triangle % columns, triangle / columns).as_vec2() * cell as f32 + 1.0;
            [Vec2::ZERO, Vec2::X, Vec2::Y]
                .map(|corner| (start + corner * side) / glam::UVec2::from(size).as_vec2())
        };
        let uvs = (0..count).flat_map(corners).collect();
        let origin = self.0.iter().map(|Layer { picture, multiplies, values }| {
            let picture =
                picture.as_ref().map(|(own, is_bounded)| (own.image.digest(), own.sampler, *is_bounded));
            (picture, *multiplies, xxhash_rust::xxh3::xxh3_128(bytemuck::cast_slice(values)))
        });
        let origin: Vec<_> = origin.collect();
        let decode = move || {
            let pictures = self
                .0
                .iter()
                .map(|layer| layer.picture.as_ref().map(|(own, _)| own.image.decode()).transpose());
            let texels = pictures.collect::<Result<Vec<_>, _>>()?;
            let texel = |index: u32| {
                let (x, y) = (index % size[0], index / size[0]);
                let triangle = (y / cell * columns + x / cell).min(count.saturating_sub(1));
                let place = (Vec2::new((x % cell) as f32, (y % cell) as f32) - 0.5) / side;
                let shares = Vec3::new(1.0 - place.x - place.y, place.x, place.y).max(Vec3::ZERO);
                let color = self.color(triangle as usize, shares / shares.element_sum(), &texels);
                color.map(mesh::linear_to_srgb).extend(1.0).to_array()
            };
            Ok(Texels::of_kind(TexelKind::Bytes, (0..size[0] * size[1]).map(texel)))
        };
        Ok((Image::deferred(format!("{name} layers"), size, TexelKind::Bytes, origin, decode), uvs))
    }
}
