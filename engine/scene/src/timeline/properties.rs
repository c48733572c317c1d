//! Keyed properties of any component.
//!
//! Reflection is used once, to find which of a component's numbers a property is. Posing then writes those
//! numbers in place, with no dynamic value and no allocation.

use std::any::TypeId;

use glam::DVec4;
use longshot_ecs::{
    Component, DynComponent, Entity, PropertyPath, Range, Schema, Step, StructSchema, Value, World,
};

use super::{CameraTrack, Channel, FilmFormat, Keyframes, PropertyTrack, Shots, StateMachine};
use crate::PoseLayer;
use crate::components::{
    Camera, DirectionalLight, Hidden, Mesh, ModelNode, Morph, PointLight, Skin, SpotLight, Transform,
};
use crate::pose::Shown;

/// A number, vector, colour or rotation of an entity's component.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct KeyedProperty {
    /// The authored numbers.
    pub value: Vec<f64>,
    /// Whether they are a quaternion.
    pub is_rotation: bool,
    /// Whether they are a linear colour.
    pub is_color: bool,
    /// What each number is kept within.
    pub range: Range,
    /// `None` for [`VISIBLE`](Self::VISIBLE).
    component: Option<DynComponent>,
    /// How many of the component's numbers come before.
    pub(super) first: usize,
}

impl KeyedProperty {
    /// The property of every entity that shows it at 1, and at 0 hides it and all below it.
    pub const VISIBLE: &str = "Visible";

    /// Looks up `property`, or says why it cannot be keyed.
    pub fn find(world: &World, entity: Entity, property: &str) -> Result<Self, String> {
        if property == Self::VISIBLE {
            let (value, range) = (vec![1.0], Range { min: 0.0, max: 1.0, excludes_min: false });
            return Ok(Self { value, is_rotation: false, is_color: false, range, component: None, first: 0 });
        }
        let path = PropertyPath::parse(property).map_err(|error| error.to_string())?;
        let info = world.registry().require(path.component).map_err(|error| error.to_string())?;
        let component =
            world.component(entity, info.name).ok_or_else(|| format!("there is no {} to key", info.name))?;
        let not_keyable = || format!("{property} is not a number, vector, colour or rotation");
        let mut whole = component.to_value();
        // A mark in the property's place shows how many numbers come before it.
        let value = std::mem::replace(path.locate(&mut whole).ok_or_else(not_keyable)?, MARK.into());
        let value = numbers(&value).ok_or_else(not_keyable)?;
        let mut first = 0;
        count_to_mark(&whole, &mut first);
        let is_rotation = match path.schema(&info.schema) {
            Some(Schema::Option(inner)) => **inner == Schema::Rotation,
            schema => schema == Some(&Schema::Rotation),
        };
        let (range, is_color) = annotations(&info.schema, &path.steps);
        let (is_color, component) = (is_color && value.len() >= 3, Some(component));
        Ok(Self { is_color, value, is_rotation, range, component, first })
    }

    /// Which of its component's numbers it is.
    pub fn numbers(&self) -> std::ops::Range<usize> {
        self.first..self.first + self.value.len()
    }

    /// Whether it is on or off, with nothing between.
    pub fn is_switch(&self) -> bool {
        self.component.is_none()
    }

    /// Whether a key can have these numbers: as many as it has, or for a rotation three angles.
    pub fn takes(&self, numbers: &[f64]) -> bool {
        numbers.len() == self.value.len() || (self.is_rotation && numbers.len() == 3)
    }

    /// What `track` makes of it at `time`.
    pub fn sample(&self, track: &PropertyTrack, time: f64) -> Vec<f64> {
        let sampled = Channel::new(self, track).ok().and_then(|channel| channel.sample(time));
        sampled.map_or_else(|| self.value.clone(), |value| value.to_array()[..self.value.len()].to_vec())
    }
}

const MARK: &str = "\0keyed";

fn numbers(value: &Value) -> Option<Vec<f64>> {
    match value {
        Value::Array(items) if (1..=4).contains(&items.len()) => items.iter().map(Value::as_f64).collect(),
        _ => value.as_f64().map(|number| vec![number]),
    }
}

