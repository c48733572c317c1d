use super::*;
use crate::tools::change::{Change, Snap};

const SIZE: DVec2 = DVec2::new(800.0, 600.0);
const PLACES: [f64; 2] = [0.0, 1e9];

fn gizmo(tool: Tool, place: f64, distance: f64) -> Gizmo {
    let origin = DVec3::splat(place);
    let view = View::look_at(origin + DVec3::new(0.5, 0.5, 0.75) * distance, origin, 60.0);
    Gizmo::new(tool, origin, DQuat::IDENTITY, &view, SIZE).unwrap()
}

fn grab(gizmo: Gizmo, point: DVec3) -> Grab {
    let pixel = gizmo.pixel(point);
    Grab::new(gizmo, gizmo.handle_at(pixel).unwrap(), pixel)
}

#[test]
fn handles_have_the_same_pixels_at_any_distance_and_place() {
    for tool in [Tool::Move, Tool::Rotate, Tool::Scale] {
        let reference = gizmo(tool, 0.0, 4.0);
        for other in [gizmo(tool, 1e9, 4.0), gizmo(tool, 0.0, 1e-3), gizmo(tool, 1e9, 1e7)] {
            assert!(reference.handles().eq(other.handles()));
            for handle in reference.handles() {
                let pairs = reference.outline(handle).into_iter().zip(other.outline(handle));
                assert!(pairs.map(|(a, b)| a.distance(b)).all(|apart| apart < 1e-6), "{handle:?}");
            }
        }
    }
}

#[test]
fn the_grabbed_point_of_an_axis_or_plane_follows_the_pointer() {
    for place in PLACES {
        let gizmo = gizmo(Tool::Move, place, 4.0);
        let drags =
            [(DVec3::X * 0.8, DVec3::X * 2.0), (DVec3::new(0.4, 0.0, 0.4), DVec3::new(-1.0, 0.0, 2.0))];
        for (from, by) in drags {
            let Change::Move(offset) = grab(gizmo, from).change(gizmo.pixel(from + by), None) else {
                panic!()
            };
            assert!(offset.distance(by * gizmo.length) < 1e-9, "{offset}");
        }
    }
}

#[test]
fn a_drag_past_the_horizon_stays_finite_and_on_its_axis() {
    let gizmo = gizmo(Tool::Move, 0.0, 4.0);
    let (mut held, away) =
        (grab(gizmo, DVec3::Z * 0.8), gizmo.pixel(DVec3::NEG_Z) - gizmo.pixel(DVec3::ZERO));
    for step in 1..400 {
        let Change::Move(offset) = held.change(SIZE * 0.5 + away * f64::from(step), None) else { panic!() };
        assert!(offset.x == 0.0 && offset.y == 0.0 && (-500.0..0.0).contains(&offset.z), "{offset}");
    }
}

#[test]
fn a_ring_counts_whole_turns_and_snaps() {
    let (gizmo, snap) = (gizmo(Tool::Rotate, 1e9, 4.0), Snap { metres: 1.0, degrees: 15.0, factor: 0.1 });
    let start = DVec3::new(0.5, 0.0, 0.75).normalize() * RING_RADIUS;
    let mut held = grab(gizmo, start);
    let path = arc(DVec3::Y, start, 0.0..407.0_f64.to_radians());
    let last = path.iter().fold(Change::NONE, |_, point| held.change(gizmo.pixel(*point), Some(&snap)));
    assert_eq!(last, Change::Turn { axis: DVec3::Y, angle: 405.0_f64.to_radians() });
}

#[test]
fn a_ring_seen_edge_on_turns_the_way_that_its_near_side_is_pulled() {
    let view = View::look_at(DVec3::Z * 5.0, DVec3::ZERO, 60.0);
    let gizmo = Gizmo::new(Tool::Rotate, DVec3::ZERO, DQuat::IDENTITY, &view, SIZE).unwrap();
    let from = SIZE * 0.5 + DVec2::X * 30.0;
    let change = Grab::new(gizmo, gizmo.handle_at(from).unwrap(), from).change(from + DVec2::X * 40.0, None);
    assert!(
        matches!(change, Change::Turn { axis: DVec3::Y, angle } if (0.3..0.6).contains(&angle)),
        "{change:?}"
    );
}

#[test]
fn scale_is_per_axis_or_uniform_and_never_reaches_zero() {
    let gizmo = gizmo(Tool::Scale, 0.0, 4.0);
    let factors = |from, to| match grab(gizmo, from).change(to, None) {
        Change::Scale { factors, .. } => factors,
        other => panic!("{other:?}"),
    };
    assert!(factors(DVec3::Y, gizmo.pixel(DVec3::Y * 2.0)).abs_diff_eq(DVec3::new(1.0, 2.0, 1.0), 1e-9));
    assert!(factors(DVec3::Y, gizmo.pixel(DVec3::NEG_Y)).y > 0.0);
    assert!(factors(DVec3::ZERO, SIZE * 0.5 + DVec2::X * 120.0).abs_diff_eq(DVec3::splat(2.0), 1e-9));
}
