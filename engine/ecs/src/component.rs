//! What makes a type a component.

use crate::{DynComponent, Range, Reflect, Registry, Result, ValueError};

/// A reflected struct that entities can have. Derive it; [`Reflect`] lists the attributes.
///
/// ```
/// #[derive(longshot_ecs::Component, Clone, Default, PartialEq)]
/// struct Door {
///     #[reflect(unit = "m")]
///     width: f32,
/// }
/// ```
///
/// What the derive cannot use, such as a misspelt attribute, does not compile:
///
/// ```compile_fail
/// #[derive(longshot_ecs::Component, Clone, Default, PartialEq)]
/// struct Door {
///     #[reflect(units = "m")]
///     width: f32,
/// }
/// ```
pub trait Component: Reflect + Clone + Default + Send + Sync + 'static {
    /// The name in files, queries and scripts.
    const NAME: &'static str;
    /// The name as a number, for matching against the change log.
    const ID: ComponentId = ComponentId::named(Self::NAME);
    /// Whether the Inspector leaves it out.
    const HIDDEN: bool = false;
    /// Whether an instance takes it from its base.
    const INHERITED: bool = true;

    /// The values of fields that a file leaves out: the defaults, but where a field says `absent`.
    fn absent() -> Self {
        Self::default()
    }

    /// The fields that differ, one bit each in the order of the schema.
    fn differing_fields(&self, other: &Self) -> u64;

    /// Takes the given fields, one bit each, from `source`.
    fn copy_fields(&mut self, source: &Self, fields: u64);
}

/// Identifies a component by a hash of its name. The registry refuses two with the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(u32);

impl ComponentId {
    /// The id of the component with this name.
    pub const fn named(name: &str) -> Self {
        // FNV-1a, which is simple enough to run at compile time.
        let (mut hash, mut index) = (0x811c_9dc5_u32, 0);
        while index < name.len() {
            hash = (hash ^ name.as_bytes()[index] as u32).wrapping_mul(0x0100_0193);
            index += 1;
        }
        Self(hash)
    }
}

/// The entity and its children are a template: not drawn, and matched only by queries that name it.
#[derive(crate::Component, Debug, Clone, Copy, Default, PartialEq, Eq)]
#[reflect(not_inherited)]
pub struct Prefab;

#[inline(always)]
pub(crate) fn check<T: Component>(component: &T) -> Result<(), ValueError> {
    crate::derive_support::check_field(T::NAME, component, Range::ANY)
}

/// A tuple of up to eight components: `()`, `(a,)`, `(a, b)`.
pub trait Bundle: hecs::DynamicBundle {
    #[doc(hidden)]
    fn prepare(&self, registry: &mut Registry) -> Result<()>;

    #[doc(hidden)]
    fn into_components(self) -> Vec<DynComponent>;
}

macro_rules! bundle {
    ($($ty:ident $index:tt),*) => {
        impl<$($ty: Component),*> Bundle for ($($ty,)*) {
            fn prepare(&self, _registry: &mut Registry) -> Result<()> {
                $(_registry.register::<$ty>()?; check(&self.$index)?;)*
                Ok(())
            }

            fn into_components(self) -> Vec<DynComponent> {
                vec![$(DynComponent::new(self.$index)),*]
            }
        }
    };
}

bundle!();
bundle!(A 0);
bundle!(A 0, B 1);
bundle!(A 0, B 1, C 2);
bundle!(A 0, B 1, C 2, D 3);
bundle!(A 0, B 1, C 2, D 3, E 4);
bundle!(A 0, B 1, C 2, D 3, E 4, F 5);
bundle!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
bundle!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
