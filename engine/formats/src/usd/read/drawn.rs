//! Prims that are drawn: what their geometry is to be made from, and what it wears.

use glam::{Vec3, Vec4};
use indexmap::{IndexMap, IndexSet};
use longshot_scene::asset::{ChannelTarget, Handle, Material, Mesh, Primitive};
use rustc_hash::FxBuildHasher;

use super::geometry::{Form, Morph, Piece, Recipe, Shading};
use super::material::Wear;
use super::parts::Part;
use super::primvar::Primvar;
use super::scope::Scope;
use super::solids::Solid;
use super::{Reader, clock};
use crate::error::Parsed;
use crate::source::Source;
use crate::usd::stage::{Prim, Stage};
use crate::usd::value::Token;
use crate::{limits, mesh};

/// Where a mesh's coordinates are looked for, if its material names none that it has.
const USUAL_UVS: [&str; 6] = ["st", "st0", "st_0", "UVMap", "uv", "map1"];
/// Attributes whose samples change nothing that is seen, or follow from others.
const INCIDENTAL: [&str; 7] =
    ["extent", "extentsHint", "visibility", "normals", "velocities", "accelerations", "angularVelocities"];

/// The name and bits of the weight of each morph target.
pub(super) type Weights = Vec<(Token, u32)>;

/// The meshes that are wanted, to be made all at once.
#[derive(Default)]
pub(super) struct Meshes {
    /// With each, the first prim that has it.
    recipes: IndexMap<Recipe, usize, FxBuildHasher>,
    /// A recipe, and the material of each of its pieces.
    dressed: IndexSet<(usize, Vec<Handle<Material>>, Weights), FxBuildHasher>,
}

impl Meshes {
    pub(super) fn build(self, stage: &Stage, source: &Source) -> Parsed<Vec<Handle<Mesh>>> {
        let build = |(recipe, &prim): (&Recipe, &usize)| {
            recipe.build(stage.prim(prim)).map_err(|cause| cause.within(stage.prim(prim).path()))
        };
        let built = source.progress.map(0.4..0.95, self.recipes.iter().collect(), build)?;
        let dress = |(recipe, materials, weights): (usize, Vec<_>, Weights)| {
            let worn = |(geometry, material): (&Option<Handle<_>>, _)| {
                Some(Primitive::new(geometry.clone()?, material))
            };
            Handle::new(Mesh {
                name: stage.prim(self.recipes[recipe]).name().into(),
                primitives: built[recipe].iter().zip(materials).filter_map(worn).collect(),
                morph_weights: weights.iter().map(|(_, bits)| f32::from_bits(*bits)).collect(),
                morph_names: weights.iter().map(|(name, _)| name.to_string()).collect(),
            })
        };
        Ok(self.dressed.into_iter().map(dress).collect())
    }
}

