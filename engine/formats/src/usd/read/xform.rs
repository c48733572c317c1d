//! A prim's transform operations.

use glam::{DMat4, DQuat, DVec3};
use longshot_scene::asset::{Channel, Node};
use longshot_scene::components::Transform;

use super::parts::Part;
use super::{Reader, clock};
use crate::error::Parsed;
use crate::transform::{self, Product, has_shear, unit_rotation};
use crate::usd::stage::{Attribute, Prim};
use crate::usd::value::Token;

const RESET: &str = "!resetXformStack!";
/// Keys a second between the samples of an angle, and the most between two.
const TURN_KEYS: (f64, f64) = (24.0, 4096.0);

struct Operation<'a> {
    /// Such as `rotateXYZ`.
    kind: Token,
    is_inverse: bool,
    attribute: Attribute<'a>,
}

impl Operation<'_> {
    fn at(&self, time: f64) -> Parsed<Product> {
        let (numbers, mut own) = (self.attribute.numbers(time)?, Transform::IDENTITY);
        let (name, axes) = self.kind.split_at(self.kind.find(['X', 'Y', 'Z']).unwrap_or(self.kind.len()));
        let axes = || axes.bytes().filter_map(|letter| b"XYZ".iter().position(|&own| own == letter));
        let vector = |rest: f64| match numbers[..] {
            [x, y, z] => DVec3::new(x, y, z),
            [only] => {
                DVec3::from(std::array::from_fn(
                    |axis| if axes().any(|own| own == axis) { only } else { rest },
                ))
            }
            _ => DVec3::splat(rest),
        };
        match (name, &numbers[..]) {
            ("translate", _) => own.translation = vector(0.0),
            ("scale", _) => own.scale = vector(1.0),
            ("rotate", _) => {
                let turn =
                    |axis: usize| DQuat::from_axis_angle(DVec3::AXES[axis], vector(0.0)[axis].to_radians());
                own.rotation = axes().fold(DQuat::IDENTITY, |before, axis| turn(axis) * before);
            }
            ("orient", &[x, y, z, w]) => own.rotation = unit_rotation([x, y, z, w]),
            ("transform", cells) if cells.len() == 16 => {
                let matrix = transform::affine(DMat4::from_cols_slice(cells));
                return Ok(Product::Matrix(if self.is_inverse { matrix.inverse() } else { matrix }));
            }
            _ => {}
        }
        if self.is_inverse {
            own = Transform {
                translation: -own.translation,
                rotation: own.rotation.conjugate(),
                scale: own.scale.recip(),
            };
        }
        Ok(Product::Parts(own))
    }
}

/// A prim's operations, outermost first, and whether it ignores those of the prims above it.
fn operations(prim: Prim<'_>, time: f64) -> Parsed<(Vec<Operation<'_>>, bool)> {
    let order = if prim.kind() == "Scope" { Vec::new() } else { prim.words("xformOpOrder", time)? };
    let reset = order.iter().rposition(|name| name == RESET);
    let operation = |name: &Token| {
        let plain = name.strip_prefix("!invert!").unwrap_or(name);
        let kind = plain.split(':').nth(1)?.into();
        Some(Operation { kind, is_inverse: plain != name, attribute: prim.attribute(plain)? })
    };
    let operations: Vec<_> = order[reset.map_or(0, |at| at + 1)..].iter().filter_map(operation).collect();
    Ok((operations, reset.is_some()))
}

fn product(outer: Product, operations: &[Operation], time: f64) -> Parsed<Product> {
    operations.iter().try_fold(outer, |outer, next| Ok(outer.times(next.at(time)?)))
}

/// How much longer each of a prim's axes is on the stage.
pub(super) fn stage_scale(prim: Prim, time: f64) -> Parsed<DVec3> {
    let mut all = Product::Parts(Transform::IDENTITY);
    for above in std::iter::successors(Some(prim), |above| above.parent()) {
        let (operations, resets) = operations(above, time)?;
        all = product(Product::Parts(Transform::IDENTITY), &operations, time)?.times(all);
        if resets {
            break;
        }
    }
    Ok(all.parts().scale.abs())
}

