//! Puts an ask to the person: uses their approval, holds the call for them, or leaves them a code.

use std::collections::HashSet;
use std::time::{Duration, Instant};
use std::{io, thread};

use jiff::Timestamp;
use kingsentry_hosts::{Config, Event, EventKind};
use kingsentry_journal::{
    AllowEntry, Answer, ApprovalStep, AskOutcome, CallDigest, Decision, Hold, Question, Record, Stage,
    Waiver, Watcher,
};
use serde_json::json;

use crate::judged_event::JudgedEvent;
use crate::{Guard, Supervisor, call, wording};

/// What is left of the host's timeout for starting up and for replying.
const HOST_MARGIN: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(20);
/// A person cannot weigh more entries than this at one click.
const MAX_STANDING: usize = 16;
/// It fires only on a second attempt, so it cannot be part of what the first one asked.
const RETRY_RULE: &str = "session.retry";
/// Their targets say nothing of what a later call would do.
const NEVER_STANDING: [&str; 5] =
    ["sandbox.off", RETRY_RULE, "session.caution", "guard.unreadable", "files.unknown-target"];

impl Guard {
    /// Any failure leaves the call refused.
    pub(crate) fn seek_approval(
        &self,
        judged: &mut JudgedEvent,
        started: Instant,
        may_hold: &dyn Fn() -> bool,
    ) {
        // Where the host asks the person itself, there is nothing to hold and no code to leave.
        if judged.is_approvable()
            && !judged.event.asks()
            && let Err(error) = self.ask(judged, started, may_hold)
        {
            judged.problems.push(format!("cannot ask for approval: {error}"));
        }
    }

    fn ask(&self, judged: &mut JudgedEvent, started: Instant, may_hold: &dyn Fn() -> bool) -> io::Result<()> {
        let approvals = self.home().approvals();
        let watcher = self.supervisor().map_or_else(|| approvals.watcher(), Supervisor::watcher);
        let watch = watcher.and_then(|watcher| {
            let length = self.hold_length(&judged.event, &watcher, started.elapsed());
            (!length.is_zero() && may_hold()).then_some((watcher, length))
        });
        if watch.is_none() && !judged.event.is_repeatable() {
            return Ok(());
        }
        let now = Timestamp::now();
        let question = Question {
            digest: self.digest(judged)?,
            record: judged.to_record().seal(),
            always_allow: self.allow_entries_for(judged),
            hold_until: watch.as_ref().map(|(_, length)| now + *length),
        };
        let (code, stage) = match (approvals.ask(question, now)?, watch) {
            (AskOutcome::Granted(code), _) => (code, Stage::Used),
            (AskOutcome::Offered(code), _) => (code, Stage::Offered),
            (AskOutcome::Held(hold), None) => (hold.code().to_owned(), Stage::Offered),
            (AskOutcome::Held(hold), Some((watcher, length))) => {
                (hold.code().to_owned(), self.wait(judged, hold, &watcher, length)?)
            }
        };
        judged.waived = (stage == Stage::Used).then_some(Waiver::Approved);
        judged.approval = Some(ApprovalStep { code, stage });
        Ok(())
    }

    fn wait(
        &self,
        judged: &mut JudgedEvent,
        hold: Hold,
        watcher: &Watcher,
        length: Duration,
    ) -> io::Result<Stage> {
        let deadline = Instant::now() + length;
        let notice = Record {
            approval: Some(ApprovalStep { code: hold.code().to_owned(), stage: Stage::Held }),
            payload: json!({ "timeout_s": length.as_millis().div_ceil(1000) }),
            ..judged.to_record().follow_up("Hold")
        };
        if let Some(supervisor) = self.supervisor() {
            supervisor.on_hold(hold.code());
        }
        // The watcher hears of a hold through the journal, so without this record nobody would answer.
        if self.home().journal().append(&notice.seal()).is_ok() {
            while hold.is_waiting() && watcher.is_present() && Instant::now() < deadline {
                thread::sleep(POLL);
            }
        }
        Ok(match hold.end()? {
            Some(Answer::Approved | Answer::AlwaysAllowed) => Stage::Used,
            Some(Answer::Refused { reason }) => {
                judged.assessment.reason =
                    Some(wording::refused_by_person(judged.assessment.reason.as_deref(), reason.as_deref()));
                Stage::Stopped
            }
            None => Stage::Lapsed,
        })
    }

