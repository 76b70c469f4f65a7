//! One engine session: its turns, its process and its id.

use kingsentry_messages::turn as say;
use kingsentry_protocol::{Engine, Failure, FailureCategory, TurnEvent, Usage};

use crate::adapter::{self, Request};
use crate::attempt::{Cut, Live};
use crate::failure::Fault;
use crate::session_note::SessionNote;
use crate::transcript::Transcript;
use crate::{Control, Event, Launch, Mode, ProcessTree, Prompt, Reply, TurnError, advise, guard};

const MAX_ID_BYTES: usize = 128;

/// The engine starts with the first turn, and again whenever it has to. Dropping the session, or a
/// turn's future, kills it.
pub struct Session {
    launch: Launch,
    tree: ProcessTree,
    id: Option<String>,
    /// All that the session has used, unless it began elsewhere.
    used: Option<Usage>,
    /// Whether the session is known to have the launch's instructions.
    is_instructed: bool,
    live: Option<Live>,
}

impl Session {
    /// `resume` is an id from an earlier [`Event::Session`] of the same engine and home. One that no
    /// engine could have given is ignored, and so is one whose session cannot move to the launch's workspace.
    pub fn new(launch: Launch, resume: Option<String>) -> Self {
        let id = resume.map(|id| id.trim().to_owned()).filter(|id| is_id(id) && can_resume(&launch, id));
        let is_instructed = id.as_ref().is_some_and(|id| {
            SessionNote::of_role(id, &launch.scratch).read().as_ref() == Some(&launch.role)
        });
        let used = id.is_none().then(Usage::default);
        Self { launch, tree: ProcessTree::fresh(), id, used, is_instructed, live: None }
    }

    /// For a resumed session: what [`Session::used`] last said. `codex exec` cannot do without it.
    #[must_use]
    pub fn having_used(self, used: Option<Usage>) -> Self {
        Self { used: self.used.or(used), ..self }
    }

    pub fn used(&self) -> Option<Usage> {
        self.used
    }

    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    /// Record it before the first turn, and call [`ProcessTree::end`] after a crash.
    pub fn tree(&self) -> ProcessTree {
        self.tree
    }

    /// What to store after each turn, failed or not. It is `None` again after a failure that resets
    /// the session, and the next turn then starts a new one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Whether an engine is running, ready for the next turn.
    pub fn is_warm(&self) -> bool {
        self.live.is_some()
    }

    /// Runs one turn. After an error, none of the engine's processes is left. Nothing is tried
    /// again, except that a reply which does not fit the schema gets one repair.
    pub async fn turn(
        &mut self,
        prompt: &Prompt,
        control: &Control,
        mut on_event: impl FnMut(Event) + Send,
    ) -> Result<Reply, TurnError> {
        let engine = self.launch.engine;
        if let Some(effort) = self.launch.reasoning_effort().filter(|_| engine != Engine::Grok) {
            let text = say::effort_ignored(effort, &engine);
            on_event(Event::Turn(TurnEvent::warning(&text)));
        }
        let first = self.attempt(prompt, control, &mut on_event).await?;
        let Some(schema) = &prompt.schema else {
            return Ok(Reply { text: first.text, structured: None, usage: first.usage });
        };
        let complaint = match schema.check(first.structured, &first.text) {
            Ok(value) => return Ok(Reply { text: first.text, structured: Some(value), usage: first.usage }),
            Err(complaint) => complaint,
        };

        let text = say::repair_asked();
        on_event(Event::Turn(TurnEvent::warning(&text)));
        let text = format!(
            "Your reply does not fit the required JSON Schema.\n{complaint}\n\
             Do no further work. Give the reply again, as JSON that fits."
        );
        let repair = Prompt { text, images: Vec::new(), schema: prompt.schema.clone() };
        let mut usage = first.usage;
        let mut salvaged = schema.salvage(&first.text);
        let failure = match self.attempt(&repair, control, &mut on_event).await {
            Ok(Transcript { text, structured, usage: more, .. }) => {
                usage += more;
                match schema.check(structured, &text) {
                    Ok(value) => return Ok(Reply { text, structured: Some(value), usage }),
                    Err(complaint) => {
                        salvaged = salvaged.or_else(|| schema.salvage(&text));
                        self.rest().await;
                        self.fail(&Fault::new(FailureCategory::InvalidReply, &complaint))
                    }
                }
            }
            Err(TurnError::Failed(failure)) => failure,
            Err(stopped) => return Err(stopped),
        };
        Ok(Reply { structured: Some(salvaged.ok_or(failure)?), text: first.text, usage })
    }

