//! What the mouse, the wheel and the fly keys do to the camera.
//!
//! Smoothing keeps one pose and a debt of motion, paid off exponentially in closed form, so it does not
//! depend on the frame rate. The wheel acts through exponents, so small deltas equal their sum.

use glam::{DQuat, DVec2, DVec3};
use longshot_scene::Ray;

use super::navigation::{Navigation, RollCorrection};
use super::pose::{FARTHEST, PIVOT_DISTANCE, Pivot, Pose};
use super::{CameraState, DEFAULT_SPEED, EditorCamera, orientation};

const LONGEST_STEP: f64 = 0.1;
const FAST_FACTOR: f64 = 3.0;
/// One notch multiplies the speed, or divides a distance, by this.
const NOTCH_FACTOR: f64 = 1.25;
/// Metres a pixel, for each metre of orbit distance.
const PAN_RATE: f64 = 0.002;
/// At the default speed, adaptive flight would reach the nearest surface in this time.
const SECONDS_TO_SURFACE: f64 = 0.5;
/// An orbit stops this part of its distance short of geometry.
const ORBIT_CLEARANCE: f64 = 0.05;
/// An orbit is tested against geometry in arcs of at most this.
const ORBIT_ARC: f64 = 5.0_f64.to_radians();
/// Radians of roll corrected for each radian turned, or second flown.
const ROLL_PER_MOVEMENT: f64 = 1.0;
/// In an orthographic view the keys zoom by this many notches, or slide by one view, each second.
const KEY_NOTCHES_PER_SECOND: f64 = 6.0;
/// Smoothing ends once less than this is owed, in radians, notches or parts of the speed.
const SETTLED: f64 = 1e-4;

/// The fly keys of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Controls {
    /// Right, up and forward, each from −1 to 1.
    pub fly: DVec3,
    /// To the right.
    pub roll: f64,
    pub fast: bool,
}

/// All that the camera knows of the editor round it.
pub(crate) struct Surroundings<'a> {
    pub navigation: &'a Navigation,
    /// Of the viewport, in logical pixels.
    pub size: DVec2,
    /// The distance to the first surface along a ray in the world.
    pub cast: &'a dyn Fn(&Ray) -> Option<f64>,
}

/// Motion that was asked for and is not made yet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Drift {
    /// In parts of the speed.
    velocity: DVec3,
    look: DVec2,
    orbit: DVec2,
    zoom: f64,
    dolly: f64,
    dolly_pixel: DVec2,
}

/// The closest that the camera gets to anything before passing it: a tenth of a millimetre, or more
/// where binary64 could not take such a step.
pub(super) fn least_distance(position: DVec3) -> f64 {
    (position.abs().max_element() * 4e-15).max(1e-4)
}

impl EditorCamera {
    /// Takes a movement of the mouse during a gesture, in logical pixels.
    pub(crate) fn drag(&mut self, pixels: DVec2, surroundings: &Surroundings) {
        let navigation = surroundings.navigation;
        let turn = pixels
            * navigation.radians_per_pixel
            * DVec2::new(1.0, if navigation.invert_y { -1.0 } else { 1.0 });
        match self.state() {
            CameraState::Free => self.drift.look += turn,
            CameraState::Orbit => self.drift.orbit += turn,
            CameraState::Pan => self.pan(pixels, surroundings),
            CameraState::Animating => {}
        }
    }

    /// Turns to the right and down, in radians, as a look with the mouse does.
    pub(crate) fn look_by(&mut self, turn: DVec2, navigation: &Navigation) {
        if self.state() == CameraState::Free {
            self.drift.look += turn * DVec2::new(1.0, if navigation.invert_y { -1.0 } else { 1.0 });
        }
    }

    pub(crate) fn scale_speed(&mut self, factor: f64) {
        self.set_speed(self.speed * factor);
    }

    /// Takes a turn of the wheel over `pixel`.
    pub(crate) fn wheel(&mut self, notches: f64, pixel: DVec2, looking: bool, navigation: &Navigation) {
        match self.state() {
            CameraState::Animating => {}
            CameraState::Orbit => self.drift.zoom += notches,
            _ if looking || navigation.wheel_always_speed => {
                self.scale_speed(NOTCH_FACTOR.powf(notches));
                self.adapted_speed = None;
            }
            _ => (self.drift.dolly, self.drift.dolly_pixel) = (self.drift.dolly + notches, pixel),
        }
    }

