//! The way from an event to a reply and a record.

use std::cell::OnceCell;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, io};

use kingsentry_hosts::program::{GUARD, TOOLS};
use kingsentry_hosts::{Event, EventKind, Reply};
use kingsentry_journal::{Decision, Sealed, Session, SessionState, Waiver};
use kingsentry_judge::{Action, Judgement, Memory, Policy, Request, ShellDialect};
use kingsentry_probe::SystemProbe;

use crate::assessment::Assessment;
use crate::contain::{self, Fault};
use crate::judge_input::JudgeInput;
use crate::judged_event::JudgedEvent;
use crate::sandbox::Sandboxing;
use crate::withholding::Withholding;
use crate::{Assignment, Home, wording};

/// Far above what judging takes, and well inside the 30 seconds that hosts wait by default.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Debug, Clone)]
pub struct Guard {
    home: Home,
    /// The state folder and the guard's programs.
    pub(crate) own_paths: Vec<PathBuf>,
    pub(crate) assignment: Option<Assignment>,
    pub(crate) judge: fn(Request<'_>) -> Judgement,
    pub(crate) probe: fn() -> SystemProbe,
    pub(crate) patience: Duration,
    /// How soon the caller needs its reply. A hook has until its host's timeout.
    pub(crate) time_limit: Option<Duration>,
    pub(crate) is_caller_gone: fn() -> bool,
}

/// Whether anyone will act on the reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Awaited,
    /// The host has gone on already, so a verdict is only observed.
    Unheard,
}

#[derive(Debug)]
pub struct Outcome {
    pub reply: Reply,
    pub record: Sealed,
    /// Whether the record reached the journal. The reply holds either way.
    pub recorded: io::Result<()>,
}

impl Guard {
    pub fn new(home: Home) -> Self {
        let mut own_paths = vec![home.state().to_owned()];
        if let Ok(running) = env::current_exe() {
            own_paths.extend([GUARD, TOOLS].map(|name| running.with_file_name(name)));
            own_paths.push(running);
        }
        Self {
            home,
            own_paths,
            assignment: None,
            judge: kingsentry_judge::judge,
            probe: SystemProbe::start,
            patience: PATIENCE,
            time_limit: None,
            is_caller_gone: || false,
        }
    }

    /// A guard whose [`Self::handle`] gives up judging, and holding an ask for the person, once
    /// `limit` has passed. An ask that nobody approved in time comes back as [`Reply::Ask`].
    #[must_use]
    pub fn answering_within(&self, limit: Duration) -> Self {
        Self { patience: self.patience.min(limit), time_limit: Some(limit), ..self.clone() }
    }

