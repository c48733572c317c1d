//! A side table by entity index, in pages that are made when first written and shared between copies.

use std::sync::Arc;

const PAGE: usize = 256;

/// Long runs of entities that have no entry, such as a model's template, cost nothing.
#[derive(Clone, Default)]
pub(crate) struct Pages<T>(Vec<Option<Arc<[T]>>>);

impl<T: Clone + Default> Pages<T> {
    #[inline]
    pub(crate) fn get(&self, index: u32) -> Option<&T> {
        Some(&self.0.get(index as usize / PAGE)?.as_ref()?[index as usize % PAGE])
    }

    pub(crate) fn entry(&mut self, index: u32) -> &mut T {
        let page = self.slot(Self::page_of(index)).get_or_insert_with(|| Self::page_with([]));
        &mut Arc::make_mut(page)[index as usize % PAGE]
    }

    fn slot(&mut self, number: usize) -> &mut Option<Arc<[T]>> {
        if number >= self.0.len() {
            self.0.resize(number + 1, None);
        }
        &mut self.0[number]
    }

    /// The number of the page that an index is in.
    pub(crate) fn page_of(index: u32) -> usize {
        index as usize / PAGE
    }

    /// A page that any thread can make, of entries whose indices rise and share it.
    pub(crate) fn page_with(entries: impl IntoIterator<Item = (u32, T)>) -> Arc<[T]> {
        let mut entries = entries.into_iter().peekable();
        let at = |place| {
            entries.next_if(|entry| entry.0 as usize % PAGE == place).map_or_else(T::default, |entry| entry.1)
        };
        (0..PAGE).map(at).collect()
    }

    pub(crate) fn insert_page(&mut self, number: usize, page: Arc<[T]>) {
        *self.slot(number) = Some(page);
    }

    /// Cuts `sorted` into runs whose indices share a page, each with that page and its first index. Every index
    /// must have an entry.
    pub(crate) fn split_for<'a, I>(
        &'a mut self,
        sorted: &'a [I],
        index_of: impl Fn(&I) -> u32,
    ) -> Vec<(&'a [I], &'a mut [T], u32)> {
        let number_of = |item: &I| index_of(item) as usize / PAGE;
        let (mut pages, mut passed, mut rest, mut runs) = (self.0.iter_mut(), 0, sorted, Vec::new());
        while let Some(number) = rest.first().map(number_of) {
            let run;
            (run, rest) =
                rest.split_at(rest[..rest.len().min(PAGE)].partition_point(|item| number_of(item) == number));
            if let Some(Some(page)) = pages.nth(number - std::mem::replace(&mut passed, number + 1)) {
                runs.push((run, Arc::make_mut(page), (number * PAGE) as u32));
            }
        }
        runs
    }

    /// One more than the greatest index that may have an entry.
    pub(crate) fn capacity(&self) -> usize {
        self.0.len() * PAGE
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        let pages =
            self.0.iter().enumerate().filter_map(|(number, page)| Some((number * PAGE, page.as_ref()?)));
        pages.flat_map(|(first, page)| (first as u32..).zip(page.iter()))
    }
}
