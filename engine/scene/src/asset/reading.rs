//! What a model's file leaves to whoever reads it: which way is up, its unit, and choices of its own.

use longshot_ecs::Reflect;

/// The axis of a file that points up.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Up {
    Y,
    Z,
}

impl Up {
    pub const ALL: [Self; 2] = [Self::Y, Self::Z];

    /// As files and the command line have it.
    pub fn symbol(self) -> &'static str {
        ["y", "z"][self as usize]
    }
}

/// The length that a file calls 1.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    #[reflect(name = "m")]
    Metre,
    #[reflect(name = "cm")]
    Centimetre,
    #[reflect(name = "mm")]
    Millimetre,
    #[reflect(name = "in")]
    Inch,
    #[reflect(name = "ft")]
    Foot,
}

impl Unit {
    pub const ALL: [Self; 5] = [Self::Metre, Self::Centimetre, Self::Millimetre, Self::Inch, Self::Foot];

    /// As files and the command line have it.
    pub fn symbol(self) -> &'static str {
        ["m", "cm", "mm", "in", "ft"][self as usize]
    }

    pub fn metres(self) -> f64 {
        [1.0, 0.01, 0.001, 0.0254, 0.3048][self as usize]
    }
}

impl std::str::FromStr for Up {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|up| word.eq_ignore_ascii_case(up.symbol())).ok_or("up is y or z")
    }
}

impl std::str::FromStr for Unit {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|unit| word.eq_ignore_ascii_case(unit.symbol()));
        found.ok_or("the unit is m, cm, mm, in or ft")
    }
}

/// An answer to one of a model's [`Choice`]s.
#[derive(Reflect, Clone, Debug, Default, PartialEq, Eq)]
pub struct Chosen {
    /// Of the choice.
    pub name: String,
    /// One of its options.
    pub option: String,
}

/// How a model's file is read. A scene reads each file in one way.
#[derive(Reflect, Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// If the file does not say. Without it, Y.
    pub up: Option<Up>,
    /// If the file does not say. Without it, metres, or what its format says.
    pub unit: Option<Unit>,
    /// Where the file's own defaults are not wanted.
    pub chosen: Vec<Chosen>,
}

impl Reading {
    /// The option that was chosen for the choice called `name`.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.chosen.iter().find(|chosen| chosen.name == name).map(|chosen| chosen.option.as_str())
    }

    pub fn choose(&mut self, name: &str, option: &str) {
        self.chosen.retain(|chosen| chosen.name != name);
        self.chosen.push(Chosen { name: name.into(), option: option.into() });
        self.chosen.sort_by(|a, b| a.name.cmp(&b.name));
    }
}

/// Something that a file can be read in several ways for, such as which model of an archive is meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub name: String,
    pub options: Vec<String>,
    /// The option that the model was read with.
    pub taken: String,
}

/// What a file says itself, and so does not take from a [`Reading`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stated {
    pub up: bool,
    pub unit: bool,
    /// What its format takes a unit that is not stated to be, if not the metre.
    pub usual_unit: Option<Unit>,
}

impl Stated {
    pub const BOTH: Self = Self { up: true, unit: true, usual_unit: None };

    /// The unit that a file which does not state one is read in.
    pub fn unit_of(self, reading: &Reading) -> Unit {
        reading.unit.or(self.usual_unit).unwrap_or(Unit::Metre)
    }
}
