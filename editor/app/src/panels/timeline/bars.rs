//! Lanes of bars, for whatever lasts a while. A component gets one by implementing [`Bars`], and a line in [`KINDS`].

use std::ops::Range;

use imgui::{MouseCursor, Ui};
use longshot_ecs::{Component, Edit, Entity, World};
use longshot_scene::timeline::{ClipSequence, FollowPath, ImageOverlay, Shots, Sound, Title};
use longshot_session::Session;
use longshot_session::timeline::selected::{self, BarRef, RemoveBar};

use super::Editing;
use super::gesture::{Gesture, Pointer};
use super::ruler::Scale;
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::widgets::Edited;
use crate::ui::{edits, probe, theme};

/// Every component that has a lane.
pub(super) const KINDS: &[Kind] = &[
    kind::<FollowPath>(),
    kind::<ClipSequence>(),
    kind::<ImageOverlay>(),
    kind::<Shots>(),
    kind::<Sound>(),
    kind::<Title>(),
];
/// Which of those shows a model's single clip too.
pub(super) const CLIPS: usize = 1;

/// How many pixels of a bar's end trim it, and how near the playhead an end is drawn to that.
const EDGE: f32 = 6.0;
const FADE_GRIP: f32 = 6.0;

/// Something that lasts a while.
#[derive(Clone, Default)]
pub(crate) struct Bar {
    pub(crate) span: Range<f64>,
    pub(crate) label: String,
    /// Seconds, as are the next two.
    pub(crate) fade_in: f64,
    pub(crate) fade_out: f64,
    /// For how long it is mixed with the bar before.
    pub(crate) dissolve: f64,
    /// The seconds of one round, if it repeats.
    pub(crate) period: Option<f64>,
    /// In place of its lane's.
    pub(crate) color: Option<theme::Color>,
}

/// The part of a bar that is dragged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grip {
    Body,
    Start,
    End,
    FadeIn,
    FadeOut,
}

/// A component that is shown and edited as bars.
pub(crate) trait Bars: Component {
    const ICON: Icon;
    const COLOR: theme::Color;
    /// What one bar is called.
    const NOUN: &str;
    /// Its rows come before those of a greater number. Camera tracks have 2, and keyed properties 4.
    const ORDER: u8 = 3;
    /// Whether its bar stands for the whole entity, which the Edit menu and the Inspector then act on.
    const IS_ENTITY: bool = false;
    /// The commands of its right-click menu.
    const MENU: &[&str] = &[];
    /// The fades that its bars have.
    const FADES: &[Grip] = &[Grip::FadeIn, Grip::FadeOut];
    /// Whether the Timeline makes room for its bars' ends.
    const IS_FITTED: bool = true;

    /// What the entity's bars are of.
    fn read(session: &Session, entity: Entity) -> Option<Self> {
        session.active().world().cloned(entity)
    }

    fn write(self, edit: &mut Edit, entity: Entity) -> longshot_ecs::Result<()> {
        edit.set(entity, self)
    }

    fn bars(&self, session: &Session, entity: Entity) -> Vec<Bar>;

    /// Moves a grip `by` seconds, in a copy from when the drag began. Gives the bar's index afterwards.
    fn drag(&mut self, session: &Session, entity: Entity, index: usize, grip: Grip, by: f64) -> usize;

    /// Takes a bar out.
    fn remove(edit: &mut Edit, entity: Entity, _index: usize) -> longshot_ecs::Result<()> {
        edit.remove::<Self>(entity)
    }

    /// The bar's settings, in the Inspector. What `editing` notes is written.
    fn details(
        &mut self,
        _editing: &mut Editing,
        _ui: &Ui,
        _session: &Session,
        _entity: Entity,
        _index: usize,
    ) {
    }

    /// Paints inside `rect`, the part of a bar that is in sight, which spans `times`.
    fn paint(&self, _ui: &Ui, _session: &Session, _index: usize, _rect: Rect, _times: Range<f64>) {}
}

/// A [`Bars`] without its type.
pub(super) struct Kind {
    pub(super) component: &'static str,
    pub(super) icon: Icon,
    pub(super) noun: &'static str,
    pub(super) order: u8,
    pub(super) menu: &'static [&'static str],
    pub(super) is_fitted: bool,
    pub(super) entities: fn(&World) -> Vec<Entity>,
    pub(super) bars: fn(&Session, Entity) -> Vec<Bar>,
    pub(super) details: fn(&Ui, &mut Session, Entity, usize),
    color: theme::Color,
    fades: &'static [Grip],
    paint: fn(&Ui, &Session, (Entity, usize), Rect, Range<f64>),
    begin: fn(&Session, Entity, Hold) -> Option<Box<dyn Gesture>>,
}

