//! What many records have in common. A million records have a few hundred shapes, so filters and
//! counts work on shapes and never open a record.

use kingsentry_journal::{Decision, EventType, Record, Waiver};
use kingsentry_judge::Risk;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Index, Result};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub host: String,
    pub event: String,
    pub event_type: EventType,
    pub tool: Option<String>,
    /// The host's own name for the tool.
    pub raw_tool: Option<String>,
    pub decision: Decision,
    pub waived: Option<Waiver>,
    /// A rewrite that the host could not make, and so a refusal.
    pub is_degraded: bool,
    pub risk: Risk,
    pub rules: Vec<String>,
}

impl Shape {
    pub(crate) fn of(record: &Record) -> Self {
        let raw_tool = record.payload.pointer("/_clawsentry_meta/raw_tool_name").and_then(Value::as_str);
        Self {
            host: record.host.clone(),
            event: record.event.clone(),
            event_type: record.event_type,
            tool: record.tool.clone(),
            raw_tool: raw_tool.map(str::to_owned),
            decision: record.decision,
            waived: record.waived,
            is_degraded: record.degraded,
            risk: record.risk_level,
            rules: record.rules.clone(),
        }
    }

    /// What happened, as opposed to what the rules said. `None` where there was nothing to decide.
    pub fn outcome(&self) -> Option<Decision> {
        matches!(self.event_type, EventType::PreAction | EventType::PrePrompt).then_some(match self.waived {
            Some(Waiver::Paused | Waiver::Observed) => Decision::Allow,
            _ if self.is_degraded => Decision::Block,
            _ => self.decision,
        })
    }

    /// With its outcome for its decision. The refusal of a turn's end only reminds the agent of
    /// findings that have records of their own, so it objects to nothing.
    #[must_use]
    pub fn counted(self) -> Self {
        if self.event_type == EventType::PostResponse {
            Self { decision: Decision::Allow, risk: Risk::Low, rules: Vec::new(), ..self }
        } else {
            Self { decision: self.outcome().unwrap_or(self.decision), ..self }
        }
    }

    pub(crate) fn parse(json: &str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }
}

impl Index {
    pub(crate) fn shapes(&self) -> Result<Vec<(i64, Shape)>> {
        let mut select = self.database.prepare_cached("SELECT id, json FROM shapes")?;
        let rows =
            select.query_map([], |row| Ok(Some(row.get(0)?).zip(Shape::parse(&row.get::<_, String>(1)?))))?;
        Ok(rows.filter_map(rusqlite::Result::transpose).collect::<rusqlite::Result<_>>()?)
    }
}
