//! One event, from its assessment to its reply and record.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use kingsentry_hosts::{Event, EventKind, Reply};
use kingsentry_journal::{
    ApprovalStep, CallDigest, Decision, EventType, MAX_LISTED, Record, Session, Stage, UntoldFinding, Waiver,
};
use kingsentry_judge::{Fate, Judgement, Reversible, Verdict};

use crate::assessment::{Assessment, SECRET_PROMPT_RULE};
use crate::judge_input::now;
use crate::sandbox::Sandboxing;
use crate::withholding::Withholding;
use crate::{ProjectSecrets, call};

/// An event that has been judged. Nothing has been written or answered yet.
pub(crate) struct JudgedEvent {
    pub(crate) event: Arc<Event>,
    pub(crate) directory: PathBuf,
    pub(crate) session: Option<Session>,
    pub(crate) judgement: Judgement,
    pub(crate) withholding: Withholding,
    pub(crate) secrets: Arc<ProjectSecrets>,
    /// Whether one of those is in the tool's result.
    pub(crate) output_holds_value: bool,
    pub(crate) assessment: Assessment,
    pub(crate) waived: Option<Waiver>,
    pub(crate) approval: Option<ApprovalStep>,
    /// The refused prompts that the host would send along with the next.
    pub(crate) secret_prompts: Vec<CallDigest>,
    /// The findings that a refusal of this event passes on.
    pub(crate) telling: Vec<UntoldFinding>,
    pub(crate) sandboxing: Sandboxing,
    pub(crate) is_relayed: bool,
    pub(crate) problems: Vec<String>,
    /// The judge failed, so nothing is known of what the call does.
    pub(crate) is_unjudged: bool,
    pub(crate) reversible: Option<Reversible>,
    /// What the model is to get in place of the tool's result.
    pub(crate) replacement: Option<serde_json::Value>,
}

impl JudgedEvent {
    pub(crate) fn reply(&self) -> Reply {
        if self.waived.is_some() {
            Reply::Allow
        } else if self.assessment.decision == Decision::Defer && self.event.asks() {
            self.assessment.question()
        } else {
            let is_of_use = |step: &&ApprovalStep| step.stage == Stage::Stopped || self.event.is_repeatable();
            self.assessment.reply(self.event.kind, self.approval.as_ref().filter(is_of_use))
        }
    }

    /// Brings the session up to date. Most events have nothing for it.
    ///
    /// A supervisor shows every refusal, so its agent need not be kept from stopping to tell of one.
    pub(crate) fn remember(&self, kept_prompt: Option<CallDigest>, is_supervised: bool) -> io::Result<()> {
        let Some(session) = &self.session else { return Ok(()) };
        let finding = self.finding().filter(|_| !is_supervised);
        // The person chose to send what the host had kept, so there is nothing left to hold back.
        let unlocks = self.event.kind == EventKind::Prompt && self.waived == Some(Waiver::Approved);
        let moves_lock = unlocks || kept_prompt.is_some();
        // After a pause the person still has to hear what happened before it.
        let told = if self.waived == Some(Waiver::Paused) { &[] } else { self.telling.as_slice() };
        // A prompt that was refused has named nothing.
        let read = if self.event.kind == EventKind::Prompt && self.fate() == Fate::Refused {
            &[]
        } else {
            self.judgement.fingerprints.as_slice()
        };
        session.add_fingerprints(read)?;
        let mut learnt = Ok(());
        if self.judgement.has_lessons() || finding.is_some() || moves_lock || !told.is_empty() {
            learnt = session.update(|state| {
                state.memory.learn(&self.judgement, self.fate(), now());
                state.secret_prompts.retain(|prompt| !unlocks && Some(prompt) != kept_prompt.as_ref());
                state.secret_prompts.extend(kept_prompt);
                state.mark_told(told);
                if let Some(finding) = finding {
                    state.add_untold(finding);
                }
            });
        }
        learnt.and(match self.event.kind {
            EventKind::ToolCall if self.runs_as_judged() => {
                session.expect(&call::key(&self.event), &self.judgement.claims)
            }
            EventKind::ToolCall => session.expect(&call::key(&self.event), &[]),
            EventKind::ToolResult => session.settle(&call::key(&self.event)),
            EventKind::Prompt | EventKind::Stop | EventKind::Lifecycle => Ok(()),
        })
    }

