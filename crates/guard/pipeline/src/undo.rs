//! A checkpoint before each call that may lose work, and a look at what the call left.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kingsentry_hosts::{Event, EventKind};
use kingsentry_journal::{Decision, MAX_LISTED, Record, UntoldFinding, Waiver};
use kingsentry_judge::{
    Effect, Fact, Judgement, Layer, Operation, Policy, Region, Reversible, Risk, Ruling, Verdict,
};
use kingsentry_messages::{Message, undo};
use kingsentry_undo::{Call, Checkpoint, Limits, Loss, Plan, Restored, Scope, Store, shown};
use serde_json::json;

use crate::assessment::Assessment;
use crate::judged_event::JudgedEvent;
use crate::{Delivery, Guard, Home, LoadedPolicy, Supervisor, call, contain};

const LOSS_RULE: &str = "files.unsaved";
/// How many lost paths a sentence names.
const NAMED: usize = 8;
const SUBJECT_CHARACTERS: usize = 200;
const MEGABYTE: u64 = 1 << 20;

impl Home {
    /// The checkpoints, and whether the person's policy lets new ones be taken.
    pub fn checkpoints(&self) -> (Store, bool) {
        self.checkpoints_under(&self.personal_policy())
    }

    fn personal_policy(&self) -> Policy {
        let mut loaded = LoadedPolicy::default();
        loaded.add(Layer::Personal, &self.policy_file(), self.user(), self.user());
        loaded.policy
    }

    fn checkpoints_under(&self, policy: &Policy) -> (Store, bool) {
        let (wanted, usual) = (policy.undo(), Limits::default());
        let bytes = |megabytes: NonZeroU32| u64::from(megabytes.get()) * MEGABYTE;
        let limits = Limits {
            file_bytes: wanted.max_file_mb.map_or(usual.file_bytes, bytes),
            total_bytes: wanted.max_total_mb.map_or(usual.total_bytes, bytes),
            age: wanted.keep_days.map_or(usual.age, |days| Duration::from_hours(24) * days.get()),
            ..usual
        };
        (Store::new(self.state(), self.user(), limits), wanted.enabled != Some(false))
    }

    /// Carries out what the person has decided, and records it. `by` names them where there are several.
    pub fn restore(&self, plan: Plan, by: Option<&str>) -> kingsentry_undo::Result<Restored> {
        let last = plan.calls.last();
        let steps: Vec<_> = plan.calls.iter().map(|call| &call.id).collect();
        let record = Record {
            session: last.map(|call| call.session.clone()).unwrap_or_default(),
            directory: plan.project.to_string_lossy().into_owned(),
            command: last.map(|call| format!("clawsentry undo {}", call.short_id())),
            payload: json!({ "steps": steps, "by": by }),
            ..Record::own("Restore")
        };
        let restored = self.checkpoints().0.restore(plan, call_of(&record))?;
        self.note(record);
        Ok(restored)
    }

    /// Raises the alert, and leaves the news for the end of the agent's turn.
    fn report(&self, Loss { call, project, changes }: &Loss, relay: Option<&dyn Supervisor>) {
        let mut paths: Vec<_> = changes.iter().take(NAMED).map(|it| shown(&it.path, project)).collect();
        paths.extend((changes.len() > NAMED).then(|| "…".to_owned()));
        let harm = undo::destroyed(changes.len(), paths.join(", "));
        let saved = changes.iter().filter(|change| change.before.skip().is_none()).count();
        let way_back = match changes.len() - saved {
            0 => undo::way_back(call.short_id()),
            unsaved => undo::partial_way_back(call.short_id(), unsaved),
        };
        let text = format!("`{}` {harm}. {way_back}", call.subject);
        let ruling = Ruling {
            rule: LOSS_RULE.to_owned(),
            verdict: Verdict::Ask,
            risk: Risk::High,
            safer: way_back.to_string(),
            advice: Some(way_back),
        };
        let effect = Effect {
            summary: harm.to_string(),
            message: Some(harm),
            ruling: Some(ruling),
            ..Effect::default()
        };
        let record = Record {
            relayed: relay.is_some(),
            host: call.host.clone(),
            session: call.session.clone(),
            directory: project.to_string_lossy().into_owned(),
            command: Some(call.subject.clone()),
            risk_level: Risk::High,
            rules: vec![LOSS_RULE.to_owned()],
            reason: Some(text.clone()),
            effects: vec![effect],
            payload: json!({ "step": call.id }),
            ..Record::own("Loss")
        };
        if let Some(supervisor) = relay {
            supervisor.on_loss(record.clone().seal());
        }
        self.note(record);
        if !call.session.is_empty() {
            let text =
                format!("Work was lost: {text} Only the user can run that. Do not make the files anew.");
            let finding = UntoldFinding { rule: LOSS_RULE.to_owned(), risk: Risk::High, text };
            let _ = self.sessions().session(&call.session).update(|state| state.add_untold(finding));
        }
    }
}

