//! Reflection for numbers, vectors and rotations.

use glam::{DQuat, DVec2, DVec3, DVec4, IVec2, IVec3, Quat, UVec2, UVec3, Vec2, Vec3, Vec4};
use serde::de::{Deserialize, Deserializer, Error};
use smol_str::format_smolstr;

use crate::{JsonSink, Range, Reflect, Schema, Value, ValueError};

/// How far the squared length of a quaternion may be from 1 before reading normalises it.
const UNIT_TOLERANCE: f64 = 1e-6;

impl Reflect for f64 {
    fn schema() -> Schema {
        Schema::Float
    }

    fn visit_numbers(&mut self, visit: &mut dyn FnMut(&mut f64)) {
        visit(self);
    }

    fn to_value(&self) -> Value {
        (*self).into()
    }

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        value.as_f64().ok_or_else(|| ValueError::expected("a number", value))
    }

    #[inline]
    fn check(&self, range: Range) -> Result<(), ValueError> {
        range.check(*self)
    }
}

/// Widens through the shortest decimal, so that 0.1 stays 0.1 and not 0.10000000149.
fn widen(number: f32) -> f64 {
    if number.fract() == 0.0 && number.abs() < 1e7 {
        return number.into();
    }
    format_smolstr!("{number:e}").parse().unwrap_or(number.into())
}

impl Reflect for f32 {
    fn schema() -> Schema {
        Schema::Float
    }

    fn visit_numbers(&mut self, visit: &mut dyn FnMut(&mut f64)) {
        let mut number = *self as f64;
        visit(&mut number);
        *self = number as f32;
    }

    fn to_value(&self) -> Value {
        widen(*self).into()
    }

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        Ok(f64::from_value(value)? as f32)
    }

    #[inline]
    fn check(&self, range: Range) -> Result<(), ValueError> {
        // A limit such as 0.1 must admit the nearest f32.
        let narrow = Range { min: (range.min as f32).into(), max: (range.max as f32).into(), ..range };
        narrow.check((*self).into()).or_else(|_| range.check(widen(*self)))
    }
}

macro_rules! reflect_integers {
    ($($ty:ty),*) => {$(
        impl Reflect for $ty {
            fn schema() -> Schema {
                Schema::Integer { min: Self::MIN as i128, max: Self::MAX as i128 }
            }

            fn visit_numbers(&mut self, visit: &mut dyn FnMut(&mut f64)) {
                let mut number = *self as f64;
                visit(&mut number);
                // Large whole numbers do not survive the round trip.
                if number != *self as f64 {
                    *self = number.round() as Self;
                }
            }

            fn to_value(&self) -> Value {
                (*self).into()
            }

            fn from_value(value: &Value) -> Result<Self, ValueError> {
                whole_number(value).and_then(|number| number.try_into().ok()).ok_or_else(|| {
                    ValueError::expected(&format!("a whole number from {} to {}", Self::MIN, Self::MAX), value)
                })
            }

            #[inline]
            fn check(&self, range: Range) -> Result<(), ValueError> {
                range.check(*self as f64)
            }
        }
    )*};
}

reflect_integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64);

fn whole_number(value: &Value) -> Option<i128> {
    let number = value.as_number()?;
    number
        .as_i128()
        .or_else(|| number.as_f64().filter(|float| float.fract() == 0.0).map(|float| float as i128))
}

#[cold]
fn explain(numbers: impl Reflect, range: Range) -> Result<(), ValueError> {
    numbers.check(range)
}

macro_rules! reflect_vectors {
    ($($ty:ty: $array:ty => $schema:expr $(, $widen:path)?;)*) => {$(
        impl Reflect for $ty {
            fn schema() -> Schema {
                $schema
            }

            fn visit_numbers(&mut self, visit: &mut dyn FnMut(&mut f64)) {
                let mut numbers = self.to_array();
                numbers.visit_numbers(visit);
                *self = Self::from_array(numbers);
            }

            fn to_value(&self) -> Value {
                self.to_array().to_value()
            }

            fn from_value(value: &Value) -> Result<Self, ValueError> {
                <$array>::from_value(value).map(Self::from_array)
            }

            $(
                fn write_to(&self, sink: &mut dyn JsonSink) {
                    sink.numbers(&self.to_array().map($widen));
                }

                fn patch_from<'de, D: Deserializer<'de>>(&mut self, json: D) -> Result<(), D::Error> {
                    *self = Self::from_array(<[f64; _]>::deserialize(json)?.map(|number| number as _));
                    Ok(())
                }
            )?

            #[inline]
            fn check(&self, range: Range) -> Result<(), ValueError> {
                // One branch for all, since systems check every value that they write.
                let is_inside = |all, number| all & range.is_well_within(f64::from(number));
                if self.to_array().into_iter().fold(true, is_inside) { Ok(()) } else { explain(self.to_array(), range) }
            }
        }
    )*};
}

reflect_vectors! {
    Vec2: [f32; 2] => Schema::Vector(2), widen;
    Vec3: [f32; 3] => Schema::Vector(3), widen;
    Vec4: [f32; 4] => Schema::Vector(4), widen;
    DVec2: [f64; 2] => Schema::Vector(2), f64::from;
    DVec3: [f64; 3] => Schema::Vector(3), f64::from;
    DVec4: [f64; 4] => Schema::Vector(4), f64::from;
    IVec2: [i32; 2] => <[i32; 2]>::schema();
    IVec3: [i32; 3] => <[i32; 3]>::schema();
    UVec2: [u32; 2] => <[u32; 2]>::schema();
    UVec3: [u32; 3] => <[u32; 3]>::schema();
}

fn is_unit(length_squared: impl Into<f64>) -> bool {
    (length_squared.into() - 1.0).abs() <= UNIT_TOLERANCE
}

macro_rules! reflect_rotations {
    ($($ty:ty: $scalar:ty, $widen:path);*) => {$(
        impl Reflect for $ty {
            fn schema() -> Schema {
                Schema::Rotation
            }

            fn visit_numbers(&mut self, visit: &mut dyn FnMut(&mut f64)) {
                let mut numbers = self.to_array();
                numbers.visit_numbers(visit);
                *self = Self::from_array(numbers);
            }

            fn to_value(&self) -> Value {
                self.to_array().to_value()
            }

            fn from_value(value: &Value) -> Result<Self, ValueError> {
                let rotation = Self::from_array(<[$scalar; 4]>::from_value(value)?);
                rotation.check(Range::ANY)?;
                Ok(if is_unit(rotation.length_squared()) { rotation } else { rotation.normalize() })
            }

            fn write_to(&self, sink: &mut dyn JsonSink) {
                sink.numbers(&self.to_array().map($widen));
            }

            fn patch_from<'de, D: Deserializer<'de>>(&mut self, json: D) -> Result<(), D::Error> {
                let numbers = <[f64; 4]>::deserialize(json)?;
                *self = Self::from_array(numbers.map(|number| number as $scalar));
                if is_unit(self.length_squared()) { Ok(()) } else { self.patch(&numbers.into()).map_err(Error::custom) }
            }

            #[inline]
            fn check(&self, _: Range) -> Result<(), ValueError> {
                if self.length_squared().is_normal() {
                    Ok(())
                } else {
                    Err(ValueError::new("must be a finite quaternion other than zero"))
                }
            }
        }
    )*};
}

reflect_rotations!(Quat: f32, widen; DQuat: f64, f64::from);
