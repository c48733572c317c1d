//! A component as a shader's uniform block. Its declaration and its bytes both follow from the schema.

use std::borrow::Borrow;
use std::fmt::Write;
use std::marker::PhantomData;

use longshot_ecs::{Component, Field, Schema, Value};
use longshot_render::{Member, Parameters};
use longshot_scene::Extractor;

/// Each field has this many bytes to itself, which meets the alignment of any of them.
const FIELD_BYTES: usize = 16;

pub(super) struct Packed<T> {
    pub(super) component: T,
    bytes: Vec<u8>,
}

impl<T> Borrow<T> for Packed<T> {
    fn borrow(&self) -> &T {
        &self.component
    }
}

#[derive(Clone, Default)]
pub(super) struct Packer<T>(PhantomData<T>);

/// The fields that GLSL has a type for, each with that type.
fn fields<T: Component>() -> Vec<(Field, &'static str)> {
    let Schema::Struct(schema) = T::schema() else { return Vec::new() };
    let typed = |field: Field| {
        let glsl = match &field.schema {
            Schema::Bool => "bool",
            Schema::Integer { min: 0.., .. } => "uint",
            Schema::Integer { .. } => "int",
            Schema::Enum(choice) if choice.variants.iter().all(|variant| variant.data.is_none()) => "uint",
            Schema::Float => "float",
            Schema::Vector(2) => "vec2",
            Schema::Vector(3) => "vec3",
            Schema::Vector(4) | Schema::Rotation => "vec4",
            _ => return None,
        };
        Some((field, glsl))
    };
    schema.fields.into_iter().filter_map(typed).collect()
}

fn words(schema: &Schema, value: &Value) -> Vec<u32> {
    // `as` saturates, so a number past 32 bits becomes the nearest that fits.
    let number = |value: &Value| value.as_f64().unwrap_or_default();
    match (schema, value) {
        (_, Value::Bool(on)) => vec![u32::from(*on)],
        (_, Value::Array(items)) => items.iter().map(|item| (number(item) as f32).to_bits()).collect(),
        (Schema::Integer { min: 0.., .. }, _) => vec![number(value) as u32],
        (Schema::Integer { .. }, _) => vec![(number(value) as i32).cast_unsigned()],
        (Schema::Enum(choice), _) => Vec::from_iter(
            (0..).zip(&choice.variants).find(|(_, variant)| value == variant.name).map(|found| found.0),
        ),
        _ => vec![(number(value) as f32).to_bits()],
    }
}

pub(super) fn bytes_of<T: Component>(component: &T) -> Vec<u8> {
    let (value, mut bytes) = (component.to_value(), Vec::new());
    for (field, _) in fields::<T>() {
        let end = bytes.len() + FIELD_BYTES;
        bytes.extend(words(&field.schema, &value[field.name]).into_iter().flat_map(u32::to_ne_bytes));
        bytes.resize(end, 0);
    }
    bytes
}

impl<T: Component> Extractor for Packer<T> {
    type Component = T;
    type Output = Packed<T>;

    fn extract(&mut self, component: &T, _: Option<&Packed<T>>) -> Packed<T> {
        Packed { component: component.clone(), bytes: bytes_of(component) }
    }
}

impl<T: Component> Parameters for Packed<T> {
    fn declaration() -> String {
        let mut members = String::new();
        for (index, (field, glsl)) in fields::<T>().iter().enumerate() {
            _ = writeln!(members, "    layout(offset = {}) {glsl} {};", index * FIELD_BYTES, field.name);
        }
        // GLSL has no empty blocks.
        if members.is_empty() {
            members
        } else {
            format!("layout(set = 0, binding = 2) uniform Params {{\n{members}}} params;\n")
        }
    }

    fn members() -> Vec<Member> {
        fields::<T>().into_iter().map(|(field, glsl)| (field.name, glsl)).collect()
    }

    fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use longshot_ecs::Reflect;

    use super::*;

    #[derive(Reflect, Clone, Copy, Default, PartialEq)]
    enum Mode {
        #[default]
        Lines,
        Bands,
    }

    #[derive(Component, Clone, Default, PartialEq)]
    struct Look {
        on: bool,
        note: String,
        offset: i32,
        mode: Mode,
        tint: DVec3,
    }

    #[test]
    fn each_field_is_where_its_declaration_says() {
        let declaration = Packed::<Look>::declaration();
        for member in ["= 0) bool on;", "= 16) int offset;", "= 32) uint mode;", "= 48) vec3 tint;"] {
            assert!(declaration.contains(member), "{declaration}");
        }
        let look = Look { on: true, note: "x".into(), offset: -2, mode: Mode::Bands, tint: DVec3::Y * 0.5 };
        let packed = Packer::default().extract(&look, None);
        let words: Vec<_> =
            packed.bytes().as_chunks().0.iter().map(|word| i32::from_ne_bytes(*word)).collect();
        assert_eq!(words, [1, 0, 0, 0, -2, 0, 0, 0, 1, 0, 0, 0, 0, 0.5_f32.to_bits().cast_signed(), 0, 0]);
    }
}
