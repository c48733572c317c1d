//! Writing one component of many entities on all cores.

use hecs::{Query, QueryShared};
use rayon::prelude::*;

use super::Edit;
use crate::component::check;
use crate::{ChangeKind, Component, Entity, Event, Result, Template, ValueError, Without};

/// Entities that one thread takes at a time.
const CHUNK: u32 = 4096;

impl Edit<'_> {
    /// Calls `change`, on all cores, with the `T` and the `Q` of every entity that has both, templates aside.
    /// `Q` must not read `T`.
    ///
    /// An entity whose new value is refused keeps its old one, and the refusal is returned. Outside a
    /// transaction the values are the state of a simulation: on instances they do not become overrides.
    pub fn par_update<T: Component, Q: Query + QueryShared>(
        &mut self,
        change: impl Fn(&mut T, Q::Item<'_>) + Sync,
    ) -> Result<()>
    where
        for<'q> Q::Item<'q>: Send,
    {
        if self.is_recording {
            let changed = |(entity, old, rest): (Entity, &T, Q::Item<'_>)| {
                let mut new = old.clone();
                change(&mut new, rest);
                (entity, new)
            };
            let values: Vec<_> = self.query::<(Entity, &T, Q)>().iter().map(changed).collect();
            return self
                .as_one_write(|edit| values.into_iter().try_for_each(|(entity, new)| edit.set(entity, new)));
        }

        if !self.pasts.is_empty() {
            let matched: Vec<_> = self.query::<hecs::With<Entity, (&T, Q)>>().iter().collect();
            self.world.keep_values::<T>(&matched);
        }
        let mut query = self.world.storage.query::<Without<(Entity, &mut T, Q), &Template>>();
        let chunks: Vec<_> = query.iter_batched(CHUNK).collect();
        let outcomes: Vec<(Vec<Entity>, Option<ValueError>)> = (chunks.into_par_iter())
            .map(|chunk| {
                let (mut written, mut refusal) = (Vec::new(), None);
                for (entity, slot, rest) in chunk {
                    let mut new = slot.clone();
                    change(&mut new, rest);
                    match check(&new) {
                        Ok(()) => {
                            *slot = new;
                            written.push(entity);
                        }
                        Err(error) => refusal = Some(error),
                    }
                }
                (written, refusal)
            })
            .collect();
        drop(query);

        for &entity in outcomes.iter().flat_map(|outcome| &outcome.0) {
            self.world.changed(entity, ChangeKind::Component(T::ID));
            self.world.notify(entity, T::ID, Event::Set);
            if self.nodes[entity].has_heirs() {
                self.world.pass_on(entity, T::ID);
            }
        }
        self.run_deferred()?;
        outcomes.into_iter().find_map(|outcome| outcome.1).map_or(Ok(()), |refusal| Err(refusal.into()))
    }
}
