//! Reflection for flags, text, options and lists.

use std::sync::Arc;

use smol_str::SmolStr;

use super::derive_support::check;
use crate::{Link, Range, Reflect, Schema, Value, ValueError};

impl Reflect for bool {
    fn schema() -> Schema {
        Schema::Bool
    }

    fn to_value(&self) -> Value {
        (*self).into()
    }

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        value.as_bool().ok_or_else(|| ValueError::expected("true or false", value))
    }
}

macro_rules! reflect_texts {
    ($($ty:ty),*) => {$(
        impl Reflect for $ty {
            fn schema() -> Schema {
                Schema::Text
            }

            fn to_value(&self) -> Value {
                Value::from(&**self)
            }

            fn from_value(value: &Value) -> Result<Self, ValueError> {
                value.as_str().map(Self::from).ok_or_else(|| ValueError::expected("a text", value))
            }
        }
    )*};
}

reflect_texts!(String, SmolStr, Arc<str>);

impl<T: Reflect> Reflect for Option<T> {
    fn schema() -> Schema {
        Schema::Option(Box::new(T::schema()))
    }

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::to_value)
    }

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        if value.is_null() { Ok(None) } else { T::from_value(value).map(Some) }
    }

    fn check(&self, range: Range) -> Result<(), ValueError> {
        self.as_ref().map_or(Ok(()), |inner| check(inner, range))
    }

    fn visit_numbers(&mut self, visit: &mut dyn FnMut(&mut f64)) {
        self.iter_mut().for_each(|inner| inner.visit_numbers(visit));
    }

    fn visit_links(&mut self, visit: &mut dyn FnMut(Link<'_>)) {
        if let Some(inner) = self {
            inner.visit_links(visit);
        }
    }
}

fn read_items<T: Reflect, List: FromIterator<T>>(value: &Value) -> Result<List, ValueError> {
    let items = value.as_array().ok_or_else(|| ValueError::expected("a list", value))?;
    items.iter().enumerate().map(|(index, item)| T::from_value(item).map_err(|e| e.in_item(index))).collect()
}

#[inline]
fn check_items<T: Reflect>(items: &[T], range: Range) -> Result<(), ValueError> {
    for (index, item) in items.iter().enumerate() {
        check(item, range).map_err(|error| error.in_item(index))?;
    }
    Ok(())
}

macro_rules! reflect_lists {
    ($($ty:ty => $items_mut:path),*) => {$(
        impl<T: Reflect + Clone> Reflect for $ty {
            fn schema() -> Schema {
                Schema::List(Box::new(T::schema()))
            }

            fn to_value(&self) -> Value {
                self.iter().map(T::to_value).collect()
            }

            fn from_value(value: &Value) -> Result<Self, ValueError> {
                read_items::<T, Self>(value)
            }

            fn check(&self, range: Range) -> Result<(), ValueError> {
                check_items(self, range)
            }

            fn visit_numbers(&mut self, visit: &mut dyn FnMut(&mut f64)) {
                $items_mut(self).iter_mut().for_each(|item| item.visit_numbers(visit));
            }

            fn visit_links(&mut self, visit: &mut dyn FnMut(Link<'_>)) {
                $items_mut(self).iter_mut().for_each(|item| item.visit_links(visit));
            }
        }
    )*};
}

reflect_lists!(Vec<T> => Vec::as_mut_slice, Arc<[T]> => Arc::make_mut);

impl<T: Reflect, const N: usize> Reflect for [T; N] {
    fn schema() -> Schema {
        match T::schema() {
            Schema::Float if (2..=4).contains(&N) => Schema::Vector(N),
            item => Schema::Array(Box::new(item), N),
        }
    }

    fn to_value(&self) -> Value {
        self.iter().map(T::to_value).collect()
    }

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        let wrong_length = || ValueError::expected(&format!("a list of {N}"), value);
        if !value.is_array() {
            return Err(wrong_length());
        }
        read_items::<T, smallvec::SmallVec<[T; N]>>(value)?.into_inner().map_err(|_| wrong_length())
    }

    #[inline]
    fn check(&self, range: Range) -> Result<(), ValueError> {
        check_items(self, range)
    }

    fn visit_numbers(&mut self, visit: &mut dyn FnMut(&mut f64)) {
        self.iter_mut().for_each(|item| item.visit_numbers(visit));
    }

    fn visit_links(&mut self, visit: &mut dyn FnMut(Link<'_>)) {
        self.iter_mut().for_each(|item| item.visit_links(visit));
    }
}