    /// Moves by one frame. True if it would go on moving with no new event.
    pub(crate) fn step(&mut self, dt: f64, controls: &Controls, surroundings: &Surroundings) -> bool {
        let navigation = surroundings.navigation;
        if let Some(pose) = self.machine.advance(dt) {
            self.pose = pose;
            return true;
        }
        let (dt, before) = (dt.min(LONGEST_STEP), self.pose);
        let kept = if navigation.smoothing > 0.0 { (-dt / navigation.smoothing).exp() } else { 0.0 };
        let pay = |owed: f64| if (owed * kept).abs() < SETTLED { owed } else { owed * (1.0 - kept) };
        let (look, orbit) = (self.drift.look.map(pay), self.drift.orbit.map(pay));
        let (zoom, dolly) = (pay(self.drift.zoom), pay(self.drift.dolly));
        self.drift.look -= look;
        self.drift.orbit -= orbit;
        self.drift.zoom -= zoom;
        self.drift.dolly -= dolly;

        if look != DVec2::ZERO {
            self.pose.orthographic = false;
            self.pose.rotation = turned(self.pose.rotation, look, navigation);
        }
        if orbit != DVec2::ZERO {
            self.orbit(orbit, surroundings);
        }
        if zoom != 0.0 {
            self.zoom(zoom, surroundings);
        }
        if dolly != 0.0 {
            self.dolly(dolly, surroundings);
        }
        let flown = self.fly(dt, kept, controls, surroundings);
        let rolling = match navigation.free_up {
            Some(correction) => {
                let movement = look.length() + orbit.length() + flown;
                self.correct_roll(correction, controls.roll, dt, movement, navigation)
            }
            None => {
                self.right_itself();
                self.state() == CameraState::Animating
            }
        };
        if !self.pose.is_sound() {
            self.pose = before;
        }
        rolling
            || controls.fly != DVec3::ZERO
            || Drift { dolly_pixel: DVec2::ZERO, ..self.drift } != Drift::default()
    }

    /// The distance to the scene along a direction in the camera's frame.
    pub(super) fn cast(&self, surroundings: &Surroundings, direction: DVec3) -> Option<f64> {
        let origin = self.frame.point_to_world(self.pose.position);
        (surroundings.cast)(&Ray::new(origin, self.frame.rotation * direction))
    }

    /// Returns how long the distance flown would take at full speed.
    fn fly(&mut self, dt: f64, kept: f64, controls: &Controls, surroundings: &Surroundings) -> f64 {
        let navigation = surroundings.navigation;
        let wanted = controls.fly.clamp_length_max(1.0) * if controls.fast { FAST_FACTOR } else { 1.0 };
        let lag = self.drift.velocity - wanted;
        let travel = wanted * dt + lag * navigation.smoothing * (1.0 - kept);
        self.drift.velocity = if lag.length() * kept < SETTLED { wanted } else { wanted + lag * kept };
        if navigation.adaptive_speed.is_none() {
            self.adapted_speed = None;
        }
        if travel == DVec3::ZERO {
            return 0.0;
        }
        let rotation = self.pose.rotation;
        if self.pose.orthographic {
            self.pose.shift(rotation * travel.with_z(0.0) * self.pose.reach);
            self.zoom(travel.z * KEY_NOTCHES_PER_SECOND, surroundings);
            return travel.length();
        }
        let up = navigation.free_up.map_or(DVec3::Y, |_| orientation::nearest_axis(rotation * DVec3::Y));
        let heading = rotation * DVec3::new(travel.x, 0.0, -travel.z) + up * travel.y;
        let direction = heading.normalize_or_zero();
        if let Some((least, greatest)) = navigation.adaptive_speed {
            let distances = [direction, self.pose.forward(), -up].map(|way| self.cast(surroundings, way));
            let nearest = distances.into_iter().flatten().reduce(f64::min);
            let speed = nearest.map(|metres| metres / SECONDS_TO_SURFACE * self.speed / DEFAULT_SPEED);
            self.adapted_speed = Some(speed.unwrap_or(self.speed()).clamp(least, greatest));
        }
        self.pose.position += direction * travel.length() * self.speed();
        travel.length()
    }

    fn orbit(&mut self, turn: DVec2, surroundings: &Surroundings) {
        self.pose.orthographic = false;
        self.find_lost_pivot(surroundings);
        let navigation = surroundings.navigation;
        let swung = |pose: &Pose, turn| {
            let (rotation, pivot) = (turned(pose.rotation, turn, navigation), pose.pivot_point());
            let offset = (rotation * pose.rotation.inverse()).normalize() * (pose.position - pivot);
            Pose { position: pivot + offset, rotation, ..*pose }
        };
        if !navigation.orbit_collides {
            self.pose = swung(&self.pose, turn);
            return;
        }
        // Yaw and pitch go apart, so that the camera slides along a floor.
        for turn in [turn.with_y(0.0), turn.with_x(0.0)] {
            let arcs = (turn.length() / ORBIT_ARC).ceil().min(360.0);
            for _ in 0..arcs as usize {
                let next = swung(&self.pose, turn / arcs);
                let chord = next.position - self.pose.position;
                let clear = self.clear_part(chord, surroundings);
                self.pose = swung(&self.pose, turn / arcs * clear);
                if clear < 1.0 {
                    break;
                }
            }
        }
    }

