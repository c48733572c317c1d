//! The views of the scene, each with its own camera.

use glam::DVec2;
use longshot_scene::{Section, View};

use crate::camera::EditorCamera;
use crate::units::Units;

/// Names a viewport while it is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ViewportId(pub u32);

impl ViewportId {
    /// The viewport that cannot be closed.
    pub const MAIN: Self = Self(0);
}

/// A part of the window, in logical pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub origin: DVec2,
    pub size: DVec2,
}

impl Rect {
    pub(crate) fn centre(&self) -> DVec2 {
        self.origin + self.size * 0.5
    }

    /// The largest part in its middle that is `aspect` times as wide as high, in whole pixels.
    pub fn fit(&self, aspect: f64) -> Self {
        let size =
            DVec2::new(self.size.y * aspect, self.size.x / aspect).min(self.size).round().max(DVec2::ONE);
        Self { origin: self.origin + ((self.size - size) * 0.5).floor(), size }
    }

    pub fn contains(&self, point: DVec2) -> bool {
        point.cmpge(self.origin).all() && point.cmplt(self.origin + self.size).all()
    }
}

/// What a viewport's panel saw this frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Presence {
    /// The pointer is over the picture, with no widget or window in between.
    pub hovered: bool,
    pub focused: bool,
}

/// Which overlays a viewport draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shows {
    pub grid: bool,
    /// Light and camera icons and shapes, and what features add.
    pub helpers: bool,
    /// The names of lights and cameras that are not selected.
    pub labels: bool,
    /// How the picture's tones are spread.
    pub histogram: bool,
    /// Each tone as the colour of its band of exposure.
    pub false_color: bool,
}

/// One view of the scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Viewport {
    pub id: ViewportId,
    pub camera: EditorCamera,
    /// Shown in place of the camera's view, without overlays; the camera waits untouched.
    pub shown: Option<View>,
    /// What is cut out of the camera's view, except while it walks.
    pub section: Option<Section>,
    pub rect: Rect,
    pub visible: bool,
    pub shows: Shows,
    /// The pixel that its menu was asked for at, until the panel has closed that. What is added meanwhile goes there.
    pub menu_at: Option<DVec2>,
    pub(crate) presence: Presence,
    /// Whether its panel was drawn since the last step; `None` if it has never had one.
    laid_out: Option<bool>,
}

impl Viewport {
    /// Without a window, a viewport keeps this size.
    const FIRST_SIZE: DVec2 = DVec2::new(1280.0, 720.0);

    fn new(id: ViewportId, camera: EditorCamera) -> Self {
        Self {
            id,
            camera,
            shown: None,
            section: None,
            rect: Rect { origin: DVec2::ZERO, size: Self::FIRST_SIZE },
            visible: true,
            shows: Shows { grid: true, helpers: true, labels: false, histogram: false, false_color: false },
            menu_at: None,
            presence: Presence::default(),
            laid_out: None,
        }
    }

    /// What to draw.
    pub fn view(&self) -> View {
        let section = self.section.filter(|_| !self.camera.is_walking());
        self.shown.unwrap_or_else(|| View { section, ..self.camera.view() })
    }

    /// Whether the grid, the selection and other overlays belong in the picture.
    pub fn has_overlays(&self) -> bool {
        self.shown.is_none()
    }

    /// The panel's report, once a frame. A viewport whose panel stops reporting is hidden.
    pub fn lay_out(&mut self, rect: Rect, presence: Presence) {
        if rect.size.min_element() >= 1.0 {
            (self.rect, self.presence, self.laid_out) = (rect, presence, Some(true));
        }
    }

    /// The panel's title, with the suffix that keeps its place in the layout when the name changes.
    pub fn title(&self) -> String {
        match self.id {
            ViewportId::MAIN => format!("{}###viewport0", self.camera.name()),
            ViewportId(n) => format!("{} {}###viewport{n}", self.camera.name(), n + 1),
        }
    }

    /// For the status bar: `Perspective | 5.0 m/s`.
    pub fn status(&self, units: Units) -> String {
        let (number, unit) = units.suited(self.camera.speed());
        format!("{} | {number:.1} {unit}/s", self.camera.name())
    }
}

/// The open viewports. The main one is always first.
#[derive(Debug)]
pub struct Viewports {
    open: Vec<Viewport>,
    active: ViewportId,
}

impl Default for Viewports {
    fn default() -> Self {
        Self {
            open: vec![Viewport::new(ViewportId::MAIN, EditorCamera::default())],
            active: ViewportId::MAIN,
        }
    }
}

impl Viewports {
    pub fn iter(&self) -> impl Iterator<Item = &Viewport> {
        self.open.iter()
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Viewport> {
        self.open.iter_mut()
    }

    pub fn get(&self, id: ViewportId) -> Option<&Viewport> {
        self.iter().find(|viewport| viewport.id == id)
    }

    pub fn get_mut(&mut self, id: ViewportId) -> Option<&mut Viewport> {
        self.iter_mut().find(|viewport| viewport.id == id)
    }

    pub fn main(&self) -> &Viewport {
        &self.open[0]
    }

    pub fn main_mut(&mut self) -> &mut Viewport {
        &mut self.open[0]
    }

    /// The one used last, which commands act on.
    pub fn active(&self) -> &Viewport {
        self.get(self.active).unwrap_or(self.main())
    }

    pub fn active_mut(&mut self) -> &mut Viewport {
        let index = self.iter().position(|viewport| viewport.id == self.active);
        &mut self.open[index.unwrap_or(0)]
    }

    pub fn activate(&mut self, id: ViewportId) {
        self.active = id;
    }

    /// Opens another viewport under the lowest free id, which gets back that id's place in the layout.
    pub fn open(&mut self, camera: EditorCamera) -> ViewportId {
        let id = (1..).map(ViewportId).find(|id| self.get(*id).is_none()).unwrap_or_default();
        self.open.push(Viewport::new(id, camera));
        id
    }

    /// Does nothing to the main viewport.
    pub fn close(&mut self, id: ViewportId) {
        self.open.retain(|viewport| viewport.id != id || id == ViewportId::MAIN);
    }

    /// Takes in the panels' reports at the start of a step.
    pub(crate) fn begin_step(&mut self) {
        for viewport in &mut self.open {
            viewport.visible = viewport.laid_out != Some(false);
            viewport.laid_out = viewport.laid_out.map(|_| false);
            if !viewport.visible {
                viewport.presence = Presence::default();
            }
            if viewport.presence.focused {
                self.active = viewport.id;
            }
        }
    }
}
