//! How large the selection is, and making it another size.

use glam::DVec3;
use longshot_ecs::{Edit, Entity, Reflect, Result};
use longshot_scene::components::{Block, Transform};
use serde::Deserialize;

use crate::actions::shared::NOTHING_MOVABLE;
use crate::control::MethodError;
use crate::selected::step_name;
use crate::timeline::playhead::Playhead;
use crate::tools::{Change, Hull, Summary, targets};
use crate::{CommandError, Session};

const BLOCK_SIZE: &str = "Block.size";

pub(super) fn register(session: &mut Session) {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Size {
        value: Option<DVec3>,
    }
    session.add_method("size", |session, Size { value }| {
        if let Some(size) = value {
            if size.min_element() < 0.0 {
                return Err(MethodError::bad_parameter("a size cannot be negative"));
            }
            session.cancel_drag();
            let resize = Resize::to(session, size)?;
            session.active_mut().edit(&resize.name, |edit| resize.apply(edit))?;
            resize.show(session);
        }
        Ok(serde_json::json!(session.selection_size()))
    });
}

fn hull(session: &Session) -> Option<Hull> {
    Summary::of(session).hull(session.active().scene()).filter(|hull| hull.bounds.size() != DVec3::ZERO)
}

impl Session {
    /// The metres that what the selection draws takes up: along its own axes if it is one thing, else the world's.
    pub fn selection_size(&self) -> Option<DVec3> {
        hull(self).map(|hull| hull.bounds.size())
    }
}

/// The writes that give the selection another size. Its pivot stays if that is set, or else the middle of its base.
pub struct Resize {
    /// For the history.
    pub name: String,
    places: Vec<(Entity, Transform)>,
    /// A lone Block is rebuilt instead of scaled, so that its doors, steps and bevels keep their sizes.
    block: Option<(Entity, DVec3)>,
    playhead: Playhead,
}

impl Resize {
    /// A side that is flat stays so.
    pub fn to(session: &mut Session, size: DVec3) -> Result<Self, CommandError> {
        let (hull, targets) = (hull(session).ok_or(NOTHING_MOVABLE)?, targets(session));
        let factors = (size / hull.bounds.size()).map(|factor| if factor.is_finite() { factor } else { 1.0 });
        if factors.min_element() <= 0.0 {
            return Err("A size must be more than zero".into());
        }
        let pivot = Summary::of(session).chosen_pivot().unwrap_or(hull.base());
        let change = Change::Scale { orientation: hull.axes, factors };
        let mut places = Vec::from_iter(targets.iter().map(|t| (t.entity, t.placed.after(&change, pivot))));
        let (scene, mut block) = (session.active().scene(), None);
        if let ([only], [(_, place)]) = (&targets[..], &mut places[..])
            && let Some(own) = scene.posed::<Block>(only.entity)
            && scene.bounds_of(only.entity)
                == scene
                    .instance(only.entity)
                    .map(|own| own.local_bounds().transformed(&own.transform))
                    .unwrap_or_default()
        {
            // Twelve digits leave out the rounding of the factor.
            let tidy = |side: f64| format!("{side:.11e}").parse().unwrap_or(side);
            (block, place.scale) =
                (Some((only.entity, (own.size * factors).map(tidy))), only.placed.local.scale);
        }
        let name = step_name(session, "Resize", targets.iter().map(|target| target.id));
        Ok(Self { name, playhead: Playhead::of(session, places.iter().map(|place| place.0)), places, block })
    }

    pub fn apply(&self, edit: &mut Edit) -> Result<()> {
        self.places.iter().try_for_each(|&(entity, place)| self.playhead.place(edit, entity, place))?;
        let set = |(entity, size): (_, DVec3)| {
            self.playhead.set_property(edit, entity, BLOCK_SIZE, &size.to_value())
        };
        self.block.map_or(Ok(()), set)
    }

    /// Afterwards, shows the new size of what has keys.
    pub fn show(&self, session: &mut Session) {
        self.playhead.hold_places(session);
        self.block.iter().for_each(|_| self.playhead.hold(session, BLOCK_SIZE));
    }
}
