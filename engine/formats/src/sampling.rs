//! Keys for curves that no channel can hold.

use crate::error::Parsed;
use crate::source::Source;

/// A value that is worked out from keys is sampled this many times a second, and at most this often between two keys.
const RATE: f64 = 30.0;
const MOST_SAMPLES: f64 = 300.0;

/// `times` in order, with more between them: what follows from a steady change need not be steady.
pub(crate) fn filled_in(mut times: Vec<f64>, source: &Source) -> Parsed<Vec<f64>> {
    times.sort_by(f64::total_cmp);
    times.dedup();
    let mut filled = Vec::new();
    for pair in times.windows(2) {
        let steps = ((pair[1] - pair[0]) * RATE).round().clamp(1.0, MOST_SAMPLES);
        source.reserve(steps as usize, 5 * size_of::<f64>())?;
        filled.extend((0..steps as u32).map(|step| pair[0] + (pair[1] - pair[0]) * f64::from(step) / steps));
    }
    filled.extend(times.last());
    Ok(filled)
}
