//! Warnings about prims. A stage may have a million alike, so each is given once, with a count.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::value::Token;

#[derive(Default)]
pub(super) struct Notices(Mutex<BTreeMap<String, (Token, usize)>>);

impl Notices {
    pub(super) fn add(&self, prim: &str, warning: impl Into<String>) {
        let mut all = self.0.lock();
        let (first, count) = all.entry(warning.into()).or_insert_with(|| (prim.into(), 0));
        // Threads come in any order, and the words should not depend on it.
        if prim < first.as_str() {
            *first = prim.into();
        }
        *count += 1;
    }

    pub(super) fn take(&self) -> Vec<String> {
        let words = |(warning, (first, count)): (String, (Token, usize))| match count {
            1 => format!("{first}: {warning}"),
            _ => format!("{first} and {} more: {warning}", count - 1),
        };
        std::mem::take(&mut *self.0.lock()).into_iter().map(words).collect()
    }
}