impl Guard {
    /// Saves what the call may change. A loss that could not be saved becomes a finding.
    pub(crate) fn save_before(&self, judged: &mut JudgedEvent, delivery: Delivery) -> Option<Checkpoint> {
        let is_refused = judged.assessment.decision == Decision::Block && judged.waived.is_none();
        if judged.event.kind != EventKind::ToolCall || delivery == Delivery::Unheard || is_refused {
            return None;
        }
        let asks = judged.assessment.decision == Decision::Defer;
        judged.reversible = asks.then_some(Reversible::No);
        let (project, scope) = self.scope_of(judged)?;
        let store = self.store(judged.sandboxing.policy())?;
        let taken = take(&store, &project, scope.clone(), judged);
        let unsaved: Vec<_> = match &taken {
            Ok(checkpoint) => {
                checkpoint.unsaved().into_iter().map(|(path, why)| (path, why.message())).collect()
            }
            Err(cause) => {
                let history = scope.loses_history.then(|| project.join(".git"));
                scope.at_risk.into_iter().chain(history).map(|path| (path, cause.clone())).collect()
            }
        };
        if !unsaved.is_empty() {
            self.object_to(unsaved, judged);
        }
        if taken.is_ok() && judged.assessment.decision == Decision::Defer {
            judged.reversible = judged.judgement.reversible().or(Some(Reversible::Partly));
        }
        taken.ok()
    }

    /// The checkpoint of a call that may now run, also after a yes in the host's own dialog.
    pub(crate) fn keep_if_running(
        &self,
        judged: &mut JudgedEvent,
        checkpoint: Checkpoint,
    ) -> Option<Checkpoint> {
        if judged.waived != Some(Waiver::Approved) {
            return judged.may_run().then_some(checkpoint);
        }
        // The person may have gone on working while the call was held.
        let (project, scope) = self.scope_of(judged)?;
        Some(take(&self.store(judged.sandboxing.policy())?, &project, scope, judged).unwrap_or(checkpoint))
    }

    /// Begins the step of a call, or finishes it at its result.
    pub(crate) fn record_step(&self, event: &Event, record: &Record, checkpoint: Option<Checkpoint>) {
        let key = || call::key(event).as_str().to_owned();
        if let Some(checkpoint) = checkpoint {
            let turn = self.assignment.as_ref().and_then(|assignment| assignment.turn.clone());
            let (call, key) = (Call { session: event.session.clone(), turn, ..call_of(record) }, key());
            self.attempt(event, move |store, _| store.begin(checkpoint, call, &key));
        } else if event.kind == EventKind::ToolResult {
            let (session, key, relay) = (event.session.clone(), key(), self.relay());
            if Store::is_running(self.home().state(), &session, &key) {
                self.attempt(event, move |store, home| {
                    store.finish(&session, &key, |loss| home.report(&loss, relay.as_deref()))
                });
            }
        }
    }

    /// Results come late or never, so the end of a turn and the next prompt finish what is left.
    pub(crate) fn finish_turn(&self, event: &Event) {
        let is_prompt = event.kind == EventKind::Prompt;
        if is_prompt || event.kind == EventKind::Stop {
            let (session, relay) = (event.session.clone(), self.relay());
            self.attempt(event, move |store, home| {
                let report = |loss| home.report(&loss, relay.as_deref());
                if is_prompt {
                    store.begin_turn(&session, report)
                } else {
                    store.finish_all(&session, report)
                }
            });
        }
    }

    /// `None` if the person has turned checkpoints off.
    pub(crate) fn store(&self, policy: &Policy) -> Option<Store> {
        let (store, is_on) = self.home().checkpoints_under(policy);
        let guarded = self.assignment.iter().flat_map(|assignment| assignment.guarded.iter().cloned());
        let time = self.time_limit.map_or(Duration::MAX, |limit| limit / 4).min(store.limits().time);
        is_on.then(|| store.excluding(guarded).within(time))
    }