const fn kind<T: Bars>() -> Kind {
    Kind {
        component: T::NAME,
        icon: T::ICON,
        noun: T::NOUN,
        order: T::ORDER,
        menu: T::MENU,
        is_fitted: T::IS_FITTED,
        color: T::COLOR,
        fades: T::FADES,
        entities: |world| world.query::<(Entity, &T)>().iter().map(|(entity, _)| entity).collect(),
        bars: |session, entity| {
            T::read(session, entity).map_or_else(Vec::new, |own| own.bars(session, entity))
        },
        details: |ui, session, entity, index| {
            let Some(mut own) = T::read(session, entity) else { return };
            let mut editing = Editing::default();
            own.details(&mut editing, ui, session, entity, index);
            editing.apply(session, &format!("Edit {}", T::NOUN), |edit| own.write(edit, entity));
        },
        paint: |ui, session, (entity, index), rect, times| {
            let Some(own) = session.active().world().get::<T>(entity) else { return };
            own.paint(ui, session, index, rect, times);
        },
        begin: |session, entity, hold| {
            Some(Box::new(BarDrag { before: T::read(session, entity)?, entity, hold }))
        },
    }
}

/// A grip of a bar, and its time when it was taken.
#[derive(Clone, Copy)]
struct Hold {
    index: usize,
    grip: Grip,
    time: f64,
}

struct BarDrag<T> {
    before: T,
    entity: Entity,
    hold: Hold,
}

impl<T: Bars> BarDrag<T> {
    fn pick(&self, session: &mut Session, index: usize) {
        let (entity, remove) =
            (session.active().world().id(self.entity), (!T::IS_ENTITY).then_some::<RemoveBar>(T::remove));
        selected::pick_bar(session, BarRef { entity, component: T::NAME, index, remove });
    }
}

impl<T: Bars> Gesture for BarDrag<T> {
    fn drag(&mut self, pointer: &Pointer, session: &mut Session, edited: Edited) {
        let (Hold { index, grip, time }, now) = (self.hold, session.clock().time());
        let mut by = pointer.moved(time);
        if (pointer.scale.x(time + by) - pointer.scale.x(now)).abs() < EDGE && !pointer.ui.io().key_ctrl {
            by = now - time;
        }
        let mut moved = self.before.clone();
        let place = moved.drag(session, self.entity, index, grip, by);
        let verb = match grip {
            Grip::Body => "Move",
            Grip::Start | Grip::End => "Trim",
            Grip::FadeIn | Grip::FadeOut => "Fade",
        };
        if grip != Grip::Body {
            pointer.ui.set_mouse_cursor(Some(MouseCursor::ResizeEW));
        }
        edits::apply(session, &format!("{verb} {}", T::NOUN), edited, |edit| moved.write(edit, self.entity));
        self.pick(session, if edited == Edited::Cancelled { index } else { place });
    }

    fn click(&mut self, _: &Pointer, session: &mut Session) {
        self.pick(session, self.hold.index);
    }
}

impl Bar {
    fn rect(&self, scale: &Scale, lane: Rect) -> Rect {
        let left = scale.x(self.span.start);
        Rect {
            min: [left + 1.0, lane.min[1] + 1.0],
            max: [scale.x(self.span.end).max(left + 3.0), lane.max[1] - 1.0],
        }
    }

    /// The times at which its fades end and begin, and the squares that move them.
    fn fade_grips(
        &self,
        kind: &Kind,
        scale: &Scale,
        whole: Rect,
    ) -> impl Iterator<Item = (Grip, f64, Rect)> + use<> {
        let rising = if self.fade_in > 0.0 { self.fade_in } else { self.dissolve };
        let both = [(Grip::FadeIn, self.span.start + rising), (Grip::FadeOut, self.span.end - self.fade_out)]
            .map(|(grip, time)| {
                let left = (scale.x(time) - FADE_GRIP / 2.0).min(whole.max[0] - FADE_GRIP).max(whole.min[0]);
                (grip, time, Rect::new([left, whole.min[1]], [FADE_GRIP; 2]))
            });
        let fades = kind.fades;
        both.into_iter().filter(move |(grip, ..)| fades.contains(grip))
    }
}

fn picked_index(session: &Session, kind: &Kind, entity: Entity) -> Option<usize> {
    selected::picked_bar(session).filter(|bar| bar.component == kind.component)?;
    selected::bar(session).filter(|(own, _)| *own == entity).map(|(_, index)| index)
}

/// What the pointer would take hold of. Only the bar that is picked has grips for its fades.
fn pointed(
    scale: &Scale,
    ui: &Ui,
    lane: Rect,
    kind: &Kind,
    bars: &[Bar],
    picked: Option<usize>,
) -> Option<Hold> {
    let at = ui.io().mouse_pos;
    let fade = picked.and_then(|index| {
        let bar = bars.get(index)?;
        let mut grips = bar.fade_grips(kind, scale, bar.rect(scale, lane));
        grips.find(|(.., square)| square.inset(-2.0, -2.0).contains(at)).map(|(grip, time, _)| Hold {
            index,
            grip,
            time,
        })
    });
    fade.or_else(|| {
        let index = bars.iter().rposition(|bar| bar.rect(scale, lane).inset(-0.5, -1.0).contains(at))?;
        let (Range { start, end }, whole) = (bars[index].span.clone(), bars[index].rect(scale, lane));
        let edge = EDGE.min(whole.width() / 3.0);
        let (grip, time) = match at[0] {
            x if x >= whole.max[0] - edge => (Grip::End, end),
            x if x < whole.min[0] + edge => (Grip::Start, start),
            _ => (Grip::Body, start),
        };
        Some(Hold { index, grip, time })
    })
}

