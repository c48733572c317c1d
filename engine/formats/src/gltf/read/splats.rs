//! `KHR_gaussian_splatting`: primitives whose points are splats.

use std::sync::Arc;

use longshot_capture_formats::columns::Columns;
use longshot_capture_formats::{Decoded, spz};
use longshot_captures::splats::SplatDraft;
use longshot_scene::asset::{Model, Node, Payload};
use longshot_scene::captures::SplatOrder;

use super::accessor::Accessors;
use super::schema::{Primitive, Root, Splatting};
use crate::captures::splats::payload;
use crate::error::{Cause, Parsed, ensure};
use crate::limits;

/// Splats are read as plain numbers this many at a time.
const BATCH: usize = 1 << 18;

/// Gives each node the splats of its mesh. Those of any further primitive go to a child.
pub(super) fn attach(root: &Root, accessors: &Accessors, model: &mut Model) -> Parsed<()> {
    let of_meshes = super::numbered("mesh", &root.meshes, |mesh| {
        let all =
            mesh.primitives.iter().filter_map(|json| Some((json, json.extensions.splatting.as_deref()?)));
        all.map(|(json, how)| read(json, how, accessors)).collect::<Parsed<Vec<_>>>()
    })?;
    if of_meshes.iter().all(Vec::is_empty) {
        return Ok(());
    }
    for index in 0..model.nodes.len() {
        let Some(mesh) = model.nodes[index].mesh.map(|mesh| mesh as usize) else { continue };
        let Some((first, rest)) = of_meshes.get(mesh).and_then(|own| own.split_first()) else { continue };
        model.payloads.insert(index as u32, first.clone());
        ensure!(model.nodes.len() + rest.len() <= limits::NODES, "its splats would take too many nodes");
        for payload in rest {
            model.payloads.insert(model.nodes.len() as u32, payload.clone());
            model.nodes.push(Node { parent: Some(index as u32), ..Node::default() });
        }
        if model.meshes[mesh].primitives.is_empty() {
            (model.nodes[index].mesh, model.nodes[index].skin) = (None, None);
        }
    }
    Ok(())
}

fn read(json: &Primitive, how: &Splatting, accessors: &Accessors) -> Parsed<Arc<dyn Payload>> {
    let source = accessors.source;
    for (stated, drawn) in [(&how.kernel, "ellipse"), (&how.color_space, "srgb_rec709_display")] {
        if let Some(stated) = stated.as_ref().filter(|stated| *stated != drawn) {
            source.warn(format!("splats that are {stated} are drawn as {drawn}"));
        }
    }
    let decoded = match &how.extensions.spz {
        Some(packed) => spz::read(&accessors.views.get(packed.buffer_view)?.bytes)?,
        None => from_attributes(json, accessors)?,
    };
    let mut payload = payload(decoded, source)?;
    if how.sorting_method.as_ref().is_none_or(|method| method == "cameraDistance") {
        payload.style.order = SplatOrder::Distance;
    }
    Ok(Arc::new(payload))
}

fn from_attributes(json: &Primitive, accessors: &Accessors) -> Parsed<Decoded> {
    // Drafts of the extension began its attributes with an underscore.
    let find = |name: &str| {
        let names = [name.into(), format!("KHR_gaussian_splatting:{name}"), format!("_{name}")];
        names.iter().find_map(|name: &String| json.attributes.get(name.as_str()).copied())
    };
    let needed = |name: &str| find(name).ok_or_else(|| Cause::Invalid(format!("its splats have no {name}")));
    let names =
        (0..=3).flat_map(|degree| (0..=2 * degree).map(move |nth| format!("SH_DEGREE_{degree}_COEF_{nth}")));
    let mut harmonics: Vec<_> = names.map_while(|name| find(&name)).collect();
    let degree = harmonics.len().isqrt().saturating_sub(1);
    harmonics.truncate((degree + 1).pow(2));
    let (positions, scales, rotations) = (needed("POSITION")?, needed("SCALE")?, needed("ROTATION")?);
    let count = accessors.get(positions)?.count.0;
    let channels =
        find("COLOR_0").map(|index| accessors.get(index)?.width()).transpose()?.unwrap_or(4).clamp(3, 4);
    // A size cannot be negative, so those are logarithms, as one draft had them.
    let mut are_logarithms = None;
    let mut draft = SplatDraft::new(count, degree as u8)?;
    for first in (0..count).step_by(BATCH) {
        accessors.source.progress.step(0.3..0.9, first, count)?;
        let list = |index, width| {
            ensure!(accessors.get(index)?.width()? == width, "an attribute of its splats has the wrong type");
            accessors.read::<f32>(index, first..count.min(first + BATCH))
        };
        let optional = |name, width| find(name).map_or(Ok(Vec::new()), |index| list(index, width));
        let mut columns = Columns {
            positions: list(positions, 3)?,
            scales: list(scales, 3)?,
            rotations: list(rotations, 4)?,
            opacities: optional("OPACITY", 1)?,
            harmonics: harmonics.iter().map(|&index| list(index, 3)).collect::<Parsed<_>>()?,
            colors: optional("COLOR_0", channels)?,
        };
        if *are_logarithms.get_or_insert_with(|| columns.scales.iter().any(|&scale| scale < 0.0)) {
            columns.scales.iter_mut().for_each(|scale| *scale = scale.exp());
        }
        columns.add_to(&mut draft);
    }
    Ok(draft.into())
}
