//! The one place where the kind of device decides which code paths are taken.

use super::AdapterInfo;
use crate::{Error, Result};

/// Which of two ways the work is shared between the processor and the device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    /// Spares the device every vertex and pixel that it can. Any usable device runs it.
    Software,
    /// Spares the processor: the device culls and chooses detail.
    Hardware,
}

impl Tier {
    /// As `--tier` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Software => "software",
            Self::Hardware => "hardware",
        }
    }

    /// The tier that is `wanted`, or else the one that suits `device`.
    pub fn for_device(device: &AdapterInfo, wanted: Option<Self>) -> Result<Self> {
        let lacking = &device.missing_for_hardware_tier;
        match wanted {
            Some(Self::Hardware) if !lacking.is_empty() => Err(Error::NoDevice(format!(
                "the hardware tier needs {}, which {} lacks; use --tier software",
                lacking.join(", "),
                device.name
            ))),
            Some(tier) => Ok(tier),
            None if device.is_software() || !lacking.is_empty() => Ok(Self::Software),
            None => Ok(Self::Hardware),
        }
    }
}

impl std::str::FromStr for Tier {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = [Self::Software, Self::Hardware].into_iter().find(|tier| tier.name() == name);
        found.ok_or("a tier is software or hardware")
    }
}
