//! Boxes, stairs and rooms: solids whose faces all lie along the axes.
//!
//! Space is cut by every plane that a face lies in, and a face is put wherever a solid cell meets an empty
//! one. All neighbours then share whole edges, so the surface has no T-junctions.

use glam::DVec3;

use super::Builder;
use crate::Bounds;
use crate::components::{Block, Opening, Wall};

pub(super) fn solid(builder: &mut Builder) {
    surface(builder, &[(); 3].map(|()| vec![-0.5, 0.5]), |_| true);
}

pub(super) fn stairs(builder: &mut Builder, steps: usize) {
    let edge = |step: usize| step as f64 / steps as f64 - 0.5;
    // The outline in (z, y), anticlockwise seen from +X, from the back bottom corner.
    let mut outline = vec![(-0.5, -0.5), (-0.5, 0.5)];
    for step in 1..=steps {
        outline.extend([(edge(step), edge(steps - step + 1)), (edge(step), edge(steps - step))]);
    }
    let at = |x: f64, (z, y): (f64, f64)| DVec3::new(x, y, z);
    for (index, &from) in outline.iter().enumerate() {
        let to = outline[(index + 1) % outline.len()];
        builder.polygon(&[at(0.5, to), at(0.5, from), at(-0.5, from), at(-0.5, to)]);
        // The whole outline can be seen from its first corner, so each side is a fan.
        if index > 0 && index + 1 < outline.len() {
            builder.polygon(&[outline[0], from, to].map(|point| at(0.5, point)));
            builder.polygon(&[outline[0], to, from].map(|point| at(-0.5, point)));
        }
    }
}

pub(super) fn room(builder: &mut Builder, block: &Block) {
    let outer = block.size * 0.5;
    let inner = (outer - block.wall_thickness).max(DVec3::ZERO);
    let holes = block.openings.iter().map(|opening| hole(opening, inner, outer));
    let voids: Vec<_> = holes
        .chain([Bounds::around(DVec3::ZERO, inner)])
        .map(|void| Bounds { min: void.min / block.size, max: void.max / block.size })
        .filter(|void| void.size().min_element() > 0.0)
        .collect();
    let cuts = [0, 1, 2].map(|axis| {
        let sides = voids.iter().flat_map(|void| [void.min[axis], void.max[axis]]);
        let mut cuts: Vec<_> = sides.chain([-0.5, 0.5]).map(|cut| cut.clamp(-0.5, 0.5)).collect();
        cuts.sort_by(f64::total_cmp);
        cuts.dedup_by_key(|cut| *cut as f32);
        cuts
    });
    surface(builder, &cuts, |point| !voids.iter().any(|void| void.contains(&Bounds::of_points([point]))));
}

/// The part of its wall that an opening takes away. It stops at the walls beside it.
fn hole(opening: &Opening, inner: DVec3, outer: DVec3) -> Bounds {
    let (through, positive, along, up) = match opening.wall {
        Wall::Front => (2, true, 0, 1),
        Wall::Back => (2, false, 0, 1),
        Wall::Right => (0, true, 2, 1),
        Wall::Left => (0, false, 2, 1),
        Wall::Ceiling => (1, true, 0, 2),
        Wall::Floor => (1, false, 0, 2),
    };
    let (mut min, mut max) = (DVec3::ZERO, DVec3::ZERO);
    min[along] = opening.offset.x - opening.size.x * 0.5;
    min[up] = opening.offset.y - if up == 1 { inner.y } else { opening.size.y * 0.5 };
    (max[along], max[up]) = (min[along] + opening.size.x, min[up] + opening.size.y);
    (min, max) = (min.max(-inner), max.min(inner));
    (min[through], max[through]) =
        if positive { (inner[through], outer[through]) } else { (-outer[through], -inner[through]) };
    Bounds { min, max }
}

fn surface(builder: &mut Builder, cuts: &[Vec<f64>; 3], is_solid: impl Fn(DVec3) -> bool) {
    for axis in 0..3 {
        let (second, third) = ((axis + 1) % 3, (axis + 2) % 3);
        let point = |a: f64, b: f64, c: f64| {
            let mut point = DVec3::ZERO;
            (point[axis], point[second], point[third]) = (a, b, c);
            point
        };
        for (b, c) in cuts[second].windows(2).flat_map(|b| cuts[third].windows(2).map(move |c| (b, c))) {
            let mut was_solid = false;
            for (index, &a) in cuts[axis].iter().enumerate() {
                let middle = |next: &f64| point(a + next, b[0] + b[1], c[0] + c[1]) * 0.5;
                let solid = cuts[axis].get(index + 1).map(middle).is_some_and(&is_solid);
                if solid != was_solid {
                    let mut face = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, j)| point(a, b[i], c[j]));
                    if solid {
                        face.reverse();
                    }
                    builder.polygon(&face);
                }
                was_solid = solid;
            }
        }
    }
}
