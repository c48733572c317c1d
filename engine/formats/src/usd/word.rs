//! The parts of the word that stands for a value in a binary layer, and the numbers that such a layer gives things.

pub(super) const ARRAY: u64 = 1 << 63;
pub(super) const INLINED: u64 = 1 << 62;
pub(super) const COMPRESSED: u64 = 1 << 61;
pub(super) const ARRAY_EDIT: u64 = 1 << 60;
/// The value itself, or its offset in the file.
pub(super) const PAYLOAD: u64 = (1 << 48) - 1;
/// A shorter array is never compressed, whatever its word says.
pub(super) const LEAST_COMPRESSED: usize = 16;

// The types that no attribute has.
pub(super) const TOKEN_EDIT: u8 = 32;
pub(super) const PATH_EDIT: u8 = 34;
pub(super) const REFERENCE_EDIT: u8 = 35;
pub(super) const TOKENS: u8 = 41;
pub(super) const SPECIFIER: u8 = 42;
pub(super) const VARIABILITY: u8 = 44;
pub(super) const TIME_SAMPLES: u8 = 46;
pub(super) const ONE_PAYLOAD: u8 = 47;
pub(super) const DOUBLES: u8 = 48;
pub(super) const BLOCK: u8 = 51;

// The kinds of spec.
pub(super) const ATTRIBUTE: i32 = 1;
pub(super) const PRIM: i32 = 6;
pub(super) const ROOT: i32 = 7;
pub(super) const RELATIONSHIP: i32 = 8;
pub(super) const VARIANT: i32 = 10;

pub(super) fn kind(word: u64) -> u8 {
    (word >> 48) as u8
}

pub(super) fn new(kind: u8, payload: u64) -> u64 {
    u64::from(kind) << 48 | payload
}
