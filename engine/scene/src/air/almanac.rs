//! Where the sun, the moon and the stars are, from the first terms of their series in the days since noon on
//! 1 January 2000. Light is not bent by the air, which would lift a body on the horizon by half a degree.

use glam::{DMat3, DQuat, DVec3};

use super::TimeOfDay;

/// The heavens over a place, in world axes.
pub(crate) struct Heavens {
    pub sun: DVec3,
    pub moon: DVec3,
    /// The moon's angular radius, in radians.
    pub moon_radius: f64,
    /// From the world to the axes in which stars stand still.
    pub to_stars: DQuat,
}

/// Terms of a series: an amplitude in degrees, a phase in degrees, and degrees a century.
type Series = [(f64, f64, f64)];

const MOON_LONGITUDE: &Series = &[
    (6.29, 135.0, 477_198.87),
    (-1.27, 259.3, -413_335.36),
    (0.66, 235.7, 890_534.22),
    (0.21, 269.9, 954_397.74),
    (-0.19, 357.5, 35_999.05),
    (-0.11, 186.5, 966_404.03),
];
const MOON_LATITUDE: &Series = &[
    (5.13, 93.3, 483_202.02),
    (0.28, 228.2, 960_400.89),
    (-0.28, 318.3, 6_003.15),
    (-0.17, 217.6, -407_332.21),
];
const MOON_PARALLAX: &Series =
    &[(0.0518, 225.0, 477_198.87), (0.0095, 349.3, -413_335.36), (0.0078, 325.7, 890_534.22)];
const SUN_LONGITUDE: &Series = &[(1.915, 357.528, 35_999.050), (0.020, 355.056, 71_998.100)];
/// In Earth's radii.
const MOON_RADIUS: f64 = 0.2725;

impl TimeOfDay {
    fn days_since_2000(&self) -> f64 {
        // Years that begin in March end with their leap day.
        let (year, month) =
            (i64::from(self.year) - i64::from(self.month < 3), i64::from((self.month + 9) % 12));
        let days =
            365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + i64::from(self.day);
        let zone = self.time_zone.unwrap_or((self.longitude / 15.0).round());
        (days - 730_426) as f64 + (self.hour - zone - 12.0) / 24.0
    }

    pub(crate) fn heavens(&self) -> Heavens {
        let days = self.days_since_2000();
        let centuries = days / 36_525.0;
        let sum = |series: &Series| -> f64 {
            series
                .iter()
                .map(|(size, phase, rate)| size * (phase + rate * centuries).to_radians().sin())
                .sum()
        };
        let on_sphere = |longitude: f64, latitude: f64| {
            let (longitude, latitude) = (longitude.to_radians(), latitude.to_radians());
            (glam::DVec2::from_angle(longitude) * latitude.cos()).extend(latitude.sin())
        };

        let sidereal = 280.460_618 + 360.985_647_366 * days + self.longitude;
        let (up, east) = (on_sphere(sidereal, self.latitude), on_sphere(sidereal + 90.0, 0.0));
        let to_stars = DQuat::from_mat3(&DMat3::from_cols(east, up, east.cross(up)))
            * DQuat::from_rotation_y(self.north.to_radians());
        let from_ecliptic =
            to_stars.inverse() * DQuat::from_rotation_x((23.439 - 0.013 * centuries).to_radians());

        let sun = on_sphere(280.460 + 36_000.771 * centuries + sum(SUN_LONGITUDE), 0.0);
        let moon = on_sphere(218.32 + 481_267.881 * centuries + sum(MOON_LONGITUDE), sum(MOON_LATITUDE));
        // The moon is near enough to be seen a degree lower than from Earth's centre.
        let moon = from_ecliptic * moon / (0.9508 + sum(MOON_PARALLAX)).to_radians().sin() - DVec3::Y;
        Heavens {
            sun: from_ecliptic * sun,
            moon: moon.normalize(),
            moon_radius: MOON_RADIUS / moon.length(),
            to_stars,
        }
    }
}

impl Heavens {
    /// The moon's light as a part of the sun's. Its dust shines back at the sun, so a half moon has a tenth of a full one's.
    pub(crate) fn moonlight(&self) -> f64 {
        const FULL: f64 = 2.4e-6;
        let phase = (-self.sun).angle_between(self.moon).to_degrees();
        FULL * 10.0_f64.powf(-0.4 * (0.026 * phase + 4e-9 * phase.powi(4)))
    }
}