    /// How much of `travel` the camera can make and stay short of geometry.
    fn clear_part(&self, travel: DVec3, surroundings: &Surroundings) -> f64 {
        let clearance = self.pose.orbit_distance() * ORBIT_CLEARANCE;
        let hit = travel.try_normalize().and_then(|direction| self.cast(surroundings, direction));
        hit.map_or(1.0, |distance| ((distance - clearance) / travel.length()).clamp(0.0, 1.0))
    }

    /// Changes the distance to the pivot.
    fn zoom(&mut self, notches: f64, surroundings: &Surroundings) {
        self.find_lost_pivot(surroundings);
        let (pivot, distance) = (self.pose.pivot_point(), self.pose.orbit_distance());
        let mut wanted = (distance / NOTCH_FACTOR.powf(notches)).clamp(least_distance(pivot), FARTHEST);
        let away = (self.pose.position - pivot).normalize_or(-self.pose.forward());
        if surroundings.navigation.orbit_collides && !self.pose.orthographic {
            wanted =
                distance + (wanted - distance) * self.clear_part(away * (wanted - distance), surroundings);
        }
        self.pose.position = pivot + away * wanted;
        self.pose.reach = wanted;
        if let Pivot::Ahead(distance) = &mut self.pose.pivot {
            *distance = wanted;
        }
    }

    /// Moves toward what is under the cursor, which stays under it.
    fn dolly(&mut self, notches: f64, surroundings: &Surroundings) {
        let (pixel, size) = (self.drift.dolly_pixel, surroundings.size);
        let ray = self.pose.view().ray(pixel, size);
        if self.pose.orthographic {
            let before = self.metres_per_pixel(size);
            self.zoom(notches, surroundings);
            let across = (pixel - size * 0.5) * (before - self.metres_per_pixel(size));
            self.pose.shift(self.pose.rotation * DVec3::new(across.x, -across.y, 0.0));
            return;
        }
        let shrink = NOTCH_FACTOR.powf(-notches);
        let (travel, reach) = match self.cast(surroundings, ray.direction) {
            // Aiming just past the surface gets through it in the end.
            Some(distance) => {
                let past = distance + least_distance(self.pose.position);
                (past * (1.0 - shrink), past * shrink)
            }
            // With nothing there, the last distance stands in; near its end the steps stay even.
            None => {
                let floor = if self.pose.faces_fixed_pivot() {
                    self.pose.reach.min(PIVOT_DISTANCE)
                } else {
                    PIVOT_DISTANCE
                };
                let from = self.pose.reach.max(floor);
                let to = (from * shrink).max(floor);
                (from - to + floor * (to / (from * shrink)).ln(), to)
            }
        };
        self.pose.position += ray.direction * travel;
        self.pose.reach = reach;
    }

    fn pan(&mut self, pixels: DVec2, surroundings: &Surroundings) {
        let rate = if self.pose.orthographic || surroundings.navigation.pan_tracks_cursor {
            self.find_lost_pivot(surroundings);
            self.metres_per_pixel(surroundings.size)
        } else {
            self.pose.orbit_distance().max(1.0) * PAN_RATE
        };
        self.pose.shift(self.pose.rotation * DVec3::new(-pixels.x, pixels.y, 0.0) * rate);
    }

    /// In the plane through the pivot.
    fn metres_per_pixel(&self, size: DVec2) -> f64 {
        let depth = (self.pose.pivot_point() - self.pose.position).dot(self.pose.forward());
        2.0 * self.pose.view().half_height_at(depth) / size.y
    }

    /// Rolls about the line of sight. True if it would go on with no new event.
    fn correct_roll(
        &mut self,
        how: RollCorrection,
        keys: f64,
        dt: f64,
        movement: f64,
        navigation: &Navigation,
    ) -> bool {
        let most = match how {
            RollCorrection::Manual => 0.0,
            RollCorrection::Continuous => navigation.roll_rate * dt,
            RollCorrection::Proportional => movement * ROLL_PER_MOVEMENT,
        };
        let error = orientation::roll_error(self.pose.rotation);
        let angle = if keys == 0.0 { error.clamp(-most, most) } else { -keys * navigation.roll_rate * dt };
        if angle.abs() > 1e-12 {
            self.pose.rotation = orientation::roll(self.pose.rotation, angle);
        }
        keys != 0.0 || (how == RollCorrection::Continuous && (error - angle).abs() > 1e-9)
    }
}

fn turned(rotation: DQuat, turn: DVec2, navigation: &Navigation) -> DQuat {
    match navigation.free_up {
        Some(_) => orientation::turn_free(rotation, turn),
        None => orientation::turn_upright(rotation, turn),
    }
}
