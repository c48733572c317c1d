//! Custom passes: their own images, their errors, and reloading.

use std::fs;

use glam::{UVec2, UVec3};
use longshot_gpu::{Gpu, Result, vk};
use longshot_render::*;
use longshot_scene::components::{self, Locked, Quality};
use longshot_scene::{Extraction, Extractor, Scene, View};

#[derive(Clone)]
struct Nothing;

impl Extractor for Nothing {
    type Component = Locked;
    type Output = Self;

    fn extract(&mut self, _: &Locked, _: Option<&Self>) -> Self {
        Self
    }
}

impl Parameters for Nothing {
    fn declaration() -> String {
        String::new()
    }

    fn bytes(&self) -> &[u8] {
        &[]
    }
}

struct Rig {
    extensions: Extensions,
    renderer: Renderer,
    target: Target,
    options: RenderOptions,
    gpu: Gpu,
}

impl Rig {
    fn new(draw: impl Fn(&mut CustomPass<'_>) -> Result<()> + Send + Sync + 'static) -> Self {
        let (gpu, mut extensions, mut registry) =
            (Gpu::for_tests(), Extensions::default(), components::registry());
        extensions.add_pass("Trial", Point::Picture, move |pass, _: &Nothing| draw(pass));
        Extraction::new(Nothing).add_to(&mut registry).unwrap();
        let mut scene = Scene::with_registry(registry);
        scene.world_mut().edit().spawn("User", None, (Locked,)).unwrap();
        let mut renderer = Renderer::extended(&gpu, &extensions).unwrap();
        renderer.apply(&scene.take_delta());
        let options = RenderOptions::new(UVec2::splat(4), Quality::Low);
        Self { extensions, renderer, target: Target::new(), options, gpu }
    }

    fn red(&mut self) -> Result<u8> {
        let still =
            self.renderer.render_still(&self.gpu, &mut self.target, &View::default(), &self.options)?;
        let Still::Color(pixels) = still else { panic!("not colour") };
        Ok(pixels[0])
    }
}

fn glsl(rest: &str) -> String {
    format!("#version 450\n#include <longshot/pass.glsl>\n{rest}")
}

fn source(folder: &str, file: &'static str, rest: &str) -> ShaderSource {
    ShaderSource::new(folder.to_owned().leak(), vec![(file, &*glsl(rest).leak())].leak())
}

#[test]
fn a_pass_keeps_its_images_between_frames_and_can_ask_for_the_next() {
    let step = "layout(local_size_x = 1) in; uniform sampler2D last; layout(rgba16f) uniform image2D next;
        layout(push_constant) uniform P { float by; };
        void main() { imageStore(next, ivec2(0), texelFetch(last, ivec2(0), 0) + by); }";
    let show =
        "layout(binding = 9) uniform sampler2D last; void main() { out_color = texture(last, uv) / 255.0; }";
    let [step, show] =
        [("step.comp", step), ("show.frag", show)].map(|(file, text)| source("nowhere", file, text));
    let mut rig = Rig::new(move |pass| {
        for name in ["last", "next"] {
            pass.image(name, vk::Format::R16G16B16A16_SFLOAT, UVec2::ONE)?;
        }
        pass.push(&10.0_f32);
        pass.compute(step, UVec3::ONE)?;
        pass.swap("last", "next");
        pass.request_redraw();
        pass.filter(show)
    });
    assert_eq!([rig.red(), rig.red(), rig.red()], [Ok(10), Ok(20), Ok(30)]);
    let mut frame = rig.gpu.begin_frame().unwrap();
    rig.renderer.render(&mut frame, &mut rig.target, &View::default(), &rig.options).unwrap();
    frame.submit().unwrap();
    assert!(rig.renderer.is_stale(&rig.target, &View::default(), &rig.options));
    rig.target = Target::new();
    assert_eq!(rig.red(), Ok(10));
}

#[test]
fn a_saved_shader_is_reloaded_and_one_that_fails_keeps_its_old_code() {
    let folder = tempfile::tempdir().unwrap();
    let (file, shader) =
        (folder.path().join("a.frag"), source(folder.path().to_str().unwrap(), "a.frag", ""));
    let save = |value: &str| {
        fs::write(&file, glsl(&format!("void main() {{\nout_color = vec4({value}); }}"))).unwrap()
    };
    save("wrong");
    let mut rig = Rig::new(move |pass| pass.filter(shader));
    assert!(rig.red().unwrap_err().to_string().starts_with("the pass Trial: a.frag:4: error"));
    rig.options.skips_broken_passes = true;
    rig.red().unwrap();
    assert!(rig.renderer.problem().unwrap().contains("a.frag:4"));
    assert_eq!(rig.extensions.shader_files(), std::slice::from_ref(&file));

    save("0.2");
    assert_eq!((rig.extensions.reload_shaders(), rig.red()), (Ok(1), Ok(51)));
    assert_eq!((rig.extensions.reload_shaders(), rig.renderer.problem()), (Ok(0), None));
    save("wrong");
    assert!(rig.extensions.reload_shaders().unwrap_err().to_string().starts_with("a.frag:4: error"));
    assert_eq!(rig.red(), Ok(51));
}

#[test]
fn a_shader_that_does_not_fit_its_step_is_an_error_that_names_it() {
    let cases = [
        ("a.frag", "uniform sampler2D typo; void main() { out_color = texture(typo, uv); }", "named `typo`"),
        (
            "a.frag",
            "layout(set = 1) uniform sampler2D t; void main() { out_color = texture(t, uv); }",
            "set 0",
        ),
        ("a.frag", "#include \"other.glsl\"\nvoid main() {}", "not among the files"),
        ("a.comp", "void main() {}", "takes a .frag"),
    ];
    for (file, text, cause) in cases {
        let shader = source("nowhere", file, text);
        let error = Rig::new(move |pass| pass.filter(shader)).red().unwrap_err().to_string();
        assert!(error.contains(file) && error.contains(cause), "{error}");
    }
}

#[test]
fn an_image_declared_in_another_format_is_refused() {
    let text = "layout(rgba8) uniform image2D glow; void main() { imageStore(glow, ivec2(0), vec4(1)); }";
    let shader = source("nowhere", "a.comp", text);
    let mut rig = Rig::new(move |pass| {
        pass.image("glow", vk::Format::R16G16B16A16_SFLOAT, UVec2::ONE)?;
        pass.compute(shader, UVec3::ONE)
    });
    let error = rig.red().unwrap_err().to_string();
    assert!(
        error.contains("`glow` is declared as R8G8B8A8_UNORM, and the image is R16G16B16A16_SFLOAT"),
        "{error}"
    );
}

#[test]
fn a_pass_gives_the_same_picture_in_tiles() {
    const FILTER: &str = "#version 450
#include <longshot/pass.glsl>
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float beside = texelFetch(picture, min(pixel + 9, textureSize(picture, 0) - 1), 0).r;
    out_color = vec4(fract(uv.x * 2.0 + texture(picture, uv - 0.03).g), fract(beside + float(pixel.y % 7) / 9.0),
        abs(ray_through(uv).x), 1.0);
}";
    for has_buffer in [false, true] {
        let mut rig = Rig::new(move |pass| {
            if has_buffer {
                pass.buffer("sums", 4)?;
            }
            // The second reads what the first has left in the margins.
            (0..2).try_for_each(|_| pass.filter(ShaderSource::new("", &[("filter.frag", FILTER)])))
        });
        let [whole, tiled] = [None, Some(32)].map(|tile| {
            let options = RenderOptions { tile, size: UVec2::new(170, 120), ..rig.options };
            match rig.renderer.render_still(&rig.gpu, &mut rig.target, &View::default(), &options).unwrap() {
                Still::Color(pixels) => pixels,
                _ => panic!("not colour"),
            }
        });
        let differing = whole.iter().zip(&tiled).filter(|(a, b)| a.abs_diff(**b) > 2).count();
        assert!(whole.len() == tiled.len() && differing < 100, "{differing}");
    }
}

#[test]
fn an_interactive_view_goes_on_while_a_pass_compiles() {
    const RED: &str =
        "#version 450\n#include <longshot/pass.glsl>\nvoid main() { out_color = vec4(1, 0, 0, 1); }";
    let mut rig = Rig::new(|pass| pass.filter(ShaderSource::new("", &[("red.frag", RED)])));
    let (view, options) = (View::default(), RenderOptions { pacing: Pacing::Interactive, ..rig.options });
    let mut greens = Vec::new();
    while rig.renderer.is_preparing() || rig.renderer.is_stale(&rig.target, &view, &options) {
        if rig.renderer.is_stale(&rig.target, &view, &options) {
            let mut frame = rig.gpu.begin_frame().unwrap();
            rig.renderer.render(&mut frame, &mut rig.target, &view, &options).unwrap();
            let pixels = frame.read_image(rig.target.image().unwrap()).unwrap();
            frame.submit().unwrap();
            greens.push(pixels.wait().unwrap()[1] > 0);
        }
    }
    // Nothing, then the sky, then the pass.
    assert_eq!(greens, [false, true, false]);
}
