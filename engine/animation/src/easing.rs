//! Easings: how progress runs from 0 to 1 between two keys.

/// The shape of the approach to a key.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Easing {
    /// Constant speed.
    #[default]
    Linear,
    /// Starts and ends at rest.
    Natural,
    /// Starts and ends at rest, and without acceleration.
    ExtraSmooth,
    /// Starts at rest.
    EaseIn,
    /// Ends at rest.
    EaseOut,
    /// Runs a tenth past the key and settles back.
    Overshoot,
    /// A cubic Bézier curve through (0, 0) and (1, 1) with the control points `[x1, y1, x2, y2]`.
    Bezier([f64; 4]),
    /// Holds the value before, and jumps on arrival.
    Step,
}

/// The pull that makes the overshoot peak at 1.1.
const OVERSHOOT: f64 = 1.70158;

impl Easing {
    /// The progress after `fraction` of the time. It is exactly 0 at 0 and 1 at 1.
    pub fn apply(self, fraction: f64) -> f64 {
        let t = fraction;
        if t.is_nan() || t <= 0.0 {
            return 0.0;
        }
        if t >= 1.0 {
            return 1.0;
        }
        match self {
            Self::Linear => t,
            Self::Natural => t * t * (3.0 - 2.0 * t),
            Self::ExtraSmooth => t * t * t * (10.0 + t * (6.0 * t - 15.0)),
            Self::EaseIn => t * t,
            Self::EaseOut => t * (2.0 - t),
            Self::Overshoot => 1.0 + (t - 1.0).powi(2) * ((OVERSHOOT + 1.0) * (t - 1.0) + OVERSHOOT),
            Self::Bezier([x1, y1, x2, y2]) => {
                let (x1, x2) = (x1.clamp(0.0, 1.0), x2.clamp(0.0, 1.0));
                cubic(y1, y2, solve_rising(|s| cubic(x1, x2, s), t))
            }
            Self::Step => 0.0,
        }
    }

    /// Whether progress keeps growing, so that each amount of it belongs to one moment.
    pub(crate) fn always_advances(self) -> bool {
        match self {
            Self::Overshoot | Self::Step => false,
            Self::Bezier([_, y1, _, y2]) => (0.0..=1.0).contains(&y1) && (0.0..=1.0).contains(&y2),
            _ => true,
        }
    }
}

fn cubic(first: f64, second: f64, s: f64) -> f64 {
    let rest = 1.0 - s;
    3.0 * rest * s * (rest * first + s * second) + s * s * s
}

/// Bisection, because Newton's method stalls where the curve is flat.
fn solve_rising(function: impl Fn(f64) -> f64, value: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = 0.5 * (low + high);
        if function(middle) < value { low = middle } else { high = middle }
    }
    0.5 * (low + high)
}

#[cfg(test)]
mod tests {
    use super::Easing::*;

    #[test]
    fn each_easing_has_its_shape() {
        let css_ease = Bezier([0.25, 0.1, 0.25, 1.0]);
        for (easing, at_a_quarter) in [
            (Linear, 0.25),
            (Natural, 0.15625),
            (ExtraSmooth, 0.103516),
            (EaseIn, 0.0625),
            (EaseOut, 0.4375),
            (Overshoot, 0.817410),
            (css_ease, 0.408511),
            (Step, 0.0),
        ] {
            assert!((easing.apply(0.25) - at_a_quarter).abs() < 1e-5, "{easing:?}");
            assert_eq!([-1.0, 0.0, 1.0, 2.0].map(|t| easing.apply(t)), [0.0, 0.0, 1.0, 1.0]);
        }
        assert!((Overshoot.apply(0.58) - 1.1).abs() < 1e-3);
    }
}
