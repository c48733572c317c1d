//! The hub: what an editor holds besides its window, and the step that it takes each frame.

use crate::camera::memory::Memory;
use crate::control::Methods;
use crate::document::{Autosave, Document, Saves};
use crate::import::Imports;
use crate::input::Input;
use crate::keymap::{ActionKind, Keymap};
use crate::play::Play;
use crate::reselect::Reselector;
use crate::routing::Router;
use crate::settings::Settings;
use crate::state::States;
use crate::timeline::TimelineState;
use crate::tools::Tools;
use crate::{CommandResult, Commands, Folders, Hooks, Notice, Notices, Request, Selection, Viewports, Waker};

/// An editor without its window.
#[non_exhaustive]
pub struct Session {
    pub document: Document,
    pub selection: Selection,
    pub viewports: Viewports,
    pub tools: Tools,
    pub input: Input,
    pub commands: Commands,
    pub keymap: Keymap,
    pub settings: Settings,
    pub folders: Folders,
    pub notices: Notices,
    pub hooks: Hooks,
    pub(crate) router: Router,
    pub(crate) reselector: Reselector,
    pub(crate) autosave: Autosave,
    pub(crate) saves: Saves,
    pub(crate) view_memory: Memory,
    pub(crate) methods: Methods,
    pub(crate) jobs: Vec<crate::jobs::Running>,
    pub(crate) imports: Imports,
    pub(crate) timeline: TimelineState,
    pub(crate) play: Play,
    pub(crate) states: States,
    requests: Vec<Request>,
    /// Seconds from the last step until the next is due.
    next_step: Option<f64>,
    /// Whether this frame has begun ahead of its step.
    begun: bool,
    waker: Waker,
}

impl Session {
    /// The core: an empty scene, with the settings and keys found in `folders`. Each feature has a `register`.
    pub fn new(folders: Folders) -> Self {
        let mut session = Self {
            document: Document::default(),
            selection: Selection::default(),
            viewports: Viewports::default(),
            tools: Tools::default(),
            input: Input::default(),
            commands: Commands::default(),
            keymap: Keymap::default(),
            settings: Settings::default(),
            folders,
            notices: Notices::default(),
            hooks: Hooks::default(),
            router: Router::default(),
            reselector: Reselector::default(),
            autosave: Autosave::default(),
            saves: Saves::default(),
            view_memory: Memory::default(),
            methods: Methods::default(),
            jobs: Vec::new(),
            imports: Imports::default(),
            timeline: TimelineState::default(),
            play: Play::default(),
            states: States::default(),
            requests: Vec::new(),
            next_step: Some(0.0),
            begun: false,
            waker: Waker::default(),
        };
        crate::preferences::register(&mut session);
        crate::document::register(&mut session);
        crate::control::register(&mut session);
        crate::routing::register(&mut session);
        crate::camera::commands::register(&mut session);
        crate::camera::memory::register(&mut session);
        crate::camera::walking::register(&mut session);
        crate::section::register(&mut session);
        crate::jobs::register(&mut session);
        crate::tools::register(&mut session);
        session.learn_keys();
        session
    }

    /// What is shown and edited. During Play its edits last until Stop.
    pub fn active(&self) -> &Document {
        &self.document
    }

    pub fn active_mut(&mut self) -> &mut Document {
        &mut self.document
    }

    /// Switches to another document and its remembered views, and returns the old one.
    pub fn replace_document(&mut self, mut document: Document) -> Document {
        self.finish_saving();
        self.release_mouse();
        crate::camera::memory::remember(self);
        self.selection.clear();
        document.systems = std::mem::take(&mut self.document.systems);
        let old = std::mem::replace(&mut self.document, document);
        self.call_hooks(|hooks| &hooks.document_replaced, |hook, session| hook(session));
        self.request_frame();
        old
    }

    /// Starts a frame ahead of its [`step`](Self::step), so that the frames that panels ask for meanwhile are kept.
    pub fn begin_frame(&mut self) {
        (self.next_step, self.begun) = (None, true);
    }

    /// Reads the input, moves cameras and tools, and lets each feature act. `dt` leaves out time asleep.
    pub fn step(&mut self, dt: f64) {
        let _span = tracing::trace_span!("session step").entered();
        if !std::mem::take(&mut self.begun) {
            self.next_step = None;
        }
        self.learn_keys();
        self.viewports.begin_step();
        self.reselect();
        self.route_input(dt);
        self.reselect();
        self.call_hooks(|hooks| &hooks.step, |hook, session| hook(session, dt));
        self.reselect();
        crate::camera::commands::follow_ridden(self);
        self.active().scene().prepare_queries();
    }

    /// Frees the mouse and stores what is remembered.
    pub fn shut_down(&mut self) {
        self.release_mouse();
        self.call_hooks(|hooks| &hooks.shut_down, |hook, session| hook(session));
    }

    /// Runs a command. A drag that is under way is cancelled first.
    pub fn run(&mut self, id: &str) -> CommandResult {
        let command = self.commands.get(id).ok_or_else(|| format!("there is no command `{id}`"))?;
        if let Some(why) = command.obstacle(self) {
            return Err(format!("{} is not available: {why}", command.label.trim_end_matches('…')).into());
        }
        let run = command.run.clone();
        self.cancel_drag();
        self.request_frame();
        self.reselect();
        let result = run(self);
        self.reselect();
        result
    }

    /// Runs a command for the user, who is told if it fails.
    pub fn invoke(&mut self, id: &str) {
        let result = self.run(id);
        self.report(result);
    }

    /// Tells the user of a failure, in the status bar and in Output.
    pub fn report(&mut self, result: CommandResult) {
        if let Err(error) = result {
            self.notices.post(Notice::warning(error.to_string()));
            self.request_frame();
        }
    }

    /// Shows a line in the status bar.
    pub fn notify(&mut self, text: impl Into<String>) {
        self.notices.post(Notice::new(text));
        self.request_frame();
    }

    pub fn ask(&mut self, request: Request) {
        self.requests.push(request);
        self.request_frame();
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    /// Asks for another step at once. Each step forgets this, so ask in every step that needs a next one.
    pub fn request_frame(&mut self) {
        self.wake_in(0.0);
    }

    /// Asks for another step within `seconds`. Each step forgets this too.
    pub fn wake_in(&mut self, seconds: f64) {
        self.next_step = Some(self.next_step.map_or(seconds, |due| due.min(seconds)).max(0.0));
    }

    pub fn needs_frame(&self) -> bool {
        self.next_step == Some(0.0)
    }

    /// How many seconds the editor may sleep; `None` means until something happens.
    pub fn sleep_for(&self) -> Option<f64> {
        self.next_step.into_iter().chain(self.notices.seconds_left()).reduce(f64::min)
    }

    pub fn waker(&self) -> Waker {
        self.waker.clone()
    }

    /// Says how to end the editor's sleep, for wakers already handed out too. The first call counts.
    pub fn set_waker(&mut self, wake: impl Fn() + Send + Sync + 'static) {
        self.waker.0.get_or_init(|| Box::new(wake));
    }

    pub(crate) fn learn_keys(&mut self) {
        crate::routing::follow_settings(self);
        for command in self.commands.take_fresh() {
            self.keymap.declare(&command.id, &command.label, ActionKind::Shortcut, &command.keys);
        }
    }
}
