//! Puts an ask to the person: uses their approval, holds the call for them, or leaves them a code.

use std::os::fd::AsFd as _;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use jiff::Timestamp;
use kingsentry_hosts::{Config, Event, EventKind};
use kingsentry_journal::{
    Answer, ApprovalStep, AskOutcome, CallDigest, Decision, Hold, Question, Recipient, Record, Stage, Stakes,
    Waiver, Watcher,
};
use kingsentry_judge::{AlwaysAllow, Judgement, Policy, Verdict};
use kingsentry_undo::Checkpoint;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use serde_json::json;

use crate::judged_event::JudgedEvent;
use crate::preview::Saved;
use crate::stakes::{AskingCall, RETRY_RULE};
use crate::{Delivery, Guard, Supervisor, call, contain, wording, worktree};

/// What is left of the host's timeout for starting up and for replying.
const HOST_MARGIN: Duration = Duration::from_secs(10);
/// Looking again after a hold has two steps, which together must fit that margin.
const LEAST_PATIENCE: Duration = Duration::from_secs(4);
const POLL: Duration = Duration::from_millis(20);
/// A person cannot weigh more entries than this at one click.
const MAX_STANDING: usize = 16;
/// Their targets say nothing of what a later call would do.
const NEVER_STANDING: [&str; 5] =
    ["sandbox.off", RETRY_RULE, "session.caution", "guard.unreadable", "files.unknown-target"];

impl Guard {
    /// For a hook, whose host reads the reply on standard output. A hold then ends when the host dies.
    #[must_use]
    pub fn replying_on_stdout(mut self) -> Self {
        self.is_caller_gone = is_stdout_closed;
        self
    }

    /// Any failure leaves the call refused.
    pub(crate) fn seek_approval(
        &self,
        judged: &mut JudgedEvent,
        checkpoint: &mut Option<Checkpoint>,
        started: Instant,
        may_hold: &dyn Fn() -> bool,
    ) {
        // Where the host asks the person itself, there is nothing to hold and no code to leave. Nor
        // can a person send a supervisor's prompt again.
        let is_supervisors = self.assignment.is_some() && judged.event.kind == EventKind::Prompt;
        while judged.is_approvable() && !judged.event.asks() && !is_supervisors {
            match self.ask(judged, checkpoint.as_ref(), started, may_hold) {
                Ok(None) => return,
                Ok(Some(changed)) => {
                    *judged = changed;
                    *checkpoint = self.save_before(judged, Delivery::Awaited);
                }
                Err(error) => return judged.problems.push(format!("cannot ask for approval: {error}")),
            }
        }
    }

    /// Returns the call as it is judged now, if it came to lose more or other things while it was held.
    fn ask(
        &self,
        judged: &mut JudgedEvent,
        checkpoint: Option<&Checkpoint>,
        started: Instant,
        may_hold: &dyn Fn() -> bool,
    ) -> io::Result<Option<JudgedEvent>> {
        let approvals = self.home().approvals();
        let question = self.question(judged, checkpoint, self.patience_left(&judged.event, started))?;
        let watcher = self.supervisor().map_or_else(|| approvals.watcher(), Supervisor::watcher);
        let watch = watcher.and_then(|watcher| {
            let length = self.hold_length(&judged.event, &watcher, started.elapsed());
            (!length.is_zero() && may_hold()).then_some((watcher, length))
        });
        if watch.is_none() && !judged.event.is_repeatable() {
            return Ok(None);
        }
        let (now, shown) = (Timestamp::now(), question.stakes.clone());
        let question = Question { hold_until: watch.as_ref().map(|(_, length)| now + *length), ..question };
        let (code, stage) = match (approvals.ask(question, now)?, watch) {
            (AskOutcome::Granted(code), _) => (code, Stage::Used),
            (AskOutcome::Offered(code), _) => (code, Stage::Offered),
            (AskOutcome::Held(hold), None) => (hold.code().to_owned(), Stage::Offered),
            (AskOutcome::Held(hold), Some((watcher, length))) => {
                let (code, stage) = (hold.code().to_owned(), self.wait(judged, hold, &watcher, length)?);
                if stage == Stage::Used
                    && let Some(changed) = self.changed_since(&shown, &judged.event, started)?
                {
                    self.supervisor().inspect(|supervisor| supervisor.on_void(&code));
                    return Ok(Some(changed));
                }
                (code, stage)
            }
        };
        judged.waived = (stage == Stage::Used).then_some(Waiver::Approved);
        judged.approval = Some(ApprovalStep { code, stage });
        Ok(None)
    }

