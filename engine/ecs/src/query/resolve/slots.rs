//! Gives variables, wildcards and names their slots.

use super::{Missing, Resolver};
use crate::Relation;
use crate::query::goals::{Goal, Kind, Slot, Slots, THIS, bit, each_slot};
use crate::query::terms::{Operand, Word};
use crate::query::watch::{Aspect, Link, Watch};
use crate::query::{Binding, QueryError, Result};

impl Resolver<'_> {
    pub(super) fn is_missing(&self, slot: Slot) -> bool {
        self.program.constants & bit(slot) != 0 && self.program.slots[slot] == Binding::Unset
    }

    pub(super) fn subject(&mut self, operand: &Operand) -> Result<Slot> {
        let slot = self.operand(operand, Kind::Entity)?;
        if !matches!(operand, Operand::Each | Operand::Some) {
            self.subjects |= self.root(slot);
        }
        Ok(slot)
    }

    /// The slot, or for `$x.Door` that of `$x`.
    pub(super) fn root(&self, slot: Slot) -> Slots {
        bit(self.lookups.iter().rev().fold(slot, |slot, lookup| match *lookup {
            Goal::Child { parent, child, .. } if child == slot => parent,
            _ => slot,
        }))
    }

    pub(super) fn target(&mut self, operand: &Operand) -> Result<Slot> {
        let slot = self.operand(operand, Kind::Entity)?;
        self.with_templates |= bit(slot) & !bit(THIS);
        Ok(slot)
    }

    /// The slot for what a member refers to. Nothing is logged for the member's owner when that comes or goes.
    pub(super) fn referent(&mut self, word: &Word) -> Result<Slot> {
        let slot = self.target(&Operand::of(word.clone()))?;
        self.watch(slot, Aspect::Existence);
        Ok(slot)
    }

    pub(super) fn operand(&mut self, operand: &Operand, kind: Kind) -> Result<Slot> {
        let slot = match operand {
            Operand::Name(name) => {
                let found = match self.look_up(name, kind) {
                    Err(_) if self.missing == Missing::Allow && kind != Kind::Component => Binding::Unset,
                    found => found?,
                };
                self.constant(found, kind)?
            }
            Operand::Entity(entity) if self.world.contains(*entity) => {
                self.constant(Binding::Entity(*entity), kind)?
            }
            Operand::Entity(_) => self.constant(Binding::Unset, kind)?,
            Operand::Variable { name, children } if children.is_empty() => self.variable(name, kind)?,
            Operand::Variable { name, .. } if kind != Kind::Entity => {
                return Err(name.error("only an entity has children"));
            }
            Operand::Variable { name, children } => {
                let parent = self.variable(name, kind)?;
                self.mention(parent);
                children.iter().try_fold(parent, |parent, name| self.child(parent, name))?
            }
            Operand::Each => self.slot("*", kind)?,
            Operand::Some => self.slot("_", kind)?,
            Operand::Singleton(sign) => {
                return Err(sign.error("'$' is the source of a singleton, as in 'Actions($)'"));
            }
        };
        self.mention(slot);
        Ok(slot)
    }

    fn look_up(&mut self, name: &Word, kind: Kind) -> Result<Binding> {
        match kind {
            Kind::Entity => self.names.find(self.world, name).map(Binding::Entity),
            Kind::Relation => (self.world.relation(&name.text).map(Binding::Relation))
                .ok_or_else(|| name.error(format_args!("there is no relation named '{}'", name.text))),
            Kind::Component => (self.world.registry().require(&name.text))
                .map(|info| Binding::Component(info.id))
                .map_err(|error| name.error(error)),
        }
    }

    fn child(&mut self, parent: Slot, name: &str) -> Result<Slot> {
        let child = self.slot("", Kind::Entity)?;
        self.with_templates |= bit(child);
        for aspect in [Aspect::Name, Aspect::Relation(Relation::CHILD_OF)] {
            self.watches.all.push(Watch { slot: child, aspect, through: None, is_shown: false });
        }
        self.lookups.push(Goal::Child { parent, name: name.to_owned(), child });
        Ok(child)
    }

    pub(super) fn kind_of(&self, operand: &Operand) -> Kind {
        let Operand::Variable { name, .. } = operand else { return Kind::Entity };
        self.labels
            .iter()
            .position(|label| *label == name.text)
            .map_or(Kind::Entity, |slot| self.program.kinds[slot])
    }

    pub(super) fn variable(&mut self, name: &Word, kind: Kind) -> Result<Slot> {
        let describe = |kind| match kind {
            Kind::Entity => "an entity",
            Kind::Relation => "a relation",
            Kind::Component => "a component",
        };
        match self.labels.iter().position(|label| *label == name.text && label != "_") {
            None => self.slot(&name.text, kind),
            Some(slot) if self.program.kinds[slot] == kind => Ok(slot),
            Some(slot) => {
                let (first, second) = (describe(self.program.kinds[slot]), describe(kind));
                Err(name.error(format_args!("${} cannot be both {first} and {second}", name.text)))
            }
        }
    }

    fn constant(&mut self, value: Binding, kind: Kind) -> Result<Slot> {
        self.program.meanings.push(value);
        if let Some(slot) = each_slot(self.program.constants).find(|&slot| self.program.slots[slot] == value)
        {
            return Ok(slot);
        }
        let slot = self.slot("", kind)?;
        self.program.slots[slot] = value;
        self.program.constants |= bit(slot);
        Ok(slot)
    }

    pub(super) fn slot(&mut self, label: &str, kind: Kind) -> Result<Slot> {
        if self.labels.len() == Slots::BITS as usize {
            return Err(QueryError::whole(format_args!(
                "a query has at most {} variables and names",
                Slots::BITS
            )));
        }
        self.labels.push(label.into());
        self.program.slots.push(Binding::Unset);
        self.program.kinds.push(kind);
        self.watches.links.push(None);
        self.link_branches.push(None);
        Ok(self.labels.len() - 1)
    }

    fn mention(&mut self, slot: Slot) {
        self.mentioned |= bit(slot);
        if self.link_branches[slot].is_some_and(|branch| !self.branches.contains(&branch)) {
            self.watches.links[slot] = None;
        }
    }

    pub(super) fn link(&mut self, slot: Slot, link: Link) {
        self.watches.links[slot] = Some(link);
        self.link_branches[slot] = self.branches.last().copied();
    }
}
