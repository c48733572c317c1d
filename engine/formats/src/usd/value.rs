//! USD's types, and values as flat lists of their components.

use smol_str::SmolStr;

pub(super) type Token = SmolStr;

/// What a type's components are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Byte,
    Int,
    Long,
    Half,
    Float,
    Double,
    String,
    Token,
    Asset,
}

impl Scalar {
    /// In a binary file.
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Half => 2,
            Self::Long | Self::Double => 8,
            _ => 4,
        }
    }

    pub(super) fn is_real(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    pub(super) fn is_text(self) -> bool {
        matches!(self, Self::String | Self::Token | Self::Asset)
    }
}

/// The type of an attribute's elements, by its number in binary files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Type(u8);

/// From number 1 on.
const TYPES: [(&str, Scalar, usize); 30] = [
    ("bool", Scalar::Byte, 1),
    ("uchar", Scalar::Byte, 1),
    ("int", Scalar::Int, 1),
    ("uint", Scalar::Int, 1),
    ("int64", Scalar::Long, 1),
    ("uint64", Scalar::Long, 1),
    ("half", Scalar::Half, 1),
    ("float", Scalar::Float, 1),
    ("double", Scalar::Double, 1),
    ("string", Scalar::String, 1),
    ("token", Scalar::Token, 1),
    ("asset", Scalar::Asset, 1),
    ("matrix2d", Scalar::Double, 4),
    ("matrix3d", Scalar::Double, 9),
    ("matrix4d", Scalar::Double, 16),
    ("quatd", Scalar::Double, 4),
    ("quatf", Scalar::Float, 4),
    ("quath", Scalar::Half, 4),
    ("double2", Scalar::Double, 2),
    ("float2", Scalar::Float, 2),
    ("half2", Scalar::Half, 2),
    ("int2", Scalar::Int, 2),
    ("double3", Scalar::Double, 3),
    ("float3", Scalar::Float, 3),
    ("half3", Scalar::Half, 3),
    ("int3", Scalar::Int, 3),
    ("double4", Scalar::Double, 4),
    ("float4", Scalar::Float, 4),
    ("half4", Scalar::Half, 4),
    ("int4", Scalar::Int, 4),
];

impl Type {
    pub(super) const TOKEN: Self = Self(11);

    pub(super) fn numbered(number: u8) -> Option<Self> {
        const TIME_CODE: u8 = 56;
        let number = if number == TIME_CODE { 9 } else { number };
        (1..=TYPES.len() as u8).contains(&number).then_some(Self(number))
    }

    /// Of a name such as `point3f[]`, in which a role stands for the plain type.
    pub(super) fn named(name: &str) -> Option<Self> {
        let name = match name.trim_end_matches("[]") {
            "timecode" => "double",
            "frame4d" => "matrix4d",
            name => name,
        };
        let mut roles = ["point", "normal", "vector", "color", "texCoord"].iter();
        let fits = |&(own, scalar, width): &(&str, Scalar, usize), role: Option<&str>| match role {
            Some(role) => {
                let letters = [(Scalar::Half, b'h'), (Scalar::Float, b'f'), (Scalar::Double, b'd')];
                let is_vector = own.ends_with(['2', '3', '4']);
                let spelt = |&(of, letter)| of == scalar && role.as_bytes() == [b'0' + width as u8, letter];
                is_vector && letters.iter().any(spelt)
            }
            None => own == name,
        };
        let role = roles.find_map(|role| name.strip_prefix(role));
        TYPES.iter().position(|entry| fits(entry, role)).map(|index| Self(index as u8 + 1))
    }

    pub(super) fn number(self) -> u8 {
        self.0
    }

    pub(super) fn scalar(self) -> Scalar {
        TYPES[usize::from(self.0) - 1].1
    }

    /// Components in one element.
    pub(super) fn width(self) -> usize {
        TYPES[usize::from(self.0) - 1].2
    }

    /// Of a matrix.
    pub(super) fn rows(self) -> Option<usize> {
        (13..=15).contains(&self.0).then(|| usize::from(self.0) - 11)
    }

    pub(super) fn is_quaternion(self) -> bool {
        (16..=18).contains(&self.0)
    }
}

/// The components of all of a value's elements. A quaternion's real part is last.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Ints(Vec<i32>),
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
    Words(Vec<Token>),
}

impl Value {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Ints(list) => list.len(),
            Self::Floats(list) => list.len(),
            Self::Doubles(list) => list.len(),
            Self::Words(list) => list.len(),
        }
    }

    pub(super) fn ints(self) -> Vec<i32> {
        match self {
            Self::Ints(list) => list,
            other => other.doubles().into_iter().map(|number| number as i32).collect(),
        }
    }

    pub(super) fn floats(self) -> Vec<f32> {
        match self {
            Self::Floats(list) => list,
            other => other.doubles().into_iter().map(|number| number as f32).collect(),
        }
    }

    pub(super) fn doubles(self) -> Vec<f64> {
        match self {
            Self::Ints(list) => list.into_iter().map(f64::from).collect(),
            Self::Floats(list) => list.into_iter().map(f64::from).collect(),
            Self::Doubles(list) => list,
            Self::Words(_) => Vec::new(),
        }
    }

    pub(super) fn words(self) -> Vec<Token> {
        if let Self::Words(list) = self { list } else { Vec::new() }
    }
}

#[test]
fn a_role_names_its_plain_type() {
    for (role, plain) in [("point3f[]", "float3"), ("color4h", "half4"), ("texCoord2d[]", "double2")] {
        assert_eq!(Type::named(role).unwrap(), Type::named(plain).unwrap());
    }
    assert_eq!([Type::named("point5f"), Type::named("opaque")], [None; 2]);
}
