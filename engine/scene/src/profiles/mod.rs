//! The files that [`LightProfile`]s name.

mod ies;
#[cfg(test)]
mod tests;
mod web;

use longshot_ecs::{AssetRef, Entity};

use crate::asset::Profile;
use crate::components::LightProfile;
use crate::extraction::NamesTextFile;

impl NamesTextFile for LightProfile {
    type Contents = Profile;

    const KIND: &str = "an IES profile";
    const MOST_MEBIBYTES: u64 = 64;

    fn file(&self) -> Option<&AssetRef> {
        Some(&self.file)
    }

    fn parse(text: &str) -> Result<Profile, String> {
        ies::parse(text)
    }
}

impl crate::Scene {
    /// The profile that an entity's [`LightProfile`] names, or the file and why it cannot be read.
    pub fn light_profile(&self, entity: Entity) -> Option<Result<&Profile, &str>> {
        Some(self.stage.reading_of::<LightProfile>(entity)?.as_deref().map_err(String::as_str))
    }
}
