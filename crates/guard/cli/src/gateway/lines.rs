//! Events as lines of text. All that an agent wrote is made inert here.

use std::io::{self, Write};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use kingsentry_gateway::api::{Entry, StreamEvent};
use kingsentry_index::short_session;
use kingsentry_journal::{Decision, EventType, Stage, Waiver};
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, approval as say, label};

use crate::approve::risk;
use crate::output::{inert, shorten, spoken};

const TEXT_CHARACTERS: usize = 160;
const LABEL_COLUMNS: usize = 11;
const PLAIN: &str = "0";
const DIM: &str = "2";
const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";

struct Line<'a> {
    time: Timestamp,
    session: &'a str,
    label: Message,
    colour: &'static str,
    text: String,
}

pub(super) fn print(event: &StreamEvent, has_colours: bool, out: &mut dyn Write) -> io::Result<()> {
    let Line { time, session, label, colour, text } = Line::of(event);
    let time = time.to_zoned(TimeZone::system()).strftime("%T");
    let session = inert(&shorten(short_session(session).to_owned(), 12));
    let label = spoken(&label);
    // A Chinese character takes two columns.
    let width = LABEL_COLUMNS.saturating_sub(label.chars().filter(|character| !character.is_ascii()).count());
    let label = format!("{label:width$}");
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
                (timestamp, session_id, spoken(&say::risk_change(risk(*previous_risk), risk(*current_risk))))
            }
            StreamEvent::SessionEnforcementChange { session_id, timestamp, .. } => {
                (timestamp, session_id, spoken(&label::released()))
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
        Self { time: *time, session, label: verbatim(event.name()), colour: PLAIN, text }
    }

    fn of_record(entry: &'a Entry) -> Self {
        let (label, colour) = match (entry.event_type, entry.decision, entry.waived) {
            (.., Some(Waiver::Observed)) => (label::observed(), GREEN),
            (.., Some(Waiver::Paused)) => (label::paused(), GREEN),
            (.., Some(Waiver::Approved)) => (label::approved(), GREEN),
            _ if entry.approval_stage == Some(Stage::Stopped) => (label::refused(), RED),
            (EventType::Guard, ..) => (own_event(&entry.event_subtype), PLAIN),
            (_, Decision::Block, _) => (label::block(), RED),
            (_, Decision::Defer, _) => (label::defer(), YELLOW),
            (_, Decision::Modify, _) => (label::modify(), YELLOW),
            _ if !entry.rules.is_empty() => (label::finding(), RED),
            (EventType::PreAction | EventType::PrePrompt, ..) => (label::allow(), PLAIN),
            (EventType::PostAction, ..) => (label::result(), DIM),
            (EventType::PostResponse | EventType::Session, ..) => (verbatim(&entry.event_subtype), DIM),
        };
        let tool = entry
            .tool_name
            .as_deref()
            .map(str::to_owned)
            .or_else(|| (entry.event_type == EventType::PrePrompt).then(|| spoken(&label::prompt())));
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

fn own_event(name: &str) -> Message {
    match name {
        "Hold" => label::hold(),
        "Approve" => label::approve(),
        "Refuse" => label::refuse(),
        "Withdraw" => label::withdraw(),
        "AlwaysAllow" => label::always_allow(),
        "Revoke" => label::revoke(),
        "Acknowledge" => label::acknowledge(),
        "Pause" => label::pause(),
        "Resume" => label::resume(),
        "Release" => label::release(),
        "Loss" => label::loss(),
        "Restore" => label::restore(),
        other => verbatim(other.to_lowercase()),
    }
}

fn subject(command: Option<&str>) -> String {
    shorten(command.unwrap_or_default().to_owned(), TEXT_CHARACTERS)
}