    /// Ends the engine and all that it started. The id stays good for a resume.
    pub async fn close(mut self) {
        self.rest().await;
    }

    async fn rest(&mut self) {
        if let Some(live) = self.live.take() {
            live.close().await;
        }
    }

    async fn attempt(
        &mut self,
        prompt: &Prompt,
        control: &Control,
        on_event: &mut (impl FnMut(Event) + Send),
    ) -> Result<Transcript, TurnError> {
        if let Err(refusal) = self.may_begin(control).await {
            self.rest().await;
            return Err(refusal);
        }
        let instructions = self.launch.role.clone();
        let has_nothing_to_tell = self.is_instructed || (self.id.is_none() && instructions.is_empty());
        let request = Request { prompt, untold: (!has_nothing_to_tell).then_some(&instructions) };
        if let Some(told) = self.told().filter(|_| !self.is_instructed) {
            // If this attempt fails, nobody knows which instructions the session has.
            told.remove();
        }
        if !self.live.as_mut().is_some_and(|live| live.can_take(prompt)) {
            self.rest().await;
        }
        let start = || Live::start(&self.launch, self.tree, self.id.as_deref(), self.used, request);
        let live = self.live.take().map_or_else(start, Ok).map_err(|fault| self.fail(&fault))?;

        let mut transcript = Transcript::of(prompt);
        let mut pass_on = |event| match &event {
            Event::Session(id) if !is_id(id) || self.id.as_ref() == Some(id) => {}
            Event::Session(id) => {
                self.id = Some(id.clone());
                if !adapter::of(self.launch.engine).can_change_directory() {
                    let directory = self.launch.directory().to_string_lossy();
                    SessionNote::of_directory(id, &self.launch.scratch).write(&directory);
                }
                on_event(event);
            }
            Event::Turn(_) => on_event(event),
        };
        let outcome = live.attempt(&self.launch, request, &mut transcript, control, &mut pass_on).await;
        if let Some(used) = &mut self.used {
            *used += transcript.usage;
        }
        self.live = outcome.map_err(|cut| match cut {
            Cut::Stopped => TurnError::Stopped,
            Cut::Failed(fault) => self.fail(&fault).into(),
        })?;
        if let Some(told) =
            self.told().filter(|_| !self.is_instructed && self.launch.mode != Mode::WithoutTools)
        {
            told.write(&instructions);
        }
        self.is_instructed = true;
        Ok(transcript)
    }

    async fn may_begin(&mut self, control: &Control) -> Result<(), TurnError> {
        let Launch { engine, environment, .. } = &self.launch;
        if control.watch().borrow().stop {
            return Err(TurnError::Stopped);
        }
        // The guard's program is also the shell of its hooks, and it passes a prompt whose hook cannot start.
        if *engine == Engine::Copilot && !self.launch.guard.launcher.lasting_program().exists() {
            return Err(advise(*engine, FailureCategory::Guard, &say::guard_is_missing(), environment).into());
        }
        Ok(guard::check_installed(*engine, environment).await?)
    }

    fn fail(&mut self, fault: &Fault) -> Failure {
        let resets = match fault.category {
            FailureCategory::Context | FailureCategory::Session | FailureCategory::Silence => true,
            // Kimi Code keeps a refused prompt, and would send it along with the next.
            FailureCategory::Guard => self.launch.engine == Engine::Kimi,
            _ => false,
        };
        if resets {
            self.told().inspect(SessionNote::remove);
            (self.id, self.used, self.is_instructed) = (None, Some(Usage::default()), false);
        }
        let failure = advise(self.launch.engine, fault.category, &fault.detail, &self.launch.environment);
        Failure { retry_at: fault.retry_at, ..failure }
    }

    fn told(&self) -> Option<SessionNote> {
        self.id.as_ref().map(|id| SessionNote::of_role(id, &self.launch.scratch))
    }
}

/// A session without a note is one of 0.2.0's, which began in the agent's home.
fn can_resume(launch: &Launch, id: &str) -> bool {
    let began_in =
        || SessionNote::of_directory(id, &launch.scratch).read().map_or(launch.home.clone(), Into::into);
    adapter::of(launch.engine).can_change_directory() || began_in() == launch.directory()
}

/// An id goes into arguments and file names.
fn is_id(id: &str) -> bool {
    id.len() <= MAX_ID_BYTES
        && id.starts_with(|first: char| first.is_ascii_alphanumeric())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
