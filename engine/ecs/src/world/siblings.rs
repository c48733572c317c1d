//! One parent's children, in order.

use std::collections::VecDeque;

use crate::Entity;

/// A deque that is kept in one piece. It reads as a slice, and loses its first entity as cheaply as its last,
/// so siblings that leave in order do not each shift the rest.
#[derive(Clone, Default)]
pub(crate) struct Siblings(VecDeque<Entity>);

impl Siblings {
    #[inline]
    pub(crate) fn as_slice(&self) -> &[Entity] {
        self.0.as_slices().0
    }

    pub(crate) fn push(&mut self, entity: Entity) {
        self.insert(self.0.len(), entity);
    }

    pub(crate) fn insert(&mut self, position: usize, entity: Entity) {
        self.0.insert(position, entity);
        self.0.make_contiguous();
    }

    pub(crate) fn remove(&mut self, position: usize) {
        self.0.remove(position);
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&Entity) -> bool) {
        self.0.retain(keep);
    }
}

impl FromIterator<Entity> for Siblings {
    fn from_iter<I: IntoIterator<Item = Entity>>(entities: I) -> Self {
        Self(Vec::from_iter(entities).into())
    }
}

#[test]
fn siblings_read_as_a_vector_would() {
    let (mut random, mut world) = (fastrand::Rng::with_seed(1), hecs::World::new());
    let (mut siblings, mut expected) = (Siblings::default(), Vec::new());
    for _ in 0..5000 {
        if expected.is_empty() || random.bool() {
            let (position, entity) = (random.usize(..=expected.len()), world.spawn(()));
            siblings.insert(position, entity);
            expected.insert(position, entity);
        } else {
            let position = random.usize(..expected.len());
            siblings.remove(position);
            expected.remove(position);
        }
        assert_eq!(siblings.clone().as_slice(), expected);
        assert_eq!(siblings.as_slice(), expected);
    }
}
