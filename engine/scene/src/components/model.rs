//! What ties entities to imported models, and the tags that hide and lock them.

use longshot_ecs::{AssetRef, Component};

use crate::asset::Reading;

/// Marks the root of a prefab whose children are made from a model file each time it is read.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Model {
    /// The model's file.
    pub path: AssetRef,
    /// Whether its points and spots are made with shadows, of which model files say nothing.
    #[reflect(hidden, absent = false)]
    pub lamp_shadows: bool,
    /// How the file is read. Only the prefab's counts.
    #[reflect(hidden)]
    pub reading: Reading,
}

impl Default for Model {
    fn default() -> Self {
        Self { path: AssetRef::default(), lamp_shadows: true, reading: Reading::default() }
    }
}

/// Draws one of a model's meshes.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The model's file.
    pub model: AssetRef,
    /// Which of its meshes.
    pub index: u32,
}

/// Says which node of an animated or skinned model the entity is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(hidden)]
pub struct ModelNode {
    /// Its place among the model's nodes.
    pub index: u32,
}

/// Says which node of a model the entity came from, so that an export keeps that node's custom properties and its camera's frame.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[reflect(hidden)]
pub struct Imported {
    /// The model's file.
    pub model: AssetRef,
    /// Its place among the model's nodes.
    pub node: u32,
}

/// Deforms the entity's mesh by the joints of the model instance that it belongs to.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Skin {
    /// Which of the model's skins.
    pub index: u32,
}

/// Blends the morph targets of the entity's mesh.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Morph {
    /// How much of each target.
    pub weights: Vec<f32>,
}

/// The entity and those below it are not drawn, give no light and cannot be picked.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Hidden;

/// The entity and those below it cannot be picked or dragged in a viewport.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Locked;
