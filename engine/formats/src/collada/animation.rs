//! Clips, baked to linear keys: Collada keys any number of any step of a node's transform.

use indexmap::IndexMap;
use longshot_scene::asset::{Animation, CameraProperty, Channel, ChannelTarget, Interpolation, Model};
use longshot_scene::components::Transform;
use rustc_hash::FxHashMap;

use super::curve::Curve;
use super::document::{Document, label};
use super::nodes::Places;
use super::{fixtures, numbers, placement};
use crate::error::Parsed;
use crate::sampling::filled_in;
use crate::transform;
use crate::xml::Element;

/// Each of the file's clips, or else all its animations as one.
pub(super) fn read<'a>(
    document: &'a Document<'a>,
    places: &Places<'a>,
    model: &Model,
) -> Parsed<Vec<Animation>> {
    let morphs = places.nodes.keys().filter(|own| own.name() == "morph");
    let weights = morphs.filter_map(|&morph| {
        Some((
            numbers::input(morph.child("targets")?, "MORPH_WEIGHT")?
                .attribute("source")
                .trim_start_matches('#'),
            morph,
        ))
    });
    let reader = Reader { document, places, model, weights: weights.collect() };
    let mut clips = Vec::new();
    for clip in document.library("library_animation_clips") {
        let time = |name| crate::text::number(clip.attribute(name)).ok().filter(|own| own.abs() < 1e15);
        let range =
            time("end").map(|end| [time("start").unwrap_or(0.0), end]).filter(|[start, end]| start < end);
        let parts = clip
            .all("instance_animation")
            .filter_map(|own| document.follow("animation", own.attribute("url")));
        clips.extend(reader.clip(label(clip), parts, range)?);
    }
    if clips.is_empty() {
        clips.extend(reader.clip(&document.source.stem(), document.library("library_animations"), None)?);
    }
    Ok(clips)
}

struct Reader<'a, 'b> {
    document: &'a Document<'a>,
    places: &'b Places<'a>,
    model: &'b Model,
    /// Each morph, by the id of its weights.
    weights: FxHashMap<&'a str, Element<'a>>,
}

/// A curve, with the step of a transform and the first of that one's numbers that it drives.
type Driver<'a> = (Curve<'a>, Element<'a>, usize);

