//! Writing one component of many entities on all cores.

use hecs::{Query, QueryShared};
use rayon::prelude::*;

use super::Edit;
use crate::component::check;
use crate::{
    ChangeKind, Component, ComponentId, Entity, Event, Result, Template, ValueError, Without, World,
};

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
        let outcomes: Vec<(Vec<_>, Option<ValueError>)> = (chunks.into_par_iter())
            .map(|chunk| {
                let (mut written, mut refusal) = (Vec::new(), None);
                for (entity, slot, rest) in chunk {
                    let mut new = slot.clone();
                    change(&mut new, rest);
                    match check(&new) {
                        Ok(()) => {
                            *slot = new;
                            written.push((entity, T::ID));
                        }
                        Err(error) => refusal = Some(error),
                    }
                }
                (written, refusal)
            })
            .collect();
        drop(query);

        for (written, _) in &outcomes {
            let is_base = |&&(entity, _): &&(Entity, _)| self.nodes.is_base(entity);
            self.announce(written, &Vec::from_iter(written.iter().filter(is_base).copied()));
        }
        self.run_deferred()?;
        outcomes.into_iter().find_map(|outcome| outcome.1).map_or(Ok(()), |refusal| Err(refusal.into()))
    }

    /// Tells the change log and observers of values that were stored in place, and the heirs of those `passed_on`.
    pub(crate) fn announce(
        &mut self,
        written: &[(Entity, ComponentId)],
        passed_on: &[(Entity, ComponentId)],
    ) {
        for &(entity, component) in written {
            self.world.changed(entity, ChangeKind::Component(component));
            self.world.notify(entity, component, Event::Set);
        }
        passed_on.iter().for_each(|&(entity, component)| self.world.pass_on(entity, component));
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.is_recording
    }

    /// For what comes before a write in place, and changes nothing that is authored.
    pub(crate) fn world_unlogged(&mut self) -> &mut World {
        self.world
    }
}
