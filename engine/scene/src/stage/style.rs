//! Material changes as they are handed down the hierarchy.
//!
//! Styles are told apart by a digest of their contents, so a million entities with equal overrides share
//! one mesh and are drawn together.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smol_str::SmolStr;
use xxhash_rust::xxh3::Xxh3Default;

use crate::asset::Handle;
use crate::components::{MaterialOverride, MaterialVariant};
use crate::materials::{Face, Finish};
use crate::pose::PosedMaterials;

/// What one entity changes, on top of what those above it change.
#[derive(Debug)]
pub(super) struct Style {
    pub(super) digest: u128,
    /// The nearest choice of variant.
    pub(super) variant: Option<String>,
    /// The nearest animated materials.
    pub(super) posed: PosedMaterials,
    /// Farthest first, so that the nearest has the last word.
    pub(super) changes: Vec<Change>,
}

#[derive(Clone, Debug)]
pub(super) enum Change {
    Override(MaterialOverride),
    /// A material takes the place of all that came before.
    Wear(Worn),
}

#[derive(Clone, Debug, Hash)]
pub(super) struct Worn {
    pub(super) on: Covered,
    pub(super) name: SmolStr,
    pub(super) finish: Handle<Finish>,
}

/// Which primitives a material is worn on.
#[derive(Clone, Debug, PartialEq, Hash)]
pub(super) enum Covered {
    All,
    /// Those whose own material has this name.
    Named(SmolStr),
    /// One face of the entity's own room. It is not handed down.
    Face(Face),
}

impl Change {
    pub(super) fn worn(&self) -> Option<&Worn> {
        if let Self::Wear(worn) = self { Some(worn) } else { None }
    }

    fn is_for_a_face(&self) -> bool {
        self.worn().is_some_and(|worn| matches!(worn.on, Covered::Face(_)))
    }

    /// Whether it leaves no trace of `earlier`.
    fn overrules(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Wear(Worn { on: Covered::All, .. }), _) => true,
            (Self::Wear(own), Self::Wear(earlier)) => own.on == earlier.on,
            (Self::Override(own), Self::Override(earlier)) => own.overrules(earlier),
            _ => false,
        }
    }
}

impl Style {
    /// `own` are the entity's changes, in the order that they apply.
    pub(super) fn below(
        above: Option<&Arc<Self>>,
        own: Vec<Change>,
        variant: Option<&MaterialVariant>,
        posed: Option<&PosedMaterials>,
    ) -> Option<Arc<Self>> {
        if own.is_empty()
            && variant.is_none()
            && posed.is_none()
            && !above.is_some_and(|above| above.has_faces())
        {
            return above.cloned();
        }
        let variant = variant.map(|variant| variant.name.clone()).or_else(|| above?.variant.clone());
        let posed = posed.or(above.map(|above| &above.posed)).cloned().unwrap_or_default();
        let inherited =
            above.iter().flat_map(|above| &above.changes).filter(|change| !change.is_for_a_face());
        let mut changes: Vec<_> = inherited.cloned().collect();
        for change in own {
            // Dropping what is overruled keeps the list short, however deep the hierarchy.
            changes.retain(|earlier| !change.overrules(earlier));
            changes.push(change);
        }
        let mut hasher = Xxh3Default::new();
        (&variant, &posed.0).hash(&mut hasher);
        for change in &changes {
            change.worn().hash(&mut hasher);
            if let Change::Override(change) = change {
                change.material.hash(&mut hasher);
                change
                    .numbers()
                    .iter()
                    .for_each(|number| hasher.write_u32(number.unwrap_or(f32::NAN).to_bits()));
            }
        }
        Some(Arc::new(Self { digest: hasher.digest128(), variant, posed, changes }))
    }

    pub(super) fn has_faces(&self) -> bool {
        self.changes.last().is_some_and(Change::is_for_a_face)
    }

    /// Whether a block needs spans to wear it.
    pub(super) fn reads_spans(&self) -> bool {
        self.changes.iter().filter_map(Change::worn).any(|worn| worn.finish.in_metres.reads_spans())
    }
}