impl<'a> Reader<'a, '_> {
    fn clip(
        &self,
        name: &str,
        animations: impl Iterator<Item = Element<'a>>,
        range: Option<[f64; 2]>,
    ) -> Parsed<Option<Animation>> {
        let (document, mut channels) = (self.document, Vec::new());
        let mut moved = IndexMap::<Element, Vec<Driver>>::new();
        let owners = animations
            .flat_map(|top| [top].into_iter().chain(top.descendants()))
            .filter(|own| own.name() == "animation");
        for (owner, channel) in owners.flat_map(|owner| owner.all("channel").map(move |own| (owner, own))) {
            document.source.progress.reach(0.9)?;
            let target = channel.attribute("target");
            let Some(sampler) = document.follow("sampler", channel.attribute("source")) else { continue };
            let Some(curve) = Curve::read(sampler, owner, document).map_err(|cause| cause.within(target))?
            else {
                continue;
            };
            let (id, name, number) = address(target);
            let node = document.get("node", id).filter(|node| self.places.nodes.contains_key(node));
            let step = node.and_then(|node| {
                node.children().find(|own| own.name() != "node" && own.attribute("sid") == name)
            });
            if let Some((node, step)) = node.zip(step).filter(|_| !name.is_empty()) {
                moved.entry(node).or_default().push((curve, step, number));
            } else if !self.key_other(&curve, (id, name, number), range, &mut channels)? && curve.changes() {
                document.source.warn(format!("the keys of {target} are not played"));
            }
        }
        for (node, drivers) in moved {
            self.key_node(node, &drivers, range, &mut channels).map_err(|cause| cause.within(label(node)))?;
        }
        let earliest = channels.iter().map(|channel| channel.times[0]).fold(0.0, f64::min);
        let start = range.map_or(earliest, |[start, _]| start);
        channels.iter_mut().flat_map(|channel| &mut channel.times).for_each(|time| *time -= start);
        Ok((!channels.is_empty()).then(|| Animation { name: name.into(), channels }))
    }

    /// When these curves need keys.
    fn times<'c>(
        &self,
        curves: impl Iterator<Item = &'c Curve<'c>>,
        is_curved: bool,
        range: Option<[f64; 2]>,
    ) -> Parsed<Vec<f64>> {
        let within = |time: f64| range.map_or(time, |[start, end]| time.clamp(start, end));
        let mut times: Vec<_> =
            curves.flat_map(Curve::moments).map(within).chain(range.into_iter().flatten()).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        if is_curved { filled_in(times, self.document.source) } else { Ok(times) }
    }

    fn add(
        &self,
        target: ChannelTarget,
        times: &[f64],
        values: Vec<f64>,
        channels: &mut Vec<Channel>,
    ) -> Parsed<()> {
        self.document.source.reserve(times.len() + values.len() + 16, size_of::<f64>())?;
        channels.push(Channel { target, interpolation: Interpolation::Linear, times: times.into(), values });
        Ok(())
    }

    fn key_node(
        &self,
        node: Element<'a>,
        drivers: &[Driver<'a>],
        range: Option<[f64; 2]>,
        channels: &mut Vec<Channel>,
    ) -> Parsed<()> {
        // An angle may go more than half way round between two keys.
        let is_curved =
            |(curve, step, _): &Driver| curve.is_curved() || step.name() == "rotate" && curve.changes();
        let times =
            self.times(drivers.iter().map(|(curve, ..)| curve), drivers.iter().any(is_curved), range)?;
        let mut steps = placement::steps(node)?;
        self.document.source.reserve(times.len() * drivers.len(), steps.len())?;
        let mut keys = Vec::with_capacity(times.len());
        for &time in &times {
            for (curve, element, first) in drivers {
                let numbers = steps
                    .iter_mut()
                    .filter(|step| step.element == *element)
                    .flat_map(|step| &mut step.numbers);
                numbers.skip(*first).zip(0..curve.width).for_each(|(own, at)| *own = curve.at(time, at));
            }
            let product = placement::product(&steps);
            if transform::has_shear(&product.matrix()) {
                self.document.source.warn("a node that moves cannot shear");
            }
            keys.push(product.parts());
            transform::check(&product.parts())?;
        }
        for &copy in &self.places.nodes[&node] {
            let rest = [Transform::IDENTITY];
            let outer = self.places.outer.get(&copy).map(|&outer| (outer, &times[..1], &rest[..]));
            for (node, times, keys) in [(copy, &times[..], &keys[..])].into_iter().chain(outer) {
                for (target, values) in transform::keyed(node, keys) {
                    self.add(target, times, values, channels)?;
                }
            }
        }
        Ok(())
    }

    /// Morph weights, visibility and fields of view. Returns whether the target is one of those.
    fn key_other(
        &self,
        curve: &Curve<'a>,
        (id, name, number): (&str, &str, usize),
        range: Option<[f64; 2]>,
        channels: &mut Vec<Channel>,
    ) -> Parsed<bool> {
        let times = self.times([curve].into_iter(), curve.is_curved(), range)?;
        let values = |at: usize| times.iter().map(move |&time| curve.at(time, at));
        let copies = |element: Element<'a>| self.places.nodes.get(&element).into_iter().flatten().copied();
        let of_controller = || self.document.get("controller", id)?.child("morph");
        if let Some(morph) = self.weights.get(id).copied().or_else(of_controller) {
            for node in copies(morph) {
                let mesh = self.model.nodes[node as usize].mesh.map(|mesh| &self.model.meshes[mesh as usize]);
                for (at, target) in
                    (number..mesh.map_or(0, |mesh| mesh.morph_weights.len())).take(curve.width).enumerate()
                {
                    let target = ChannelTarget::MorphWeight { node, target: target as u32 };
                    self.add(target, &times, values(at).collect(), channels)?;
                }
            }
        } else if let Some(element) = self.document.get("node", id).filter(|_| name == "visibility") {
            for node in copies(element) {
                let shown = values(0).map(|own| f64::from(u8::from(own >= 0.5))).collect();
                self.add(ChannelTarget::Visible { node }, &times, shown, channels)?;
                channels.last_mut().into_iter().for_each(|last| last.interpolation = Interpolation::Step);
            }
        } else if let Some(element) = self.document.get("camera", id)
            && let Some(&camera) = self.places.cameras.get(&element)
            && let Some(angle) =
                element.descendants().find(|own| own.attribute("sid") == name && own.name().ends_with("fov"))
        {
            let aspect = self.model.cameras[camera as usize].aspect;
            let upright = |own| if angle.name() == "xfov" { fixtures::upright(own, aspect) } else { own };
            let angles = values(0).map(|own| upright(own).clamp(0.01, 179.0).to_radians()).collect();
            self.add(
                ChannelTarget::Camera { camera, property: CameraProperty::Fov },
                &times,
                angles,
                channels,
            )?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

/// An element's id, the name of something in it, and the first number meant, of a target such as `Arm/turn.ANGLE`.
fn address(target: &str) -> (&str, &str, usize) {
    let (path, indices) =
        target.split_at(target.find('(').filter(|_| target.ends_with(')')).unwrap_or(target.len()));
    let indices: Vec<_> =
        indices.split(['(', ')']).filter_map(|own| own.parse::<u16>().ok().map(usize::from)).collect();
    let (id, name) = path.split_once('/').unwrap_or((path, ""));
    let (name, member) = name.rsplit_once('.').unwrap_or((name, ""));
    let number = match indices[..] {
        [only] => only,
        // Exporters put the column first.
        [column, row] => 4 * row + column,
        _ => ["X", "Y", "Z", "ANGLE"].iter().position(|own| own.eq_ignore_ascii_case(member)).unwrap_or(0),
    };
    (id, name, number)
}
