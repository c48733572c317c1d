//! The colour of a glowing body at a temperature.

use glam::{DMat3, DVec3, Vec3};

use crate::sky::luminance;

/// The temperature that is white, as it is on an sRGB screen.
pub const WHITE: f32 = 6500.0;

const RGB_FROM_XYZ: DMat3 = DMat3::from_cols_array(&[
    3.2406, -0.9689, 0.0557, //
    -1.5372, 1.8758, -0.2040, //
    -0.4986, 0.0415, 1.0570,
]);

/// Linear RGB with a luminance of 1, so that a lamp of any temperature keeps its lumens.
pub fn color(kelvin: f32) -> Vec3 {
    if kelvin == WHITE {
        return Vec3::ONE;
    }
    let color = (black_body(kelvin) / black_body(WHITE)).max(DVec3::ZERO).as_vec3();
    color / luminance(color)
}

/// By Krystek's fit to the Planckian locus (1985).
fn black_body(kelvin: f32) -> DVec3 {
    let t = f64::from(kelvin).clamp(1000.0, 20_000.0);
    let quadratic = |a: f64, b: f64, c: f64| a + (b + c * t) * t;
    let u =
        quadratic(0.860117757, 1.54118254e-4, 1.28641212e-7) / quadratic(1.0, 8.42420235e-4, 7.08145163e-7);
    let v =
        quadratic(0.317398726, 4.22806245e-5, 4.20481691e-8) / quadratic(1.0, -2.89741816e-5, 1.61456053e-7);
    RGB_FROM_XYZ * DVec3::new(3.0 * u, 2.0 * v, 4.0 - u - 10.0 * v)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hotter_body_is_bluer_and_no_brighter() {
        let colors: Vec<_> = (2..=40).map(|step| color(step as f32 * 500.0)).collect();
        assert!(
            colors.iter().all(|&color| (luminance(color) - 1.0).abs() < 1e-5 && color.min_element() >= 0.0)
        );
        assert!(colors.windows(2).all(|pair| pair[1].x < pair[0].x && pair[1].z >= pair[0].z));
        assert!(color(WHITE + 1.0).abs_diff_eq(Vec3::ONE, 1e-3));
    }

    #[test]
    fn tungsten_has_the_chromaticity_of_illuminant_a() {
        let xyz = RGB_FROM_XYZ.inverse() * black_body(2856.0);
        assert!((xyz / xyz.element_sum()).abs_diff_eq(DVec3::new(0.4476, 0.4074, 0.1450), 1e-3));
    }
}
