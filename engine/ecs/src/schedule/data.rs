//! What a system's query may fetch, and how the values that it writes are checked and noted.

use super::each::Output;
use crate::component::check;
use crate::{Component, ComponentId, DynComponent, Entity, Registry, Result, ValueError, World};

/// The components that a system reads and writes.
#[derive(Default)]
pub struct Access {
    /// Those that it fetches, and those that it may get of other entities.
    pub(super) fetched: Vec<Used>,
    pub(super) gotten: Vec<Used>,
    /// Those that the other terms of its query look at.
    pub(super) tested: Vec<ComponentId>,
}

pub(super) struct Used {
    pub(super) id: ComponentId,
    pub(super) name: &'static str,
    pub(super) is_written: bool,
    pub(super) register: fn(&mut Registry) -> Result<()>,
    pub(super) keep: fn(&mut World, &[Entity]),
}

impl Used {
    pub(super) fn of<T: Component>(is_written: bool) -> Self {
        let register = |registry: &mut Registry| registry.register::<T>().map(drop);
        Self { id: T::ID, name: T::NAME, is_written, register, keep: World::keep_values::<T> }
    }
}

impl Access {
    pub(super) fn written(&self) -> impl Iterator<Item = &Used> {
        self.fetched.iter().filter(|used| used.is_written)
    }

    pub(super) fn uses(&self, component: ComponentId) -> bool {
        self.tested.contains(&component)
            || self.fetched.iter().chain(&self.gotten).any(|used| used.id == component)
    }
}

/// What a [`System`](super::System) can fetch: `Entity`, `&T`, `&mut T`, an `Option` of one, or a tuple of up to eight.
///
/// The function is lent copies of what it writes, so a value that is refused is never stored.
pub trait SystemData: hecs::Query + 'static {
    #[doc(hidden)]
    type Draft;
    #[doc(hidden)]
    fn declare(access: &mut Access);
    #[doc(hidden)]
    fn draft(item: &Self::Item<'_>) -> Self::Draft;
    #[doc(hidden)]
    fn lend<'a>(item: &'a Self::Item<'_>, draft: &'a mut Self::Draft) -> Self::Item<'a>;
    #[doc(hidden)]
    fn check(_draft: &Self::Draft) -> Result<(), ValueError> {
        Ok(())
    }
    #[doc(hidden)]
    fn store(_item: Self::Item<'_>, _draft: Self::Draft, _entity: Entity, _output: &mut Output) {}
}

impl SystemData for Entity {
    type Draft = ();

    fn declare(_: &mut Access) {}

    #[inline]
    fn draft(_: &Entity) {}

    #[inline]
    fn lend(item: &Entity, (): &mut ()) -> Entity {
        *item
    }
}

impl<T: Component> SystemData for &'static T {
    type Draft = ();

    fn declare(access: &mut Access) {
        access.fetched.push(Used::of::<T>(false));
    }

    #[inline]
    fn draft(_: &Self::Item<'_>) {}

    #[inline]
    fn lend<'a>(item: &'a Self::Item<'_>, (): &'a mut ()) -> Self::Item<'a> {
        item
    }
}

impl<T: Component> SystemData for &'static mut T {
    type Draft = T;

    fn declare(access: &mut Access) {
        access.fetched.push(Used::of::<T>(true));
    }

    #[inline]
    fn draft(item: &Self::Item<'_>) -> T {
        T::clone(item)
    }

    #[inline]
    fn lend<'a>(_: &'a Self::Item<'_>, draft: &'a mut T) -> Self::Item<'a> {
        draft
    }

    #[inline(always)]
    fn check(draft: &T) -> Result<(), ValueError> {
        check(draft)
    }

    #[inline(always)]
    fn store(item: Self::Item<'_>, draft: T, entity: Entity, output: &mut Output) {
        if item.differing_fields(&draft) == 0 {
            return;
        }
        if output.is_in_place {
            *item = draft;
            output.written.push((entity, T::ID));
        } else {
            output.values.push((entity, DynComponent::new(draft)));
        }
    }
}

impl<D: SystemData> SystemData for Option<D> {
    type Draft = Option<D::Draft>;

    fn declare(access: &mut Access) {
        D::declare(access);
    }

    fn draft(item: &Self::Item<'_>) -> Self::Draft {
        item.as_ref().map(D::draft)
    }

    fn lend<'a>(item: &'a Self::Item<'_>, draft: &'a mut Self::Draft) -> Self::Item<'a> {
        item.as_ref().zip(draft.as_mut()).map(|(item, draft)| D::lend(item, draft))
    }

    fn check(draft: &Self::Draft) -> Result<(), ValueError> {
        draft.as_ref().map_or(Ok(()), D::check)
    }

    fn store(item: Self::Item<'_>, draft: Self::Draft, entity: Entity, output: &mut Output) {
        item.zip(draft).into_iter().for_each(|(item, draft)| D::store(item, draft, entity, output));
    }
}

macro_rules! tuple {
    ($($ty:ident $index:tt),*) => {
        impl<$($ty: SystemData),*> SystemData for ($($ty,)*) {
            type Draft = ($($ty::Draft,)*);

            fn declare(access: &mut Access) {
                $($ty::declare(access);)*
            }

            #[inline]
            fn draft(item: &Self::Item<'_>) -> Self::Draft {
                ($($ty::draft(&item.$index),)*)
            }

            #[inline]
            fn lend<'a>(item: &'a Self::Item<'_>, draft: &'a mut Self::Draft) -> Self::Item<'a> {
                ($($ty::lend(&item.$index, &mut draft.$index),)*)
            }

            #[inline]
            fn check(draft: &Self::Draft) -> Result<(), ValueError> {
                $($ty::check(&draft.$index)?;)*
                Ok(())
            }

            #[inline]
            fn store(item: Self::Item<'_>, draft: Self::Draft, entity: Entity, output: &mut Output) {
                $($ty::store(item.$index, draft.$index, entity, output);)*
            }
        }
    };
}

tuple!(A 0);
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
tuple!(A 0, B 1, C 2, D 3, E 4);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
