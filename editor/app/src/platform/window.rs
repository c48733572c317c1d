//! The one window.

use std::rc::Rc;

use anyhow::{Context, anyhow, bail};
use longshot_gpu::SurfaceSource;
use longshot_gpu::vk::{self, Handle};
use longshot_session::input::{Event, Input};
use sdl2::sys::SDL_WindowFlags as Flags;
use sdl2::video::FullscreenType;

use super::cursor::CursorState;
use super::gamepads::Gamepads;
use super::raw::{self, Arrival};
use super::text_input::TextInput;

/// In logical pixels.
const FIRST_SIZE: [u32; 2] = [1600, 900];
const SMALLEST_SIZE: [u32; 2] = [320, 200];

pub(crate) struct Window {
    pub(super) cursor: CursorState,
    pub(super) raw: sdl2::video::Window,
    pub(super) events: sdl2::EventPump,
    /// The event that ended a sleep, or was held back.
    pub(super) waiting: Option<Arrival>,
    /// For this many polls, a key press stays in the queue.
    pub(super) keys_held_back: u8,
    /// Whether the last poll may have left events in the queue.
    pub(super) has_backlog: bool,
    /// Whether the last key event was a shortcut's press, which in another alphabet also comes as text.
    pub(super) after_shortcut: bool,
    pub(super) text_input: TextInput,
    pub(super) gamepads: Option<Gamepads>,
    pub(super) sdl: sdl2::Sdl,
    /// The user's choice for all windows, under X11.
    desktop_scale: f64,
}

impl Window {
    /// Opens the window, hidden until [`show`](Self::show).
    pub(crate) fn open(title: &str) -> anyhow::Result<Self> {
        let _span = tracing::info_span!("Open window").entered();
        for (hint, value) in [
            // Sizes and positions in logical pixels on every monitor, as under Wayland.
            ("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2"),
            ("SDL_WINDOWS_DPI_SCALING", "1"),
            ("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1"),
            ("SDL_IME_SHOW_UI", "1"),
            ("SDL_APP_NAME", "Longshot"),
            // SDL's defaults suit games.
            ("SDL_VIDEO_ALLOW_SCREENSAVER", "1"),
            ("SDL_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR", "0"),
        ] {
            sdl2::hint::set(hint, value);
        }
        const NO_DISPLAY: &str = "there is no display to open a window on; start Longshot from a desktop, or work \
                                  without one through `longshot render` or `longshot --control --headless`";
        // Without one of these, Wayland's library adds a complaint of its own.
        let signs = ["DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER"];
        if cfg!(target_os = "linux") && signs.iter().all(|sign| std::env::var_os(sign).is_none()) {
            bail!(NO_DISPLAY);
        }
        let sdl = sdl2::init().map_err(|error| anyhow!("SDL could not start: {error}"))?;
        let video =
            sdl.video().inspect_err(|error| tracing::debug!("SDL: {error}")).ok().context(NO_DISPLAY)?;
        if matches!(video.current_video_driver(), "offscreen" | "dummy" | "evdev") {
            bail!(NO_DISPLAY);
        }
        let desktop_scale = if video.current_video_driver() == "x11" { x11_scale() } else { 1.0 };
        let room = video.display_usable_bounds(0).map_or([u32::MAX; 2], |room| [room.width(), room.height()]);
        let wanted = FIRST_SIZE.map(|side| (f64::from(side) * desktop_scale) as u32);
        // Room is left for the title bar.
        let [width, height] = [0, 1].map(|axis| wanted[axis].min(room[axis] / 10 * 9));
        let built = video
            .window(title, width, height)
            .vulkan()
            .resizable()
            .allow_highdpi()
            .position_centered()
            .hidden()
            .build();
        // SDL's own message for a missing driver names an extension, not a remedy.
        let mut raw = built.map_err(|error| match longshot_gpu::survey(None).chosen {
            Err(no_driver) => anyhow!(no_driver),
            Ok(_) => anyhow!("the window could not be opened: {error}"),
        })?;
        raw.set_minimum_size(SMALLEST_SIZE[0], SMALLEST_SIZE[1])?;
        let events = sdl.event_pump().map_err(|error| anyhow!(error))?;
        Ok(Self {
            cursor: CursorState::default(),
            raw,
            events,
            waiting: None,
            keys_held_back: 0,
            has_backlog: false,
            after_shortcut: false,
            text_input: TextInput::new(&video),
            gamepads: None,
            sdl,
            desktop_scale,
        })
    }

    pub(crate) fn show(&mut self) {
        self.raw.show();
    }

    /// Starts or stops listening to gamepads.
    pub(crate) fn use_gamepads(&mut self, wanted: bool, input: &mut Input) {
        if wanted != self.gamepads.is_some() {
            self.gamepads = wanted.then(|| Gamepads::start(&self.sdl));
            input.push(Event::Pad(Default::default()));
        }
    }

    pub(crate) fn set_title(&mut self, title: &str) {
        if self.raw.title() != title {
            // Only a NUL in the title can fail.
            _ = self.raw.set_title(title);
        }
    }

    pub(crate) fn set_icon(&mut self, png: &[u8]) {
        let Ok(mut rgba) = image::load_from_memory(png).map(image::DynamicImage::into_rgba8) else { return };
        let side = rgba.width();
        let format = sdl2::pixels::PixelFormatEnum::RGBA32;
        if let Ok(icon) = sdl2::surface::Surface::from_data(&mut rgba, side, side, side * 4, format) {
            self.raw.set_icon(icon);
        }
    }

