//! The decision on an event, before a pause or the host has a say.

use kingsentry_hosts::{EventKind, Reply};
use kingsentry_journal::{ApprovalStep, Decision, Stage, UntoldFinding, seal_text};
use kingsentry_judge::{Judgement, Risk};
use kingsentry_messages::{Message, remark, title};

use crate::{Fault, wording};

pub(crate) const SECRET_PROMPT_RULE: &str = "prompt.secret";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Assessment {
    pub(crate) decision: Decision,
    pub(crate) risk: Risk,
    /// The gravest first.
    pub(crate) rules: Vec<String>,
    pub(crate) reason: Option<String>,
    /// For a person, where the judgement's effects do not tell the reason.
    pub(crate) remark: Option<Message>,
    /// The command to run instead.
    rewrite: Option<String>,
}

impl Assessment {
    pub(crate) const ALLOW: Self = Self {
        decision: Decision::Allow,
        risk: Risk::Low,
        rules: Vec::new(),
        reason: None,
        remark: None,
        rewrite: None,
    };

    pub(crate) fn of(judgement: &Judgement) -> Self {
        match (judgement.reason(), &judgement.rewrite) {
            (None, None) => Self::ALLOW,
            (None, Some(rewrite)) => Self {
                decision: Decision::Modify,
                rules: vec![rewrite.rule.clone()],
                reason: Some(format!(
                    "The user's rule [{}] replaces this command. {}",
                    rewrite.rule, rewrite.reason
                )),
                remark: Some(remark::rewritten(&rewrite.rule, &rewrite.reason)),
                rewrite: Some(rewrite.command.clone()),
                ..Self::ALLOW
            },
            (reason, _) => Self {
                decision: Decision::of(judgement),
                risk: judgement.risk(),
                rules: distinct(judgement.findings().iter().map(|finding| &finding.rule)),
                reason,
                ..Self::ALLOW
            },
        }
    }

    pub(crate) fn unjudged(fault: &Fault) -> Self {
        Self {
            decision: Decision::Defer,
            risk: Risk::Medium,
            reason: Some(wording::unjudged(fault)),
            remark: Some(remark::unjudged(fault.to_string())),
            ..Self::ALLOW
        }
    }

    /// On a call that the judge let through and that still may not run.
    pub(crate) fn denial(cause: Message) -> Self {
        let (reason, remark) = (Some(cause.to_string()), Some(cause));
        Self { decision: Decision::Block, risk: Risk::High, reason, remark, ..Self::ALLOW }
    }

    /// On a prompt that would take an earlier prompt's secret along.
    pub(crate) fn in_tainted_session(self) -> Self {
        let own_reason = self.reason.map(|reason| reason + " ").unwrap_or_default();
        Self {
            decision: Decision::Block,
            risk: self.risk.max(Risk::High),
            rules: distinct([SECRET_PROMPT_RULE.to_owned()].iter().chain(&self.rules)),
            reason: Some(own_reason + wording::NEW_SESSION),
            remark: Some(remark::session_holds_secret()),
            rewrite: None,
        }
    }

    /// On the end of a turn.
    pub(crate) fn untold(findings: &[UntoldFinding]) -> Self {
        findings.iter().map(|finding| finding.risk).max().map_or(Self::ALLOW, |risk| Self {
            decision: Decision::Block,
            risk,
            rules: distinct(findings.iter().map(|finding| &finding.rule)),
            reason: Some(wording::untold(findings)),
            remark: findings.first().map(|first| remark::reminded(title::of(&first.rule), findings.len())),
            rewrite: None,
        })
    }

    /// On what has happened already, and cannot be refused.
    pub(crate) fn in_hindsight(self) -> Self {
        Self { decision: Decision::Allow, ..self }
    }

    /// For the host's own dialog, where the person reads it and needs no way out.
    pub(crate) fn question(&self) -> Reply {
        Reply::Ask { reason: wording::signed(&seal_text(self.reason.clone().unwrap_or_default())) }
    }

    pub(crate) fn reply(&self, kind: EventKind, approval: Option<&ApprovalStep>) -> Reply {
        let reason = seal_text(self.reason.as_deref().unwrap_or_default().trim_end().to_owned());
        match (self.decision, &self.rewrite) {
            (Decision::Allow, _) => Reply::Allow,
            (_, Some(command)) => {
                Reply::Rewrite { command: command.clone(), reason: wording::signed(&reason) }
            }
            // What the person has just refused must not be put to them again by the host.
            (Decision::Defer, None) if approval.is_none_or(|step| step.stage != Stage::Stopped) => {
                Reply::Ask { reason: wording::refusal(kind, &reason, approval) }
            }
            (_, None) => Reply::Deny { reason: wording::refusal(kind, &reason, approval) },
        }
    }
}

fn distinct<'a>(rules: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = Vec::new();
    for rule in rules {
        if !seen.contains(rule) {
            seen.push(rule.clone());
        }
    }
    seen
}