    fn scope_of(&self, judged: &JudgedEvent) -> Option<(PathBuf, Scope)> {
        let project = || self.home().project(self.workplace(&judged.directory));
        let mut scope = scope_from(&judged.judgement, project);
        // With a rewrite it was the new command that was judged, and a waiver lets the old one run.
        scope.is_unread |=
            judged.is_unjudged || (judged.judgement.rewrite.is_some() && judged.waived.is_some());
        (!scope.is_empty()).then(|| (project(), scope))
    }

    fn object_to(&self, unsaved: Vec<(PathBuf, Message)>, judged: &mut JudgedEvent) {
        let policy = judged.sandboxing.policy();
        for (path, cause) in unsaved.into_iter().take(MAX_LISTED) {
            judged.judgement.add_unsaved(&path, cause, policy);
        }
        judged.assessment = Assessment::of(&judged.judgement);
        judged.waived = self.waiver(judged.assessment.decision, policy.observes_only());
    }

    /// For work that has no verdict to change. Its failure gets a record of its own.
    fn attempt(
        &self,
        event: &Event,
        work: impl FnOnce(&Store, &Home) -> kingsentry_undo::Result<()> + Send + 'static,
    ) {
        let home = self.home().clone();
        let done = self
            .store(&home.personal_policy())
            .map(|store| contained(&store, move |store| work(store, &home)));
        if let Some(Err(cause)) = done {
            self.home().note(Record {
                session: event.session.clone(),
                problems: vec![undo::checkpoint_failed(cause).to_string()],
                ..Record::own("CheckpointFailed")
            });
        }
    }
}

fn take(
    store: &Store,
    project: &Path,
    scope: Scope,
    judged: &mut JudgedEvent,
) -> Result<Checkpoint, Message> {
    let folder = project.to_owned();
    let taken = contained(store, move |store| store.checkpoint(&folder, scope));
    if let Some(cause) = taken.as_ref().map_or_else(|cause| Some(cause.clone()), Checkpoint::failure) {
        judged.problems.push(undo::checkpoint_failed(cause.clone()).to_string());
        store.note_failure(project, cause);
    }
    taken
}

/// A disk that never answers must not keep the hook from replying. The store is safe to abandon.
fn contained<T: Send + 'static>(
    store: &Store,
    work: impl FnOnce(&Store) -> kingsentry_undo::Result<T> + Send + 'static,
) -> Result<T, Message> {
    let (patience, store) = (store.limits().time * 3, store.clone());
    match contain::within(patience, move || work(&store)) {
        Ok(done) => done.map_err(|error| error.message()),
        Err(fault) => Err(undo::system_error(fault.to_string())),
    }
}

fn scope_from(judgement: &Judgement, project: impl Fn() -> PathBuf) -> Scope {
    let mut scope = Scope {
        is_unread: judgement.runs_unread_code(),
        loses_history: judgement.loses_history(),
        at_risk: judgement.losses().map(|loss| loss.path.clone()).collect(),
        claimed: judgement.claims.iter().map(|claim| claim.0.clone()).collect(),
        ..Scope::default()
    };
    let is_inside = |path: &Path| {
        let project = project();
        path.starts_with(project.canonicalize().unwrap_or(project))
    };
    for fact in judgement.facts() {
        match fact {
            Fact::Change(change) if change.region == Region::Scratch => {}
            Fact::Change(change) if change.operation == Operation::MakeFolder && change.path.exists() => {}
            // A worktree is of use only as a whole, and the project's checkpoint has its git folder alone.
            Fact::Change(change)
                if change.operation == Operation::Delete
                    && change.path.join(".git").is_file()
                    && !is_inside(&change.path) =>
            {
                scope.at_risk.push(change.path.clone());
            }
            Fact::Change(change) => scope.changed.push(change.path.clone()),
            Fact::ChangeRepository { root } => {
                if is_inside(root) {
                    scope.changes_git = true;
                } else if scope.loses_history {
                    scope.at_risk.push(root.clone());
                }
            }
            _ => {}
        }
    }
    scope
}

fn call_of(record: &Record) -> Call {
    let tool = record.tool.as_deref().filter(|tool| *tool != "bash");
    let words: Vec<_> = tool.into_iter().chain(record.command.as_deref()).collect();
    Call {
        id: record.id.clone(),
        time: record.time,
        host: record.host.clone(),
        session: record.session.clone(),
        turn: None,
        subject: words.join(" ").chars().take(SUBJECT_CHARACTERS).collect(),
    }
}
