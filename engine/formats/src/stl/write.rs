//! Binary STL, in metres with +Y up as it is read.

use longshot_scene::Bounds;
use longshot_scene::asset::{Model, Topology};

use super::{FACET, HEADER};
use crate::Destination;
use crate::error::{Parsed, ensure};
use crate::export::each_posed;

pub(super) fn write(model: &Model, to: &Destination) -> Parsed<Vec<u8>> {
    let mut out = b"Longshot: metres, Y up".to_vec();
    out.resize(HEADER + 4, 0);
    let mut bounds = Bounds::EMPTY;
    each_posed(
        model,
        to,
        |own| own.geometry.triangle_count() * FACET,
        |posed| {
            let geometry = &posed.primitive.geometry;
            if geometry.topology != Topology::Triangles {
                to.warn("STL has no lines or points");
                return Ok(());
            }
            bounds = bounds.union(Bounds::of_points(posed.positions.iter().copied()));
            for face in geometry.indices.as_chunks::<3>().0 {
                let [a, b, c] = face.map(|vertex| posed.positions[vertex as usize]);
                let [b, c] = if posed.is_mirrored { [c, b] } else { [b, c] };
                let vectors = [(b - a).cross(c - a).normalize_or_zero(), a, b, c].map(|own| own.as_vec3());
                out.extend(bytemuck::bytes_of(&vectors).iter().chain(&[0; 2]));
            }
            Ok(())
        },
    )?;
    let count = (out.len() - HEADER - 4) / FACET;
    ensure!(count > 0, "the scene has no triangles");
    if bounds.centre().length() > 1000.0 * bounds.radius() {
        to.warn("the scene is far from the origin, where STL's numbers lose its detail");
    }
    out[HEADER..HEADER + 4].copy_from_slice(&(count as u32).to_le_bytes());
    Ok(out)
}
