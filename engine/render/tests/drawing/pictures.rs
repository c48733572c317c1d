//! Each feature against a reference picture.

use glam::{DVec3, IVec2, Vec2, Vec3, Vec4};
use longshot_render::{DebugView, Overlays};
use longshot_scene::Projection;
use longshot_scene::asset::{
    AlphaMode, Filter, GeometryData, Handle, Material, Sampler, Texture, TextureSlot,
};
use longshot_scene::asset::{Topology, UvTransform, Wrap};
use longshot_scene::components::{Backdrop, Environment, Fog, Ground, Quality, ToneMapping};
use longshot_scene::frame::{InstanceId, Light, LightKind, Look};
use longshot_scene::presets::LightingPreset;
use longshot_scene::sky::Sky;

use crate::meshes::{checks, cube, mesh, paint, sphere, square, texture, unlit};
use crate::reference::assert_looks_like;
use crate::stage::Stage;

const SIZE: [u32; 2] = [192, 120];

fn lattice() -> Material {
    Material {
        alpha_mode: AlphaMode::Mask { cutoff: 0.5 },
        textures: [(TextureSlot::BaseColor, checks([[255; 4], [255, 255, 255, 0]]))].into(),
        ..paint([0.2, 0.6, 0.2], 0.8)
    }
}

/// A floor with a block, two balls and a lattice on it.
fn still_life(quality: Quality, origin: f64) -> Stage {
    let mut stage = Stage::new(SIZE, quality);
    stage.origin = DVec3::splat(origin);
    stage.sun([-0.5, 0.7, 0.4], 2.2);
    stage.add(&mesh(cube(), paint([0.7; 3], 0.9)), [0.0, -0.05, 0.0], [4.0, 0.1, 3.0]);
    stage.add(&mesh(cube(), paint([0.7, 0.12, 0.08], 0.5)), [-0.9, 0.4, -0.4], [0.8; 3]);
    stage.add(
        &mesh(sphere(), Material { metallic: 1.0, ..paint([1.0, 0.75, 0.35], 0.25) }),
        [0.1, 0.4, 0.0],
        [0.8; 3],
    );
    stage.add(&mesh(sphere(), paint([0.1, 0.25, 0.7], 0.3)), [-0.4, 0.2, 1.0], [0.4; 3]);
    stage.add(&mesh(square(), lattice()), [1.1, 0.5, 0.4], [1.0; 3]);
    stage.look_from([0.9, 1.4, 2.4], [0.0, 0.2, 0.0]);
    stage
}

#[test]
fn each_quality_looks_the_same_here_and_far_away() {
    for origin in [1e9, 0.0] {
        let mut stage = still_life(Quality::Low, origin);
        for (quality, name) in [(Quality::Low, "low"), (Quality::Medium, "medium"), (Quality::High, "high")] {
            stage.options.quality = quality;
            assert_looks_like(&mut stage, name);
        }
    }
}

#[test]
fn ultra_with_a_wide_sun_and_a_lens() {
    let mut stage = still_life(Quality::Ultra, 0.0);
    stage.options.size /= 2;
    stage.change_look(|look| {
        look.sun.as_mut().unwrap().angular_radius = 0.08;
        (look.rendering.depth_of_field, look.rendering.focus_distance) = (25.0, 2.0);
    });
    assert_looks_like(&mut stage, "ultra");
}

#[test]
fn lens_and_finish() {
    let mut stage = still_life(Quality::Medium, 0.0);
    stage.add(
        &mesh(sphere(), Material { emissive: Vec3::new(60.0, 25.0, 6.0), ..paint([0.0; 3], 0.5) }),
        [0.7, 0.1, 1.1],
        [0.2; 3],
    );
    stage.change_look(|look| {
        look.rendering.tone_mapping = ToneMapping::Agx;
        (look.rendering.depth_of_field, look.rendering.focus_distance, look.rendering.bloom) =
            (25.0, 2.0, 0.1);
    });
    assert_looks_like(&mut stage, "lens");
}

#[test]
fn lamps_and_their_shadows() {
    let mut stage = still_life(Quality::Medium, 1e9);
    stage.even_sky(0.02);
    stage.add_light(Light {
        shadows: true,
        intensity: Vec3::new(1.6, 1.0, 0.5),
        ..stage.lamp([-0.5, 0.8, 0.5], 1.0, 6.0)
    });
    let kind = LightKind::Spot { inner_angle: 18.0, outer_angle: 26.0 };
    let (direction, intensity) = (Vec3::new(-0.2, -0.7, -0.7).normalize(), Vec3::new(4.0, 7.0, 12.0));
    stage.add_light(Light {
        kind,
        direction,
        intensity,
        shadows: true,
        ..stage.lamp([1.4, 1.7, 1.7], 1.0, 8.0)
    });
    assert_looks_like(&mut stage, "lamps");
}

