//! The backend on a real driver, under the validation layer.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::{fs, path::Path};

use longshot_gpu::vk::{BufferUsageFlags as Usage, DescriptorType, Format};
use longshot_gpu::*;

const FULL_SCREEN: &str =
    "void main() { gl_Position = vec4(gl_VertexIndex / 2 * 4 - 1, gl_VertexIndex % 2 * 4 - 1, 0.5, 1); }";
const RED: [u8; 4] = [255, 0, 0, 255];

fn write_shader(folder: &Path, file: &'static str, source: &str) -> Shader<'static> {
    fs::write(folder.join(file), format!("#version 450\n{source}")).unwrap();
    let spirv = longshot_glsl::compile(folder, file, longshot_glsl::Build::Optimized).unwrap();
    Shader { file, reloads: true, spirv: spirv.leak() }
}

fn shader(file: &'static str, source: &str) -> Shader<'static> {
    write_shader(tempfile::tempdir().unwrap().path(), file, source)
}

fn target(gpu: &Gpu, name: &str) -> Image {
    gpu.image(name, &ImageDesc::target(Format::R8G8B8A8_UNORM, [4, 4])).unwrap()
}

fn first_pixel(mut frame: Frame, image: &Image) -> [u8; 4] {
    let pixels = frame.read_image(image).unwrap();
    frame.submit().unwrap();
    pixels.wait_as().unwrap()[0]
}

/// Clears `source` to red, and copies it to a new image with a shader.
fn copy_through_shader(gpu: &Gpu, source: &Image, uses: &[Use<'_>]) -> [u8; 4] {
    let layout = gpu.set_layout("Copy", &[DescriptorType::COMBINED_IMAGE_SAMPLER]).unwrap();
    let copy = "layout(binding = 0) uniform sampler2D t; layout(location = 0) out vec4 c; void main() { c = texture(t, vec2(0.5)); }";
    let desc = GraphicsDesc::new(shader("a.vert", FULL_SCREEN), Some(shader("a.frag", copy)));
    let desc = GraphicsDesc { sets: &[&layout], colors: &[(Format::R8G8B8A8_UNORM, Blend::Replace)], ..desc };
    let pipeline = gpu.graphics_pipeline("Copy", &desc).unwrap();
    let (result, sampler) = (target(gpu, "Result"), gpu.sampler("Linear", &SamplerDesc::LINEAR).unwrap());
    let mut frame = gpu.begin_frame().unwrap();
    frame
        .render_pass("Clear", &Targets::color(&[Attachment::clear(source, [1.0, 0.0, 0.0, 1.0])]), &[])
        .unwrap();
    let mut pass =
        frame.render_pass("Copy", &Targets::color(&[Attachment::overwrite(&result)]), uses).unwrap();
    pass.pipeline(&pipeline);
    pass.bind(0, &[Bind::Texture(source, &sampler)]).unwrap();
    pass.draw(0..3, 0..1);
    drop(pass);
    first_pixel(frame, &result)
}

#[test]
fn a_declared_read_sees_the_pass_before_and_both_are_timed() {
    let gpu = Gpu::for_tests();
    let source = target(&gpu, "Source");
    for _ in 0..3 {
        assert_eq!(copy_through_shader(&gpu, &source, &[Use::Sample(&source)]), RED);
    }
    gpu.wait_idle().unwrap();
    let timings = gpu.timings();
    assert_eq!(
        timings.passes.iter().map(|pass| (pass.name, pass.draws)).collect::<Vec<_>>(),
        [("Clear", 0), ("Copy", 1)]
    );
    assert!(timings.frame == 3 && timings.milliseconds > 0.0);
}

#[test]
#[should_panic(expected = "Undeclared source")]
fn an_undeclared_read_is_caught_and_named() {
    let gpu = Gpu::for_tests();
    copy_through_shader(&gpu, &target(&gpu, "Undeclared source"), &[]);
}

#[test]
fn a_missing_barrier_is_caught_by_the_synchronization_checks() {
    let validation = Validation::default();
    let gpu =
        Gpu::new(&GpuOptions { validation: Some(validation.clone()), ..GpuOptions::default() }).unwrap();
    let (layout, pipeline) = adder(&gpu);
    let numbers = gpu.buffer("Numbers", 16, Usage::STORAGE_BUFFER).unwrap();
    let mut frame = gpu.begin_frame().unwrap();
    frame.fill_buffer(&numbers, 0);
    let set = frame.set(&layout, &[Bind::Buffer(numbers.all())]).unwrap();
    for _ in 0..2 {
        let mut pass = frame.compute_pass("Add", &[]).unwrap();
        pass.pipeline(&pipeline);
        pass.bind_frame_set(0, set);
        pass.push(&1_u32);
        pass.dispatch([4, 1, 1]);
    }
    frame.submit().unwrap();
    assert!(validation.messages().iter().any(|message| message.contains("SYNC-HAZARD")), "{validation:?}");
}

/// Adds a push constant times a specialization constant of 10 to each number.
fn adder(gpu: &Gpu) -> (SetLayout, Pipeline) {
    let source = "layout(constant_id = 0) const uint K = 1; layout(push_constant) uniform P { uint add; };
        layout(binding = 0) buffer B { uint n[]; }; void main() { n[gl_WorkGroupID.x] += add * K; }";
    let layout = gpu.set_layout("Add", &[DescriptorType::STORAGE_BUFFER]).unwrap();
    let desc = ComputeDesc { shader: shader("a.comp", source), sets: &[&layout], constants: &[10] };
    let pipeline = gpu.compute_pipeline("Add", &desc).unwrap();
    (layout, pipeline)
}

#[test]
fn a_buffer_keeps_its_contents_through_passes_growth_and_scattered_writes() {
    let gpu = Gpu::for_tests();
    let (_, pipeline) = adder(&gpu);
    let mut numbers = gpu.buffer("Numbers", 16, Usage::STORAGE_BUFFER).unwrap();
    let mut frame = gpu.begin_frame().unwrap();
    frame.write_buffer(&numbers, 0, &[1_u32, 2, 3, 4]).unwrap();
    // More passes and sets than one pool of either holds.
    for _ in 0..150 {
        let mut pass = frame.compute_pass("Add", &[Use::Write(&numbers)]).unwrap();
        pass.pipeline(&pipeline);
        pass.bind(0, &[Bind::Buffer(numbers.all())]).unwrap();
        pass.push(&2_u32);
        pass.dispatch([4, 1, 1]);
    }
    assert!(frame.reserve(&mut numbers, 24).unwrap());
    frame.write_scattered(&numbers, [(16, &[5_u32, 0][..]), (0, &[7]), (20, &[6])]).unwrap();
    assert!(matches!(frame.write_buffer(&numbers, 24, &[0_u32]), Err(Error::Invalid(_))));
    let result = frame.read_buffer(&numbers).unwrap();
    frame.submit().unwrap();
    assert_eq!(result.wait_as::<u32>().unwrap(), [7, 3002, 3003, 3004, 5, 6]);
    assert_eq!(gpu.statistics().uploaded_bytes, 32);
}

#[test]
fn a_large_upload_is_not_staged_all_at_once() {
    const SIZE: usize = 160 << 20;
    let gpu = Gpu::for_tests();
    let (buffer, ends) = (
        gpu.buffer("Large", SIZE as u64, Usage::VERTEX_BUFFER).unwrap(),
        gpu.buffer("Ends", 16, Usage::empty()).unwrap(),
    );
    let mut frame = gpu.begin_frame().unwrap();
    frame.label("Load", |frame| frame.write_buffer(&buffer, 0, &vec![9_u8; SIZE])).unwrap();
    // A label after one that the upload cut in two is what crashes Mesa, unless both halves are whole.
    frame.label("Copy", |frame| frame.copy_buffer((&buffer, 0), (&ends, 0), 8)).unwrap();
    frame.copy_buffer((&buffer, SIZE as u64 - 8), (&ends, 8), 8).unwrap();
    let result = frame.read_buffer(&ends).unwrap();
    frame.submit().unwrap();
    let staged = || gpu.statistics().memory().find(|(kind, _)| *kind == MemoryKind::Transfer).unwrap().1;
    assert!(staged() < SIZE as u64);
    assert_eq!(result.wait().unwrap(), [9; 16]);
    gpu.wait_idle().unwrap();
    assert_eq!(staged(), 0);
}

#[test]
fn mips_of_an_srgb_cube_are_averaged_as_light() {
    let gpu = Gpu::for_tests();
    let desc =
        ImageDesc { shape: ImageShape::Cube, mips: 2, ..ImageDesc::texture(Format::R8G8B8A8_SRGB, [2, 2]) };
    let cube = gpu.image("Cube", &ImageDesc { view_format: Some(Format::R8G8B8A8_UNORM), ..desc }).unwrap();
    let mut frame = gpu.begin_frame().unwrap();
    frame.clear_image(&cube, [0.0; 4]);
    let top_row = Region { layer: 3, size: Some([2, 1]), ..Region::default() };
    frame.write_image(&cube, top_row, &[255; 8]).unwrap();
    assert!(frame.write_image(&cube, top_row, &[255; 4]).is_err());
    frame.generate_mips(&cube).unwrap();
    let face =
        cube.view(&ViewDesc { format: Some(Format::R8G8B8A8_UNORM), ..ViewDesc::single(1, 3) }).unwrap();
    assert!((186..=189).contains(&first_pixel(frame, &face)[0]));
}

#[test]
fn multisampled_colour_and_depth_resolve() {
    let gpu = Gpu::for_tests();
    let image = |format, samples| {
        gpu.image("Target", &ImageDesc { samples, ..ImageDesc::target(format, [4, 4]) }).unwrap()
    };
    let [color, depth] =
        [Format::R8G8B8A8_UNORM, Format::D32_SFLOAT].map(|format| [image(format, 4), image(format, 1)]);
    let mut frame = gpu.begin_frame().unwrap();
    let colors = [Attachment::clear(&color[0], [1.0, 0.0, 0.0, 1.0]).resolve(&color[1]).discard()];
    let targets =
        Targets { colors: &colors, depth: Some(Attachment::clear_depth(&depth[0], 0.25).resolve(&depth[1])) };
    for _ in 0..2 {
        frame.render_pass("Resolve", &targets, &[]).unwrap();
        frame
            .render_pass("Test", &Targets::depth(Attachment::read_only(&depth[1])), &[Use::Sample(&depth[1])])
            .unwrap();
    }
    let depths = frame.read_image(&depth[1]).unwrap();
    assert_eq!(first_pixel(frame, &color[1]), RED);
    assert_eq!(depths.wait_as::<f32>().unwrap(), [0.25; 16]);
}

#[test]
fn dropped_objects_outlive_their_frame_and_then_go() {
    let gpu = Gpu::for_tests();
    let layout = gpu.set_layout("Material", &[DescriptorType::SAMPLED_IMAGE]).unwrap();
    let before = gpu.statistics();
    let mut frame = gpu.begin_frame().unwrap();
    let image = target(&gpu, "Short-lived");
    let sets: Vec<_> =
        (0..300).map(|_| gpu.descriptor_set("Material", &layout, &[Bind::Image(&image)]).unwrap()).collect();
    frame.clear_image(&image, [0.0; 4]);
    drop((image, sets));
    assert!(gpu.statistics().objects > before.objects + 300);
    drop(frame);
    gpu.wait_idle().unwrap();
    let after = gpu.statistics();
    assert_eq!((after.objects, after.total_memory()), (before.objects, before.total_memory()));
}

#[test]
fn faults_and_limits_are_typed_errors() {
    let gpu = Gpu::for_tests();
    let too_wide = gpu.image("Wide", &ImageDesc::target(Format::R8G8B8A8_UNORM, [1 << 20, 1]));
    assert!(matches!(too_wide, Err(Error::Unsupported(why)) if why.contains("Wide")));
    assert_eq!(gpu.buffer("Huge", u64::MAX, Usage::empty()).err(), Some(Error::OutOfMemory));
    gpu.inject(Fault::OutOfMemory);
    assert_eq!(gpu.buffer("First", 16, Usage::empty()).err(), Some(Error::OutOfMemory));
    assert!(gpu.buffer("Second", 16, Usage::empty()).is_ok());
    gpu.inject(Fault::DeviceLost);
    assert_eq!(gpu.begin_frame().unwrap().submit(), Err(Error::DeviceLost));
    assert_eq!(gpu.begin_frame().err(), Some(Error::DeviceLost));
}

#[cfg(feature = "shader-reload")]
#[test]
fn a_reload_changes_the_pipeline_and_a_failed_one_keeps_it() {
    let (gpu, folder) = (Gpu::for_tests(), tempfile::tempdir().unwrap());
    let paint =
        |color: &str| format!("layout(location = 0) out vec4 c;\nvoid main() {{ c = vec4({color}); }}");
    let fragment = write_shader(folder.path(), "paint.frag", &paint("1, 0, 0, 1"));
    let desc = GraphicsDesc::new(write_shader(folder.path(), "a.vert", FULL_SCREEN), Some(fragment));
    let pipeline = gpu
        .graphics_pipeline(
            "Paint",
            &GraphicsDesc { colors: &[(Format::R8G8B8A8_UNORM, Blend::Replace)], ..desc },
        )
        .unwrap();
    let image = target(&gpu, "Painted");
    let draw = || {
        let mut frame = gpu.begin_frame().unwrap();
        let mut pass =
            frame.render_pass("Paint", &Targets::color(&[Attachment::overwrite(&image)]), &[]).unwrap();
        pass.pipeline(&pipeline);
        pass.draw(0..3, 0..1);
        drop(pass);
        first_pixel(frame, &image)
    };
    assert_eq!(draw(), RED);
    write_shader(folder.path(), "paint.frag", &paint("0, 1, 0, 1"));
    assert_eq!((gpu.reload_shaders(folder.path()), gpu.reload_shaders(folder.path())), (Ok(1), Ok(0)));
    fs::write(folder.path().join("paint.frag"), format!("#version 450\n{}", paint("oops"))).unwrap();
    assert!(gpu.reload_shaders(folder.path()).unwrap_err().to_string().starts_with("paint.frag:3:"));
    assert_eq!(draw(), [0, 255, 0, 255]);
}

#[test]
fn a_layout_that_does_not_fit_its_shader_is_refused() {
    let gpu = Gpu::for_tests();
    let source =
        "layout(local_size_x = 8) in; layout(binding = 1) buffer B { uint n; }; void main() { n = 1; }";
    let shader = shader("count.comp", source);
    assert_eq!(shader.interface().unwrap().group_size, Some([8, 1, 1]));
    let refusal = |bindings: &[DescriptorType]| {
        let sets = [&gpu.set_layout("Count", bindings).unwrap()];
        let built = gpu.compute_pipeline("Count", &ComputeDesc { shader, sets: &sets, constants: &[] });
        built.err().map(|error| error.to_string())
    };
    let [uniform, storage] = [DescriptorType::UNIFORM_BUFFER, DescriptorType::STORAGE_BUFFER];
    assert_eq!(refusal(&[uniform, storage]), None);
    assert!(refusal(&[storage]).unwrap().contains("count.comp: set 0, binding 1 is a STORAGE_BUFFER"));
    assert!(refusal(&[storage, uniform]).unwrap().contains("has a UNIFORM_BUFFER there"));
}

#[test]
fn a_pass_fills_a_volume_with_as_many_workgroups_as_its_first_step_asks_for() {
    let gpu = Gpu::for_tests();
    let source =
        "layout(push_constant) uniform P { uint step; }; layout(binding = 0) buffer B { uvec3 groups; };
        layout(binding = 1, r32ui) uniform uimage3D volume;
        void main() {
            if (step == 0) groups = uvec3(2, 1, 3);
            else imageStore(volume, ivec3(gl_WorkGroupID), uvec4(gl_WorkGroupID.z * 2 + gl_WorkGroupID.x));
        }";
    let layout =
        gpu.set_layout("Fill", &[DescriptorType::STORAGE_BUFFER, DescriptorType::STORAGE_IMAGE]).unwrap();
    let desc = ComputeDesc { shader: shader("a.comp", source), sets: &[&layout], constants: &[] };
    let pipeline = gpu.compute_pipeline("Fill", &desc).unwrap();
    let [groups, spare] =
        [(); 2].map(|()| gpu.buffer("Groups", 16, Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER).unwrap());
    let flat = ImageDesc::texture(Format::R32_UINT, [2, 1]);
    let usage = flat.usage | vk::ImageUsageFlags::STORAGE;
    let volume = gpu.image("Volume", &ImageDesc { shape: ImageShape::Volume(4), usage, ..flat }).unwrap();

    let mut frame = gpu.begin_frame().unwrap();
    frame.write_image(&volume, Region::default(), &[9, 0, 0, 0].repeat(8)).unwrap();
    let mut pass = frame.compute_pass("Fill", &[Use::Write(&groups), Use::WriteImage(&volume)]).unwrap();
    pass.pipeline(&pipeline);
    pass.bind(0, &[Bind::Buffer(groups.all()), Bind::Image(&volume)]).unwrap();
    pass.push(&0_u32);
    pass.dispatch([1; 3]);
    pass.then(&[Use::Read(&groups), Use::Write(&spare), Use::WriteImage(&volume)]);
    pass.bind(0, &[Bind::Buffer(spare.all()), Bind::Image(&volume)]).unwrap();
    pass.push(&1_u32);
    pass.dispatch_indirect(groups.all());
    drop(pass);
    let texels = frame.read_image(&volume).unwrap();
    assert!(!texels.has_arrived());
    frame.submit().unwrap();
    assert_eq!(texels.wait_as::<u32>().unwrap(), [0, 1, 2, 3, 4, 5, 9, 9]);
}

#[test]
fn counted_draws_stop_at_the_count_and_read_an_array_of_textures() {
    let gpu = Gpu::for_tests();
    let layout = gpu.texture_array_layout("Textures", 3).unwrap();
    let add = "layout(constant_id = 0) const int N = 1; layout(binding = 0) uniform sampler2D t[N];
        layout(location = 0) out vec4 c; void main() { c = texture(t[N - 1], vec2(0.5)); }";
    let desc = GraphicsDesc::new(shader("a.vert", FULL_SCREEN), Some(shader("a.frag", add)));
    let colors = &[(Format::R8G8B8A8_UNORM, Blend::Add)];
    let pipeline = gpu
        .graphics_pipeline("Add", &GraphicsDesc { sets: &[&layout], constants: &[3], colors, ..desc })
        .unwrap();
    let (result, sampler) = (target(&gpu, "Result"), gpu.sampler("Linear", &SamplerDesc::LINEAR).unwrap());
    let mut frame = gpu.begin_frame().unwrap();
    let textures = [0.0, 0.0, 0.2].map(|red| {
        let image = target(&gpu, "Element");
        frame.clear_image(&image, [red, 0.0, 0.0, 0.0]);
        (image, sampler.clone())
    });
    assert!(gpu.descriptor_set("Short", &layout, &[Bind::Textures(&textures[1..])]).is_err());
    let draws = frame
        .transient(&[DrawIndexed { index_count: 3, instance_count: 1, ..Default::default() }; 4])
        .unwrap();
    let (indices, count) =
        (gpu.buffer("Indices", 12, Usage::INDEX_BUFFER).unwrap(), frame.transient(&[2_u32]).unwrap());
    frame.write_buffer(&indices, 0, &[0_u32, 1, 2]).unwrap();
    let mut pass =
        frame.render_pass("Add", &Targets::color(&[Attachment::clear(&result, [0.0; 4])]), &[]).unwrap();
    pass.pipeline(&pipeline);
    pass.bind(0, &[Bind::Textures(&textures)]).unwrap();
    pass.index_buffer(indices.all(), vk::IndexType::UINT32);
    pass.draw_indexed_counted(draws, count);
    drop(pass);
    assert_eq!(first_pixel(frame, &result), [102, 0, 0, 0]);
}
