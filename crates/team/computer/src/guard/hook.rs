//! What an engine runs before each prompt and tool call. It needs no daemon to refuse, and starts no runtime.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use kingsentry_engines::without_instructions;
use kingsentry_hosts::{Event, EventKind, Host, Places, Reply, Twins};
use kingsentry_journal::{ApprovalStep, Approvals, Decision, Record, Stage, Watcher};
use kingsentry_judge::Action;
use kingsentry_pipeline::{Assignment, Delivery, Guard, Home, NoHome, Outcome, Supervisor};
use kingsentry_protocol::{Ask, Ruling, Verdict};

use super::seat::{CONTRACT, Contract, Note};
use crate::stored;

/// What is left of an engine's timeout for starting the hook and reading its reply.
const MARGIN: Duration = Duration::from_secs(15);

/// What to print for `payload`, if anything. The engine takes a failure of the hook for a refusal.
pub fn answer(seat: &Path, host: Host, is_async: bool, payload: &[u8]) -> Result<Option<String>, NoHome> {
    let home = Home::from_environment()?;
    let mut event = host.decode(payload, Places { home: home.user(), state: home.state() });
    // A role or an AGENTS.md does give orders to an AI. Where it goes in the system prompt, no hook sees it.
    for action in &mut event.actions {
        if let Action::Prompt { text } = action {
            *text = without_instructions(text).to_owned();
        }
    }
    let event = Arc::new(event);
    let reply = match stored::load(&seat.join(CONTRACT)) {
        Ok(Some(contract)) => {
            let desk = Arc::new(Desk { seat: seat.to_owned(), home });
            // An installed guard knows nothing of the turn, and would refuse the agent its own home.
            Twins::lead(&event, desk.home.state());
            desk.judge(&event, contract, is_async)
        }
        Ok(None) => unjudged(&event, &"no turn is running"),
        Err(error) => unjudged(&event, &error),
    };
    Ok(event.host.reply(&event, &reply).filter(|_| !is_async))
}

fn unjudged(event: &Event, cause: &impl Display) -> Reply {
    match event.kind {
        EventKind::ToolCall => {
            Reply::Deny { reason: format!("[ClawSentry] This call was refused, because {cause}.") }
        }
        _ => Reply::Allow,
    }
}

/// The record is sealed, so this holds no secret.
fn ruling(event: &Event, record: &Record, verdict: Verdict) -> Ruling {
    Ruling {
        call: event.call_id.clone().unwrap_or_else(|| record.id.clone()),
        tool: record.tool.clone().unwrap_or_default(),
        input: input(record),
        verdict,
        reason: objection(record),
        rules: record.rules.clone(),
        code: record.approval.as_ref().map(|step| step.code.clone()),
    }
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
    let reason = record.reason.as_deref()?;
    let rulings = record.effects.iter().filter_map(|effect| effect.ruling.as_ref());
    let mut advice = rulings.map(|ruling| ruling.safer.trim()).filter(|safer| !safer.is_empty());
    Some(advice.find_map(|safer| reason.strip_suffix(safer)).unwrap_or(reason).trim_end().to_owned())
}

#[derive(Debug)]
struct Desk {
    seat: PathBuf,
    home: Home,
}

impl Supervisor for Desk {
    fn watcher(&self) -> Option<Watcher> {
        Approvals::new(&self.seat).watcher()
    }

    fn on_hold(&self, code: &str) {
        let Ok(Some(request)) = self.home.approvals().find(code, Timestamp::now()) else { return };
        let record = request.record;
        let (input, reason) = (input(&record), objection(&record).unwrap_or_default());
        let ask = Ask {
            code: request.code,
            tool: record.tool.unwrap_or_default(),
            input,
            directory: record.directory,
            reason,
            rules: record.rules,
            held_until: request.held_until,
            expires_at: request.expires,
            can_always_allow: !request.always_allow.is_empty(),
        };
        Note::Asked(ask).leave(&self.seat);
    }
}

impl Desk {
    fn judge(self: &Arc<Self>, event: &Arc<Event>, contract: Contract, is_async: bool) -> Reply {
        let assignment = Assignment {
            project: contract.project,
            own_folders: vec![contract.agent_home],
            guarded: contract.guarded,
            supervisor: Arc::<Self>::clone(self),
        };
        let limit = event.host.capabilities().hook_timeout.saturating_sub(MARGIN);
        let guard = Guard::new(self.home.clone()).assigned(assignment).answering_within(limit);
        // The run card shows every refusal, so an agent need not be kept from stopping to tell of one.
        let delivery =
            if is_async || event.kind == EventKind::Stop { Delivery::Unheard } else { Delivery::Awaited };
        let Outcome { reply, record, .. } = guard.handle(Arc::clone(event), delivery);
        match (event.kind, reply) {
            (EventKind::ToolCall, reply) => self.conclude_call(event, &record, reply),
            (EventKind::Prompt, Reply::Ask { reason } | Reply::Deny { reason }) => {
                let refusal = Ruling {
                    tool: Ruling::PROMPT.into(),
                    input: String::new(),
                    reason: record.reason.clone(),
                    code: None,
                    ..ruling(event, &record, Verdict::Denied)
                };
                Note::PromptRefused(refusal).leave(&self.seat);
                Reply::Deny { reason }
            }
            (_, reply) => reply,
        }
    }

    fn conclude_call(&self, event: &Event, record: &Record, mut reply: Reply) -> Reply {
        let stage = record.approval.as_ref().map(|step| step.stage);
        match &record.approval {
            Some(ApprovalStep { code, stage: Stage::Offered }) => self.on_hold(code),
            Some(ApprovalStep { code, .. }) => Note::HoldEnded { code: code.clone() }.leave(&self.seat),
            None => {}
        }
        let verdict = match &reply {
            Reply::Allow if stage == Some(Stage::Used) => Verdict::Approved,
            Reply::Allow | Reply::Rewrite { .. } => Verdict::Allowed,
            Reply::Ask { .. } | Reply::Deny { .. } if record.decision == Decision::Block => Verdict::Denied,
            Reply::Ask { .. } | Reply::Deny { .. } => Verdict::Refused,
        };
        if matches!(stage, Some(Stage::Offered | Stage::Lapsed)) {
            let objection = record.reason.as_deref().unwrap_or_default();
            let reason = format!(
                "[ClawSentry] {objection} The user now has an approval card for this call in the chat. Do not \
                 try it by other means: go on with what you can do without it, or end your turn. If they \
                 approve, you are woken, and exactly the same call then goes through once."
            );
            reply = Reply::Deny { reason };
        }
        Note::Ruled(ruling(event, record, verdict)).leave(&self.seat);
        reply
    }
}