impl Reader<'_> {
    /// Gives `part` its transform and the keys of that. One with shear gets a parent, which is returned.
    pub(super) fn placed(&mut self, prim: Prim, mut part: Part, is_top: bool) -> Parsed<Part> {
        let (operations, resets) = operations(prim, self.clock.start)?;
        let outer = Product::Parts(if is_top || resets { self.to_metres } else { Transform::IDENTITY });
        let at = |time| product(outer, &operations, time);

        let times = self.key_times(&operations);
        self.source.reserve(times.len() * operations.len(), size_of::<Transform>())?;
        let keys = times.iter().map(|&time| at(time)).collect::<Parsed<Vec<_>>>()?;
        let rest = at(self.clock.start)?;
        let channels = channels(&times, &keys.iter().map(|key| key.parts()).collect::<Vec<_>>())?;
        if !channels.is_empty() && keys.iter().any(|key| has_shear(&key.matrix())) {
            prim.warn("a transform that moves cannot shear");
        }
        part.node.transform = rest.parts();
        transform::check(&part.node.transform)?;
        if channels.is_empty() && has_shear(&rest.matrix()) {
            let (name, outer);
            (name, [outer, part.node.transform]) =
                (part.node.name.clone(), transform::without_shear(&rest.matrix()));
            transform::check(&outer)?;
            part = Part::new(Node { name, transform: outer, ..Node::default() }, vec![self.parts.add(part)?]);
        }
        part.key(channels);
        if resets {
            part.rare().is_top = true;
        }
        Ok(part)
    }

    /// Those of the samples, with more between them where keys of the product would take another way.
    fn key_times(&self, operations: &[Operation]) -> Vec<f64> {
        let times = self.clock.times(operations.iter().map(|own| own.attribute));
        let moving = || {
            operations.iter().skip_while(|own| !own.attribute.varies() || own.kind.starts_with("translate"))
        };
        let turns = moving().any(|own| own.kind.starts_with("rotate") && own.attribute.varies());
        if !turns && moving().skip(1).all(|own| own.kind.starts_with("scale")) {
            return times;
        }
        let between = |pair: &[f64]| {
            let (start, gap) = (pair[0], pair[1] - pair[0]);
            let count = (gap / self.clock.rate * TURN_KEYS.0 - 0.1).ceil().clamp(1.0, TURN_KEYS.1);
            (0..count as u32).map(move |step| start + gap * f64::from(step) / count)
        };
        let most = crate::limits::FREE_BYTES as usize / size_of::<f64>();
        times.windows(2).flat_map(between).take(most).chain(times.last().copied()).collect()
    }
}

/// For the parts of `keys` that change.
pub(super) fn channels(times: &[f64], keys: &[Transform]) -> Parsed<Vec<Channel>> {
    keys.iter().try_for_each(transform::check)?;
    transform::keyed(0, keys)
        .into_iter()
        .filter_map(|(target, values)| clock::keys(target, times, values).transpose())
        .collect()
}

/// Lists of translations, rotations and scales, as point instancers and skeletons' animations have them.
pub(super) struct Poses([Vec<f64>; 3]);

impl Poses {
    pub(super) fn at(attributes: [Option<Attribute>; 3], time: f64) -> Parsed<Self> {
        let [a, b, c] = attributes.map(|own| own.map_or(Ok(Vec::new()), |own| own.numbers(time)));
        Ok(Self([a?, b?, c?]))
    }

    pub(super) fn len(&self) -> usize {
        self.0[0].len() / 3
    }

    /// `rest` gives the parts that the lists lack.
    pub(super) fn get(&self, index: usize, rest: Transform) -> Transform {
        let vector = |list: &[f64]| list.as_chunks::<3>().0.get(index).copied().map(DVec3::from);
        Transform {
            translation: vector(&self.0[0]).unwrap_or(rest.translation),
            rotation: self.0[1].as_chunks().0.get(index).copied().map_or(rest.rotation, unit_rotation),
            scale: vector(&self.0[2]).unwrap_or(rest.scale),
        }
    }
}
