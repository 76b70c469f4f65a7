//! Events as lines of text. All that an agent wrote is made inert here.

use std::io::{self, Write};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use kingsentry_gateway::api::{Entry, StreamEvent};
use kingsentry_index::short_session;
use kingsentry_journal::{Decision, EventType, Stage};

use crate::output::{inert, shorten};

const TEXT_CHARACTERS: usize = 160;
const PLAIN: &str = "0";
const DIM: &str = "2";
const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";

struct Line<'a> {
    time: Timestamp,
    session: &'a str,
    label: String,
    colour: &'static str,
    text: String,
}

pub(super) fn print(event: &StreamEvent, has_colours: bool, out: &mut dyn Write) -> io::Result<()> {
    let Line { time, session, label, colour, text } = Line::of(event);
    let time = time.to_zoned(TimeZone::system()).strftime("%T");
    let session = inert(&shorten(short_session(session).to_owned(), 12));
    let label = format!("{:11}", inert(&label));
    let label = if has_colours { format!("\x1b[{colour}m{label}\x1b[0m") } else { label };
    writeln!(out, "{}", format!("{time}  {session:8}  {label} {}", inert(&text)).trim_end())
}

impl<'a> Line<'a> {
    fn of(event: &'a StreamEvent) -> Self {
        let (time, session, text) = match event {
            StreamEvent::Decision(entry) => return Self::of_record(entry),
            StreamEvent::SessionStart { session_id, source_framework, timestamp } => {
                (timestamp, session_id, source_framework.clone())
            }
            StreamEvent::SessionRiskChange { session_id, previous_risk, current_risk, timestamp, .. } => {
                (timestamp, session_id, format!("from {previous_risk} to {current_risk}"))
            }
            StreamEvent::SessionEnforcementChange { session_id, timestamp, .. } => {
                (timestamp, session_id, "released".to_owned())
            }
            StreamEvent::Alert { alert, timestamp } => {
                (timestamp, &alert.session_id, format!("{}: {}", alert.severity, alert.message))
            }
            StreamEvent::PostActionFinding { session_id, patterns_matched, timestamp, .. } => {
                (timestamp, session_id, patterns_matched.join(", "))
            }
            StreamEvent::DeferPending { approval_id, session_id, command, timestamp, .. } => {
                (timestamp, session_id, format!("{approval_id} {}", subject(command.as_deref())))
            }
            StreamEvent::DeferResolved { approval_id, session_id, resolved_decision, timestamp, .. } => {
                (timestamp, session_id, format!("{approval_id} {resolved_decision}"))
            }
        };
        Self { time: *time, session, label: event.name().to_owned(), colour: PLAIN, text }
    }

    fn of_record(entry: &'a Entry) -> Self {
        let (label, colour) = match (entry.event_type, entry.decision, entry.waived) {
            (.., Some(waiver)) => (waiver.to_string(), GREEN),
            _ if entry.approval_stage == Some(Stage::Stopped) => ("refused".to_owned(), RED),
            (EventType::Guard, ..) => (entry.event_subtype.to_lowercase(), PLAIN),
            (_, Decision::Block, _) => (entry.decision.to_string(), RED),
            (_, Decision::Defer | Decision::Modify, _) => (entry.decision.to_string(), YELLOW),
            _ if !entry.rules.is_empty() => ("finding".to_owned(), RED),
            (EventType::PreAction | EventType::PrePrompt, ..) => (entry.decision.to_string(), PLAIN),
            (EventType::PostAction, ..) => ("result".to_owned(), DIM),
            (EventType::PostResponse | EventType::Session, ..) => (entry.event_subtype.clone(), DIM),
        };
        let tool =
            entry.tool_name.as_deref().or((entry.event_type == EventType::PrePrompt).then_some("prompt"));
        let code = entry
            .approval_id
            .as_ref()
            .filter(|_| matches!(entry.approval_stage, Some(Stage::Offered | Stage::Lapsed)));
        let parts = [
            tool.map(|tool| format!("{tool}:")),
            Some(subject(entry.command.as_deref().or(entry.problems.first().map(String::as_str)))),
            (!entry.rules.is_empty()).then(|| format!("[{}]", entry.rules.join(", "))),
            code.map(|code| format!("(clawsentry approve {code})")),
        ];
        let text = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
        Self { time: entry.timestamp, session: &entry.session_id, label, colour, text }
    }
}

fn subject(command: Option<&str>) -> String {
    shorten(command.unwrap_or_default().to_owned(), TEXT_CHARACTERS)
}
