//! One turn: ready the workspace and the home, run the engine, commit, and say how it went.

mod attachments;
mod attempt;
mod check;
mod masked_stream;
pub(crate) mod prompt;
mod reporter;
mod set_up;
mod shell;

use std::fmt::Display;
use std::fs::File;
use std::sync::Arc;

use jiff::Timestamp;
use kingsentry_engines::{
    BadSchema, Mode, Prompt, Reply, Schema, TurnError, Workspace as EngineWorkspace, deny_rules,
};
use kingsentry_messages::{Message, turn as say};
use kingsentry_protocol::{
    Cause, Engine, Failure, FailureCategory, Finish, LeftOut, LeftOutReason, Outcome, Session as Scope,
    StructuredReply, Turn, TurnEvent, list_files,
};
use serde_json::Value;
use tokio::sync::{OwnedMutexGuard, watch};

use crate::agent_home::AgentHome;
use crate::daemon::Computer;
use crate::outbox::Outbox;
use crate::project::Project;
use crate::sessions::SessionConfig;
use crate::skills::Given;
use crate::workspace::{CommitContext, Workspace, WorkspaceError};
use crate::{blocking, undo, worktrees};

/// Why a turn must end early.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Halt {
    Ordered,
    /// The turn gets no result, so that the server gives its messages another one.
    Shutdown,
}

pub(crate) struct Runner {
    pub(crate) computer: Arc<Computer>,
    pub(crate) turn: Turn,
    pub(crate) outbox: Outbox,
    pub(crate) halt: watch::Receiver<Option<Halt>>,
    /// The agent had no other turn running when this one began.
    pub(crate) is_alone: bool,
}

/// All that a turn has made ready before its engine runs.
struct Prepared {
    engine: Engine,
    home: AgentHome,
    workspace: Workspace,
    /// The project's own, for the role.
    instructions: String,
    skills: Given,
    _lock: WorkspaceLock,
}

/// Keeps other writers, and the clean-up of worktrees, out of a workspace.
struct WorkspaceLock {
    _writer: OwnedMutexGuard<()>,
    _no_clean_up: Option<File>,
}

impl Runner {
    pub(crate) async fn run(self) -> Option<Finish> {
        let (outcome, memory) =
            if self.turn.cause == Cause::Check { (self.check().await, None) } else { self.work().await };
        let outcome = match outcome {
            Ok(outcome) => outcome,
            Err(_) if *self.halt.borrow() == Some(Halt::Shutdown) => return None,
            Err(TurnError::Stopped) => Outcome::Stopped,
            Err(TurnError::Failed(failure)) => Outcome::Failed { failure },
        };
        Some(Finish { run: self.turn.run, outcome, memory })
    }

    /// Also returns the agent's memory, if that has changed.
    async fn work(&self) -> (Result<Outcome, TurnError>, Option<String>) {
        let prepared = match self.prepare().await {
            Ok(prepared) => prepared,
            Err(error) => return (Err(error), None),
        };
        let start = Timestamp::now();
        let outcome = self.perform(&prepared).await;
        self.warn_of_loss(start).await;
        self.commit(&prepared.workspace, &outcome).await;
        // A check that cannot be looked up is asked for too, so that its run says why.
        if !matches!(self.check_command(&prepared.workspace), Ok(None)) {
            self.outbox.push(TurnEvent::CheckDue);
        }
        (outcome, prepared.home.memory().filter(|memory| *memory != self.turn.memory.text))
    }

    async fn prepare(&self) -> Result<Prepared, TurnError> {
        let Self { computer, turn, .. } = self;
        let engine = computer.offer.engine(turn.agent.engine).await?;
        // The agent's turns in other conversations furnish the same home.
        let furnishing = computer.places.writer(&computer.home.agent(&turn.agent.id)).lock_owned().await;
        AgentHome::follow_rename(&computer.home, computer.settings.workspace_root.as_deref(), turn)
            .map_err(unready)?;
        let home = AgentHome::create(&computer.home, &turn.agent.id).map_err(unready)?;
        let skills = computer.settings.skills.give(&computer.home, &home, &computer.offer).await;
        let synced = home.sync_memory(&turn.memory, self.is_alone);
        drop(furnishing);
        self.announce(engine, &skills);
        if let Some(snapshot) = skills.snapshot.clone() {
            self.outbox.push(TurnEvent::Skills { snapshot });
        }
        // If the server knows of no start, it takes a crash for a turn that never arrived.
        self.unless_halted(self.outbox.flushed()).await?;

        if let Err(error) = synced {
            self.outbox.warn(say::memory_not_updated(&error));
        }
        let (workspace, lock) = self.open_workspace().await?;
        let guard = computer.guard.clone();
        let (instructions, workspace) = blocking(move || (workspace.instructions(&guard), workspace)).await;
        Ok(Prepared { engine, home, workspace, instructions, skills, _lock: lock })
    }

