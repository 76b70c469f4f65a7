//! Alerts. Acknowledging one is a journal record too, so a rebuilt index knows of it.

use jiff::Timestamp;
use kingsentry_journal::{Decision, EventType, Record};
use kingsentry_judge::Risk;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Index, Result, column, sieve};

const ACKNOWLEDGE_EVENT: &str = "Acknowledge";

#[derive(Debug, Clone)]
pub struct Alert {
    pub number: i64,
    /// The record that raised it, whose id is the alert's too.
    pub record: Record,
    /// By whom, and when.
    pub acknowledged: Option<(String, Timestamp)>,
}

#[derive(Debug, Clone, Default)]
pub struct AlertFilter {
    pub severity: Option<Risk>,
    pub acknowledged: Option<bool>,
    pub since: Option<Timestamp>,
    pub id: Option<String>,
    /// Words that must all occur, as for [`Index::find`].
    pub search: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Acknowledgement {
    pub alert: String,
    pub and_all_before: bool,
    pub by: String,
}

/// Every denied call does, every finding in a prompt or a tool's output, and every loss of work.
pub fn raises_alert(record: &Record) -> bool {
    match record.event_type {
        EventType::PreAction => record.decision == Decision::Block,
        EventType::PrePrompt | EventType::PostAction | EventType::Guard => !record.rules.is_empty(),
        EventType::PostResponse | EventType::Session => false,
    }
}

impl Acknowledgement {
    pub fn to_record(&self) -> Record {
        Record { payload: json!(self), ..Record::own(ACKNOWLEDGE_EVENT) }
    }
}

impl Index {
    /// The last `limit` alerts below `before`, the newest first.
    pub fn alerts(&self, filter: &AlertFilter, before: i64, limit: usize) -> Result<Vec<Alert>> {
        let state = match filter.acknowledged {
            Some(true) => "AND acknowledged_at IS NOT NULL",
            Some(false) => "AND acknowledged_at IS NULL",
            None => "",
        };
        let words = sieve::words(&filter.search);
        let holds = sieve::holds_all("(SELECT text FROM texts WHERE texts.number = alerts.number)", &words);
        let severity = filter.severity.map(|risk| risk as u8);
        self.alerts_where(
            &format!("number < ? AND severity = coalesce(?, severity) AND id = coalesce(?, id) AND time >= ? {state} AND {holds} ORDER BY number DESC LIMIT ?"),
            (before, severity, &filter.id, column::earliest(filter.since), column::limit(limit)),
        )
    }

    pub fn alert(&self, id: &str) -> Result<Option<Alert>> {
        Ok(self.alerts_where("id = ? LIMIT 1", [id])?.pop())
    }

    pub fn open_alerts(&self) -> Result<u64> {
        let mut select =
            self.database.prepare_cached("SELECT count(*) FROM alerts WHERE acknowledged_at IS NULL")?;
        Ok(select.query_row([], |row| row.get::<_, i64>(0))?.cast_unsigned())
    }

    fn alerts_where(&self, clauses: &str, values: impl rusqlite::Params) -> Result<Vec<Alert>> {
        let sql = format!("SELECT number, acknowledged_by, acknowledged_at FROM alerts WHERE {clauses}");
        let mut select = self.database.prepare_cached(&sql)?;
        let rows = select.query_map(values, |row| <(i64, Option<String>, Option<i64>)>::try_from(row))?;
        let rows = rows.collect::<rusqlite::Result<Vec<_>>>()?;
        let mut records = self.read(rows.iter().map(|(number, ..)| *number))?.into_iter().peekable();
        let alert = |(number, by, time): (i64, Option<String>, Option<i64>)| {
            let record = records.next_if(|indexed| indexed.number == number)?.record;
            Some(Alert { number, record, acknowledged: by.zip(time.map(column::time)) })
        };
        Ok(rows.into_iter().filter_map(alert).collect())
    }
}

/// Raises or acknowledges what `record` calls for.
pub(crate) fn apply(database: &Connection, number: i64, record: &Record) -> Result<()> {
    let time = record.time.as_microsecond();
    if raises_alert(record) {
        let mut insert = database.prepare_cached("INSERT INTO alerts VALUES (?, ?, ?, ?, NULL, NULL)")?;
        insert.execute((number, &record.id, record.risk_level as u8, time))?;
    } else if (record.event_type, record.event.as_str()) == (EventType::Guard, ACKNOWLEDGE_EVENT)
        && let Ok(Acknowledgement { alert, and_all_before, by }) =
            Acknowledgement::deserialize(&record.payload)
    {
        let reach = if and_all_before { "<=" } else { "=" };
        let mut update = database.prepare_cached(&format!(
            "UPDATE alerts SET acknowledged_at = ?, acknowledged_by = ?
             WHERE acknowledged_at IS NULL AND number {reach} (SELECT number FROM alerts WHERE id = ?)"
        ))?;
        update.execute((time, by, alert))?;
    }
    Ok(())
}
