//! Shading: opaque surfaces from near to far, the ground, the backdrop in what is left, plates, then all that is seen
//! through. Over a traced picture, it draws only points, lines, plates, and what is seen through in front of those.

use longshot_gpu::{Attachment, Bind, Depth, Image, ImageDesc, RenderPass, Result, Targets, Use, vk};
use longshot_scene::frame::Look;

use super::depth::DepthBuffer;
use super::probes::ProbeMaps;
use super::see_through::{self, Canvas};
use super::sky::{Clouds, Disc, SkyImages};
use super::{Context, plates};
use crate::batch::Layer;
use crate::draws::{Drawing, Tools};
use crate::features::Lighting;
use crate::pipelines::{DEPTH_FORMAT, Output, Screen, Shading};
use crate::shaders::{AIR_BACKDROP, SKY_BACKDROP, SKY_BACKDROP_RAYS, SURFACE_GROUND_COLOR};
use crate::target::Images;
use crate::uniforms::Uniforms;
use crate::{DebugView, Pass, Target};

/// The brightest that the sun's disc is drawn in a half-float picture, where white is 1.
const BRIGHTEST_DISC: f32 = 30_000.0;

/// The debug view of [`Pass::Normal`]; mirrors `features.glsl`.
const WORLD_NORMALS: u32 = 6;

/// What earlier passes have made for this one.
pub(super) struct LightMaps {
    pub sky: SkyImages,
    pub contact: Option<Image>,
    pub sun_shadows: Option<Image>,
    pub local_shadows: Option<Image>,
    pub occlusion: Option<Image>,
    pub probes: Option<ProbeMaps>,
}

