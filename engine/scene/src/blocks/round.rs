//! Cylinders, cones and spheres.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, TAU};

use glam::{DVec2, DVec3};

use super::builder::{Builder, Vertex};
use crate::asset::Spans;

/// A multiple of four, so that vertices lie on all six sides of the bounds.
const SEGMENTS: u32 = 64;
/// A unit span that is scaled as a level circle is, on average.
const LEVEL: DVec3 = DVec3::new(FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2);

/// The sine and cosine of a step round the circle, exactly zero where they should be.
fn turn(step: u32) -> (f64, f64) {
    let (sin, cos) = (TAU * f64::from(step % SEGMENTS) / f64::from(SEGMENTS)).sin_cos();
    let clean = |value: f64| if value.abs() < 1e-9 { 0.0 } else { value };
    (clean(sin), clean(cos))
}

fn outward(step: u32) -> DVec3 {
    let (sin, cos) = turn(step);
    DVec3::new(sin, 0.0, cos)
}

/// Sweeps a profile of (radius, height, normal's radial part, normal's height), top first, about Y.
///
/// A picture is wrapped round it with the seam at the back, at its true size where the radius is `girth`. `meridian` is
/// the span from its foot to its top.
fn lathe(builder: &mut Builder, profile: &[[f64; 4]], girth: f64, meridian: DVec3) {
    let first = builder.next_index();
    for (row, &[radius, height, out, up]) in profile.iter().enumerate() {
        for step in 0..=SEGMENTS {
            let uv =
                DVec2::new(f64::from(step) / f64::from(SEGMENTS), row as f64 / (profile.len() - 1) as f64);
            let outward = outward(step + SEGMENTS / 2);
            builder.vertices.push(Vertex {
                position: outward * radius + DVec3::Y * height,
                normal: outward * out + DVec3::Y * up,
                uv,
                spans: Spans { across: LEVEL * (TAU * girth * uv.x), up: meridian * (1.0 - uv.y) },
            });
        }
    }
    for (row, pair) in profile.windows(2).enumerate() {
        for step in 0..SEGMENTS {
            let upper = first + row as u32 * (SEGMENTS + 1) + step;
            let lower = upper + SEGMENTS + 1;
            if pair[0][0] > 0.0 {
                builder.triangles.push([upper, lower, upper + 1]);
            }
            if pair[1][0] > 0.0 {
                builder.triangles.push([upper + 1, lower, lower + 1]);
            }
        }
    }
}

pub(super) fn cylinder(builder: &mut Builder) {
    lathe(builder, &[[0.5, 0.5, 1.0, 0.0], [0.5, -0.5, 1.0, 0.0]], 0.5, DVec3::Y);
    builder.polygon(&rim(0.5).collect::<Vec<_>>());
    builder.polygon(&rim(-0.5).rev().collect::<Vec<_>>());
}

pub(super) fn cone(builder: &mut Builder) {
    let (out, up) = (0.8_f64.sqrt(), 0.2_f64.sqrt());
    lathe(builder, &[[0.0, 0.5, out, up], [0.5, -0.5, out, up]], 0.35, LEVEL * 0.5 + DVec3::Y);
    builder.polygon(&rim(-0.5).rev().collect::<Vec<_>>());
}

fn rim(height: f64) -> impl DoubleEndedIterator<Item = DVec3> {
    (0..SEGMENTS).map(move |step| outward(step) * 0.5 + DVec3::Y * height)
}

pub(super) fn sphere(builder: &mut Builder) {
    let profile = (0..=SEGMENTS / 2).map(turn).map(|(sin, cos)| [sin * 0.5, cos * 0.5, sin, cos]);
    lathe(builder, &profile.collect::<Vec<_>>(), 0.5, (LEVEL + DVec3::Y) * (FRAC_1_SQRT_2 * FRAC_PI_2));
}