/// Returns whether the mark was reached.
fn count_to_mark(value: &Value, count: &mut usize) -> bool {
    *count += usize::from(value.is_number());
    match value {
        Value::Array(items) => items.iter().any(|item| count_to_mark(item, count)),
        Value::Object(fields) => fields.values().any(|field| count_to_mark(field, count)),
        _ => value.as_str() == Some(MARK),
    }
}

/// The range and colour flag of the innermost field on the way.
fn annotations(component: &StructSchema, steps: &[Step]) -> (Range, bool) {
    let (mut owner, mut found) = (Some(component), (Range::ANY, false));
    for step in steps {
        let Step::Field(name) = step else { continue };
        let Some(field) = owner.and_then(|owner| owner.field(name)) else { continue };
        found = (field.range, field.color);
        let mut schema = &field.schema;
        while let Schema::Option(inner) | Schema::List(inner) | Schema::Array(inner, _) = schema {
            schema = inner;
        }
        owner = if let Schema::Struct(inner) = schema { Some(inner) } else { None };
    }
    found
}

/// The paths of the entity's properties that are worth offering to key.
pub fn keyable_properties(world: &World, entity: Entity) -> Vec<String> {
    fn gather(schema: &Schema, value: &Value, path: String, found: &mut Vec<String>) {
        match (schema, value) {
            (_, Value::Null) => {}
            (Schema::Float | Schema::Integer { .. } | Schema::Vector(_) | Schema::Rotation, _) => {
                found.push(path)
            }
            (Schema::Option(inner), _) => gather(inner, value, path, found),
            (Schema::List(item) | Schema::Array(item, _), Value::Array(items)) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, value)| gather(item, value, format!("{path}[{index}]"), found));
            }
            (Schema::Struct(schema), _) => {
                for field in schema.fields.iter().filter(|field| !field.hidden) {
                    gather(&field.schema, &value[field.name], format!("{path}.{}", field.name), found);
                }
            }
            _ => {}
        }
    }
    let structural =
        [Keyframes::ID, CameraTrack::ID, super::Animation::ID, Mesh::ID, ModelNode::ID, Skin::ID];
    let is_offered = |id| !structural.contains(&id) && ![Shots::ID, FilmFormat::ID].contains(&id);
    let mut found = Vec::new();
    for info in world.registry().iter().filter(|info| !info.hidden && is_offered(info.id)) {
        if let Some(component) = world.component(entity, info.name) {
            gather(&Schema::Struct(info.schema.clone()), &component.to_value(), info.name.into(), &mut found);
        }
    }
    found.retain(|path| !path.starts_with("StateMachine.layers"));
    found
}

struct Binding {
    path: String,
    property: KeyedProperty,
    channel: Channel,
    /// The user has just changed the property, and sees that value until the time moves, so as to key it. With
    /// the authored value from before that.
    held: Option<Vec<f64>>,
    shown: Option<DVec4>,
}

impl Binding {
    /// Whether it is held now that the authored value is `authored`. Taking a change back ends its showing.
    fn held_after(&self, authored: &[f64], by_hand: bool) -> Option<Vec<f64>> {
        match &self.held {
            held if self.property.value == authored => held.clone(),
            Some(before) => (before != authored).then(|| before.clone()),
            None => by_hand.then(|| self.property.value.clone()),
        }
    }
}

/// Poses the keyed properties of one entity.
#[derive(Default)]
pub(super) struct PropertyDriver {
    bindings: Vec<Binding>,
    pub(super) duration: f64,
    pub(super) problems: Vec<String>,
}

