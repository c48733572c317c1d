//! State that several closures share. One that a single closure uses is simply moved into it.

use std::any::Any;
use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use crate::Session;

/// Names a `T` that the session keeps: `session[state]` reads and writes it.
///
/// Each `State::default()` names a value of its own. That is `T::default()` until it is written, so it is never
/// missing.
pub struct State<T: 'static> {
    id: u64,
    /// What a session that has never written it gives. It is made once for a state, which lasts as the program does.
    blank: &'static T,
}

impl<T: Default> Default for State<T> {
    fn default() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), blank: Box::leak(Box::default()) }
    }
}

impl<T> Clone for State<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for State<T> {}

#[derive(Default)]
pub(crate) struct States(FxHashMap<u64, Box<dyn Any>>);

impl<T> Index<State<T>> for Session {
    type Output = T;

    fn index(&self, state: State<T>) -> &T {
        self.states.0.get(&state.id).and_then(|value| value.downcast_ref()).unwrap_or(state.blank)
    }
}

impl<T: Default> IndexMut<State<T>> for Session {
    fn index_mut(&mut self, state: State<T>) -> &mut T {
        typed(self.states.0.entry(state.id).or_insert_with(|| Box::new(T::default())))
    }
}

fn typed<T: 'static>(value: &mut Box<dyn Any>) -> &mut T {
    value.downcast_mut().expect("an id belongs to one `State`, and so to one type")
}

impl Session {
    /// Lends out a state beside the rest of the session, which meanwhile holds a default in its place.
    pub fn lend<T: Default, R>(
        &mut self,
        state: State<T>,
        use_both: impl FnOnce(&mut T, &mut Self) -> R,
    ) -> R {
        let mut value = self.states.0.remove(&state.id).unwrap_or_else(|| Box::new(T::default()));
        let result = use_both(typed(&mut value), self);
        self.states.0.insert(state.id, value);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_editor::TestEditor;

    #[test]
    fn states_of_one_type_are_apart_and_none_is_ever_missing() {
        let [first, second] = [(); 2].map(|()| State::<u32>::default());
        let (mut editor, other) = (TestEditor::new(), TestEditor::new());
        editor[first] = 3;
        editor.lend(first, |value, session| {
            session[second] = *value + 1;
            *value += 10 + session[first];
        });
        assert_eq!([editor[first], editor[second], other[first]], [13, 4, 0]);
    }
}
