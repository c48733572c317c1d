//! The command line: its arguments, a file for each command, and the exit status.

mod bench;
mod doctor;
mod files;
mod info;
mod interrupt;
mod play;
mod progress;
mod render;
mod shot;
mod timing;
mod values;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgAction, Args, CommandFactory, Parser, Subcommand};
use longshot_gpu::{GpuOptions, RenderDoc, Tier, Validation};
use longshot_scene::asset::{Reading, Unit, Up};
use longshot_session::Folders;

use crate::app::DeviceOptions;
use crate::context::Context;
use crate::diagnostics::{self, describe};
use crate::{App, editor};

const FAILURE: u8 = 1;
const WRONG_USAGE: u8 = 2;
const VALIDATION_FAILED: u8 = 3;

/// A 3D scene and camera editor.
///
/// FILE is a scene (*.scene.json), a model (such as glTF, OBJ or FBX) or `demo`. Without a command, Longshot
/// opens the editor.
#[derive(Parser)]
#[command(name = "longshot", version, subcommand_precedence_over_arg = true, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    editor: editor::Options,
    #[command(flatten)]
    global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// Run under the Khronos validation layer, with synchronization checks
    #[arg(long, global = true)]
    validate: bool,
    /// The device to use, as `longshot doctor` lists them
    #[arg(long, global = true, value_name = "NAME|INDEX")]
    gpu: Option<String>,
    /// Take the code paths meant for this kind of device, whatever the device is
    #[arg(long, global = true, value_name = "software|hardware")]
    tier: Option<Tier>,
    /// The axis that points up in a model whose file does not say, such as an OBJ or STL [default: y]
    #[arg(long, global = true, value_name = "y|z")]
    up: Option<Up>,
    /// The unit of a model whose file does not say [default: m]
    #[arg(long, global = true, value_name = "m|cm|mm|in|ft")]
    unit: Option<Unit>,
    /// Capture one frame; Longshot must have been started under RenderDoc
    #[arg(long, global = true, value_name = "FILE.rdc")]
    capture: Option<PathBuf>,
    /// Write a Chrome trace, for Perfetto
    #[arg(long, global = true, value_name = "FILE.json")]
    trace: Option<PathBuf>,
    /// Compile shaders from this folder, with their source for RenderDoc; the editor reloads them on save
    #[arg(long, global = true, value_name = "FOLDER")]
    shaders: Option<PathBuf>,
    /// Log more; twice for everything
    #[arg(short, long, global = true, action = ArgAction::Count)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Print what a file holds; needs no GPU
    Info(info::Options),
    /// Render a picture, a sequence or a video; needs no window
    Render(Box<render::Options>),
    /// Play the film full screen, then print the time played and the mean frame rate
    Play(play::Options),
    /// Convert a scene or model to .scene.json, or to a model such as a .glb
    Convert(files::Convert),
    /// Print the path of each entity that matches a query
    Query(files::Query),
    /// Time loading and drawing, and print one line of JSON
    Bench(bench::Options),
    /// Merge two versions of a scene into OURS, as a git merge driver
    Merge(files::Merge),
    /// List the devices, drivers, layers and tools found, and how to get what is missing
    Doctor,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// A mistake in the arguments that only shows once they are read together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct WrongUsage(String);

/// Writes a line of results. A reader that has had enough, such as `head`, is no failure.
pub(crate) fn print(line: impl std::fmt::Display) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => anyhow::bail!("standard output: {error}"),
        _ => Ok(()),
    }
}

pub(crate) fn run(app: App, arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(if error.use_stderr() { WRONG_USAGE } else { 0 });
        }
    };
    let Global { validate, trace, verbose, .. } = &arguments.global;
    let validation = validate.then(Validation::default);
    // Elsewhere SDL turns the signal into a request to quit.
    if arguments
        .command
        .as_ref()
        .map_or(arguments.editor.control, |command| !matches!(command, Command::Play(_)))
    {
        interrupt::tidy_before_signals_kill(|| {
            _ = diagnostics::trace::finish();
            (crate::film::stop_encoders(), longshot_files::abandon_drafts())
        });
    }
    let result = diagnostics::start(*verbose, trace.as_deref(), arguments.command.is_none()).and_then(|()| {
        diagnostics::report_panics();
        let result = diagnostics::catch(|| dispatch(app, arguments, validation.clone()));
        result.and(diagnostics::trace::finish())
    });
    let complain = |line: String| _ = writeln!(std::io::stderr(), "error: {line}");
    if let Err(error) = &result {
        complain(describe(error));
    }
    match (result, validation.map_or(0, |validation| validation.count())) {
        (_, count @ 1..) => {
            complain(format!(
                "the validation layer reported {count} message{}",
                if count == 1 { "" } else { "s" }
            ));
            VALIDATION_FAILED.into()
        }
        (Err(error), _) if error.is::<WrongUsage>() => WRONG_USAGE.into(),
        (Err(_), _) => FAILURE.into(),
        (Ok(()), _) => ExitCode::SUCCESS,
    }
}

fn dispatch(app: App, arguments: Arguments, validation: Option<Validation>) -> anyhow::Result<()> {
    let Arguments { command, editor, global } = arguments;
    if command.is_some() && editor != editor::Options::default() {
        return Err(WrongUsage("a command comes before its FILE, and takes no --control".into()).into());
    }
    let folders = Folders::from_environment();
    let gpu = GpuOptions {
        device: global.gpu,
        tier: global.tier,
        validation,
        cache_folder: Some(folders.cache.clone()),
    };
    let capture =
        global.capture.map(|file| RenderDoc::connect().map(|renderdoc| (renderdoc, file))).transpose()?;
    let device = DeviceOptions { gpu, shaders: global.shaders, engine: app.engine()? };
    let reading = Reading { up: global.up, unit: global.unit, ..Reading::default() };
    let mut context = Context { app, folders, device, reading, capture };
    if matches!(command, Some(Command::Doctor | Command::Completions { .. })) {
        context.spare(Default::default)?;
    }
    match command {
        None => editor::run(context, &editor),
        Some(Command::Info(options)) => info::run(&context, &options),
        Some(Command::Render(options)) => render::run(&mut context, &options),
        Some(Command::Play(options)) => play::run(&mut context, &options),
        Some(Command::Convert(options)) => files::convert(&context, &options),
        Some(Command::Query(options)) => files::query(&context, &options),
        Some(Command::Bench(options)) => bench::run(&mut context, &options),
        Some(Command::Merge(options)) => files::merge(&context, &options),
        Some(Command::Doctor) => doctor::run(&context.device.gpu),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut Arguments::command(),
                crate::context::program_name(),
                &mut script,
            );
            print(String::from_utf8_lossy(&script).trim_end())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_consistent() {
        Arguments::command().debug_assert();
    }

    #[test]
    fn the_manual_has_every_command_and_option() {
        let manual = include_str!("../../../../docs/command-line.md");
        let words: Vec<_> = manual.split(|letter: char| !letter.is_alphanumeric() && letter != '-').collect();
        let program = Arguments::command();
        for command in program.get_subcommands() {
            assert!(manual.contains(&format!("| `longshot {}", command.get_name())), "{command}");
        }
        for option in program.get_subcommands().chain([&program]).flat_map(clap::Command::get_arguments) {
            let Some(long) = option.get_long() else { continue };
            assert!(words.contains(&format!("--{long}").as_str()), "--{long}");
        }
    }
}
