//! What the guard reports during a turn, in the team's terms.

use kingsentry_hook::supervised::Report;
use kingsentry_journal::{Decision, Record, Request, Stage};
use kingsentry_judge::Effect;
use kingsentry_messages::{Language, Message};
use kingsentry_notify::Notification;
use kingsentry_protocol::{Ask, Reversible, Ruling, Translations, Verdict};

#[derive(Debug)]
pub(crate) enum Note {
    Asked(Ask),
    HoldEnded {
        code: String,
    },
    /// Unless the engine gave its hook an id for the call, the ruling has one of its own.
    Ruled {
        ruling: Ruling,
        names_call: bool,
    },
    PromptRefused(Ruling),
    Notification(Notification),
}

impl Note {
    /// A notification comes last, since that of an ask needs its card.
    pub(crate) fn all_of(report: Report) -> impl Iterator<Item = Self> {
        let notification = match &report {
            Report::Asked(request) if request.record.relayed => Some(Notification::of_request(request)),
            Report::ToolCall { record, .. } | Report::Lost(record) if record.relayed => {
                Notification::of_harm(record)
            }
            _ => None,
        };
        Self::of(report).into_iter().chain(notification.map(Self::Notification))
    }

    fn of(report: Report) -> Option<Self> {
        Some(match report {
            Report::Lost(_) => return None,
            Report::Asked(request) => Self::Asked(ask(*request)),
            Report::HoldEnded { code } => Self::HoldEnded { code },
            Report::ToolCall { call_id, record, is_allowed } => Self::Ruled {
                names_call: call_id.is_some(),
                ruling: ruling(call_id, &record, verdict(&record, is_allowed)),
            },
            Report::PromptRefused { call_id, record } => {
                let (reason, zh) = translated(record.reason.clone(), &record);
                Self::PromptRefused(Ruling {
                    tool: Ruling::PROMPT.into(),
                    input: String::new(),
                    reason,
                    zh,
                    code: None,
                    ..ruling(call_id, &record, Verdict::Denied)
                })
            }
        })
    }
}

fn ask(request: Request) -> Ask {
    let record = request.record;
    let (input, (reason, zh)) = (input(&record), translated(objection(&record), &record));
    Ask {
        code: request.code,
        tool: record.tool.unwrap_or_default(),
        input,
        directory: record.directory,
        reason: reason.unwrap_or_default(),
        zh,
        rules: record.rules,
        held_until: request.held_until,
        expires_at: request.expires,
        preview: request.preview.map(Box::new),
        can_always_allow: !request.always_allow.is_empty(),
        reversible: record.reversible.map(|reversible| match reversible {
            kingsentry_judge::Reversible::Fully => Reversible::Fully,
            kingsentry_judge::Reversible::Partly => Reversible::Partly,
            kingsentry_judge::Reversible::No => Reversible::No,
        }),
    }
}

fn verdict(record: &Record, is_allowed: bool) -> Verdict {
    match is_allowed {
        true if record.approval.as_ref().is_some_and(|step| step.stage == Stage::Used) => Verdict::Approved,
        true => Verdict::Allowed,
        false if record.decision == Decision::Block => Verdict::Denied,
        false => Verdict::Refused,
    }
}

/// The record is sealed, so this holds no secret.
fn ruling(call_id: Option<String>, record: &Record, verdict: Verdict) -> Ruling {
    let (reason, zh) = translated(objection(record), record);
    Ruling {
        call: call_id.unwrap_or_else(|| record.id.clone()),
        tool: record.tool.clone().unwrap_or_default(),
        input: input(record),
        verdict,
        reason,
        zh,
        rules: record.rules.clone(),
        code: record.approval.as_ref().map(|step| step.code.clone()),
    }
}

/// An English reason, with the Chinese for the record's.
fn translated(reason: Option<String>, record: &Record) -> (Option<String>, Translations) {
    let mut zh = Translations::default();
    let reason = reason.map(|english| {
        zh.add(&Message::in_each(|language| match language {
            Language::English => english.clone(),
            Language::Chinese => record.reason_in(language).unwrap_or_else(|| english.clone()),
        }))
    });
    (reason, zh)
}

fn input(record: &Record) -> String {
    record
        .command
        .clone()
        .or_else(|| record.payload.get("tool_input").map(ToString::to_string))
        .unwrap_or_default()
}

/// The guard's reason without the safer way at its end, which is addressed to the model.
fn objection(record: &Record) -> Option<String> {
    Effect::objections(&record.effects, Language::English).or_else(|| record.reason.clone())
}
