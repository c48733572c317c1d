//! Putting a character's clips in a row on the timeline.

use longshot_ecs::{Edit, Entity};
use longshot_scene::ModelInstance;
use longshot_scene::timeline::{Animation, ClipBar, ClipSequence, StateMachine, Wrap};

use super::MOTION_MENU;
use crate::{Command, CommandError, CommandResult, Session};

pub(super) fn register(session: &mut Session) {
    let add_next = |session: &mut Session| {
        let root = selected_model(session).ok_or("no model is selected")?;
        add(session, root, &next_clip(session, root).ok_or("the model has no clips")?)
    };
    let command = Command::new("add_clip", "Add Clip", add_next)
        .help("Give the selected character another clip, after its last or at the playhead if that is later.")
        .needs(
            |session| selected_model(session).is_some_and(|root| !session.animator().clips(root).is_empty()),
            "no animated model is selected",
        );
    session.commands.add(command.menu(MOTION_MENU).group(1));
}

/// The root of the model that the selected entity is, or is part of.
pub fn selected_model(session: &Session) -> Option<Entity> {
    let world = session.active().world();
    ModelInstance::root_of(world, world.entity(session.selection.primary()?)?)
        .filter(|&root| !world.is_template(root))
}

/// The seconds of the model's clip called `name`.
pub fn length(session: &Session, root: Entity, name: &str) -> Option<f64> {
    session
        .animator()
        .clips(root)
        .iter()
        .find(|clip| name.is_empty() || clip.name() == name)
        .map(|clip| clip.duration())
}

/// After a walk, one that stands still; otherwise the next in the model's list.
fn next_clip(session: &Session, root: Entity) -> Option<String> {
    let (animator, bars) = (session.animator(), sequence(session, root).bars);
    let (clips, last) = (animator.clips(root), bars.iter().max_by(|a, b| a.start.total_cmp(&b.start)));
    let last =
        last.and_then(|last| clips.iter().position(|clip| last.clip.is_empty() || clip.name() == last.clip));
    let stands = |index: &usize| animator.walking_speed(root, *index) == 0.0;
    let rest = (0..clips.len())
        .filter(stands)
        .min_by_key(|&index| !clips[index].name().to_lowercase().contains("idle"));
    let next = last.map_or(0, |last| rest.filter(|_| !stands(&last)).unwrap_or((last + 1) % clips.len()));
    Some(clips.get(next)?.name().into())
}

/// What the model plays now, as a row of clips.
pub fn sequence(session: &Session, root: Entity) -> ClipSequence {
    let world = session.active().world();
    if let Some(sequence) = world.cloned::<ClipSequence>(root).filter(|sequence| !sequence.bars.is_empty()) {
        return sequence;
    }
    let Animation { speed, wrap, .. } = world.cloned(root).unwrap_or_default();
    let bar = session.animator().clip_spans().find(|span| span.0 == root).map(|(_, clip, span)| {
        let (whole, speed) = (length(session, root, clip).unwrap_or_default(), speed.max(0.001));
        // A walk lasts as long as its path, and a loop as long as the timeline.
        let is_walk = session.animator().trip_span(root).is_some_and(|trip| trip == span);
        let end = if is_walk || wrap == Wrap::Once {
            span.end
        } else {
            span.end.max(session.animator().duration())
        };
        let duration = Some(end - span.start).filter(|duration| (duration - whole / speed).abs() > 1e-9);
        ClipBar { clip: clip.into(), start: span.start, duration, speed, ..ClipBar::default() }
    });
    ClipSequence { bars: Vec::from_iter(bar) }
}

/// That row, with `clip` after its last bar or at the playhead if that is later.
pub(crate) fn extended(session: &Session, root: Entity, clip: &str) -> Result<ClipSequence, CommandError> {
    if session.active().world().has::<StateMachine>(root) {
        return Err("Its state machine decides what it plays".into());
    }
    let mut sequence = sequence(session, root);
    let ends = sequence.bars.iter().map(|bar| bar.end(length(session, root, &bar.clip).unwrap_or_default()));
    let start = ends.fold(session.clock().time(), f64::max);
    sequence.bars.push(ClipBar { clip: clip.into(), start, ..ClipBar::default() });
    Ok(sequence)
}

/// Gives the model a row of clips in place of its single one.
pub fn put(edit: &mut Edit, root: Entity, sequence: ClipSequence) -> longshot_ecs::Result<()> {
    edit.remove::<Animation>(root).and_then(|()| edit.set(root, sequence))
}

/// Has the model play `clip` after its last, as one undo step.
pub fn add(session: &mut Session, root: Entity, clip: &str) -> CommandResult {
    session.audition(session.active().world().id(root), None);
    session.pose_scene();
    let sequence = extended(session, root, clip)?;
    let start = sequence.bars.last().map_or(0.0, |bar| bar.start);
    session.active_mut().edit("Add clip", |edit| put(edit, root, sequence))?;
    session.pose_scene();
    session.notify(format!("{} plays {clip} from {start:.1} s", session.active().world().name(root)));
    Ok(())
}