/// `flat` is the light that a transparent picture has in the backdrop's place.
pub(super) fn draw(
    cx: &mut Context<'_>,
    target: &mut Target,
    maps: &LightMaps,
    depth: &DepthBuffer,
    uniforms: &Uniforms,
    flat: f32,
) -> Result<Image> {
    let (plan, fixtures, scene) = (cx.plan, cx.fixtures, cx.tools.scene);
    let shading = shading(cx, target, maps).for_tier(cx.gpu.tier());
    let Target { images, draws, lights, local_shadows, plates: kept, .. } = target;
    let light = images.get(cx.gpu, Images::LIGHT, &plan.picture(plan.format))?;
    let multisampled = plan.multisampling > 1;
    let (mut color_target, mut depth_target) = (light.clone(), depth.image.clone());
    if multisampled {
        let desc = |format, usage| ImageDesc { samples: plan.multisampling, usage, ..plan.picture(format) };
        color_target = images.get(
            cx.gpu,
            "Multisampled light",
            &desc(plan.format, vk::ImageUsageFlags::COLOR_ATTACHMENT),
        )?;
        depth_target = images.get(
            cx.gpu,
            "Multisampled depth",
            &desc(DEPTH_FORMAT, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED),
        )?;
    }
    let canvas = Canvas { light: &light, color: &color_target, depth: &depth_target };

    let (white, no_shadow) = (&scene.assets.textures.white, &fixtures.no_shadow);
    let shadows = [&maps.sun_shadows, &maps.local_shadows].map(|map| map.as_ref().unwrap_or(no_shadow));
    let (occlusion, sky) = (maps.occlusion.as_ref().unwrap_or(white), &maps.sky);
    // A guide of zeroes leaves the sky open.
    let probes =
        maps.probes.as_ref().map_or([no_shadow; 3], |maps| [&maps.guide, &maps.diffuse, &maps.specular]);
    let contact = maps.contact.as_ref().unwrap_or(white);
    let uses = [
        contact,
        shadows[0],
        shadows[1],
        occlusion,
        probes[0],
        probes[1],
        probes[2],
        &sky.albedo_table,
        &sky.reflection,
        sky.backdrop.as_ref().unwrap_or(white),
    ]
    .map(Use::Sample);
    let clusters = if lights.any_local { &lights.clusters.lists[..] } else { &[] };
    let binds = [
        Bind::Buffer(cx.frame.transient(std::slice::from_ref(uniforms))?),
        Bind::Texture(sky.backdrop.as_ref().unwrap_or(white), &fixtures.panorama),
        Bind::Texture(probes[0], &fixtures.nearest),
        Bind::Buffer(cx.frame.transient(&lights.records)?),
        Bind::Buffer(cx.frame.transient(clusters)?),
        Bind::Buffer(cx.frame.transient(&local_shadows.records)?),
        Bind::Texture(&sky.albedo_table, &fixtures.linear),
        Bind::Texture(&sky.reflection, &fixtures.linear),
        Bind::Image(shadows[0]),
        Bind::Image(shadows[1]),
        Bind::Texture(probes[1], &fixtures.nearest),
        Bind::Texture(occlusion, &fixtures.nearest),
        Bind::Texture(white, &fixtures.linear),
        Bind::Texture(probes[2], &fixtures.nearest),
        Bind::Texture(
            plan.tile.as_ref().and_then(|tile| tile.opaque.as_ref()).unwrap_or(white),
            &fixtures.linear,
        ),
        scene.profiles.bind(),
        Bind::Texture(contact, &fixtures.nearest),
        Bind::Sampler(&fixtures.shadow),
    ];

    let lit = plan.options.debug == DebugView::None;
    let reuse_depth = depth.drawn && !multisampled;
    // The backdrop fills whatever this pass leaves, but not what only a prepass covered.
    let only_flat = plan.preset.is_traced;
    let start = if only_flat {
        Attachment::load(&color_target)
    } else if plan.options.transparent || !plan.options.pass.is_light() {
        Attachment::clear(&color_target, [flat; 4])
    } else if lit && !reuse_depth {
        Attachment::overwrite(&color_target)
    } else {
        Attachment::clear(&color_target, [0.01, 0.01, 0.01, 1.0])
    };
    let start_depth = if reuse_depth {
        Attachment::load(&depth_target)
    } else {
        Attachment::clear_depth(&depth_target, 0.0)
    };
    let opaque = Drawing {
        view: Some(&binds),
        only_flat,
        ..Drawing::new(&plan.camera, Output::Color(shading), &[Layer::Opaque])
    };
    let mut pass = cx.frame.render_pass(
        "Surfaces",
        &Targets { colors: &[canvas.resolved(start)], depth: Some(start_depth) },
        &uses,
    )?;
    let ground = scene.look.ground.is_some()
        && !only_flat
        && !matches!(plan.options.debug, DebugView::Wireframe | DebugView::Overdraw);
    // No two shaders are sure to work out the same depth, so the ground is not tested against the prepass's.
    if ground && reuse_depth {
        let undercoat = Shading { lighting: shading.lighting | Lighting::UNDERCOAT, ..shading };
        let untested = Depth { compare: vk::CompareOp::ALWAYS, ..Depth::TEST };
        draw_ground(&mut pass, &mut cx.tools, &undercoat, untested, &binds)?;
    }
    draws.record(&mut pass, &mut cx.tools, &opaque)?;
    if ground && !reuse_depth {
        draw_ground(&mut pass, &mut cx.tools, &shading, Depth::WRITE, &binds)?;
    }
    let seen_through = Drawing { layers: &Layer::SEEN_THROUGH, ..opaque };
    if lit {
        if !only_flat && !plan.options.transparent {
            draw_backdrop(&mut pass, &mut cx.tools, shading, sky, &binds)?;
        }
        drop(pass);
        // Traced water cannot show them, and so hides them.
        if only_flat {
            super::clear::add_depth(cx, draws, &plan.camera, &depth.image)?;
        }
        plates::draw(cx, (images, kept), &canvas, &depth.image)?;
        if !only_flat {
            super::clear::draw(cx, images, draws, (&canvas, &depth.image), &opaque, &uses)?;
        }
        if let Some(depth) = &plates::covered(cx, images)? {
            let again = Drawing { only_flat: false, ..seen_through };
            see_through::draw(cx, images, draws, &Canvas { depth, ..canvas }, &again, &uses)?;
        }
        see_through::draw(cx, images, draws, &canvas, &seen_through, &uses)?;
    } else {
        draws.record(&mut pass, &mut cx.tools, &seen_through)?;
        drop(pass);
        plates::draw(cx, (images, kept), &canvas, &depth.image)?;
    }
    Ok(light.clone())
}