#[test]
fn skies_ground_and_fog() {
    let mut stage = still_life(Quality::Medium, 0.0);
    stage.look_from([1.0, 0.7, 3.2], [0.0, 1.1, 0.0]);
    let fog = Fog { enabled: true, density: 0.05, start: 1.0, falloff: 6.0, ..Fog::default() };
    let cases = [
        ("midday", LightingPreset::MIDDAY, Fog::default()),
        ("sunset-fog", LightingPreset::SUNSET, fog),
        ("night", LightingPreset::NIGHT, Fog::default()),
    ];
    for (name, preset, fog) in cases {
        let mut environment = Environment {
            ground: Ground { enabled: true, height: -0.1, ..Ground::default() },
            ..Environment::default()
        };
        preset.apply(&mut environment);
        environment.sun.azimuth = -40.0;
        let sky = match environment.backdrop {
            Backdrop::Clouds => Sky::daylight(environment.sun.toward(), environment.cloud_cover),
            _ => Sky::white(),
        };
        stage.change_look(|look| *look = Look { fog, ..Look::new(&environment, Handle::new(sky)) });
        assert_looks_like(&mut stage, name);
    }
}

#[test]
fn material_layers() {
    let mut stage = Stage::new(SIZE, Quality::Low);
    stage.sun([-0.4, 0.5, 0.8], 2.2);
    let wall = [(TextureSlot::BaseColor, checks([[230, 230, 230, 255], [60, 60, 60, 255]]))].into();
    stage.add(
        &mesh(square(), Material { textures: wall, ..unlit([1.0; 3]) }),
        [0.0, 0.0, -0.6],
        [4.4, 3.2, 1.0],
    );
    let (red, steel) = (paint([0.5, 0.03, 0.03], 0.6), Material { metallic: 1.0, ..paint([0.8; 3], 0.25) });
    let glass = Material { transmission: 1.0, ..paint([1.0; 3], 0.05) };
    let ridges = texture(64, |x, _| [if x / 2 % 2 == 0 { 190 } else { 66 }, 128, 238, 255]);
    let materials = [
        Material { textures: [(TextureSlot::Normal, ridges)].into(), ..red.clone() },
        Material { clearcoat: 1.0, clearcoat_roughness: 0.15, ..red.clone() },
        Material { sheen_color: Vec3::new(0.9, 0.7, 0.3), sheen_roughness: 0.5, ..red.clone() },
        Material { ior: 2.4, specular_color: Vec3::new(0.2, 1.0, 0.2), ..paint([0.02; 3], 0.3) },
        Material { anisotropy: 0.9, ..steel.clone() },
        Material {
            iridescence: 1.0,
            iridescence_ior: 2.0,
            base_color: Vec4::new(0.3, 0.3, 0.3, 1.0),
            ..steel
        },
        Material { roughness: 0.5, ..glass.clone() },
        Material {
            thickness: 1.0,
            attenuation_color: Vec3::new(0.3, 0.8, 0.9),
            attenuation_distance: 1.0,
            dispersion: 5.0,
            ..glass
        },
    ];
    for (index, material) in (0..).zip(materials) {
        stage.add(
            &mesh(sphere(), material),
            [f64::from(index % 4) - 1.5, 0.55 - f64::from(index / 4) * 1.1, 0.0],
            [0.9; 3],
        );
    }
    stage.view = longshot_scene::View::look_at(DVec3::Z * 6.0, DVec3::ZERO, 24.0);
    assert_looks_like(&mut stage, "materials");
}

