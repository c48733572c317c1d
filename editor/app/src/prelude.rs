//! All that a typical plugin imports.

pub use glam::{DAffine3, DQuat, DVec2, DVec3, Quat, UVec2, UVec3, Vec2, Vec3, Vec4};
pub use imgui::{self, Ui};
pub use longshot_ecs::{
    AssetRef, Commands, Component, Edit, Entity, EntityRef, Event, Reflect, Schedule, Tick,
};
pub use longshot_ecs::{CachedQuery, Query, Row, Uuid, World};
pub use longshot_formats::{
    Cause, Destination, Exporter, GeometryDraft, Importer, NamedScene, Progress, Smoothing, Source,
};
pub use longshot_gpu::vk::Format;
pub use longshot_render::{CustomPass, Drawable, Piece, Point, Sketch, Viewer, shader};
pub use longshot_scene::asset::{Geometry, GeometryData, GeometryError, Handle, Material, Mesh, Model};
pub use longshot_scene::components::{
    AreaLight, Block, Camera, Hidden, PointLight, Shape, SpotLight, Transform,
};
pub use longshot_scene::play::System;
pub use longshot_scene::{Bounds, Extraction, Extractor, Hit, Ray, Scene, Solid, Stage, View};
pub use longshot_session::control::{MethodError, MethodResult, Nothing};
pub use longshot_session::overlay::{Color, Overlay, Stroke};
pub use longshot_session::{
    Clicked, Command, CommandResult, Drag, Job, JobHandle, Notice, Pointer, Press, Purpose,
};
pub use longshot_session::{Request, Session, Setting, State, ViewportTool};
pub use serde_json::{Value, json};

pub use crate::App;
pub use crate::inspector::Fields;
pub use crate::ui::hints::Hints;
pub use crate::ui::icon::Icon;
pub use crate::ui::owner::Owner;
pub use crate::ui::parts::{Dialog, Panel, Slot};
pub use crate::ui::widgets::{self, Edited};
