//! Which records a reader wants.

use std::fmt::Write as _;

use jiff::Timestamp;
use kingsentry_journal::{Decision, EventType};
use kingsentry_judge::Risk;

use crate::{Index, Result, Shape, column};

/// An empty list admits everything.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// A whole id, or its [`short_session`](crate::short_session).
    pub session: Option<String>,
    pub since: Option<Timestamp>,
    /// Only records from before then.
    pub until: Option<Timestamp>,
    /// Only sessions that last worked in this folder or below it.
    pub directory: Option<String>,
    pub decisions: Vec<Decision>,
    /// See [`Shape::outcome`].
    pub outcomes: Vec<Decision>,
    /// Whether the call went ahead in spite of its decision.
    pub waived: Option<bool>,
    pub risks: Vec<Risk>,
    pub event_types: Vec<EventType>,
    pub host: Option<String>,
    /// By our name or the host's, in any letter case.
    pub tool: Option<String>,
    pub rule: Option<String>,
}

/// A filter in the index's own terms.
pub(crate) struct Selection {
    pub(crate) shapes: Vec<(i64, Shape)>,
    is_every_shape: bool,
    /// Their ids, with commas between them.
    pub(crate) sessions: Option<String>,
    pub(crate) since: i64,
    pub(crate) until: i64,
}

impl Filter {
    fn admits_shape(&self, shape: &Shape) -> bool {
        fn lists<T: PartialEq>(list: &[T], value: &T) -> bool {
            list.is_empty() || list.contains(value)
        }
        let mut tools = shape.tool.iter().chain(&shape.raw_tool);
        lists(&self.decisions, &shape.decision)
            && self.waived.is_none_or(|waived| waived == shape.waived.is_some())
            && (self.outcomes.is_empty() || shape.outcome().is_some_and(|it| self.outcomes.contains(&it)))
            && lists(&self.risks, &shape.risk)
            && lists(&self.event_types, &shape.event_type)
            && self.host.as_ref().is_none_or(|host| host.eq_ignore_ascii_case(&shape.host))
            && self.tool.as_ref().is_none_or(|name| tools.any(|tool| tool.eq_ignore_ascii_case(name)))
            && self.rule.as_ref().is_none_or(|rule| shape.rules.contains(rule))
    }
}

impl Index {
    pub(crate) fn select(&self, filter: &Filter) -> Result<Selection> {
        let mut shapes = self.shapes()?;
        let known = shapes.len();
        shapes.retain(|(_, shape)| filter.admits_shape(shape));
        let is_by_session = filter.session.is_some() || filter.directory.is_some();
        let sessions = is_by_session.then(|| self.sessions_of(filter)).transpose()?;
        Ok(Selection {
            is_every_shape: shapes.len() == known,
            shapes,
            sessions: sessions.map(column::list),
            since: column::earliest(filter.since),
            until: filter.until.map_or(i64::MAX, Timestamp::as_microsecond),
        })
    }

    fn sessions_of(&self, Filter { session, directory, .. }: &Filter) -> Result<Vec<i64>> {
        let named = if session.is_some() { "(name = ?1 OR short_name = ?1)" } else { "?1 IS NULL" };
        let mut select = self.database.prepare_cached(&format!(
            "SELECT id FROM sessions WHERE {named} AND (?2 IS NULL OR instr(directory || '/', ?2) = 1)"
        ))?;
        let ids = select.query_map((session, column::folder(directory.as_deref())), |row| row.get(0))?;
        Ok(ids.collect::<rusqlite::Result<_>>()?)
    }
}

impl Selection {
    /// A condition on a table that has `shape`, `session` and `time_column`. It holds only numbers.
    pub(crate) fn condition(&self, time_column: &str) -> String {
        // A plus keeps the planner off the index by shape, which is not in the order of writing.
        let mut condition = format!("+{time_column} >= {}", self.since);
        if self.until < i64::MAX {
            let _ = write!(condition, " AND +{time_column} < {}", self.until);
        }
        if !self.is_every_shape {
            let _ =
                write!(condition, " AND +shape IN ({})", column::list(self.shapes.iter().map(|(id, _)| *id)));
        }
        if let Some(sessions) = &self.sessions {
            let _ = write!(condition, " AND session IN ({sessions})");
        }
        condition
    }
}