    async fn open_workspace(&self) -> Result<(Workspace, WorkspaceLock), TurnError> {
        let Self { computer, turn, .. } = self;
        let plan = computer.places.plan(turn).map_err(unready)?;
        // Otherwise a merge or a discard could remove the worktree before this turn is its writer.
        let opening = self.unless_halted(computer.places.writer(&plan.state).lock_owned()).await?;
        // Git fails on a worktree that another git is still adding.
        let adding = match &plan.worktree {
            Some(_) => Some(
                self.unless_halted(computer.places.writer(&plan.folder.join(".git")).lock_owned()).await?,
            ),
            None => None,
        };
        let (shared_home, outbox) = (computer.home.clone(), self.outbox.clone());
        let opened = blocking(move || {
            let lock =
                plan.worktree.as_ref().map(|_| worktrees::hold_off_clean_up(&shared_home)).transpose()?;
            Ok::<_, WorkspaceError>((Workspace::open(&plan, &mut |warning| outbox.warn(warning))?, lock))
        });
        let (mut workspace, lock) = opened.await.map_err(unready)?;
        drop(adding);
        let writer = self.unless_halted(computer.places.writer(workspace.path()).lock_owned()).await?;
        drop(opening);
        if workspace.branch().is_some() && turn.job.is_some() {
            workspace = blocking(move || workspace.end_check().map(|()| workspace)).await.map_err(unready)?;
        }
        if workspace.needs_set_up() {
            workspace = self.set_up(workspace).await?;
        }
        Ok((workspace, WorkspaceLock { _writer: writer, _no_clean_up: lock }))
    }

    async fn perform(&self, prepared: &Prepared) -> Result<Outcome, TurnError> {
        let Self { computer, turn, .. } = self;
        let (agent, structure) = (&turn.agent, turn.agent.structured_reply.as_ref());
        let schema = structure.map(schema_of).transpose();
        let schema =
            schema.map_err(|error| failure(FailureCategory::InvalidReply, &say::invalid_schema(), &error))?;
        let images = attachments::fetch_all(&computer.client, &prepared.home, &turn.messages, &self.outbox);
        let mut prompt = Prompt { text: String::new(), images: self.unless_halted(images).await?, schema };
        let config = SessionConfig {
            engine: prepared.engine,
            mode: Mode::Conversation,
            home: prepared.home.root().to_owned(),
            workspace: Some(self.workspace_for_engine(prepared).await?),
            role: prompt::brief(turn, prepared),
            model: agent.model.clone(),
            reasoning_effort: agent.reasoning_effort.clone(),
        };
        // Two schedules can be due at once, and the second must not wait for a card of the first.
        let default_session = (turn.session == Scope::Default)
            .then(|| computer.places.writer(&prepared.home.root().join("default session")).try_lock_owned());
        let session = match &default_session {
            Some(Err(_)) => computer.sessions.one_off(config),
            _ => computer.sessions.resume(&agent.id, &turn.session, config).await,
        };
        let mut session = session.map_err(unready)?;

        self.outbox.continue_recap(turn.recap.clone().unwrap_or_default());
        let mut ending = self.attempt(prepared, &mut session, &mut prompt, turn.recap.is_some()).await;
        if let Err(TurnError::Failed(failure)) = &ending
            && matches!(failure.category, FailureCategory::Silence | FailureCategory::Session)
        {
            // Both have reset the session, so the one retry starts afresh.
            self.outbox.push(TurnEvent::AttemptFailed { failure: failure.clone() });
            self.announce(prepared.engine, &prepared.skills);
            let is_retry = turn.recap.is_some() || !self.outbox.recap().calls.is_empty();
            ending = self.attempt(prepared, &mut session, &mut prompt, is_retry).await;
        }
        match &ending {
            Ok(_) => session.saved.note_answered(&turn.session),
            Err(TurnError::Failed(failure)) if failure.category.is_temporary() => {
                session.saved.note_unanswered(turn.messages.last().map(|last| last.id.clone()));
            }
            Err(_) => {}
        }
        computer.sessions.keep(session).await;
        match &ending {
            Ok(_) => computer.offer.note(prepared.engine, None),
            Err(TurnError::Failed(failure)) => computer.offer.note(prepared.engine, Some(failure)),
            Err(TurnError::Stopped) => {}
        }
        ending.map(|reply| completed(reply, structure))
    }