impl Reader<'_> {
    pub(super) fn drawn(&mut self, prim: Prim, scope: &Scope, part: &mut Part) -> Parsed<()> {
        let Some(form) = self.form(prim)? else { return Ok(()) };
        let start = self.clock.start;
        let (mut pieces, mut materials) = (Vec::new(), Vec::new());
        let is_mesh = matches!(form, Form::Mesh { .. });
        for subset in prim.children().filter(|child| is_mesh && child.kind() == "GeomSubset") {
            let is_of_faces = matches!(subset.word("elementType", start)?.as_str(), "" | "face");
            let faces = subset.attribute("indices").and_then(|own| own.held(start));
            if faces.is_some() && is_of_faces && !subset.names("material:binding").is_empty() {
                let (piece, material) =
                    self.piece(prim, scope, &form, scope.bindings.entering(subset, start)?.material())?;
                pieces.push(Piece { faces, ..piece });
                materials.push(material);
            }
        }
        let (rest, material) = self.piece(prim, scope, &form, scope.bindings.material())?;
        pieces.push(rest);
        materials.push(material);

        let (mut recipe, mut weights) =
            (Recipe { form, pieces, skin: None, morphs: Vec::new() }, Weights::new());
        if !matches!(recipe.form, Form::Solid(_)) {
            self.skin(prim, scope, &mut recipe, part)?;
            self.blend_shapes(prim, scope, &mut recipe, &mut weights, part)?;
        }
        let is_played = self.point_samples(prim, &mut recipe, &mut weights, part)?;
        self.warn_of_samples(prim, if is_played { &["points"] } else { &[] })?;
        let entry = self.meshes.recipes.entry(recipe);
        let recipe = entry.index();
        entry.or_insert(prim.id);
        part.node.mesh = Some(self.meshes.dressed.insert_full((recipe, materials, weights)).0 as u32);
        Ok(())
    }

    fn form(&self, prim: Prim) -> Parsed<Option<Form>> {
        let start = self.clock.start;
        let held = |name| prim.attribute(name).and_then(|own| own.held(start));
        Ok(match prim.kind() {
            "Mesh" => {
                let [Some(points), Some(counts), Some(corners)] =
                    ["points", "faceVertexCounts", "faceVertexIndices"].map(held)
                else {
                    return Ok(None);
                };
                let normals =
                    Primvar::of(prim, "primvars:normals", start).or(Primvar::of(prim, "normals", start));
                let shading = match prim.word("subdivisionScheme", start)?.as_str() {
                    "none" | "bilinear" => Shading::Flat,
                    _ if !prim.numbers("creaseLengths", start)?.is_empty() => Shading::Creased,
                    _ => Shading::Smooth,
                };
                if shading != Shading::Flat && normals.is_none() {
                    prim.warn("a subdivision surface shows its cage");
                }
                let is_left_handed = prim.word("orientation", start)? == "leftHanded";
                Some(Form::Mesh {
                    arrays: [points, counts, corners],
                    holes: held("holeIndices"),
                    normals,
                    shading,
                    is_left_handed,
                })
            }
            "BasisCurves" | "NurbsCurves" | "HermiteCurves" => {
                prim.warn("curves are drawn as thin lines through their control points");
                let is_closed = prim.word("wrap", start)? == "periodic";
                held("points").zip(held("curveVertexCounts")).map(|(points, counts)| Form::Curves {
                    points,
                    counts,
                    is_closed,
                })
            }
            "Points" => {
                held("widths").into_iter().for_each(|_| prim.warn("points are drawn without their widths"));
                held("points").map(Form::Points)
            }
            "" | "Xform" | "Scope" | "PointInstancer" => None,
            kind => {
                let solid = Solid::of(prim, start)?;
                if solid.is_none() && !kind.starts_with("Physics") {
                    prim.warn(format!("a {kind} is not shown"));
                }
                solid.map(Form::Solid)
            }
        })
    }

    /// What the faces that wear `bound` need of the prim's primvars, and their material.
    fn piece(
        &mut self,
        prim: Prim,
        scope: &Scope,
        form: &Form,
        bound: Option<usize>,
    ) -> Parsed<(Piece, Handle<Material>)> {
        let (start, files) = (self.clock.start, &prim.stage.files);
        let look = self.materials.look(bound.map(|id| prim.stage.prim(id)), &self.clock)?;
        let primvar = |name: &str| scope.primvar(prim, name, start);
        let usual = || {
            let all = prim.names("primvars:").into_iter().filter_map(|name| Primvar::of(prim, name, start));
            USUAL_UVS
                .into_iter()
                .filter_map(primvar)
                .chain(all)
                .find(|own| own.width() == 2 && !own.is_constant())
        };
        // With no textures it keeps its coordinates all the same, for a material that it is given later.
        let mut uvs: Vec<_> = look.uv_names.iter().map(|name| primvar(name).or_else(usual)).collect();
        if uvs.is_empty() {
            uvs.extend(USUAL_UVS.into_iter().find_map(primvar).map(Some));
        }

        // A value for the whole prim goes into the material.
        let split = |name: &Option<Token>| match name.as_deref().and_then(primvar) {
            Some(own) if own.is_constant() || matches!(form, Form::Solid(_)) => {
                Parsed::Ok((None, own.first(files)?))
            }
            Some(own) => Ok((Some(own), vec![1.0; 3])),
            None => Ok((None, Vec::new())),
        };
        let ((color, tint), (opacity, cover)) = (split(&look.color_primvar)?, split(&look.opacity_primvar)?);
        let base = look.material.base_color;
        let tint = tint.first_chunk().copied().map_or(base.truncate(), Vec3::from_array);
        let tint = tint.extend(cover.first().copied().unwrap_or(base.w)).max(Vec4::ZERO).min(Vec4::ONE);
        let wear = Wear {
            color: tint.to_array().map(f32::to_bits),
            has_opacities: opacity.is_some(),
            // USD's viewers and renderers draw both sides, unless they are told that there is only one.
            is_double_sided: prim.number("doubleSided", start, 1.0)? != 0.0,
        };
        let material = self.materials.worn(&look, wear);
        Ok((Piece { faces: None, uvs, color, opacity, tangent_set: mesh::tangent_set(&material) }, material))
    }

    /// Makes a morph target of each sample of the points. Returns whether it could.
    fn point_samples(
        &self,
        prim: Prim,
        recipe: &mut Recipe,
        weights: &mut Weights,
        part: &mut Part,
    ) -> Parsed<bool> {
        let Some(points) = prim.attribute("points") else { return Ok(false) };
        let (times, files) = (self.clock.times([points]), &prim.stage.files);
        let samples: Vec<_> = times.iter().filter_map(|&time| Some((time, points.held(time)?))).collect();
        let Some((_, first)) = samples.first().filter(|_| samples.len() > 1) else { return Ok(false) };
        let count = first.read(files)?.len();
        if samples.len() > limits::USD_POINT_SAMPLES || samples.len() * count / 3 > limits::USD_SAMPLED_POINTS
        {
            return Ok(false);
        }
        for (_, sample) in &samples {
            if sample.read(files)?.len() != count {
                return Ok(false);
            }
        }
        for (at, &(time, sample)) in samples.iter().enumerate() {
            let near: Vec<_> = samples[at.saturating_sub(1)..samples.len().min(at + 2)]
                .iter()
                .map(|(time, _)| *time)
                .collect();
            let target = ChannelTarget::MorphWeight { node: 0, target: weights.len() as u32 };
            part.key(clock::channel(target, &near, |now| Ok(vec![f64::from(u8::from(now == time))]))?);
            weights.push((smol_str::format_smolstr!("time {time}"), 0));
            recipe.morphs.push(Morph::Sample(sample));
        }
        Ok(true)
    }

    /// Warns of each attribute that changes with time, but for those that are `played`.
    pub(super) fn warn_of_samples(&self, prim: Prim, played: &[&str]) -> Parsed<()> {
        for name in prim.names("") {
            let is_seen_to =
                name.starts_with("xformOp") || INCIDENTAL.contains(&name.trim_start_matches("primvars:"));
            let Some(own) = prim.attribute(name).filter(|_| !is_seen_to && !played.contains(&name.as_str()))
            else {
                continue;
            };
            let times = self.clock.times([own]);
            let value = |time: &f64| own.held(*time).map(|datum| datum.read(&prim.stage.files)).transpose();
            if let [first, .., last] = &times[..] {
                let first = value(first)?;
                if first != value(last)? || first != value(&times[times.len() / 2])? {
                    prim.warn(format!("the time samples of {name} are not played"));
                }
            }
        }
        Ok(())
    }
}
