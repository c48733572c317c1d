//! FBX, binary and text. ufbx parses it and brings it to metres with +Y up; pivots, geometric transforms
//! and unusual scale inheritance come out of it as plain nodes.

mod aim;
mod animation;
mod controls;
mod material;
mod mesh;
mod nodes;
mod range;
mod unread;
mod visibility;

use glam::{DAffine3, DQuat, DVec3};
use longshot_scene::asset::{Model, Stated};
use ufbx::{ErrorType, ProgressResult};

use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;
use crate::{Formats, Importer, limits, text};

const BINARY_SIGNATURE: &[u8] = b"Kaydara FBX Binary";

pub(crate) fn register(formats: &mut Formats) {
    formats.add_importer(Importer::new("FBX", &["fbx"], read));
}

fn read(file: &[u8], source: &Source) -> Parsed<Model> {
    let decoded = (!file.starts_with(BINARY_SIGNATURE)).then(|| text::decode(file));
    // ufbx ends a comment only at a line feed.
    let decoded =
        decoded.map(|text| if text.contains('\n') { text } else { text.replace('\r', "\n").into() });
    if let Some(text) = &decoded {
        ensure!(text.contains("Objects:"), "the file is truncated or not FBX");
        ensure!(
            text.rsplit_once('}').is_some_and(|(_, rest)| !rest.contains(['{', '"'])),
            "the file is truncated"
        );
    }
    let file = decoded.as_ref().map_or(file, |text| text.as_bytes());
    let scene = parse(file, source)?;
    unread::warn(&scene, source);
    let uv_names = material::uv_names(&scene);
    let materials = material::read_all(&scene, &uv_names, source)?;
    let mut model = Model { materials, stated: Stated::BOTH, ..Model::default() };
    let shapes = mesh::read_all(&scene, &model.materials, &uv_names, source)?;
    let mut places = nodes::read_all(&scene, &shapes, &mut model)?;
    visibility::hide(&scene, &mut places, &mut model);
    let aims = aim::find_all(&scene);
    for aim in &aims {
        if let Some(place) = places[aim.node.element.typed_id as usize] {
            model.nodes[place.node as usize].transform.rotation = aim.rotation(None);
        }
    }
    for take in &scene.anim_stacks {
        source.progress.reach(0.9)?;
        let animation = animation::read(&scene, take, &places, &aims, &model, file.len(), source);
        model
            .animations
            .extend(animation.map_err(|cause| cause.within(format_args!("take {}", take.element.name)))?);
    }
    Ok(model)
}

fn parse(file: &[u8], source: &Source) -> Parsed<ufbx::SceneRoot> {
    let _span = tracing::info_span!("parse FBX").entered();
    let report = |progress: &ufbx::Progress| match source.progress.step(
        0.05..0.4,
        progress.bytes_read as usize,
        file.len(),
    ) {
        Ok(()) => ProgressResult::Continue,
        Err(_) => ProgressResult::Cancel,
    };
    // Blender scales its top nodes to centimetres, which cancels there; others have centimetres in the vertices.
    let is_from_blender = file[..file.len().min(2048)].windows(7).any(|word| word == b"Blender");
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(file.len()),
        result_allocator: allocator(file.len()),
        file_format: ufbx::FileFormat::Fbx,
        progress_cb: ufbx::ProgressCb::Ref(&report),
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        target_axes: ufbx::axes_right_handed_y_up(),
        target_camera_axes: ufbx::axes_right_handed_y_up(),
        target_light_axes: ufbx::axes_right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: if is_from_blender {
            ufbx::SpaceConversion::AdjustTransforms
        } else {
            ufbx::SpaceConversion::ModifyGeometry
        },
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        // Neither name may be one of FBX's keywords, which ufbx would then no longer recognise.
        geometry_transform_helper_name: nodes::GEOMETRY.into(),
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        scale_helper_name: "Inherited scale".into(),
        generate_missing_normals: true,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..ufbx::LoadOpts::default()
    };
    ufbx::load_memory(file, options).map_err(|error| cause(&error))
}

fn allocator(file_length: usize) -> ufbx::AllocatorOpts {
    let memory_limit = (limits::FREE_BYTES + limits::EXPANSION * file_length as u64) as usize;
    ufbx::AllocatorOpts { memory_limit, ..ufbx::AllocatorOpts::default() }
}

fn cause(error: &ufbx::Error) -> Cause {
    match error.type_ {
        ErrorType::Cancelled => Cause::Cancelled,
        ErrorType::TruncatedFile => Cause::invalid("the file is truncated"),
        ErrorType::BadIndex => Cause::invalid("a mesh has an index that is out of range"),
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
            Cause::TooLarge("it states more data than the file can hold".into())
        }
        ErrorType::Unknown => {
            Cause::invalid("the file is damaged: it is truncated, or a count or index is out of range")
        }
        _ => Cause::Invalid(format!("the file is damaged ({})", error.description.to_lowercase())),
    }
}

fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

fn rotation(quaternion: ufbx::Quat) -> DQuat {
    crate::transform::unit_rotation([quaternion.x, quaternion.y, quaternion.z, quaternion.w])
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}