    pub(crate) fn to_record(&self) -> Record {
        let degraded = self.is_degraded();
        let Self { event, assessment, withholding, .. } = self;
        let mut record = Record {
            session: event.session.clone(),
            directory: self.directory.to_string_lossy().into_owned(),
            event_type: match event.kind {
                EventKind::ToolCall => EventType::PreAction,
                EventKind::ToolResult => EventType::PostAction,
                EventKind::Prompt => EventType::PrePrompt,
                EventKind::Stop => EventType::PostResponse,
                EventKind::Lifecycle => EventType::Session,
            },
            tool: event.tool.clone(),
            command: call::subject(event).map(str::to_owned),
            decision: assessment.decision,
            degraded,
            waived: self.waived,
            approval: self.approval.clone(),
            confined: self.sandboxing.is_confined,
            relayed: self.is_relayed,
            risk_level: assessment.risk,
            rules: assessment.rules.clone(),
            reason: assessment.reason.clone(),
            remark: assessment.remark.clone(),
            effects: self.judgement.effects(MAX_LISTED),
            reversible: self.reversible,
            problems: self.problems.clone(),
            payload: event.payload.clone(),
            ..Record::new(event.framework(), &event.name)
        };
        withholding.hide(&mut record, event.host);
        self.secrets.mask_record(&mut record);
        record
    }

    /// Whether the host keeps this prompt's secret, to send it with the next prompt.
    pub(crate) fn taints_session(&self) -> bool {
        self.fate() == Fate::Refused
            && self.event.capabilities().resends_refused_prompts
            && self.judgement.findings().iter().any(|finding| finding.rule == SECRET_PROMPT_RULE)
    }

    /// Whether the call goes ahead, or may once the host has put the question to the person.
    pub(crate) fn may_run(&self) -> bool {
        self.fate() == Fate::Ran || (self.assessment.decision == Decision::Defer && self.event.asks())
    }

    fn is_degraded(&self) -> bool {
        // Only a shell tool takes a command, though others are judged as the commands that they run.
        let rewrites = self.event.capabilities().rewrites && self.event.tool.as_deref() == Some("bash");
        self.assessment.decision == Decision::Modify && !rewrites
    }

    fn fate(&self) -> Fate {
        let refuses = self.assessment.decision > Decision::Modify || self.is_degraded();
        if refuses && self.waived.is_none() { Fate::Refused } else { Fate::Ran }
    }

    /// With a rewrite it was the new command that was judged, and a waiver lets the old one run.
    fn runs_as_judged(&self) -> bool {
        self.fate() == Fate::Ran && (self.judgement.rewrite.is_none() || self.waived.is_none())
    }

    /// What the person must hear of before the turn ends.
    fn finding(&self) -> Option<UntoldFinding> {
        let opening = match (self.event.kind, self.judgement.verdict(), self.fate()) {
            (EventKind::ToolCall, Verdict::Deny, Fate::Refused) => "A call was denied",
            (EventKind::ToolResult, Verdict::Ask | Verdict::Deny, _) => "A tool's output was flagged",
            _ => return None,
        };
        let ruling = self.judgement.findings().into_iter().next()?;
        let effect = self.judgement.effect_of(ruling)?;
        let subject =
            if effect.command.is_empty() { "it".to_owned() } else { format!("`{}`", effect.command) };
        let text = self.secrets.masked(format!("{opening}: {subject} {} [{}].", effect.summary, ruling.rule));
        Some(UntoldFinding { rule: ruling.rule.clone(), risk: ruling.risk, text })
    }
}
