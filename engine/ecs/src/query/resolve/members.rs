//! The goals for tests of members.

use std::sync::Arc;

use super::Resolver;
use crate::query::goals::{Goal, Slot, Slots, THIS, bit};
use crate::query::member::{Member, referent};
use crate::query::shape::Shape;
use crate::query::terms::{Comparison, MemberTest, Operand, Source, Word};
use crate::query::watch::Aspect;
use crate::query::{Binding, Result, parse};
use crate::{Schema, Value, World};

type Reader = Box<dyn Fn(&World, &[Binding]) -> Option<Value> + Send + Sync>;

impl Resolver<'_> {
    pub(super) fn member(&mut self, source: &Source, test: &MemberTest) -> Result<Vec<Goal>> {
        let member = Member::find(self.world.registry(), &test.path)?;
        if self.is_singleton(member.component.id, &source.start) {
            let read = self.reader(&member, None);
            let goals = self.compare(&member, test, 0, read)?;
            return Ok(self.unless_missing(goals));
        }
        self.has(member.component.id, source, |resolver, source| match &test.comparison {
            Some((Comparison::Equal, word)) if member.schema == Schema::Entity && !member.is_null(word) => {
                let target = resolver.referent(word)?;
                Ok(vec![Goal::Refers { member: member.clone(), source, target }])
            }
            _ => {
                let read = resolver.reader(&member, Some(source));
                resolver.compare(&member, test, bit(source), read)
            }
        })
    }

    /// Reads the member of the entity in a slot, or of the singleton.
    fn reader(&mut self, member: &Member, source: Option<Slot>) -> Reader {
        let (member, component) = (member.clone(), member.component.id);
        match source {
            Some(slot) => {
                self.watch(slot, Aspect::Component(component));
                Box::new(move |world, slots| member.of_entity(world, slots[slot].entity()?))
            }
            None => {
                self.watch(THIS, Aspect::Singleton(component));
                Box::new(move |world, _| world.singletons().find_map(|own| member.of_value(own)))
            }
        }
    }

    /// The goals for a test of the value that `read` finds from `inputs`.
    pub(super) fn compare(
        &mut self,
        member: &Member,
        test: &MemberTest,
        inputs: Slots,
        read: Reader,
    ) -> Result<Vec<Goal>> {
        let MemberTest { path, comparison } = test;
        let is_true = (Comparison::Equal, Word::new("true", path.column));
        let (comparison, word) = match comparison {
            Some(comparison) => comparison,
            None if member.schema == Schema::Bool => &is_true,
            None => {
                return Err(
                    path.error(format_args!("compare {} with a value, by '==' or '>' for one", path.text))
                );
            }
        };
        let comparison = *comparison;
        member.check(path, comparison)?;
        if member.schema == Schema::Entity && !member.is_null(word) {
            let other = self.referent(word)?;
            let test = move |world: &World, slots: &[Binding]| {
                let is_same =
                    read(world, slots).map(|value| referent(world, &value) == slots[other].entity());
                is_same == Some(comparison == Comparison::Equal)
            };
            // Everything differs from an entity that does not exist.
            let counts = comparison == Comparison::Equal || !self.is_missing(other);
            return Ok(Vec::from_iter(counts.then(|| Goal::Test(inputs | bit(other), Arc::new(test)))));
        }
        let is_member = |(path, _): &(Word, Operand)| {
            member.is_number() && !path.text.starts_with(|letter: char| letter.is_numeric() || letter == '.')
        };
        let Some((path, source)) = parse::member(word).filter(is_member) else {
            let value = member.literal(word)?;
            let test = move |world: &World, slots: &[Binding]| {
                read(world, slots).is_some_and(|own| comparison.holds(&own, &value))
            };
            return Ok(vec![Goal::Test(inputs, Arc::new(test))]);
        };
        let other = Member::find(self.world.registry(), &path)?;
        if !other.is_number() {
            return Err(path.error(format_args!("{} is not a number", path.text)));
        }
        let slot =
            (!self.is_singleton(other.component.id, &source)).then(|| self.subject(&source)).transpose()?;
        let read_other = self.reader(&other, slot);
        let test = move |world: &World, slots: &[Binding]| {
            read(world, slots)
                .zip(read_other(world, slots))
                .is_some_and(|(own, other)| comparison.holds(&own, &other))
        };
        let has = slot.map(|slot| Goal::Shape(slot, Shape::Has(other.component.default.rust_type())));
        Ok(has.into_iter().chain([Goal::Test(inputs | slot.map_or(0, bit), Arc::new(test))]).collect())
    }
}