/// Picks the bar under the pointer, and gives its drag.
pub(super) fn press(
    scale: &Scale,
    ui: &Ui,
    session: &mut Session,
    lane: Rect,
    kind: usize,
    entity: Entity,
) -> Option<Box<dyn Gesture>> {
    let kind = &KINDS[kind];
    let hold =
        pointed(scale, ui, lane, kind, &(kind.bars)(session, entity), picked_index(session, kind, entity))?;
    let mut drag = (kind.begin)(session, entity, hold)?;
    drag.click(&Pointer { ui, scale, from: ui.io().mouse_pos, from_time: hold.time }, session);
    Some(drag)
}

/// Draws the entity's bars in `lane`, whose button was drawn last.
pub(super) fn draw(scale: &Scale, ui: &Ui, session: &Session, lane: Rect, kind: usize, entity: Entity) {
    let (kind, world) = (&KINDS[kind], session.active().world());
    let (bars, picked) = ((kind.bars)(session, entity), picked_index(session, kind, entity));
    let hovered = pointed(scale, ui, lane, kind, &bars, picked)
        .filter(|_| ui.is_item_hovered() && !ui.is_item_active());
    if hovered.is_some_and(|hold| hold.grip != Grip::Body) {
        ui.set_mouse_cursor(Some(MouseCursor::ResizeEW));
    }
    for (index, bar) in bars.iter().enumerate() {
        let whole = bar.rect(scale, lane);
        let Some(seen) = whole.intersection(lane) else { continue };
        let color = bar.color.unwrap_or(kind.color);
        let is_lit = picked == Some(index) || hovered.is_some_and(|hold| hold.index == index);
        paint::fill(ui, seen, theme::FIELD);
        paint::fill(ui, seen, theme::faded(color, if is_lit { 0.55 } else { 0.4 }));
        (kind.paint)(ui, session, (entity, index), seen, scale.time(seen.min[0])..scale.time(seen.max[0]));
        draw_ramps(scale, ui, bar, whole, seen);
        paint::text(ui, seen.inset(8.0, 0.0), theme::BRIGHT, &bar.label);
        let id = format!("timeline/{}/{}/{}", kind.noun, world.name(entity), index + 1);
        probe::area(ui, &id, seen);
        if picked == Some(index) {
            paint::outline(ui, seen, theme::WARNING);
            for (grip, _, square) in bar.fade_grips(kind, scale, whole) {
                let name = if grip == Grip::FadeIn { "fade_in" } else { "fade_out" };
                square
                    .intersection(lane)
                    .into_iter()
                    .for_each(|square| paint::fill_square(ui, square, theme::WARNING));
                probe::area(ui, format_args!("{id}/{name}"), square);
            }
        }
    }
}

/// A dark wedge for each fade, a light one for a dissolve, and a notch where it starts again.
fn draw_ramps(scale: &Scale, ui: &Ui, bar: &Bar, whole: Rect, seen: Rect) {
    const DARK: theme::Color = [0.0, 0.0, 0.0, 0.55];
    let (Range { start, end }, [top, bottom]) = (bar.span.clone(), [whole.min[1], whole.max[1]]);
    let list = ui.get_window_draw_list();
    list.with_clip_rect_intersect(seen.min, seen.max, || {
        let light = theme::faded(theme::BRIGHT, 0.25);
        for (edge, by, color) in
            [(start, bar.dissolve, light), (start, bar.fade_in, DARK), (end, -bar.fade_out, DARK)]
        {
            let (foot, tip) = (scale.x(edge), scale.x(edge + by));
            if foot != tip {
                list.add_triangle([foot, top], [tip, top], [foot, bottom], color).filled(true).build();
            }
        }
    });
    if let Some(period) = bar.period.filter(|period| scale.x(start + period) - scale.x(start) >= 4.0) {
        let first = ((scale.time(seen.min[0]) - start) / period).ceil().max(1.0) as u32;
        let rounds = (first..).map(|round| start + f64::from(round) * period);
        for time in rounds.take_while(|time| scale.x(*time) < seen.max[0]) {
            scale.shade(ui, { seen }.cut_bottom(5.0), [time; 2], theme::TEXT);
        }
    }
}

/// A bar that cannot be edited here, as a state machine's.
pub(super) fn draw_fixed(scale: &Scale, ui: &Ui, lane: Rect, label: &str, span: &Range<f64>) {
    if let Some(seen) = (Bar { span: span.clone(), ..Bar::default() }).rect(scale, lane).intersection(lane) {
        paint::fill(ui, seen, theme::faded(theme::VIOLET, 0.3));
        paint::text(ui, seen.inset(8.0, 0.0), theme::TEXT, label);
    }
}
