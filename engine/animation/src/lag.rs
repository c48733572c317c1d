//! Inertia without a memory: it is worked out afresh from the past of a function of time.

use glam::DVec3;

/// The past is read this often in each `lag`, and this many times in all.
const STEPS_PER_LAG: f64 = 4.0;
const STEPS: u32 = 24;

/// Where something is that began on `target` at time 0, and closes about two thirds of its gap in each `lag` seconds.
pub fn trailing(time: f64, lag: f64, mut target: impl FnMut(f64) -> DVec3) -> DVec3 {
    let now = target(time);
    if lag <= 0.0 || time <= 0.0 {
        return now;
    }
    // The same moments are read whatever the time, so that a jolt of the target is passed on smoothly.
    let step = lag / STEPS_PER_LAG;
    let moments = (0..=STEPS).map(|back| ((time / step).floor() - f64::from(back)) * step);
    let (mut later, mut place, mut gap) = (time, now, DVec3::ZERO);
    for earlier in moments.take_while(|&moment| moment >= 0.0).filter(|&moment| moment < time) {
        let (before, span) = (target(earlier), (later - earlier) / lag);
        // What is left of the gap that an even move between the two opened.
        gap += (before - place) * ((later - time) / lag).exp() * -(-span).exp_m1() / span;
        (later, place) = (earlier, before);
    }
    now + gap
}

/// The way gone by `time`, at a speed that rises evenly from 0 to 1 in the `ramp` after `start`.
pub fn gathering_speed(time: f64, start: f64, ramp: f64) -> f64 {
    let since = (time - start).max(0.0);
    if since < ramp { 0.5 * since * since / ramp } else { since - 0.5 * ramp }
}

#[test]
fn what_trails_an_even_motion_falls_behind_as_the_equation_says() {
    for time in [0.0, 0.1, 0.77, 2.0, 50.3] {
        let expected = 2.0 * (time - 0.5 * (1.0 - f64::exp(-time / 0.5)));
        let found = trailing(time, 0.5, |time| DVec3::X * 2.0 * time).x;
        assert!((found - expected).abs() < 0.003, "{found} for {expected}");
    }
}