#[test]
fn coordinates_samplers_colours_points_and_lines() {
    let mut stage = Stage::new(SIZE, Quality::Low);
    stage.even_sky(0.05);
    let corners = texture(2, |x, y| {
        [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]][(y * 2 + x) as usize]
    });
    let sharp = |wrap| Texture {
        sampler: Sampler { wrap: [wrap; 2], magnify: Filter::Nearest, ..Sampler::default() },
        ..corners.clone()
    };
    let twice = UvTransform { scale: Vec2::splat(2.0), ..UvTransform::default() };
    let textures = [
        sharp(Wrap::Repeat),
        Texture { transform: twice, ..sharp(Wrap::Mirror) },
        Texture { transform: UvTransform { rotation: 0.4, ..twice }, ..sharp(Wrap::Clamp) },
        Texture { uv_set: 1, ..corners.clone() },
    ];
    let mut geometry = square();
    geometry.uvs[1] = geometry.uvs[0].iter().map(|uv| 0.75 - uv * 0.5).collect();
    for (index, texture) in (0..).zip(textures) {
        let material = Material { textures: [(TextureSlot::BaseColor, texture)].into(), ..unlit([1.0; 3]) };
        stage.add(&mesh(geometry.clone(), material), [f64::from(index) * 1.25 - 1.875, 0.7, 0.0], [1.1; 3]);
    }
    let colors = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE].map(|color| color.extend(1.0)).to_vec();
    let shapes = [
        GeometryData { colors: colors.clone(), ..square() },
        GeometryData {
            topology: Topology::Lines,
            indices: vec![0, 1, 1, 2, 2, 0],
            normals: Vec::new(),
            colors,
            ..square()
        },
        GeometryData { topology: Topology::Points, normals: Vec::new(), ..sphere() },
    ];
    for (index, shape) in (0..).zip(shapes) {
        let material = Material { unlit: index == 0, ..Material::default() };
        stage.add(&mesh(shape, material), [f64::from(index) * 1.5 - 1.5, -0.7, 0.0], [1.15; 3]);
    }
    assert_looks_like(&mut stage, "attributes");
}

#[test]
fn debug_views() {
    let mut stage = still_life(Quality::High, 0.0);
    for (view, name) in &DebugView::ALL[2..5] {
        stage.options.debug = *view;
        assert_looks_like(&mut stage, &format!("debug-{}", name.to_lowercase().replace(' ', "-")));
    }
}

/// Vulkan lets a line stray by a pixel, so wires are held against the geometry and not against a picture.
#[test]
fn a_wireframe_shows_every_edge_of_a_cut_out_and_nothing_else() {
    let mut stage = Stage::new(SIZE, Quality::High);
    stage.add(&mesh(square(), lattice()), [0.0; 3], [2.0; 3]);
    stage.look_from([0.9, 0.6, 3.0], [0.0; 3]);
    stage.options.debug = DebugView::Wireframe;
    let place = |pixel: usize| IVec2::new(pixel as i32 % SIZE[0] as i32, pixel as i32 / SIZE[0] as i32);
    let picture = stage.color();
    let wires: Vec<_> = (0..picture.len() / 4).filter(|pixel| picture[pixel * 4] > 100).map(place).collect();

    let GeometryData { positions, indices, .. } = square();
    let corner = |index: u32| positions[index as usize].as_dvec3() * 2.0;
    let edges = indices.chunks(3).flat_map(|of| [0, 1, 2].map(|end| (of[end], of[(end + 1) % 3])));
    let along = edges
        .flat_map(|(a, b)| (0..=200).map(move |step| corner(a).lerp(corner(b), f64::from(step) / 200.0)));
    let expected: Vec<_> = along.map(|point| place(stage.pixel(point.into()))).collect();
    for (these, those) in [(&wires, &expected), (&expected, &wires)] {
        let stray = these.iter().find(|this| those.iter().all(|that| this.chebyshev_distance(*that) > 1));
        assert_eq!(stray, None);
    }
}

#[test]
fn grid_and_outline() {
    let mut stage = still_life(Quality::Low, 0.0);
    stage.change_look(|look| look.backdrop_scale *= 0.1);
    stage.options.overlays = Overlays { grid: true, selection: true };
    stage.renderer.set_selection([InstanceId(1)]);
    stage.look_from([3.0, 1.5, 2.0], [0.0, 0.2, 0.0]);
    assert_looks_like(&mut stage, "overlays");
    stage.look_from([0.0, 0.5, 5.0], [0.0, 0.5, 0.0]);
    stage.view.projection = Projection::Orthographic { height: 3.0, near: -100.0, far: 100.0 };
    assert_looks_like(&mut stage, "overlays-front");

    // Far from the axes, the grid is the same wherever the eye is over a corner of its largest square.
    stage.clear();
    let [near, far] = [1e6, 1e9].map(|away| {
        stage.look_from([away, 2.0, away], [away + 3.0, 0.0, away + 1.0]);
        stage.color()
    });
    assert_eq!(near, far);
}
