//! Cylinders, cones and spheres.

use std::f64::consts::TAU;

use glam::{DVec3, Vec2};

use super::Builder;

/// A multiple of four, so that vertices lie on all six sides of the bounds.
const SEGMENTS: u32 = 64;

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
fn lathe(builder: &mut Builder, profile: &[[f64; 4]]) {
    let first = builder.next_index();
    for (row, &[radius, height, out, up]) in profile.iter().enumerate() {
        for step in 0..=SEGMENTS {
            let uv = Vec2::new(step as f32 / SEGMENTS as f32, row as f32 / (profile.len() - 1) as f32);
            builder.vertex(
                outward(step) * radius + DVec3::Y * height,
                outward(step) * out + DVec3::Y * up,
                uv,
            );
        }
    }
    for (row, pair) in profile.windows(2).enumerate() {
        for step in 0..SEGMENTS {
            let upper = first + row as u32 * (SEGMENTS + 1) + step;
            let lower = upper + SEGMENTS + 1;
            if pair[0][0] > 0.0 {
                builder.triangle([upper, lower, upper + 1]);
            }
            if pair[1][0] > 0.0 {
                builder.triangle([upper + 1, lower, lower + 1]);
            }
        }
    }
}

pub(super) fn cylinder(builder: &mut Builder) {
    lathe(builder, &[[0.5, 0.5, 1.0, 0.0], [0.5, -0.5, 1.0, 0.0]]);
    builder.polygon(&rim(0.5).collect::<Vec<_>>());
    builder.polygon(&rim(-0.5).rev().collect::<Vec<_>>());
}

pub(super) fn cone(builder: &mut Builder) {
    let (out, up) = (0.8_f64.sqrt(), 0.2_f64.sqrt());
    lathe(builder, &[[0.0, 0.5, out, up], [0.5, -0.5, out, up]]);
    builder.polygon(&rim(-0.5).rev().collect::<Vec<_>>());
}

fn rim(height: f64) -> impl DoubleEndedIterator<Item = DVec3> {
    (0..SEGMENTS).map(move |step| outward(step) * 0.5 + DVec3::Y * height)
}

pub(super) fn sphere(builder: &mut Builder) {
    let profile = (0..=SEGMENTS / 2).map(turn).map(|(sin, cos)| [sin * 0.5, cos * 0.5, sin, cos]);
    lathe(builder, &profile.collect::<Vec<_>>());
}