    /// A prompt is never held: its author is at the keyboard, and is better served by the reason.
    fn hold_length(&self, event: &Event, watcher: &Watcher, spent: Duration) -> Duration {
        if event.kind != EventKind::ToolCall {
            return Duration::ZERO;
        }
        let limit = self.time_limit.unwrap_or_else(|| self.hook_timeout(event).saturating_sub(HOST_MARGIN));
        self.home().defer_timeout().unwrap_or(watcher.patience).min(limit.saturating_sub(spent))
    }

    /// A host runs the tool when its hook times out, so an entry that set-up did not write gets no time.
    fn hook_timeout(&self, event: &Event) -> Duration {
        let owner = event.hook_owner();
        let is_foreign = Config::read(owner, &owner.folder(self.home().user()))
            .and_then(|config| config.installed())
            .is_ok_and(|hooks| !hooks.commands.is_empty() && hooks.gaps.contains(&event.name.as_str()));
        if is_foreign { Duration::ZERO } else { event.host.capabilities().hook_timeout }
    }

    /// Covers the whole call and what the person was told of it, so that a script which has been
    /// changed to do more harm is a new question.
    fn digest(&self, judged: &JudgedEvent) -> io::Result<CallDigest> {
        let mut input = judged.event.payload.get(call::INPUT).cloned();
        input.iter_mut().for_each(serde_json::Value::sort_all_objects);
        let input = input.unwrap_or_else(|| format!("{:?}", judged.event.actions).into());
        let findings = judged.judgement.findings();
        let mut stakes: Vec<_> = findings.iter().map(|finding| (&finding.rule, &finding.target)).collect();
        stakes.retain(|(rule, _)| *rule != RETRY_RULE);
        stakes.sort();
        stakes.dedup();
        // Sending a prompt also sends the refused ones that the host has kept.
        let own = self.prompt_digest(&judged.event)?;
        let kept = judged.secret_prompts.iter().filter(|kept| own.as_ref().is_some_and(|own| own != *kept));
        let directory = judged.directory.as_os_str().as_encoded_bytes();
        self.home().approvals().digest(&(
            &judged.event.tool,
            input,
            directory,
            stakes,
            kept.collect::<Vec<_>>(),
        ))
    }

    pub(crate) fn prompt_digest(&self, event: &Event) -> io::Result<Option<CallDigest>> {
        let text = call::subject(event).filter(|_| event.kind == EventKind::Prompt);
        text.map(|text| self.home().approvals().digest(&text)).transpose()
    }

    fn allow_entries_for(&self, judged: &JudgedEvent) -> Vec<AllowEntry> {
        let mut findings = judged.judgement.findings();
        let mut seen = HashSet::new();
        findings.retain(|finding| seen.insert((&finding.rule, &finding.target)));
        let is_lasting = findings.iter().all(|finding| !NEVER_STANDING.contains(&finding.rule.as_str()));
        if judged.event.kind != EventKind::ToolCall || !is_lasting || findings.len() > MAX_STANDING {
            return Vec::new();
        }
        let directory = judged.directory.canonicalize().unwrap_or_else(|_| judged.directory.clone());
        let workplace = self.workplace(&directory);
        let policy = self.home().policy(workplace).policy;
        if findings.iter().any(|finding| policy.project_demands(&finding.rule)) {
            return Vec::new();
        }
        let project = self.home().project(workplace).to_string_lossy().into_owned();
        findings
            .iter()
            .map(|finding| AllowEntry {
                rule: finding.rule.clone(),
                target: finding.target.clone(),
                project: project.clone(),
            })
            .collect()
    }
}

impl JudgedEvent {
    /// A denied call is never approved. A prompt is the person's own, so any refusal of it can be.
    fn is_approvable(&self) -> bool {
        let is_known = self.event.payload.get(call::INPUT).is_some() || !call::is_unread(&self.event.actions);
        self.waived.is_none()
            && match self.event.kind {
                EventKind::ToolCall => self.assessment.decision == Decision::Defer && is_known,
                EventKind::Prompt => {
                    self.assessment.decision >= Decision::Defer && !self.event.actions.is_empty()
                }
                EventKind::Stop | EventKind::ToolResult | EventKind::Lifecycle => false,
            }
    }
}
