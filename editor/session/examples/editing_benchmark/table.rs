//! The results, one column for each size of scene.

use std::fmt;

use indexmap::IndexMap;

/// For each operation, its limit and its times, in milliseconds.
#[derive(Default)]
pub(crate) struct Table(IndexMap<&'static str, (f64, Vec<f64>)>);

impl Table {
    pub(crate) fn add(&mut self, name: &'static str, limit: f64, time: f64) {
        self.0.entry(name).or_insert((limit, Vec::new())).1.push(time);
    }

    pub(crate) fn is_within_limits(&self) -> bool {
        self.0.values().all(|(limit, times)| times.iter().all(|time| time < limit))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "| milliseconds | 10,000 entities | 1,000,000 entities | limit |\n| --- | --- | --- | --- |"
        )?;
        for (name, (limit, times)) in &self.0 {
            write!(f, "| {name} |")?;
            for time in times {
                let decimals = (2.0 - time.log10().floor()).clamp(0.0, 4.0) as usize;
                write!(f, " {time:.decimals$}{} |", if time < limit { "" } else { " (over)" })?;
            }
            if limit.is_finite() { writeln!(f, " {limit:.0} |") } else { writeln!(f, " |") }?;
        }
        Ok(())
    }
}

pub(crate) fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
