//! A layer's changes to a list that weaker layers made.

/// How a list's items are meant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Replace,
    Prepend,
    Append,
    Delete,
    Reorder,
}

pub(crate) struct ListEdit<T> {
    replaces: bool,
    prepended: Vec<T>,
    appended: Vec<T>,
    deleted: Vec<T>,
}

impl<T> Default for ListEdit<T> {
    fn default() -> Self {
        Self { replaces: false, prepended: Vec::new(), appended: Vec::new(), deleted: Vec::new() }
    }
}

impl<T: PartialEq> ListEdit<T> {
    pub(super) fn add(&mut self, change: Change, items: Vec<T>) {
        self.replaces |= change == Change::Replace;
        match change {
            Change::Replace | Change::Prepend => self.prepended.extend(items),
            Change::Append => self.appended.extend(items),
            Change::Delete => self.deleted.extend(items),
            Change::Reorder => {}
        }
    }

    /// Edits `list`, which holds what `convert` makes of items. `same` says whether two of those are one.
    pub(crate) fn apply<'a, U>(
        &'a self,
        list: &mut Vec<U>,
        convert: impl Fn(&'a T) -> Option<U>,
        same: impl Fn(&U, &U) -> bool,
    ) {
        let [first, last, deleted] = [&self.prepended, &self.appended, &self.deleted]
            .map(|items| items.iter().filter_map(&convert).collect::<Vec<_>>());
        let is_named = |old: &U| first.iter().chain(&last).chain(&deleted).any(|new| same(old, new));
        list.retain(|old| !self.replaces && !is_named(old));
        list.splice(..0, first);
        list.extend(last);
    }
}
