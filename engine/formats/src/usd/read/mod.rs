//! A composed stage as a model.

mod binding;
mod clock;
mod drawn;
mod geometry;
mod instancer;
mod lens;
mod light;
mod material;
mod network;
mod parts;
mod polygons;
mod primvar;
mod scope;
mod skeleton;
mod solids;
mod textures;
mod xform;

use glam::DVec3;
use longshot_scene::asset::{Channel, ChannelTarget, Interpolation, Model, Node, Stated, Unit, Up};
use longshot_scene::components::Transform;
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::stage::{Packages, Prim, Stage};
use crate::error::{Cause, Parsed};
use crate::source::Source;
use crate::transform::standing_up;
use clock::Clock;
use parts::{Part, Parts};
use scope::Scope;

/// Prims that only describe others, and have no place of their own.
const UNPLACED: [&str; 11] = [
    "Material",
    "Shader",
    "NodeGraph",
    "GeomSubset",
    "SkelAnimation",
    "BlendShape",
    "RenderSettings",
    "RenderProduct",
    "RenderVar",
    "RenderPass",
    "Backdrop",
];

pub(super) fn read(file: &[u8], source: &Source) -> Parsed<Model> {
    let bytes = Arena::new();
    let archives = Arena::new();
    let stage = Stage::open(file, source, Packages { bytes: &bytes, archives: &archives })?;
    let outline = stage.outline();
    let stated = outline.number("metersPerUnit").filter(|unit| *unit > 0.0);
    let asked = source.options.reading.unit.filter(|_| stated.is_none());
    let unit = stated.unwrap_or(asked.unwrap_or(Unit::Centimetre).metres());
    // A unit that the user gave is applied to the whole model afterwards.
    let scale = DVec3::splat(if asked.is_some() { 1.0 } else { unit });
    let rotation = standing_up(if outline.up_axis.eq_ignore_ascii_case("Z") { Up::Z } else { Up::Y });
    let stated = Stated {
        up: !outline.up_axis.is_empty(),
        unit: stated.is_some(),
        usual_unit: Some(Unit::Centimetre),
    };
    let mut reader = Reader {
        source,
        clock: Clock::of(outline),
        unit,
        to_metres: Transform { rotation, scale, ..Transform::IDENTITY },
        parts: Parts::default(),
        meshes: drawn::Meshes::default(),
        materials: material::Materials::default(),
        shared: FxHashMap::default(),
        channels: Vec::new(),
        model: Model { stated, ..Model::default() },
        depth: 0,
    };
    let tops = reader.children(stage.root(), &Scope::default())?;
    let Reader { parts, meshes, materials, mut channels, mut model, clock, .. } = reader;
    model.meshes = meshes.build(&stage, source)?;
    model.materials = materials.finish(&mut channels);
    parts.place(&tops, &mut model, &mut channels, source)?;
    model.animations.extend(clock.animation(source.stem(), channels)?);
    model.warnings = stage.notices.take();
    if model.nodes.is_empty() {
        let why = model.warnings.first().cloned().or(source.first_warning());
        let why = why.map(|why| format!(": {why}")).unwrap_or_default();
        return Err(Cause::Invalid(format!("the file defines nothing that has a place{why}")));
    }
    Ok(model)
}

struct Reader<'a> {
    source: &'a Source<'a>,
    clock: Clock,
    /// Metres in one of the stage's units.
    unit: f64,
    /// Goes before the transform of each prim at the top.
    to_metres: Transform,
    parts: Parts,
    meshes: drawn::Meshes,
    materials: material::Materials,
    /// The parts below the instances of one prototype, by what they inherit.
    shared: FxHashMap<(usize, Scope), Vec<u32>>,
    /// Those that move no node, with their times as time codes.
    channels: Vec<Channel>,
    model: Model,
    depth: usize,
}

impl Reader<'_> {
    fn children(&mut self, prim: Prim, scope: &Scope) -> Parsed<Vec<u32>> {
        let key = prim.is_instanceable().then(|| (prim.prototype(), scope.clone()));
        if let Some(known) = key.as_ref().and_then(|key| self.shared.get(key)) {
            return Ok(known.clone());
        }
        let mut parts = Vec::new();
        for child in prim.children().filter(|child| child.is_concrete()) {
            parts.extend(self.prim(child, scope, prim.id == 0)?);
        }
        self.shared.extend(key.map(|key| (key, parts.clone())));
        Ok(parts)
    }

    /// The part for a prim and all below it, unless there is nothing to show.
    fn prim(&mut self, prim: Prim, above: &Scope, is_top: bool) -> Parsed<Option<u32>> {
        let (kind, purpose) = (prim.kind(), prim.word("purpose", self.clock.start)?);
        // A skeleton is a guide by default, and is needed all the same.
        if UNPLACED.contains(&kind)
            || !matches!(purpose.as_str(), "" | "default" | "render") && kind != "Skeleton"
        {
            return Ok(None);
        }
        self.depth += 1;
        super::check_depth(self.depth)?;
        let scope = above.entering(prim, self.clock.start)?;
        let children =
            if kind == "PointInstancer" { self.instances(prim)? } else { self.children(prim, &scope)? };
        self.depth -= 1;
        if children.is_empty() && matches!(kind, "" | "Scope") {
            return Ok(None);
        }
        self.part(prim, &scope, children, is_top).map(Some).map_err(|cause| cause.within(prim.path()))
    }

    fn part(&mut self, prim: Prim, scope: &Scope, children: Vec<u32>, is_top: bool) -> Parsed<u32> {
        self.source.progress.reach(0.3)?;
        let mut part = Part::new(Node { name: prim.name().into(), ..Node::default() }, children);
        match prim.kind() {
            "Camera" => self.camera(prim, &mut part)?,
            "Skeleton" => self.joints(prim, scope, &mut part)?,
            "SkelRoot" => part.rare().is_skeleton_root = true,
            kind if kind.contains("Light") => self.light(prim, &mut part)?,
            _ => self.drawn(prim, scope, &mut part)?,
        }
        let mut part = self.placed(prim, part, is_top)?;
        part.node.hidden = prim.word("visibility", self.clock.start)? == "invisible";
        let shown = |time| Ok(vec![f64::from(u8::from(prim.word("visibility", time)? != "invisible"))]);
        let times = self.clock.times(prim.attribute("visibility"));
        let channel = clock::channel(ChannelTarget::Visible { node: 0 }, &times, shown)?;
        part.key(channel.map(|channel| Channel { interpolation: Interpolation::Step, ..channel }));
        self.parts.add(part)
    }
}