impl PropertyDriver {
    /// Properties whose authored value is not as `before` had it are held, if they were changed `by_hand`.
    pub(super) fn new(world: &World, entity: Entity, before: Option<&Self>, by_hand: bool) -> Option<Self> {
        let mut driver = Self::default();
        for track in &world.get::<Keyframes>(entity)?.tracks {
            driver.duration = driver.duration.max(track.wrap.cycle(track.duration()));
            // What the user has hidden stays hidden, whatever its keys say.
            if track.property == KeyedProperty::VISIBLE && world.has::<Hidden>(entity) {
                continue;
            }
            let found = KeyedProperty::find(world, entity, &track.property)
                .and_then(|property| Ok((Channel::new(&property, track)?, property)));
            match found {
                Ok((channel, property)) => {
                    let earlier = before
                        .and_then(|before| before.bindings.iter().find(|old| old.path == track.property));
                    let held = earlier.and_then(|old| old.held_after(&property.value, by_hand));
                    driver.bindings.push(Binding {
                        path: track.property.clone(),
                        property,
                        channel,
                        held,
                        shown: None,
                    });
                }
                Err(problem) => driver.problems.push(problem),
            }
        }
        Some(driver)
    }

    pub(super) fn holds(&self, property: &str) -> bool {
        self.bindings.iter().any(|binding| binding.held.is_some() && binding.path == property)
    }

    pub(super) fn hold(&mut self, property: &str) {
        for binding in self.bindings.iter_mut().filter(|binding| binding.path == property) {
            binding.held.get_or_insert_with(|| binding.property.value.clone());
        }
    }

    pub(super) fn let_go(&mut self) {
        self.bindings.iter_mut().for_each(|binding| binding.held = None);
    }

    /// The keys that drive `property` now.
    pub(super) fn channel(&self, property: &str) -> Option<&Channel> {
        self.bindings
            .iter()
            .find(|binding| binding.held.is_none() && binding.path == property)
            .map(|binding| &binding.channel)
    }

    pub(super) fn pose(&mut self, entity: Entity, time: f64, layer: &mut PoseLayer) {
        for binding in self.bindings.iter_mut().filter(|binding| binding.held.is_none()) {
            let KeyedProperty { component, first, value: authored, .. } = &binding.property;
            let Some(value) = binding.channel.sample(time) else { continue };
            let Some(component) = component else {
                layer.set(entity, Shown(value.x >= 0.5));
                continue;
            };
            // Clips and camera tracks write these too, so they are written again whether or not they moved.
            let shared =
                [Transform::ID, Camera::ID, Morph::ID, PointLight::ID, SpotLight::ID, DirectionalLight::ID]
                    .contains(&component.id());
            let unchanged = binding.shown.replace(value) == Some(value);
            if (unchanged && !shared) || component.id() == StateMachine::ID {
                continue;
            }
            let mut index = 0;
            component.visit_numbers_of(
                layer.edit(entity, component.rust_type(), || component.to_any()),
                &mut |number| {
                    if (*first..first + authored.len()).contains(&index) {
                        *number = value[index - first];
                    }
                    index += 1;
                },
            );
        }
    }

    /// Shows the entity, if its keys can.
    pub(super) fn reveal(&self, entity: Entity, layer: &mut PoseLayer) {
        if self.channel(KeyedProperty::VISIBLE).is_some() {
            layer.set(entity, Shown(true));
        }
    }

    /// Writes what is keyed of the entity's Transform at any time.
    pub(super) fn transform_at(&self, time: f64, transform: &mut Transform) {
        for binding in self.bindings.iter().filter(|binding| binding.held.is_none()) {
            let KeyedProperty { component, first, value: authored, .. } = &binding.property;
            let Some(component) = component else { continue };
            let is_wanted = component.id() == Transform::ID;
            let Some(value) = is_wanted.then(|| binding.channel.sample(time)).flatten() else { continue };
            let mut index = 0;
            component.visit_numbers_of(transform, &mut |number| {
                if (*first..first + authored.len()).contains(&index) {
                    *number = value[index - first];
                }
                index += 1;
            });
        }
    }

    pub(super) fn release(&self, entity: Entity, layer: &mut PoseLayer) {
        for component in self.bindings.iter().map(|binding| binding.property.component.as_ref()) {
            layer.remove(entity, component.map_or(TypeId::of::<Shown>(), DynComponent::rust_type));
        }
    }
}
