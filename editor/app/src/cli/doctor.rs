//! `longshot doctor`: what this machine has, and how to get what it lacks.

use std::fmt::Write;
use std::process::{Command, Stdio};

use longshot_gpu::{Gpu, GpuOptions, Tier};
use longshot_render::denoise::{Library, Missing};
use longshot_session::Folders;

struct Tool {
    program: &'static str,
    version_argument: &'static str,
    needed_for: &'static str,
    debian: &'static str,
    windows: &'static str,
}

const TOOLS: [Tool; 2] = [
    Tool {
        program: "ffmpeg",
        version_argument: "-version",
        needed_for: "writing .mp4 files",
        debian: "ffmpeg",
        windows: "Gyan.FFmpeg",
    },
    Tool {
        program: "renderdoccmd",
        version_argument: "version",
        needed_for: "frame captures",
        debian: "renderdoc",
        windows: "BaldurKarlsson.RenderDoc",
    },
];

fn remedy(debian: &str, windows: &str) -> String {
    if cfg!(windows) {
        format!("winget install {windows}")
    } else {
        format!("on Debian and Ubuntu: apt install {debian}")
    }
}

fn denoiser() -> String {
    let variable = Library::VARIABLE;
    match Library::search() {
        Ok(library) => library.to_string(),
        Err(Missing::SwitchedOff) => format!("built in, since {variable} is none"),
        Err(Missing::Broken(why)) => format!("built in, since Open Image Denoise does not load: {why}"),
        Err(Missing::NotInstalled) => format!(
            "built in; Open Image Denoise 2, which keeps more detail, is missing\n  \
             Get it from openimagedenoise.org or as conda-forge's openimagedenoise, and add its library's \
             folder to {}.",
            Library::SEARCH_PATH
        ),
    }
}

/// Fails if no device can be opened; anything else that is missing only limits what Longshot can do.
pub(super) fn run(options: &GpuOptions) -> anyhow::Result<()> {
    let survey = longshot_gpu::survey(options.device.as_deref());
    let mut report = format!("Longshot {}\n\nDevices\n", env!("CARGO_PKG_VERSION"));
    for device in &survey.adapters {
        let used = if survey.chosen == Ok(device.index) { " (used)" } else { "" };
        writeln!(report, "  {}: {}{used}", device.index, device.name)?;
        let (kind, gibibytes) = (device.kind_name(), device.memory as f64 / f64::from(1 << 30));
        writeln!(
            report,
            "     {kind}, {gibibytes:.1} GiB, Vulkan {}, {}",
            device.api_version, device.driver
        )?;
        let tier = Tier::for_device(device, None)?.name();
        match &device.missing_for_hardware_tier[..] {
            _ if !device.missing.is_empty() => {}
            [] => writeln!(report, "     {tier} tier")?,
            lacking => writeln!(report, "     {tier} tier; the hardware tier needs {}", lacking.join(", "))?,
        }
        if !device.missing.is_empty() {
            writeln!(report, "     unusable: it lacks {}", device.missing.join(", "))?;
        } else if device.is_software() && !used.is_empty() {
            writeln!(
                report,
                "     It draws on the CPU, slowly. If there is a graphics card, install its Vulkan driver."
            )?;
        }
    }
    if survey.adapters.is_empty() {
        writeln!(report, "  none")?;
    }

    writeln!(report, "\nLayers")?;
    for (name, version) in &survey.layers {
        writeln!(report, "  {name} {version}")?;
    }
    if !survey.can_validate {
        let remedy = remedy("vulkan-validationlayers", "KhronosGroup.VulkanSDK");
        writeln!(report, "  VK_LAYER_KHRONOS_validation is missing, and --validate needs it ({remedy})")?;
    }

    writeln!(report, "\nTools")?;
    for Tool { program, version_argument, needed_for, debian, windows } in TOOLS {
        match Command::new(program).arg(version_argument).stdin(Stdio::null()).output() {
            Ok(output) => {
                let text = String::from_utf8_lossy(&output.stdout);
                let words: Vec<_> = text.split_whitespace().take(3).collect();
                writeln!(report, "  {}", if words.is_empty() { program.into() } else { words.join(" ") })?;
            }
            Err(_) => writeln!(
                report,
                "  {program} is missing, and is needed for {needed_for} ({})",
                remedy(debian, windows)
            )?,
        }
    }
    writeln!(report, "  SDL {}", sdl2::version::version())?;
    writeln!(
        report,
        "  shader reloading is {}",
        if cfg!(feature = "shader-reload") { "built in" } else { "not built in" }
    )?;

    writeln!(report, "\nDenoiser\n  {}", denoiser())?;

    if cfg!(target_os = "linux") {
        let display = ["WAYLAND_DISPLAY", "DISPLAY"]
            .iter()
            .find_map(|name| Some(format!("{name}={}", std::env::var(name).ok()?)));
        writeln!(
            report,
            "\nDisplay\n  {}",
            display.as_deref().unwrap_or("none; only the editor's window and `play` need one")
        )?;
    }

    let folders = Folders::from_environment();
    writeln!(report, "\nFolders")?;
    for (purpose, folder) in
        [("settings", folders.config), ("state", folders.state), ("cache", folders.cache)]
    {
        writeln!(report, "  {purpose:8}  {}", folder.display())?;
    }
    super::print(report.trim_end())?;
    Gpu::new(options)?;
    Ok(())
}
