//! Cuts polygons, concave ones too, into triangles.

use std::collections::BTreeSet;

use glam::DVec3;

use crate::error::{Cause, Parsed, contain};
use crate::limits;

/// Appends `corners.len() - 2` triangles that wind as the polygon does. Corners index `positions`.
pub(crate) fn triangulate(corners: &[u32], positions: &[DVec3], indices: &mut Vec<u32>) -> Parsed<()> {
    let count = corners.len();
    let point = |at: usize| positions[corners[at % count] as usize] - positions[corners[0] as usize];
    let normal: DVec3 = (1..count).map(|at| point(at).cross(point(at + 1))).sum();
    let turn = |at: usize| (point(at + 1) - point(at)).cross(point(at + 2) - point(at + 1)).dot(normal);
    let concave = normal.try_normalize().filter(|_| count > 3 && (0..count).any(|at| turn(at) <= 0.0));
    let Some(normal) = concave else {
        indices.extend(corners.windows(2).skip(1).flat_map(|edge| [corners[0], edge[0], edge[1]]));
        return Ok(());
    };
    check_corners(count)?;
    let mut cut = clip_ears(count, &[], point, normal);
    close_gaps(count, &mut cut);
    indices.extend(cut.into_iter().map(|at| corners[at]));
    Ok(())
}

/// As [`triangulate`]. `rings` counts the corners of the outline, and then those of each hole.
pub(crate) fn triangulate_with_holes(
    corners: &[u32],
    rings: &[usize],
    positions: &[DVec3],
    indices: &mut Vec<u32>,
) -> Parsed<()> {
    check_corners(corners.len())?;
    let point = |at: usize| positions[corners[at] as usize] - positions[corners[0] as usize];
    let normal: DVec3 = (2..rings[0]).map(|at| point(at - 1).cross(point(at))).sum();
    let Some(normal) = normal.try_normalize() else { return Ok(()) };
    let holes: Vec<_> =
        rings[1..].iter().scan(rings[0], |end, count| Some(std::mem::replace(end, *end + count))).collect();
    indices.extend(clip_ears(corners.len(), &holes, point, normal).into_iter().map(|at| corners[at]));
    Ok(())
}

fn check_corners(count: usize) -> Parsed<()> {
    if count > limits::POLYGON_CORNERS {
        let limit = limits::POLYGON_CORNERS;
        return Err(Cause::TooLarge(format!("a concave polygon has {count} corners; the limit is {limit}")));
    }
    Ok(())
}

/// Triangles that face along `normal`. `holes` has the first corner of each.
fn clip_ears(count: usize, holes: &[usize], point: impl Fn(usize) -> DVec3, normal: DVec3) -> Vec<usize> {
    let (across, up) = normal.any_orthonormal_pair();
    let flat: Vec<f64> = (0..count).flat_map(|at| [point(at).dot(across), point(at).dot(up)]).collect();
    let mut cut = contain(|| earcutr::earcut(&flat, holes, 2).map_err(Cause::invalid)).unwrap_or_default();
    let area = |&[a, b, c]: &[usize; 3]| (point(b) - point(a)).cross(point(c) - point(a)).dot(normal);
    if cut.as_chunks().0.iter().map(area).sum::<f64>() < 0.0 {
        cut.reverse();
    }
    cut
}

/// Ear clipping drops corners that lie on a line, which would leave cracks against the neighbouring faces.
/// This fills each loop of edges that still lacks a triangle.
fn close_gaps(count: usize, cut: &mut Vec<usize>) {
    if cut.len() / 3 + 2 == count {
        return;
    }
    let mut open: BTreeSet<_> = (0..count).map(|at| (at, (at + 1) % count)).collect();
    for (from, to) in cut.as_chunks().0.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        if !open.remove(&(from, to)) {
            open.insert((to, from));
        }
    }
    while let Some((start, mut at)) = open.pop_first() {
        while let Some(&(_, next)) = open.range((at, 0)..(at + 1, 0)).next() {
            open.remove(&(at, next));
            if next == start {
                break;
            }
            cut.extend([start, at, next]);
            at = next;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn concave_polygons_keep_their_area_winding_and_corners() {
        let arrow = vec![[0., 0.], [2., 1.], [0., 2.], [1., 1.]];
        let comb = vec![
            [0., 0.],
            [1., 0.],
            [2., 0.],
            [3., 0.],
            [3., 2.],
            [2., 2.],
            [2., 1.],
            [1., 1.],
            [1., 2.],
            [0., 2.],
        ];
        for (outline, expected) in [(arrow, 1.0), (comb, 5.0)] {
            for (start, side) in (0..outline.len()).flat_map(|start| [(start, 1.0), (start, -1.0)]) {
                let positions: Vec<_> = outline.iter().map(|&[x, y]| DVec3::new(7.0, x * side, y)).collect();
                let mut corners: Vec<_> = (0..outline.len() as u32).collect();
                corners.rotate_left(start);
                let mut indices = Vec::new();
                triangulate(&corners, &positions, &mut indices).unwrap();
                let areas = indices.as_chunks::<3>().0.iter().map(|triangle| {
                    let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
                    (b - a).cross(c - a).x * side / 2.0
                });
                assert_eq!(areas.len(), outline.len() - 2);
                assert!(areas.clone().all(|area| area >= 0.0));
                assert_eq!(areas.sum::<f64>(), expected);
            }
        }
    }
}
