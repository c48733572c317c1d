//! The running editor: a session, the window and panels if there are any, and the loop that drives them.

mod channel;
mod frame;
mod methods;
mod pace;
mod recovery;
mod screen;
mod shaders;
mod tools;

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Context as _;
use clap::Args;
use longshot_session::{Request, Session, State};

use channel::Channel;
use pace::Pace;
use recovery::Recovery;
use screen::Screen;

use crate::context::Context;
use crate::diagnostics::{self, describe};
use crate::graphics::{self, Finish, Graphics, ViewStates};
use crate::{App, files, platform};

#[derive(Args, Default, PartialEq)]
pub(crate) struct Options {
    /// A scene or model to open, then models to import into it [default: the last scene, or the demo]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also answer JSON-RPC 2.0 on standard input and output, one message a line
    #[arg(long)]
    pub(crate) control: bool,
    /// Open no window
    #[arg(long, requires = "control")]
    headless: bool,
}

/// All that surrounds the session.
struct Editor {
    /// `None` without a window, until something needs the GPU. It goes before the window that it draws to.
    graphics: Option<Graphics>,
    display: Display,
    context: Context,
    channel: Option<Channel>,
    recovery: Recovery,
    shaders: shaders::ShaderWatch,
    pace: Pace,
    states: ViewStates,
    capture_wanted: State<tools::CaptureWanted>,
    exclusive_job: State<graphics::ExclusiveJob>,
    /// Why the editor cannot go on after the request that it is answering.
    fatal: Option<anyhow::Error>,
}

enum Display {
    Windowed(Box<Screen>),
    Headless {
        /// What ends its sleep.
        wakes: mpsc::Receiver<()>,
        /// There is no desktop to keep one.
        clipboard: String,
    },
}

impl Display {
    /// Does the panels' part, but nobody is there to answer dialogs.
    fn answer_if_headless(&mut self, session: &mut Session) {
        let Self::Headless { clipboard, .. } = self else { return };
        for request in session.take_requests() {
            match request {
                Request::SetClipboard(text) => *clipboard = text,
                Request::Paste => session.paste(clipboard),
                _ => {}
            }
        }
    }
}

/// The frame loop's own setting, commands and control methods.
pub(crate) fn plugin(app: &mut App) {
    app.add_setting(graphics::QUALITY).add_setup(methods::register);
    tools::add_commands(app);
}

pub(crate) fn run(context: Context, options: &Options) -> anyhow::Result<()> {
    if options.control {
        platform::let_signals_kill();
        return run_until_quit(context, options);
    }
    let has_console = platform::release_own_console();
    run_until_quit(context, options).inspect_err(|error| {
        if !has_console {
            platform::show_error(&describe(error));
        }
    })
}

fn run_until_quit(context: Context, options: &Options) -> anyhow::Result<()> {
    // A mistyped name is told at once, and before any trouble with the display.
    let formats = context.device.engine.formats();
    for file in options.files.iter().filter(|file| formats.scene(file).is_none()) {
        file.metadata().with_context(|| file.display().to_string())?;
    }
    let session = &mut Session::new(context.folders.clone());
    let mut editor = Editor::new(session, context, options)?;
    let result = diagnostics::catch(|| {
        while !editor.has_quit(session) {
            let woken = editor.sleep(session);
            editor.serve(session)?;
            if !editor.has_quit(session) && (woken || editor.pace.is_due()) {
                editor.step(session, Finish::Interactive)?;
            }
        }
        Ok(())
    });
    if result.is_err() {
        session.keep_unsaved_work();
    } else if let Display::Windowed(screen) = &mut editor.display {
        screen.shell.shut_down(&mut screen.imgui, session);
        screen.window.remember_placement(&session.folders);
    }
    // The scene may have come to use the trace's file since.
    let spared = editor.context.spare(|| session.document.inputs());
    session.shut_down();
    result.and(spared)
}

