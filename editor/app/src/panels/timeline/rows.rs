//! Which rows the Timeline has, and in what order.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use longshot_ecs::{Entity, Uuid};
use longshot_scene::timeline::StateMachine;
use longshot_session::Session;
use longshot_session::timeline::selected;
use longshot_session::timeline::sheet::TrackRef;

use super::bars::{self, KINDS};

const CAMERAS: u8 = 2;
const CLIPS: u8 = 3;
const PROPERTIES: u8 = 4;

pub(super) struct Row {
    pub(super) entity: Entity,
    pub(super) lane: Lane,
}

pub(super) enum Lane {
    /// Those of one of the [`KINDS`].
    Bars(usize),
    /// What a model plays that has no row of clips.
    Clip(String, Range<f64>),
    /// `is_member` if it is under a `Pose`.
    Track { track: TrackRef, is_member: bool },
    /// Every keyed property of an entity, or of a model and its parts, with one key for all at a time.
    Pose { tracks: Vec<TrackRef>, is_open: bool },
}

impl Row {
    /// Which of the [`KINDS`] it shows, if it shows bars that can be edited.
    pub(super) fn bars(&self, session: &Session) -> Option<usize> {
        match self.lane {
            Lane::Bars(kind) => Some(kind),
            Lane::Clip(..) if !session.active().world().has::<StateMachine>(self.entity) => Some(bars::CLIPS),
            _ => None,
        }
    }
}

impl Lane {
    pub(super) fn tracks(&self) -> &[TrackRef] {
        match self {
            Self::Track { track, .. } => std::slice::from_ref(track),
            Self::Pose { tracks, .. } => tracks,
            Self::Bars(_) | Self::Clip(..) => &[],
        }
    }
}

#[derive(Default)]
pub(super) struct Rows {
    pub(super) all: Rc<[Row]>,
    /// The entities whose poses are unfolded.
    open: BTreeSet<Uuid>,
    with_bars: Vec<(usize, Entity)>,
    /// The animator's programme and the world's structure when the rows were gathered.
    gathered_at: Option<(u64, u64)>,
    /// The property whose row was last unfolded because its settings were shown.
    revealed: Option<TrackRef>,
}

impl Rows {
    pub(super) fn toggle(&mut self, entity: Uuid) {
        if !self.open.remove(&entity) {
            self.open.insert(entity);
        }
        self.gathered_at = None;
    }

    /// Gives the index of a row that should be brought into sight.
    pub(super) fn refresh(&mut self, session: &Session) -> Option<usize> {
        let world = session.active().world();
        let shown = selected::property(session).filter(|_| !selected::is_picked(session));
        let shown = shown.map(|focus| TrackRef { entity: focus.entity, property: Some(focus.property) });
        let fresh = shown.clone().filter(|_| self.revealed != shown);
        if let Some(entity) = fresh.as_ref().and_then(|track| world.entity(track.entity)) {
            self.open.insert(world.id(world.instance_root(entity).unwrap_or(entity)));
            self.gathered_at = None;
        }
        self.revealed = shown;

        let with_bars = KINDS
            .iter()
            .enumerate()
            .flat_map(|(index, kind)| (kind.entities)(world).into_iter().map(move |entity| (index, entity)));
        let with_bars: Vec<_> = with_bars.collect();
        let added = session.selection.primary().and_then(|id| world.entity(id)).and_then(|selected| {
            with_bars.iter().copied().find(|own| own.1 == selected && !self.with_bars.contains(own))
        });
        let now = Some((session.animator().programme(), world.structure_revision()));
        if std::mem::replace(&mut self.gathered_at, now) != now || self.with_bars != with_bars {
            self.with_bars = with_bars;
            self.all = self.gather(session).into();
        }
        if fresh.is_none() && added.is_none() {
            return None;
        }
        self.all.iter().position(|row| match &row.lane {
            Lane::Track { track, .. } => Some(track) == fresh.as_ref(),
            Lane::Bars(kind) => Some((*kind, row.entity)) == added,
            _ => false,
        })
    }

    fn gather(&self, session: &Session) -> Vec<Row> {
        let (animator, world) = (session.animator(), session.active().world());
        let mut tops: Vec<_> = self
            .with_bars
            .iter()
            .map(|&(kind, entity)| (KINDS[kind].order, entity, Lane::Bars(kind)))
            .collect();
        let has_bars: BTreeSet<_> = self
            .with_bars
            .iter()
            .filter(|(kind, _)| *kind == bars::CLIPS)
            .map(|(_, entity)| *entity)
            .collect();
        let clips = animator.clip_spans().filter(|(root, ..)| !has_bars.contains(root));
        tops.extend(clips.map(|(root, name, span)| (CLIPS, root, Lane::Clip(name.into(), span))));
        let alone = |track| Lane::Track { track, is_member: false };
        let flown = |camera| (CAMERAS, camera, alone(TrackRef { entity: world.id(camera), property: None }));
        tops.extend(animator.tracked().filter(|camera| world.contains(*camera)).map(flown));

        let mut keyed: Vec<_> = animator.keyed().filter(|entity| world.contains(*entity)).collect();
        keyed.sort_by_key(|entity| (world.is_part(*entity), world.name(*entity), *entity));
        let mut poses = BTreeMap::<_, Vec<_>>::new();
        for entity in keyed {
            let tracks = TrackRef::all_of(world, entity).into_iter().filter(|track| track.property.is_some());
            poses.entry(world.instance_root(entity).unwrap_or(entity)).or_default().extend(tracks);
        }
        tops.extend(poses.into_iter().filter_map(|(owner, tracks)| match &tracks[..] {
            [] => None,
            [only] => Some((PROPERTIES, world.entity(only.entity)?, alone(only.clone()))),
            _ => Some((
                PROPERTIES,
                owner,
                Lane::Pose { tracks, is_open: self.open.contains(&world.id(owner)) },
            )),
        }));
        tops.retain(|(_, entity, _)| world.contains(*entity));
        tops.sort_by_key(|(order, entity, _)| (*order, world.name(*entity), *entity));

        let mut rows = Vec::new();
        for (_, entity, lane) in tops {
            let members =
                if let Lane::Pose { tracks, is_open: true } = &lane { tracks.clone() } else { Vec::new() };
            rows.push(Row { entity, lane });
            rows.extend(members.into_iter().filter_map(|track| {
                Some(Row {
                    entity: world.entity(track.entity)?,
                    lane: Lane::Track { track, is_member: true },
                })
            }));
        }
        rows
    }

    /// When the last bar or key is over.
    pub(super) fn end(&self, session: &Session) -> f64 {
        let ends = |&(kind, entity): &(usize, Entity)| {
            let (bars, is_fitted) = ((KINDS[kind].bars)(session, entity), KINDS[kind].is_fitted);
            bars.into_iter().map(move |bar| if is_fitted { bar.span.end } else { bar.span.start })
        };
        self.with_bars
            .iter()
            .flat_map(ends)
            .filter(|end| end.is_finite())
            .fold(session.animator().duration(), f64::max)
    }
}
