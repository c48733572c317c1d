//! The running editor: a session, the window and panels if there are any, and the loop that drives them.

mod channel;
mod frame;
mod methods;
mod recovery;
mod shaders;
mod tools;

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Context as _;
use clap::Args;
use longshot_session::Session;

use channel::Channel;
use recovery::Recovery;
pub(crate) use tools::Takeover;

use crate::cli::Context;
use crate::diagnostics::{self, Profile};
use crate::graphics::{self, Finish, Graphics, Inspection, Pictures};
use crate::platform::{self, Window};
use crate::ui::{self, Shell};

const DEMO: &str = "demo";
/// The least time between steps when nothing was presented, since presenting is what otherwise sets the pace.
const UNPRESENTED_STEP: Duration = Duration::from_millis(8);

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
    /// When the last step began, less the time asleep since.
    last_step: Instant,
    /// Steps still owed to the last input: Dear ImGui takes a few to lay out what it caused.
    settling: u8,
    /// When the next step is due, if any is.
    due: Option<Instant>,
    /// Whether the last frame drawn may be behind the session.
    undrawn: bool,
    /// Why the editor cannot go on after the request that it is answering.
    fatal: Option<anyhow::Error>,
}

enum Display {
    Windowed(Box<Desk>),
    /// With what ends its sleep.
    Headless(mpsc::Receiver<()>),
}

/// The window and what fills it.
struct Desk {
    shell: Shell,
    imgui: imgui::Context,
    window: Window,
    last_layout: Instant,
    last_draw: Instant,
}

pub(crate) fn run(context: Context, options: &Options) -> anyhow::Result<()> {
    if options.control {
        platform::let_signals_kill();
        return run_until_quit(context, options);
    }
    let has_console = platform::release_own_console();
    run_until_quit(context, options).inspect_err(|error| {
        if !has_console {
            platform::show_error(&crate::cli::describe(error));
        }
    })
}

fn run_until_quit(context: Context, options: &Options) -> anyhow::Result<()> {
    // A mistyped name is told at once, and before any trouble with the display.
    for file in options.files.iter().filter(|file| file.as_os_str() != DEMO) {
        file.metadata().with_context(|| file.display().to_string())?;
    }
    let session = &mut Session::new(context.folders.clone());
    let mut editor = Editor::new(session, context, options)?;
    let result = diagnostics::catch(|| {
        while !editor.has_quit(session) {
            let woken = editor.sleep(session);
            editor.serve(session)?;
            if !editor.has_quit(session) && (woken || editor.is_due()) {
                editor.step(session, Finish::Interactive)?;
            }
        }
        Ok(())
    });
    if result.is_err() {
        session.keep_unsaved_work();
    } else if let Display::Windowed(desk) = &mut editor.display {
        desk.shell.shut_down(&mut desk.imgui, session);
        desk.window.remember_placement(&session.folders);
    }
    // The scene may have come to use the trace's file since.
    let spared = editor.context.spare(|| session.document.inputs());
    session.shut_down();
    result.and(spared)
}

impl Editor {
    fn new(session: &mut Session, mut context: Context, options: &Options) -> anyhow::Result<Self> {
        session.add_state(context.device.clone());
        session.add_state(Profile::default());
        session.add_state(Inspection::default());
        session.add_state(Pictures::new(session.waker()));
        graphics::declare_settings(session);
        tools::register(session);
        methods::register(session);
        crate::film::register(session);
        context.app.prepare(session)?;

        let (display, graphics) = if options.headless {
            let (sender, receiver) = mpsc::sync_channel(1);
            session.set_waker(move || _ = sender.try_send(()));
            ui::register(session);
            // What was asked of the GPU must fail at once if it cannot be had.
            let asked = context.device.gpu.validation.is_some() || context.device.gpu.device.is_some();
            (Display::Headless(receiver), asked.then(|| Graphics::headless(&context.device)).transpose()?)
        } else {
            let mut window = Window::open("Longshot")?;
            window.recall_placement(&session.folders);
            session.set_waker(window.waker()?);
            let mut imgui = imgui::Context::create();
            imgui.set_clipboard_backend(window.clipboard());
            imgui.io_mut().backend_flags |= imgui::BackendFlags::HAS_MOUSE_CURSORS;
            // Events are already handed over one press a frame.
            imgui.io_mut().config_input_trickle_event_queue = false;
            let shell = Shell::new(&mut imgui, session);
            let mut desk =
                Desk { shell, imgui, window, last_layout: Instant::now(), last_draw: Instant::now() };
            desk.follow_scale(session);
            let graphics = Graphics::windowed(&context.device, &desk.window, &mut desk.imgui)?;
            (Display::Windowed(Box::new(desk)), Some(graphics))
        };
        open_files(session, options)?;
        context.spare(|| session.document.inputs())?;
        let channel = options.control.then(|| Channel::open(session)).transpose()?;
        let (now, recovery) = (Instant::now(), Recovery::default());
        let mut editor = Self {
            graphics,
            display,
            shaders: shaders::ShaderWatch::new(&context.device, &session.waker())?,
            context,
            channel,
            recovery,
            last_step: now,
            settling: 0,
            due: None,
            undrawn: true,
            fatal: None,
        };
        if let Display::Windowed(desk) = &mut editor.display {
            desk.window.set_title(&desk.shell.title(session));
            desk.window.set_icon(include_bytes!("../../../../assets/editor/longshot.png"));
            desk.window.show();
            if !options.control {
                desk.shell.greet(session);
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
            || matches!(&self.display, Display::Windowed(desk) if desk.shell.wants_exit(session))
    }

    fn open_headless_graphics(&mut self) -> anyhow::Result<()> {
        if self.graphics.is_none() {
            self.graphics = Some(Graphics::headless(&self.context.device)?);
        }
        Ok(())
    }

    fn is_due(&self) -> bool {
        self.due.is_some_and(|due| due <= Instant::now())
    }

    fn step_within(&mut self, delay: Duration) {
        self.due = self.due.into_iter().chain(Instant::now().checked_add(delay)).min();
    }

    /// Sleeps until a step is due or something happens, and returns whether something did. Only a wait for the pace counts towards the next step.
    fn sleep(&mut self, session: &Session) -> bool {
        let start = Instant::now();
        let has_request = self.channel.as_mut().is_some_and(Channel::has_request);
        let timeout = if has_request {
            Some(Duration::ZERO)
        } else {
            self.due.map(|due| due.saturating_duration_since(start))
        };
        let woken = match (&mut self.display, timeout) {
            (Display::Windowed(desk), _) => desk.window.wait(timeout),
            (Display::Headless(wakes), Some(timeout)) => wakes.recv_timeout(timeout).is_ok(),
            (Display::Headless(wakes), None) => wakes.recv().is_ok(),
        };
        if !session.needs_frame() {
            self.last_step += start.elapsed();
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
            session.settings.list(ui::files::RECENT).next().map(PathBuf::from).filter(|last| last.exists());
        if last.is_none_or(|last| session.open(&last).inspect_err(|error| tracing::warn!("{error}")).is_err())
        {
            session.open(DEMO.as_ref())?;
        }
    }
    Ok(())
}
