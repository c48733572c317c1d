//! What a pair can carry without a component of one's own.

use longshot_ecs::Component;

/// A number and some text for a pair to carry, such as how much one entity likes another, and why.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[reflect(hidden)]
pub struct PairValue {
    /// Any amount.
    pub number: f64,
    /// Any words.
    pub text: String,
}