fn shading(cx: &Context<'_>, target: &Target, maps: &LightMaps) -> Shading {
    let (plan, look) = (cx.plan, &cx.tools.scene.look);
    let switches = [
        (Lighting::CHEAP, plan.preset.cheap),
        (Lighting::SUN_SHADOWS, maps.sun_shadows.is_some()),
        (Lighting::LOCAL_LIGHTS, target.lights.any_local),
        (target.lights.shapes, true),
        (Lighting::LOCAL_SHADOWS, maps.local_shadows.is_some()),
        (Lighting::WIDE_PENUMBRAS, plan.preset.wide_penumbras),
        (Lighting::AMBIENT_OCCLUSION, maps.occlusion.is_some()),
        (Lighting::PROBES, plan.preset.has_probes),
        (Lighting::FOG, look.fog.enabled),
        (super::air::lighting(cx), true),
        (Lighting::GROUND, look.ground.is_some()),
        (Lighting::TILE, plan.tile.as_ref().is_some_and(|tile| tile.opaque.is_some())),
        (Lighting::FULL_RANGE, plan.options.pass == Pass::Radiance),
    ];
    Shading {
        lighting: switches.into_iter().filter_map(|(switch, on)| on.then_some(switch)).collect(),
        suns: target.lights.suns.len() as u32,
        debug: if plan.options.pass == Pass::Normal { WORLD_NORMALS } else { plan.options.debug as u32 },
        format: plan.format,
        samples: plan.multisampling,
    }
}

fn draw_ground(
    pass: &mut RenderPass<'_>,
    tools: &mut Tools<'_>,
    shading: &Shading,
    depth: Depth,
    binds: &[Bind<'_>],
) -> Result<()> {
    draw_screen(pass, tools, &Screen::shaded(&SURFACE_GROUND_COLOR, shading, depth), binds)
}

fn draw_screen(
    pass: &mut RenderPass<'_>,
    tools: &mut Tools<'_>,
    screen: &Screen,
    binds: &[Bind<'_>],
) -> Result<()> {
    let Some(pipeline) = tools.pipelines.screen(screen)? else { return Ok(()) };
    pass.pipeline(pipeline);
    pass.bind(0, binds)?;
    pass.draw(0..3, 0..1);
    Ok(())
}

fn draw_backdrop(
    pass: &mut RenderPass<'_>,
    tools: &mut Tools<'_>,
    shading: Shading,
    sky: &SkyImages,
    binds: &[Bind<'_>],
) -> Result<()> {
    let look: &Look = &tools.scene.look;
    let of_air = Lighting::AIR | Lighting::MOON | Lighting::CLOUD_LAYER;
    let mut lighting = shading.lighting & (Lighting::CHEAP | Lighting::FOG | Lighting::FULL_RANGE | of_air);
    lighting.set(Lighting::CLOUDS, look.clouds > 0.0);
    lighting.set(Lighting::STARS, look.stars > 0.0);
    lighting.set(Lighting::SKY_PICTURE, sky.backdrop.is_some());
    let screen = Screen::shaded(&SKY_BACKDROP, &Shading { lighting, suns: 0, ..shading }, Depth::TEST);
    if look.air.is_some() {
        return draw_screen(pass, tools, &Screen { shader: &AIR_BACKDROP, ..screen }, binds);
    }

    let exposure = look.exposure.white().recip();
    let Disc { toward, radius, radiance } = Disc::of(look);
    let mut disc = radiance * exposure;
    if !lighting.contains(Lighting::FULL_RANGE) {
        disc /= (disc.max_element() / BRIGHTEST_DISC).max(1.0);
    }
    let (clouds, scale) = (Clouds::of(look), look.backdrop_scale * exposure);
    let Some(pipeline) = tools.pipelines.screen(&Screen { vertex: &SKY_BACKDROP_RAYS, ..screen })? else {
        return Ok(());
    };
    pass.pipeline(pipeline);
    pass.bind(0, binds)?;
    pass.push(&[
        toward.extend(radius),
        disc.extend(0.0),
        (clouds.lit * scale).extend(0.0),
        (clouds.shaded * scale).extend(0.0),
    ]);
    pass.draw(0..3, 0..1);
    Ok(())
}
