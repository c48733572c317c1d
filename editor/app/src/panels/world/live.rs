//! The panel's query, asked again when the world has changed in a way that it can see.

use std::collections::HashSet;
use std::time::Instant;

use longshot_ecs::{ChangeCursor, Expression, QueryError, Rows, World};
use longshot_session::Session;

/// The table shows no more than this many rows.
pub(super) const MOST_ROWS: usize = 10_000;
/// The query is repeated for a changed world only after this many times its own cost.
const PATIENCE: u32 = 20;

pub(super) struct Answer {
    pub(super) expression: Expression,
    pub(super) rows: Rows,
    /// How many entities `$this` can be, whether or not they are all in the rows.
    pub(super) entities: Option<usize>,
}

#[derive(Default)]
pub(super) struct LiveQuery {
    text: String,
    /// `None` while there is no text.
    pub(super) answer: Option<Result<Answer, QueryError>>,
    /// The document and the place in its log that the answer holds for, and when the next may be sought.
    asked: Option<(u64, ChangeCursor, Instant)>,
}

impl LiveQuery {
    pub(super) fn follow(&mut self, session: &mut Session, text: &str) {
        if self.text != text {
            let unfolded = session.active_mut().unfold_for_query(text);
            session.report(unfolded.map_err(Into::into));
        }
        let (world, document, start) = (session.active().world(), session.active().id(), Instant::now());
        if let Some((_, cursor, due)) =
            self.asked.as_mut().filter(|asked| asked.0 == document && self.text == text)
        {
            let is_current = match &self.answer {
                _ if *cursor == world.change_cursor() => true,
                None => true,
                Some(_) if *due > start => return session.wake_in((*due - start).as_secs_f64()),
                Some(Ok(answer)) => !answer.expression.may_differ(world, *cursor),
                // A query that is too large would only be refused again.
                Some(Err(error)) => error.column.is_none(),
            };
            if is_current {
                *cursor = world.change_cursor();
                return;
            }
        }
        self.text = text.to_owned();
        self.answer = (!text.trim().is_empty()).then(|| ask(world, text));
        self.asked = Some((document, world.change_cursor(), start + start.elapsed() * PATIENCE));
    }
}

fn ask(world: &World, text: &str) -> Result<Answer, QueryError> {
    let _span = tracing::trace_span!("world query").entered();
    let expression = Expression::parse(text)?;
    let rows = expression.rows(world, MOST_ROWS)?;
    let entities = match rows.variables().next() {
        Some("this") if rows.is_partial() => expression.filter(world).ok().map(|set| set.len()),
        Some("this") => Some(rows.iter().map(|row| row[0]).collect::<HashSet<_>>().len()),
        _ => None,
    };
    Ok(Answer { expression, rows, entities })
}