    fn question(
        &self,
        judged: &JudgedEvent,
        checkpoint: Option<&Checkpoint>,
        patience: Duration,
    ) -> io::Result<Question> {
        let saved = match checkpoint {
            Some(checkpoint) => {
                Saved::AllBut(checkpoint.unsaved().into_iter().map(|(path, _)| path).collect())
            }
            None if judged.event.kind == EventKind::Prompt => Saved::Unknown,
            None => Saved::Nothing,
        };
        let recipient = self.assignment.as_ref().and_then(|assignment| {
            Some(Recipient { folder: assignment.endings.clone()?, turn: assignment.turn.clone()? })
        });
        let (record, secrets) = (judged.to_record().seal(), Arc::clone(&judged.secrets));
        self.examine(judged, patience, move |asking| {
            let AskingCall { guard, event, judgement, .. } = asking;
            let project = asking.project();
            let policy = guard.home().policy(&project).policy;
            let is_call = event.kind == EventKind::ToolCall;
            let entries = is_call.then(|| allow_entries(judgement, &project, &policy));
            let always_allow = entries
                .flatten()
                .filter(|entries| !entries.iter().any(|it| secrets.are_in_entry(it)))
                .unwrap_or_default();
            let mut preview = guard.preview_with(judgement, call::subject(event), &saved, &policy, &secrets);
            preview.always_allow = always_allow.iter().map(|entry| (&entry.covers()).into()).collect();
            Ok(Question {
                digest: asking.digest()?,
                exact_digest: asking.exact_digest()?,
                stakes: asking.stakes()?,
                subjects: asking.subjects(),
                record,
                preview,
                always_allow,
                recipient,
                hold_until: None,
            })
        })
    }

    /// The person may have gone on working while they were being asked.
    fn changed_since(
        &self,
        shown: &Stakes,
        event: &Arc<Event>,
        started: Instant,
    ) -> io::Result<Option<JudgedEvent>> {
        let patience = self.patience_left(event, started);
        let judged = self.answering_within(patience).assess(Arc::clone(event), Delivery::Awaited);
        let is_covered = judged.assessment.decision == Decision::Allow
            || self.examine(&judged, patience, AskingCall::stakes)?.is_subset(shown);
        Ok((!is_covered).then_some(judged))
    }

    /// For one of two steps that must both end before the caller gives up.
    fn patience_left(&self, event: &Event, started: Instant) -> Duration {
        let limit = self.time_to_reply(event);
        (limit.max(self.patience).saturating_sub(started.elapsed()) / 2)
            .min(self.patience)
            .max(LEAST_PATIENCE)
    }

