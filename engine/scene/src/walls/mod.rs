//! Walls that stand on their entity's [`Path`](crate::components::Path), with doors and windows.

mod mesh;

use glam::DVec2;
use longshot_ecs::{Component, Reflect, Registry};

use crate::Extraction;
use crate::sweep::Line;

const MOST_OPENINGS: usize = 500;

/// Stands a wall on each piece of the entity's Path. A smooth path gives a curved wall.
#[derive(Component, Clone, Debug, PartialEq)]
#[reflect(validate = Walls::check)]
pub struct Walls {
    /// From the path to the top.
    #[reflect(unit = "m", min = 1e-3, max = 1e6)]
    pub height: f64,
    /// Half of it is on each side of the path.
    #[reflect(unit = "m", min = 1e-3, max = 1e6)]
    pub thickness: f64,
    /// Lays a floor 2 cm thick, if the path is closed.
    pub floor: bool,
    /// Lays a slab as thick as the walls on top of them, if the path is closed.
    pub ceiling: bool,
    /// Its doors and windows: 500 at most.
    pub openings: Vec<WallOpening>,
}

/// A rectangular hole through [`Walls`].
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub struct WallOpening {
    /// The X and Z of its middle. It is in the wall nearest to that, and so stays put when other corners move.
    #[reflect(unit = "m", min = -1e15, max = 1e15)]
    pub at: DVec2,
    /// The height of its lower edge.
    #[reflect(unit = "m", min = 0.0, max = 1e6)]
    pub sill: f64,
    /// Its width and height.
    #[reflect(unit = "m", min = 0.0, max = 1e6)]
    pub size: DVec2,
}

/// Where an opening is once it has been made to fit its wall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hole {
    /// Along the line: its own two ends, and those of the stretch of wall that it is in.
    pub span: [f64; 2],
    pub room: [f64; 2],
    pub heights: [f64; 2],
}

impl Walls {
    fn check(&self) -> Result<(), String> {
        match self.openings.len() {
            ..=MOST_OPENINGS => Ok(()),
            count => Err(format!("{count} openings are more than the {MOST_OPENINGS} that walls can have")),
        }
    }

    /// An opening never goes round a corner, and is narrowed if its wall is too short.
    pub fn hole(&self, line: &Line, opening: &WallOpening) -> Hole {
        let station = line.nearest(opening.at);
        let end = |corner: usize, inward: f64| {
            let corner = line.corners[corner];
            corner.distance + inward * corner.mitre.dot(station.along).abs() * self.thickness / 2.0
        };
        let [first, last] = if line.smooth {
            [0.0, line.length()]
        } else {
            [end(station.side, 1.0), end(station.side + 1, -1.0)]
        };
        let (width, height) = (opening.size.x.min(last - first).max(0.0), opening.size.y.min(self.height));
        let start = (station.distance - width / 2.0).min(last - width).max(first);
        let sill = opening.sill.min(self.height - height);
        Hole { span: [start, start + width], room: [first, last], heights: [sill, sill + height] }
    }
}

impl Default for Walls {
    fn default() -> Self {
        Self { height: 2.6, thickness: 0.15, floor: true, ceiling: true, openings: Vec::new() }
    }
}

impl Default for WallOpening {
    /// A door.
    fn default() -> Self {
        Self { at: DVec2::ZERO, sill: 0.0, size: DVec2::new(0.9, 2.1) }
    }
}

/// Makes scenes know walls.
pub fn register(registry: &mut Registry) -> longshot_ecs::Result<()> {
    Extraction::mesh_along_path(mesh::mesh).add_to(registry)
}