    /// Read anew for each turn: an engine that stays is started again if a rule has changed.
    async fn workspace_for_engine(&self, prepared: &Prepared) -> Result<EngineWorkspace, Failure> {
        let (engine, workspace, outbox) = (prepared.engine, prepared.workspace.clone(), self.outbox.clone());
        let computer = Arc::clone(&self.computer);
        blocking(move || {
            let project = Project::of(&computer.home, workspace.origin()).map_err(unready)?;
            // Servers and hooks run the branch's code outside the sandbox, and variables hold keys.
            let project = if workspace.is_foreign() { Project::default() } else { project };
            let trusted =
                project.trusted_settings(engine, workspace.origin(), &computer.settings.environment);
            let trusted = trusted.inspect_err(|warning| outbox.warn(warning)).unwrap_or_default();
            let (deny_rules, git_folders) = (
                deny_rules(engine, &workspace.settings_folders(), &mut |warning| outbox.warn(warning)),
                workspace.git_folders().map_err(unready)?,
            );
            let git_excludes = workspace.write_git_excludes().map_err(unready)?;
            Ok(EngineWorkspace {
                folder: workspace.path().to_owned(),
                deny_rules,
                git_folders,
                git_excludes,
                trusted,
            })
        })
        .await
    }

    async fn warn_of_loss(&self, since: Timestamp) {
        let (guard, run) = (self.computer.guard.clone(), self.turn.run.clone());
        if let Some(warning) = blocking(move || undo::loss_warning(&guard, &run, since)).await {
            self.outbox.warn(warning);
        }
    }

    /// Also after a failure or a stop: what was done until then is work too.
    async fn commit(&self, workspace: &Workspace, outcome: &Result<Outcome, TurnError>) {
        if workspace.branch().is_none() {
            return;
        }
        let reply = if let Ok(Outcome::Completed { text, .. }) = outcome { Some(text.clone()) } else { None };
        let context = CommitContext { agent: self.turn.agent.id.clone(), reply };
        let (mut workspace, guard) = (workspace.clone(), self.computer.guard.clone());
        match blocking(move || workspace.commit(&guard, Some(&context))).await {
            Ok(left_out) => {
                for warning in left_out_warnings(left_out) {
                    self.outbox.warn(warning);
                }
            }
            Err(error) => self.outbox.warn(say::not_committed(&error)),
        }
    }

    fn announce(&self, engine: Engine, skills: &Given) {
        self.outbox.push(TurnEvent::Started {
            engine,
            model: self.turn.agent.model.clone(),
            skill_snapshot: skills.snapshot.as_ref().map(|snapshot| snapshot.id.clone()),
        });
    }

    async fn halted(&self) {
        let mut halt = self.halt.clone();
        tokio::select! {
            _ = halt.wait_for(Option::is_some) => {}
            () = self.outbox.closed() => {}
        }
    }

    async fn unless_halted<T>(&self, work: impl Future<Output = T>) -> Result<T, TurnError> {
        tokio::select! {
            biased;
            () = self.halted() => Err(TurnError::Stopped),
            done = work => Ok(done),
        }
    }
}

/// What the set-up command made is no news, and is only listed with the diff.
fn left_out_warnings(mut left_out: Vec<LeftOut>) -> Vec<Message> {
    left_out.sort_by_key(|file| file.reason);
    let warning = |files: &[LeftOut]| {
        let what = match files.first()?.reason {
            LeftOutReason::Secret => say::secret_files(),
            LeftOutReason::Ignored => say::ignored_files(),
            LeftOutReason::TooLarge => say::large_files(),
            LeftOutReason::Repository => say::repositories(),
            LeftOutReason::Filtered => say::filtered_files(),
            LeftOutReason::Submodule => say::submodule_changes(),
            LeftOutReason::SetUp => return None,
        };
        let paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
        Some(say::left_out(&what, list_files(&paths)))
    };
    left_out.chunk_by(|one, next| one.reason == next.reason).filter_map(warning).collect()
}

fn schema_of(structure: &StructuredReply) -> Result<Schema, BadSchema> {
    let schema = Schema::new(structure.output_schema.clone())?;
    Ok(if structure.data_is_best_effort { schema.needing_only_body(structure) } else { schema })
}

fn completed(reply: Reply, structure: Option<&StructuredReply>) -> Outcome {
    let Some((structure, value)) = structure.zip(reply.structured) else {
        return Outcome::Completed { text: reply.text, data: None };
    };
    let Some(text) = value.get(&structure.body_field).and_then(Value::as_str) else {
        let cause = say::no_text(format!("{:?}", structure.body_field));
        return Outcome::Failed { failure: failure(FailureCategory::InvalidReply, &say::no_body(), &cause) };
    };
    Outcome::Completed {
        text: structure.without_stray_data(text).to_owned(),
        data: structure.data_field.as_ref().and_then(|field| value.get(field).cloned()),
    }
}

pub(crate) fn failure(category: FailureCategory, summary: &Message, detail: &dyn Display) -> Failure {
    let detail = Message::in_each(|language| kingsentry_journal::seal_text(language.display(detail)));
    Failure::new(category, summary).with_detail(&detail)
}

fn unready(cause: impl Display) -> Failure {
    failure(FailureCategory::Workspace, &say::unready(), &cause)
}