    /// Covers the monitor with a borderless window, or returns from that.
    pub(crate) fn set_fullscreen(&mut self, fullscreen: bool) -> anyhow::Result<()> {
        let mode = if fullscreen { FullscreenType::Desktop } else { FullscreenType::Off };
        self.raw.set_fullscreen(mode).map_err(|error| anyhow!(error))
    }

    /// The size in the units of the window's events.
    pub(crate) fn size(&self) -> [u32; 2] {
        self.raw.size().into()
    }

    /// The size in the display's pixels.
    pub(crate) fn pixel_size(&self) -> [u32; 2] {
        self.raw.vulkan_drawable_size().into()
    }

    /// The display's pixels in one unit of the window's events.
    pub(crate) fn pixel_density(&self) -> f64 {
        f64::from(self.pixel_size()[0].max(1)) / f64::from(self.size()[0].max(1))
    }

    /// The display's pixels in a logical pixel, as the desktop has it.
    pub(crate) fn display_scale(&self) -> f64 {
        // Rounded sizes would otherwise make it flicker during a resize.
        (self.pixel_density() * self.desktop_scale * 20.0).round() / 20.0
    }

    pub(crate) fn is_minimised(&self) -> bool {
        self.raw.window_flags() & Flags::SDL_WINDOW_MINIMIZED as u32 != 0
    }

    pub(crate) fn surface_source(&self) -> Rc<dyn SurfaceSource> {
        Rc::new(Surfaces(self.raw.clone()))
    }

    pub(crate) fn clipboard(&self) -> impl imgui::ClipboardBackend + use<> {
        Clipboard(self.raw.subsystem().clipboard())
    }

    /// A function that ends [`wait`](Self::wait) from any thread.
    pub(crate) fn waker(&self) -> anyhow::Result<impl Fn() + Send + Sync + use<>> {
        let sender = self.sdl.event().map_err(|error| anyhow!(error))?.event_sender();
        Ok(move || {
            let (type_, nothing) = (sdl2::event::EventType::User as u32, std::ptr::null_mut());
            let event = sdl2::event::Event::User {
                timestamp: 0,
                window_id: 0,
                type_,
                code: 0,
                data1: nothing,
                data2: nothing,
            };
            // A full queue wakes the window anyway.
            _ = sender.push_event(event);
        })
    }

    /// Makes sure that events sent to the window before now can be polled.
    pub(crate) fn catch_up(&self) {
        // Under X11 this is a round trip to the server, which answers in order.
        _ = self.raw.border_size();
    }
}

/// X11 has no scale of its own; desktops publish theirs as the font resolution `Xft.dpi`.
fn x11_scale() -> f64 {
    let resources =
        std::process::Command::new("xrdb").arg("-query").stdin(std::process::Stdio::null()).output();
    let published = resources.ok().and_then(|output| scale_in(&String::from_utf8_lossy(&output.stdout)));
    let toolkit = || std::env::var("GDK_SCALE").ok()?.parse().ok();
    published.or_else(toolkit).filter(|scale| (0.5..=4.0).contains(scale)).unwrap_or(1.0)
}

fn scale_in(resources: &str) -> Option<f64> {
    let dpi: f64 = resources.lines().find_map(|line| line.strip_prefix("Xft.dpi:"))?.trim().parse().ok()?;
    Some(dpi / 96.0)
}

/// SDL turns a signal to terminate into a request to close, which may ask a question that no script answers.
pub(crate) fn let_signals_kill() {
    sdl2::hint::set("SDL_NO_SIGNAL_HANDLERS", "1");
}

/// Tells someone who has no console why the editor is not there.
pub(crate) fn show_error(message: &str) {
    _ = sdl2::messagebox::show_simple_message_box(
        sdl2::messagebox::MessageBoxFlag::ERROR,
        "Longshot",
        message,
        None,
    );
}

struct Surfaces(sdl2::video::Window);

#[allow(unsafe_code, reason = "SDL hands a raw surface to Vulkan")]
// SAFETY: SDL creates a new surface on the instance given, and the clone keeps its window alive.
unsafe impl SurfaceSource for Surfaces {
    fn instance_extensions(&self) -> longshot_gpu::Result<Vec<String>> {
        let names = self.0.vulkan_instance_extensions().map_err(longshot_gpu::Error::NoDriver)?;
        Ok(names.into_iter().map(String::from).collect())
    }

    fn create_surface(&self, instance: vk::Instance) -> longshot_gpu::Result<vk::SurfaceKHR> {
        let surface = self.0.vulkan_create_surface(instance.as_raw() as _);
        surface.map(vk::SurfaceKHR::from_raw).map_err(longshot_gpu::Error::Unsupported)
    }
}

struct Clipboard(sdl2::clipboard::ClipboardUtil);

impl imgui::ClipboardBackend for Clipboard {
    fn get(&mut self) -> Option<String> {
        Some(raw::clipboard_text(&self.0)).filter(|text| !text.is_empty())
    }

    fn set(&mut self, text: &str) {
        if let Err(error) = self.0.set_clipboard_text(&text.replace('\0', "")) {
            tracing::warn!("The clipboard could not be set: {error}");
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_font_resolution_gives_the_scale() {
        assert_eq!(super::scale_in("Xcursor.size:\t24\nXft.dpi:\t144\n"), Some(1.5));
        assert_eq!(super::scale_in(""), None);
    }
}
