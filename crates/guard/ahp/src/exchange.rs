//! Takes the events of one message through the guard.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kingsentry_hosts::{AhpClient, Event, EventKind, Host, Reply};
use kingsentry_journal::{Decision, Stage, seal_text};
use kingsentry_judge::{Judgement, Risk};
use kingsentry_pipeline::{Delivery, Fault, Outcome, catching, fault_refusal};
use serde_json::Value;

use crate::Responder;
use crate::rpc::Object;

const DEFAULT_POLICY: &str = "L1-rule-engine";

/// One message. Its time limits count from its arrival, so a batch shares them.
#[derive(Clone, Copy)]
pub(crate) struct Exchange<'a> {
    responder: &'a Responder,
    arrived: Instant,
    is_awaited: bool,
    on_hold: &'a dyn Fn(),
}

/// What to tell the client, in either dialect.
pub(crate) struct Ruling {
    /// Never `Defer`, on which a3s-code runs the tool.
    pub(crate) decision: Decision,
    pub(crate) reason: String,
    pub(crate) policy_id: String,
    pub(crate) risk: Risk,
    pub(crate) source: &'static str,
    pub(crate) modified_payload: Option<Value>,
    pub(crate) ran_out_of_time: bool,
}

impl<'a> Exchange<'a> {
    pub(crate) fn new(responder: &'a Responder, arrived: Instant, on_hold: &'a dyn Fn()) -> Self {
        Self { responder, arrived, is_awaited: true, on_hold }
    }

    pub(crate) fn awaited(&self, is_awaited: bool) -> Self {
        Self { is_awaited, ..*self }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.arrived.elapsed()
    }

    pub(crate) fn place(&self, event: &mut Event) {
        self.responder.directories.place(event);
    }

    pub(crate) fn decide(&self, members: Object, limit: Duration) -> Ruling {
        let payload = members.get("payload").filter(|payload| holds_command(payload)).cloned();
        self.rule_on(AhpClient::event(members), payload, limit)
    }

    /// `payload` is what a rewrite would change.
    pub(crate) fn rule_on(&self, mut event: Event, payload: Option<Value>, limit: Duration) -> Ruling {
        self.place(&mut event);
        let kind = event.kind;
        // The SDK sends a prompt whatever the answer, and the record must not say that it was stopped.
        let is_ignored = kind == EventKind::Prompt && event.host == Host::Ahp(AhpClient::Sdk);
        let delivery = if self.is_awaited && !is_ignored { Delivery::Awaited } else { Delivery::Unheard };
        let guard = self.responder.guard.answering_within(limit.saturating_sub(self.elapsed()));
        let seat = OnceCell::new();
        let may_hold = || seat.get_or_init(|| self.responder.seat().inspect(|_| (self.on_hold)())).is_some();
        match catching(|| guard.handle_with(Arc::new(event), delivery, &may_hold)) {
            Ok(outcome) => {
                if let Err(error) = &outcome.recorded {
                    (self.responder.warn)(format_args!("cannot write the journal: {error}"));
                }
                let ran_out_of_time = self.elapsed() >= limit && !outcome.record.problems.is_empty();
                Ruling { ran_out_of_time, ..Ruling::of(outcome, payload, is_ignored) }
            }
            Err(fault) => Ruling::unjudged(kind, &fault),
        }
    }

    /// Judges a placed event's actions, and changes nothing.
    pub(crate) fn foresee(&self, event: &Event, limit: Duration) -> Result<Judgement, Fault> {
        let guard = self.responder.guard.answering_within(limit.saturating_sub(self.elapsed()));
        let directory = event.directory.as_deref().unwrap_or(".".as_ref());
        let directory = std::path::absolute(directory).unwrap_or_else(|_| guard.home().user().to_owned());
        guard.explain(event.actions.clone(), &directory, &guard.home().policy(&directory).policy)
    }
}

impl Ruling {
    fn of(Outcome { reply, record, .. }: Outcome, payload: Option<Value>, is_ignored: bool) -> Self {
        let noted = || record.reason.clone().unwrap_or_else(|| "No rule objects.".to_owned());
        let (decision, reason, modified_payload) = match (reply, payload) {
            (Reply::Allow, _) if is_ignored && record.decision > Decision::Modify => {
                (Decision::Block, noted(), None)
            }
            (Reply::Allow | Reply::Notice { .. } | Reply::Replace { .. }, _) => {
                let waiver =
                    record.waived.map(|waiver| format!("Let through ({waiver}): ")).unwrap_or_default();
                (Decision::Allow, waiver + &noted(), None)
            }
            (Reply::Ask { reason } | Reply::Deny { reason }, _) => (Decision::Block, reason, None),
            (Reply::Rewrite { command, reason }, Some(payload)) if !record.degraded => {
                (Decision::Modify, reason, Some(with_command(payload, &command)))
            }
            (Reply::Rewrite { command, reason }, _) => {
                (Decision::Block, format!("{reason} Run this instead: {}", seal_text(command)), None)
            }
        };
        let was_answered =
            record.approval.as_ref().is_some_and(|step| matches!(step.stage, Stage::Used | Stage::Stopped));
        Self {
            decision,
            reason,
            policy_id: record.rules.first().map_or(DEFAULT_POLICY, String::as_str).to_owned(),
            risk: record.risk_level,
            source: if was_answered { "operator" } else { "policy" },
            modified_payload,
            ran_out_of_time: false,
        }
    }

    /// A fault refuses only a tool call, as it does in a hook.
    fn unjudged(kind: EventKind, fault: &Fault) -> Self {
        let (decision, reason) = match kind {
            EventKind::ToolCall => (Decision::Block, fault_refusal(fault)),
            _ => (Decision::Allow, seal_text(fault.to_string())),
        };
        Self {
            decision,
            reason,
            policy_id: "fallback-fail-closed".to_owned(),
            risk: Risk::Medium,
            source: "system",
            modified_payload: None,
            ran_out_of_time: false,
        }
    }
}

/// The command stands in the payload itself, or in its arguments under any of their names.
fn holds_command(payload: &Value) -> bool {
    let members = payload.as_object().into_iter().flat_map(Object::values);
    members.chain([payload]).any(|place| place.get("command").is_some())
}

fn with_command(mut payload: Value, command: &str) -> Value {
    if let Some(members) = payload.as_object_mut() {
        for old in members.values_mut().filter_map(|member| member.get_mut("command")) {
            *old = command.into();
        }
        members.insert("command".to_owned(), command.into());
    }
    payload
}
