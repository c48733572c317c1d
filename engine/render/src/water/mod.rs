//! Water, as a clear [`Drawable`] with the surface shader `shaders/water/water.glsl`.

mod chart;
mod patches;
mod waves;

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec4};
use longshot_scene::asset::{Geometry, Handle};
use longshot_scene::water::Water;

use crate::{Drawable, Extensions, Parameters, Piece, Sketch, Viewer};
use chart::Chart;
use patches::Layout;
use waves::Waves;

/// Its case in `shaders/surface_plugins.glsl`.
const KIND: u32 = 8;
/// The least side of a patch for probes, in metres.
const PROBED_SIDE: f64 = 256.0;
/// Views take turns, so this many meshes for rays are kept.
const KEPT_MESHES: usize = 4;

/// Makes renderers draw water.
pub fn register(extensions: &mut Extensions) {
    let mut kept = Kept::default();
    let sketch = move |water: &Water, sketch: &mut Sketch<'_>| kept.sketch(water, sketch);
    extensions.add_pieces::<Water, _>(Drawable::built_in("Water", KIND, sketch).clear());
}

/// Its shader takes numbers that are worked out for each eye, and none of its fields.
impl Parameters for Water {
    fn declaration() -> String {
        String::new()
    }

    fn bytes(&self) -> &[u8] {
        &[]
    }
}

/// A layout, and for a mesh with waves, the water and the time.
type MeshKey = (Layout, Option<(Water, f64)>);

#[derive(Clone, Default)]
struct Kept {
    grid: Option<Handle<Geometry>>,
    /// Oldest first.
    meshes: Vec<(MeshKey, Option<Handle<Geometry>>)>,
}

impl Kept {
    fn sketch(&mut self, water: &Water, sketch: &mut Sketch<'_>) {
        let (chart, pole, size) = level_of(water, sketch);
        let eye = pole.matrix3.transpose() * (sketch.eye - pole.translation);
        if !eye.is_finite() || !size.is_none_or(|size| size.is_finite() && size.min_element() > 0.0) {
            return;
        }
        let (waves, is_probed) = (Waves::new(water), sketch.viewer == Viewer::Probes);
        let layout = match is_probed {
            true => Layout::new(chart, size, eye, PROBED_SIDE).steadied(),
            false => Layout::new(chart, size, eye, f64::from(water.wave_length) / 2.0),
        };
        let time = if is_probed { 0.0 } else { sketch.time };
        // In steps, since any change of it moves every wave.
        let stretch = chart.stretch(layout.anchor).log2().round().exp2();
        let (sea, transform) = (waves.at(layout.anchor, stretch, time), pole * chart.frame_at(layout.anchor));

        sketch.push(chart.numbers(layout.anchor));
        let all = layout.numbers().into_iter().chain(looks(water, &waves, layout.anchor, stretch, time));
        // To probes, every wave is too small to see.
        all.chain(sea.0.map(|wave| if is_probed { Vec4::X * 1e9 } else { wave }))
            .for_each(|number| sketch.push(number));

        if sketch.viewer == Viewer::Rasteriser {
            self.grid = self.grid.take().or_else(patches::grid);
            let (Some(grid), reach) = (&self.grid, waves.reach()) else { return };
            return layout.each(&mut |patch| {
                let (own, bounds) = (patch.numbers(), layout.bounds(patch, reach));
                sketch.add(Piece { own, bounds, ..Piece::new(grid, transform) });
            });
        }
        let key = (layout, (!is_probed).then(|| (water.clone(), time)));
        let known =
            self.meshes.iter().position(|(own, _)| *own == key).map(|index| self.meshes.remove(index).1);
        let mesh = known.unwrap_or_else(|| layout.mesh((!is_probed).then_some((&sea, waves.longest()))));
        mesh.iter().for_each(|mesh| sketch.add(Piece::new(mesh, transform)));
        self.meshes.drain(..self.meshes.len().saturating_sub(KEPT_MESHES - 1));
        self.meshes.push((key, mesh));
    }
}

/// The water's level surface, the frame of its pole, and its size there. Scaling it leaves its waves as they are.
fn level_of(water: &Water, sketch: &Sketch<'_>) -> (Chart, DAffine3, Option<DVec2>) {
    let (axes, place) = (sketch.placement.matrix3, sketch.placement.translation);
    let level = axes.z_axis.cross(axes.x_axis).normalize_or(DVec3::Y);
    let mut up = if level.dot(axes.y_axis) < 0.0 { -level } else { level };
    let mut chart = Chart { bend: 0.0 };
    if let Some((centre, radius)) = planet(sketch).filter(|_| water.endless) {
        let from_centre = place - centre;
        // A sea out in space is not that planet's.
        if (from_centre.length() / radius - 1.0).abs() < 0.1 {
            (chart.bend, up) = (0.5 / from_centre.length(), from_centre.normalize());
        }
    }
    let across = axes.x_axis.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
    let turn = DQuat::from_rotation_axes(across, up, across.cross(up));
    let size = water.size * DVec2::new(axes.x_axis.length(), axes.z_axis.length());
    (chart, DAffine3::from_rotation_translation(turn, place), (!water.endless).then_some(size))
}

fn planet(_: &Sketch<'_>) -> Option<(DVec3, f64)> {
    None
}

/// The numbers from `WATER_DEEP` to `WATER_FROTH`.
fn looks(water: &Water, waves: &Waves, anchor: DVec2, stretch: f64, time: f64) -> [Vec4; 5] {
    let heading = f64::from(water.direction).to_radians();
    let blown = DVec2::new(heading.sin(), -heading.cos()) * time * f64::from(water.speed);
    // Where the anchor is in a noise that repeats, and that drifts with the wind.
    let noise = |cell: f64, drift: f64| {
        let at = ((anchor / stretch - blown * drift) / cell).rem_euclid(DVec2::splat(1024.0));
        at.extend(1.0 / (cell * stretch)).as_vec3()
    };
    let [long, short, count] = waves.slopes(stretch);
    let surf = 0.05 + 0.8 * water.unbroken_height();
    [
        water.color.extend(water.shore.max(1e-4)),
        water.absorption().extend(0.0),
        Vec4::new(long, short, count, surf),
        noise(45.0, 1.5).extend(water.gusts),
        noise(0.5, 0.1).extend(water.foam),
    ]
}