    /// This reads files, and a disk that never answers must not keep the hook from replying.
    fn examine<T: Send + 'static>(
        &self,
        judged: &JudgedEvent,
        patience: Duration,
        work: impl FnOnce(&AskingCall) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        // Sending a prompt also sends the refused ones that the host has kept.
        let own = self.prompt_digest(&judged.event)?;
        let kept = judged.secret_prompts.iter().filter(|kept| own.as_ref().is_some_and(|own| own != *kept));
        let asking = AskingCall {
            guard: self.clone(),
            event: Arc::clone(&judged.event),
            directory: judged.directory.clone(),
            judgement: judged.judgement.clone(),
            kept_prompts: kept.cloned().collect(),
            digester: self.home().approvals().digester()?,
        };
        contain::within(patience, move || work(&asking))
            .map_err(|fault| io::Error::other(fault.to_string()))?
    }

    fn wait(
        &self,
        judged: &mut JudgedEvent,
        hold: Hold,
        watcher: &Watcher,
        length: Duration,
    ) -> io::Result<Stage> {
        let deadline = Instant::now() + length;
        let call = judged.to_record();
        let notice = Record {
            approval: Some(ApprovalStep { code: hold.code().to_owned(), stage: Stage::Held }),
            payload: json!({ "timeout_s": length.as_millis().div_ceil(1000) }),
            reason: call.reason.clone(),
            remark: call.remark.clone(),
            effects: call
                .effects
                .iter()
                .filter(|effect| effect.verdict() > Verdict::Allow)
                .cloned()
                .collect(),
            ..call.follow_up("Hold")
        };
        if let Some(supervisor) = self.supervisor() {
            supervisor.on_hold(hold.code());
        }
        // The watcher hears of a hold through the journal, so without this record nobody would answer.
        if self.home().journal().append(&notice.seal()).is_ok() {
            while hold.is_waiting()
                && watcher.is_present()
                && Instant::now() < deadline
                && !(self.is_caller_gone)()
            {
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
        let limit = self.time_to_reply(event);
        self.home().defer_timeout().unwrap_or(watcher.patience).min(limit.saturating_sub(spent))
    }

    fn time_to_reply(&self, event: &Event) -> Duration {
        self.time_limit.unwrap_or_else(|| self.hook_timeout(event).saturating_sub(HOST_MARGIN))
    }

    /// A host runs the tool when its hook times out, so an entry that set-up did not write gets no time.
    fn hook_timeout(&self, event: &Event) -> Duration {
        let owner = event.hook_owner();
        let is_foreign = Config::read(owner, &owner.folder(self.home().user()))
            .and_then(|config| config.installed())
            .is_ok_and(|hooks| !hooks.commands.is_empty() && hooks.gaps.contains(&event.name.as_str()));
        if is_foreign { Duration::ZERO } else { event.host.capabilities().hook_timeout }
    }

    pub(crate) fn prompt_digest(&self, event: &Event) -> io::Result<Option<CallDigest>> {
        let text = call::subject(event).filter(|_| event.kind == EventKind::Prompt);
        text.map(|text| self.home().approvals().digest(&text)).transpose()
    }
}

/// What would allow calls like this one for good. `None` unless every finding can be allowed so.
fn allow_entries(judgement: &Judgement, project: &Path, policy: &Policy) -> Option<Vec<AlwaysAllow>> {
    let project = worktree::main_checkout(project).unwrap_or_else(|| project.to_owned());
    let mut entries = Vec::new();
    for finding in judgement.findings_with_repeats() {
        let is_lasting =
            !NEVER_STANDING.contains(&finding.rule.as_str()) && !policy.project_demands(&finding.rule);
        let entry = judgement.entry_for(finding, &project).filter(|_| is_lasting)?;
        if !entries.contains(&entry) {
            entries.push(entry);
        }
        // An entry would show arguments that the journal withholds.
        let shows_secret = judgement.hides_arguments && entries.iter().any(|entry| entry.command.is_some());
        (entries.len() <= MAX_STANDING && !shows_secret).then_some(())?;
    }
    project.to_str().map(|_| entries)
}

/// A pipe or a socket says so when nobody is left at its other end.
fn is_stdout_closed() -> bool {
    let stdout = io::stdout();
    let mut watched = [PollFd::new(stdout.as_fd(), PollFlags::POLLOUT)];
    let _ = poll(&mut watched, PollTimeout::ZERO);
    watched
        .iter()
        .filter_map(PollFd::revents)
        .any(|news| news.intersects(PollFlags::POLLERR | PollFlags::POLLHUP))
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
