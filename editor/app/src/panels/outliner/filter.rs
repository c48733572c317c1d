//! The Outliner's filter, which takes part of a name or a query expression.

use std::time::{Duration, Instant};

use longshot_ecs::{Entity, World};

use crate::ui::widgets::contains;

/// A search is repeated for a changed world only after this many times its own cost.
const PATIENCE: u32 = 20;

#[derive(Default)]
pub(super) struct Filter {
    pub(super) text: String,
    pub(super) matches: Vec<Entity>,
    /// Why the text is not a query, if it looks like one and names nothing.
    pub(super) error: Option<String>,
    /// The world's revision at the last search, and when the next may start.
    searched: Option<(u64, Instant)>,
}

impl Filter {
    pub(super) fn is_active(&self) -> bool {
        !self.text.trim().is_empty()
    }

    pub(super) fn invalidate(&mut self) {
        self.searched = None;
    }

    /// Searches if that is due. If it is put off, gives the time until it will be.
    pub(super) fn follow(&mut self, world: &World) -> Option<Duration> {
        let start = Instant::now();
        match self.searched {
            Some((revision, _)) if revision == world.revision() => None,
            Some((_, due)) if due > start => Some(due - start),
            _ => {
                (self.matches, self.error) = search(world, self.text.trim());
                self.searched = Some((world.revision(), start + start.elapsed() * PATIENCE));
                None
            }
        }
    }
}

/// A word such as `Camera` can be both a query and part of a name; then it matches either way.
fn search(world: &World, text: &str) -> (Vec<Entity>, Option<String>) {
    let _span = tracing::trace_span!("outliner filter").entered();
    let has_syntax = text.contains([',', '(', '!', '|', '?', '$', '<', '=', '>']);
    let (mut queried, error) = match world.select(text) {
        Ok(found) if has_syntax => return (found, None),
        Ok(found) => (found.into_iter().peekable(), None),
        Err(error) => (Vec::new().into_iter().peekable(), has_syntax.then(|| error.to_string())),
    };
    let wanted = text.to_lowercase();
    let passes = |entity: &Entity| {
        queried.next_if_eq(entity).is_some()
            || (contains(world.name(*entity), &wanted) && !world.is_generated(*entity))
    };
    let found: Vec<_> = world.iter().filter(passes).collect();
    let error = error.filter(|_| found.is_empty());
    (found, error)
}

#[cfg(test)]
mod tests {
    use longshot_scene::components::{Block, Camera};

    use super::*;

    #[test]
    fn names_and_queries_both_find_entities() {
        let mut world = World::new();
        let room = world.edit().spawn("Зал (old)", None, (Block::default(),)).unwrap();
        let shot = world.edit().spawn("Shot", Some(room), (Camera::default(),)).unwrap();
        let stand = world.edit().spawn("camera stand", None, (Block::default(),)).unwrap();
        assert_eq!(search(&world, "Camera"), (vec![shot, stand], None));
        assert_eq!(search(&world, "зал (o"), (vec![room], None));
        assert_eq!(search(&world, "Block, !Camera"), (vec![room, stand], None));
        assert_eq!(search(&world, "$this ~= stand"), (vec![stand], None));
        assert!(search(&world, "Camera.fvo > 1").1.unwrap().contains("Camera.fvo"));
        assert!(search(&world, "Block, Nope").1.unwrap().contains("Nope"));
    }
}