impl Editor {
    fn new(session: &mut Session, mut context: Context, options: &Options) -> anyhow::Result<Self> {
        session[context.app.shared()] = context.device.clone();
        context.app.prepare(session)?;

        let (display, graphics) = if options.headless {
            let (sender, wakes) = mpsc::sync_channel(1);
            session.set_waker(move || _ = sender.try_send(()));
            // What was asked of the GPU must fail at once if it cannot be had.
            let asked = context.device.gpu.validation.is_some() || context.device.gpu.device.is_some();
            (
                Display::Headless { wakes, clipboard: String::new() },
                asked.then(|| Graphics::headless(&context.device)).transpose()?,
            )
        } else {
            let mut screen = Screen::open(&mut context.app, session)?;
            let graphics = Graphics::windowed(&context.device, &screen.window, &mut screen.imgui)?;
            (Display::Windowed(Box::new(screen)), Some(graphics))
        };
        session.set_usual_reading(context.reading.clone());
        open_files(session, options)?;
        context.spare(|| session.document.inputs())?;
        let channel = options.control.then(|| Channel::open(session)).transpose()?;
        let mut editor = Self {
            graphics,
            display,
            states: ViewStates::of(&mut context.app),
            capture_wanted: context.app.shared(),
            exclusive_job: context.app.shared(),
            shaders: shaders::ShaderWatch::new(&context.device, &session.waker())?,
            context,
            channel,
            recovery: Recovery::default(),
            pace: Pace::new(),
            fatal: None,
        };
        if let Display::Windowed(screen) = &mut editor.display {
            screen.window.set_title(&screen.shell.title(session));
            screen.window.set_icon(include_bytes!("../../../../assets/editor/longshot.png"));
            screen.window.show();
            if !options.control {
                screen.shell.greet(session);
            }
        }
        editor.settle(session)?;
        if editor.context.capture.is_some() {
            editor.capture_frame(session)?;
        }
        Ok(editor)
    }

    fn has_quit(&self, session: &Session) -> bool {
        self.channel.as_ref().is_some_and(|channel| channel.closed)
            || matches!(&self.display, Display::Windowed(screen) if screen.shell.wants_exit(session))
    }

    fn open_headless_graphics(&mut self) -> anyhow::Result<()> {
        if self.graphics.is_none() {
            self.graphics = Some(Graphics::headless(&self.context.device)?);
        }
        Ok(())
    }

    /// Sleeps until a step is due or something happens, and returns whether something did. Only a wait for the pace counts towards the next step.
    fn sleep(&mut self, session: &Session) -> bool {
        let start = Instant::now();
        let has_request = self.channel.as_mut().is_some_and(Channel::has_request);
        let timeout = if has_request { Some(Duration::ZERO) } else { self.pace.time_left() };
        let woken = match (&mut self.display, timeout) {
            (Display::Windowed(screen), _) => screen.window.wait(timeout),
            (Display::Headless { wakes, .. }, Some(timeout)) => wakes.recv_timeout(timeout).is_ok(),
            (Display::Headless { wakes, .. }, None) => wakes.recv().is_ok(),
        };
        if !session.needs_frame() {
            self.pace.leave_out(start.elapsed());
        }
        woken
    }
}

fn open_files(session: &mut Session, options: &Options) -> anyhow::Result<()> {
    if let Some((first, models)) = options.files.split_first() {
        session.open(first)?;
        for model in models {
            session.import_now(model).map_err(|error| anyhow::anyhow!("{error}"))?;
        }
    } else if !options.control {
        // The editor must start even if the last file has since been moved or broken.
        let last =
            session.settings.list(files::RECENT).next().map(PathBuf::from).filter(|last| last.exists());
        if last.is_none_or(|last| session.open(&last).inspect_err(|error| tracing::warn!("{error}")).is_err())
            && let Some(first) = session.document.formats().scenes().first()
        {
            session.open(first.name.as_ref())?;
        }
    }
    Ok(())
}
