//! Says what a file holds that the model will not show.

use ufbx::{ExtrapolationMode, LightType, SkinningMethod, SubdivisionDisplayMode, WarningType};

use super::aim;
use crate::source::Source;

pub(super) fn warn(scene: &ufbx::Scene, source: &Source) {
    let any_mesh = |holds: fn(&ufbx::Mesh) -> bool| scene.meshes.iter().any(|mesh| holds(mesh));
    let is_shifted = |camera: &ufbx::Camera| {
        let mut offsets = ["FilmOffsetX", "FilmOffsetY"].into_iter();
        offsets
            .any(|name| ufbx::find_prop(&camera.element.props, name).is_some_and(|by| by.value_vec4.x != 0.0))
    };
    let repeats = |curve: &ufbx::AnimCurve| {
        [curve.pre_extrapolation.mode, curve.post_extrapolation.mode] != [ExtrapolationMode::Constant; 2]
    };
    let is_aimed = |node: &ufbx::Node| {
        node.camera.is_none() && node.light.is_none() && aim::target(scene, node).is_some()
    };
    let unread = [
        (
            !(scene.nurbs_surfaces.is_empty() && scene.nurbs_curves.is_empty()),
            "NURBS curves and surfaces are not read; export them as polygons",
        ),
        (
            !scene.line_curves.is_empty() || any_mesh(|mesh| mesh.num_line_faces + mesh.num_point_faces > 0),
            "lines and loose points are not read",
        ),
        (
            scene.constraints.iter().any(|constraint| constraint.active),
            "constraints are not read; bake them into keys when exporting",
        ),
        (
            scene.nodes.iter().any(|node| is_aimed(node)),
            "only cameras and lights turn to their targets; bake the others' rotations when exporting",
        ),
        (!scene.cache_deformers.is_empty(), "vertex caches are not read; their meshes stay at rest"),
        (any_mesh(|mesh| mesh.skin_deformers.len() > 1), "a mesh with several skins follows only the first"),
        (
            scene.skin_deformers.iter().any(|skin| {
                matches!(
                    skin.skinning_method,
                    SkinningMethod::DualQuaternion | SkinningMethod::BlendedDqLinear
                )
            }),
            "dual-quaternion skins are blended linearly",
        ),
        (
            any_mesh(|mesh| {
                use SubdivisionDisplayMode::{HullAndSmooth, Smooth};
                mesh.subdivision_preview_levels > 0
                    && matches!(mesh.subdivision_display_mode, Smooth | HullAndSmooth)
            }),
            "subdivision surfaces show their cages",
        ),
        (
            scene.lights.iter().any(|light| matches!(light.type_, LightType::Area | LightType::Volume)),
            "area and volume lights are read as point lights",
        ),
        (scene.cameras.iter().any(|camera| is_shifted(camera)), "a camera's film offset is not read"),
        (
            scene.anim_curves.iter().any(|curve| repeats(curve)),
            "curves that go on past their keys hold their last values; bake them when exporting",
        ),
        (
            scene.metadata.warnings.iter().any(|warning| {
                use WarningType::{MissingGeometryData, MissingPolygonMapping, TruncatedArray};
                matches!(warning.type_, TruncatedArray | MissingGeometryData | MissingPolygonMapping)
            }),
            "some of a mesh's normals, coordinates or other attributes are missing from the file",
        ),
    ];
    unread.into_iter().filter(|&(holds, _)| holds).for_each(|(_, warning)| source.warn(warning));
}