    /// For calls from another process, whose variables are not ours and may hold anything.
    #[must_use]
    pub fn without_environment(self) -> Self {
        Self { probe: SystemProbe::without_environment, ..self }
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn own_paths(&self) -> &[PathBuf] {
        &self.own_paths
    }

    /// Judges an event, brings its session up to date and adds one record to the journal.
    /// While a person is watching, an ask blocks until they answer or the time is up.
    pub fn handle(&self, event: Arc<Event>, delivery: Delivery) -> Outcome {
        self.handle_with(event, delivery, &|| true)
    }

    /// As [`Self::handle`], for a caller that has other work to hand on before a call is held.
    pub fn handle_with(&self, event: Arc<Event>, delivery: Delivery, may_hold: &dyn Fn() -> bool) -> Outcome {
        let started = Instant::now();
        self.finish_turn(&event);
        let mut judged = self.mask(self.assess(event, delivery), delivery);
        let mut checkpoint = self.save_before(&mut judged, delivery);
        self.seek_approval(&mut judged, &mut checkpoint, started, may_hold);
        let checkpoint = checkpoint.and_then(|checkpoint| self.keep_if_running(&mut judged, checkpoint));
        self.confine(&mut judged);
        self.note_shown_secret(&judged);
        let event = Arc::clone(&judged.event);
        let outcome = self.conclude(judged);
        self.record_step(&event, &outcome.record, checkpoint);
        outcome
    }

    /// Judges `actions` as the first call of a session in `directory`, in the person's own shell.
    /// Changes nothing.
    pub fn explain(
        &self,
        actions: Vec<Action>,
        directory: &Path,
        policy: &Policy,
    ) -> Result<Judgement, Fault> {
        let input = JudgeInput {
            guard: self.clone(),
            directory: directory.to_owned(),
            policy: policy.clone(),
            memory: Memory::default(),
            session: None,
            shell: env::var("SHELL").map(|shell| ShellDialect::of(&shell)).unwrap_or_default(),
            store: OnceCell::new(),
        };
        contain::within(self.patience, move || input.judge(&actions))
    }

    pub(crate) fn assess(&self, event: Arc<Event>, delivery: Delivery) -> JudgedEvent {
        let directory = self.directory_of(&event);
        let loaded = self.home.policy(self.workplace(&directory));
        let is_observing = loaded.policy.observes_only() || delivery == Delivery::Unheard;
        let mut problems: Vec<_> = loaded.problems.iter().map(ToString::to_string).collect();

        // Calls that name no session have nothing to do with each other.
        let session = (!event.session.is_empty()).then(|| self.home.sessions().session(&event.session));
        let state = session.as_ref().map(Session::state).unwrap_or_default();
        let sandboxing = Sandboxing::new(loaded.policy.clone(), is_observing);
        let input = JudgeInput {
            guard: self.clone(),
            directory: directory.clone(),
            policy: loaded.policy,
            memory: state.memory.clone(),
            session: session.clone(),
            shell: event.host.shell(),
            store: OnceCell::new(),
        };
        let judging = (!event.actions.is_empty() || event.tool.is_some()).then(|| {
            let event = Arc::clone(&event);
            contain::start(self.patience, move || judge_event(&event, &input))
        });
        // This thread would only wait.
        let secrets = self.secrets_for(&directory);
        let output_holds_value = event.output().is_some_and(|text| !secrets.in_output(text).is_empty());
        let nothing_to_judge = || Ok((Judgement::default(), Withholding::Nothing));
        let (judgement, withholding, fault) = match judging.map_or_else(nothing_to_judge, |wait| wait()) {
            Ok((judgement, withholding)) => (judgement, withholding, None),
            Err(fault) => (Judgement::default(), Withholding::unknown(&event), Some(fault)),
        };
        problems.extend(fault.as_ref().map(Fault::to_string));

        let assessment = assessment_of(&event, &judgement, fault.as_ref(), &state);
        let waived = self.waiver(assessment.decision, is_observing);
        let is_telling = event.kind == EventKind::Stop && assessment.decision != Decision::Allow;
        let telling = if is_telling { state.untold().to_vec() } else { Vec::new() };
        JudgedEvent {
            secrets,
            output_holds_value,
            event,
            directory,
            session,
            judgement,
            withholding,
            assessment,
            waived,
            approval: None,
            telling,
            secret_prompts: state.secret_prompts,
            sandboxing,
            is_relayed: self.relay().is_some(),
            problems,
            is_unjudged: fault.is_some(),
            reversible: None,
            replacement: None,
        }
    }

    pub(crate) fn waiver(&self, decision: Decision, is_observing: bool) -> Option<Waiver> {
        match decision {
            Decision::Allow => None,
            _ if is_observing => Some(Waiver::Observed),
            _ => self.home.paused().map(|_| Waiver::Paused),
        }
    }

    fn conclude(&self, mut judged: JudgedEvent) -> Outcome {
        let mut kept_prompt = Ok(None);
        if judged.taints_session() {
            kept_prompt = self.prompt_digest(&judged.event);
            judged.assessment.reason =
                judged.assessment.reason.map(|reason| format!("{reason} {}", wording::SECRET_STAYS));
        }
        let reply = judged.masked(judged.final_reply());
        if let Err(error) = kept_prompt.and_then(|prompt| judged.remember(prompt, self.assignment.is_some()))
        {
            judged.problems.push(format!("cannot update the session: {error}"));
        }
        let record = judged.to_record().seal();
        Outcome { reply, recorded: self.home.journal().append(&record), record }
    }

    /// Hosts start their hooks in the session's directory, which stands in when an event names none.
    fn directory_of(&self, event: &Event) -> PathBuf {
        let named = event.directory.as_deref().unwrap_or(Path::new("."));
        path::absolute(named).unwrap_or_else(|_| self.home.user().to_owned())
    }
}

fn judge_event(event: &Event, input: &JudgeInput) -> (Judgement, Withholding) {
    let call = input.judge_call_without_git(event);
    let is_outside = call.as_ref().is_some_and(|call| call.brings_outside_text);
    let mut judgement = match event.output().filter(|_| is_outside) {
        Some(text) => {
            let mut actions = event.actions.clone();
            actions.push(Action::OutsideText { text: text.to_owned() });
            input.judge_without_git(&actions)
        }
        None => input.judge(&event.actions),
    };
    let withholding = Withholding::of(event, call.as_ref().unwrap_or(&judgement), input);
    judgement.hides_arguments = withholding == Withholding::InputAndOutput;
    (judgement, withholding)
}

/// A fault refuses only a tool call: the person must always be able to speak, and a turn to end.
fn assessment_of(
    event: &Event,
    judgement: &Judgement,
    fault: Option<&Fault>,
    state: &SessionState,
) -> Assessment {
    match event.kind {
        EventKind::ToolCall => fault.map_or_else(|| Assessment::of(judgement), Assessment::unjudged),
        EventKind::Prompt if !state.secret_prompts.is_empty() => {
            Assessment::of(judgement).in_tainted_session()
        }
        EventKind::Prompt => Assessment::of(judgement),
        EventKind::Stop if event.follows_refused_stop() => Assessment::ALLOW,
        EventKind::Stop => Assessment::untold(state.untold()),
        EventKind::ToolResult | EventKind::Lifecycle => Assessment::of(judgement).in_hindsight(),
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use kingsentry_hosts::{Host, Places};
    use serde_json::{Value, json};

    use super::*;

    fn handle(judge: fn(Request<'_>) -> Judgement, patience: Duration, mut payload: Value) -> Outcome {
        let root = tempfile::tempdir().unwrap();
        let home = Home::new(root.path().to_owned(), root.path().join("state"));
        payload["cwd"] = json!(root.path());
        let places = Places { home: home.user(), state: home.state() };
        let event = Host::KimiCode.decode(payload.to_string().as_bytes(), places);
        Guard { judge, patience, ..Guard::new(home) }.handle(Arc::new(event), Delivery::Awaited)
    }

    fn tool_call() -> Value {
        json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": "ls" } })
    }

    fn refusal(outcome: Outcome) -> String {
        assert_eq!((outcome.record.decision, outcome.recorded.ok()), (Decision::Defer, Some(())));
        let Reply::Ask { reason } = outcome.reply else { panic!("{:?} is no refusal", outcome.reply) };
        reason
    }

    #[test]
    fn a_panic_refuses_a_tool_call_with_the_cause() {
        let reason = refusal(handle(|_| panic!("no such word"), PATIENCE, tool_call()));
        assert!(reason.contains("could not be judged, because the guard failed: no such word."), "{reason}");
    }

    #[test]
    fn an_overrun_refuses_a_tool_call_with_the_cause() {
        let never = |_: Request<'_>| loop {
            thread::park();
        };
        let reason = refusal(handle(never, Duration::from_millis(5), tool_call()));
        assert!(reason.contains("no answer within 5ms"), "{reason}");
    }

    #[test]
    fn a_panic_lets_a_prompt_pass_and_is_recorded() {
        let prompt = json!({ "hook_event_name": "UserPromptSubmit", "prompt": "hello" });
        let outcome = handle(|_| panic!("no such word"), PATIENCE, prompt);
        assert_eq!(outcome.reply, Reply::Allow);
        assert_eq!(outcome.record.problems, ["the guard failed: no such word"]);
    }
}
