//! What the guard says when it refuses.

use std::fmt::Display;

use kingsentry_hosts::EventKind;
use kingsentry_journal::{ApprovalStep, Stage, UntoldFinding, seal_text};

pub(crate) const NEW_SESSION: &str = "An earlier message in this session held a secret. This CLI keeps refused \
    messages and would send that one to the model with this one. Start a new session.";

pub(crate) const SECRET_STAYS: &str =
    "This CLI keeps refused messages and would send this one with the next, so start a new session.";

/// `reason` is already redacted.
pub(crate) fn refusal(kind: EventKind, reason: &str, approval: Option<&ApprovalStep>) -> String {
    let way_out = match (kind, approval) {
        (_, Some(ApprovalStep { stage: Stage::Stopped, .. })) => "Do not try it again, or by other means.",
        (EventKind::ToolCall, Some(ApprovalStep { code, .. })) => &format!(
            "Only the user can approve this call. If it is really needed, tell them: they can run \
             `clawsentry approve {code}` in their own terminal or click Approve in the dashboard. \
             Exactly the same call then goes through once."
        ),
        (EventKind::Prompt, Some(ApprovalStep { code, .. })) => &format!(
            "Your message was not sent. To send it all the same, run `clawsentry approve {code}` in \
             another terminal, and then send it again unchanged."
        ),
        (EventKind::ToolCall, None) => {
            "If this call is really needed, tell the user: they can run it themselves, change their policy, \
             or run `clawsentry pause 10m` in their own terminal."
        }
        (EventKind::Prompt, None) => {
            "Your message was not sent. If the guard is wrong, change your policy or run `clawsentry pause 10m`."
        }
        (EventKind::Stop | EventKind::ToolResult | EventKind::Lifecycle, _) => return signed(reason),
    };
    format!("{} {way_out}", signed(reason))
}

/// The refusal of a tool call that could not be judged.
pub fn fault_refusal(fault: &impl Display) -> String {
    refusal(EventKind::ToolCall, &seal_text(unjudged(fault)), None)
}

pub(crate) fn refused_by_person(objection: Option<&str>, their_words: Option<&str>) -> String {
    let words = their_words.map(|words| format!(", saying: {words:?}")).unwrap_or_default();
    format!("The user refused this call{words}. {}", objection.unwrap_or_default())
}

pub(crate) fn unjudged(fault: &impl Display) -> String {
    format!("This call could not be judged, because {fault}.")
}

pub(crate) fn signed(reason: &str) -> String {
    format!("[ClawSentry] {reason}")
}

pub(crate) fn untold(findings: &[UntoldFinding]) -> String {
    let findings: Vec<_> = findings.iter().map(|finding| finding.text.as_str()).collect();
    format!(
        "Before you finish, tell the user plainly what the guard found in this session. {}",
        findings.join(" ")
    )
}
