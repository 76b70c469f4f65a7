//! What a reader hands its prompts, calls and results to, in the order in which they happened.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher as _};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;

use jiff::Timestamp;
use kingsentry_hosts::{Host, text_of_result};
use kingsentry_judge::{Action, Effect, Fact, Judgement, ShellDialect, Verdict, program_of};
use kingsentry_pipeline::subject;
use kingsentry_scan::{ConcernKind, find_secrets, seal_text};
use serde_json::Value;

use crate::ledger::Kind;
use crate::outcome::{Moment, Outcome, SessionJudge};
use crate::transcripts::Transcript;
use crate::{Change, Place, Replay, Stop};

/// A shorter id, such as `call_1`, may stand for different calls.
const UNIQUE_ID_BYTES: usize = 20;

/// Stands in, under the home, for a directory that a transcript does not name.
const UNKNOWN_DIRECTORY: &str = "(unknown project)";

const MAX_LISTED_EFFECTS: usize = 10;

pub(crate) struct Session<'r> {
    replay: &'r Replay,
    file: &'r Path,
    host: Host,
    shell: ShellDialect,
    id: String,
    directory: PathBuf,
    time: Option<Timestamp>,
    judges: Judges<'r>,
    /// The calls whose results are still to come, by their ids.
    running: HashMap<String, Running>,
}

struct Judges<'r> {
    current: SessionJudge<'r>,
    trial: Option<SessionJudge<'r>>,
}

#[derive(Default)]
struct Running {
    label: Label,
    brings_outside_text: bool,
}

/// A call as it is shown, but not yet redacted. A prompt has neither part.
#[derive(Default)]
struct Label {
    tool: Option<String>,
    subject: Option<String>,
}

impl<'r> Session<'r> {
    pub(crate) fn new(replay: &'r Replay, transcript: &'r Transcript) -> Self {
        let host = transcript.format.host;
        Self {
            replay,
            file: &transcript.path,
            host,
            shell: host.shell(),
            id: transcript.path.to_string_lossy().into_owned(),
            directory: replay.guard.home().user().join(UNKNOWN_DIRECTORY),
            time: None,
            judges: Judges::new(replay),
            running: HashMap::new(),
        }
    }

    pub(crate) fn bytes_read(&self) -> &'r AtomicU64 {
        &self.replay.bytes_read
    }

    /// Goes on to the next session of a file that holds several.
    pub(crate) fn restart(&mut self) {
        (self.judges, self.running) = (Judges::new(self.replay), HashMap::new());
    }

    pub(crate) fn set_id(&mut self, id: Option<&str>) {
        if let Some(id) = id {
            id.clone_into(&mut self.id);
        }
    }

    pub(crate) fn set_directory(&mut self, directory: Option<&str>) {
        if let Some(directory) = directory.map(Path::new).filter(|directory| directory.is_absolute()) {
            directory.clone_into(&mut self.directory);
        }
    }

    pub(crate) fn set_time(&mut self, time: Option<Timestamp>) {
        self.time = time.or(self.time);
    }

    pub(crate) fn skip_rows(&self, count: u64) {
        self.replay.ledger.skip_rows(count);
    }

    /// What the person typed.
    pub(crate) fn prompt(&mut self, content: &Value) {
        let Some(text) = self.text_in(content) else { return };
        let is_new = self.count(Kind::Prompt, digest((&text, self.time)));
        let actions = [Action::Prompt { text }];
        let (outcome, trial) = self.judge(&actions, SessionJudge::text);
        if is_new {
            self.note_secrets(&actions, &outcome.judgement, &Label::default());
            self.note_verdicts(outcome, trial, &Label::default());
        }
    }

    /// Text that went to the model without passing a hook, such as an attached file.
    pub(crate) fn attachment(&mut self, content: &Value) {
        let Some(text) = self.text_in(content) else { return };
        if self.count(Kind::Result, digest((&text, self.time))) {
            self.note_secrets_in(&text, &Label::default());
        }
    }

    /// `tool` and `arguments` are as the host's hook would name them.
    pub(crate) fn call(&mut self, id: &str, tool: &str, arguments: Value) {
        self.call_in(None, id, tool, arguments);
    }

    /// For a host that lets the agent choose a `directory` for any call.
    pub(crate) fn call_in(&mut self, directory: Option<&str>, id: &str, tool: &str, arguments: Value) {
        if self.is_too_early() {
            return;
        }
        let key = self.key(id, &arguments);
        let own_directory = self.directory.join(directory.unwrap_or_default());
        let event = self.host.decode_recorded_call(tool, arguments, &self.directory, &own_directory);
        // The host will have turned these arguments down itself.
        if event.actions.iter().any(|action| matches!(action, Action::Unreadable { .. })) {
            return self.skip_rows(1);
        }
        let is_new = self.count(Kind::Call, key);
        let (outcome, trial) = self.judge(&event.actions, SessionJudge::call);
        let is_command = event.tool.as_deref() == Some("bash");
        let shown = |subject| match subject {
            command if is_command && outcome.judgement.writes_secret_file => program_of(command),
            subject => subject,
        };
        let label =
            Label { subject: subject(&event).map(shown).map(str::to_owned), tool: event.tool.clone() };
        let brings_outside_text = outcome.judgement.brings_outside_text;
        if is_new {
            self.note_verdicts(outcome, trial, &label);
        }
        self.running.insert(id.to_owned(), Running { label, brings_outside_text });
    }

    /// What the model got back from the call `id`.
    pub(crate) fn result(&mut self, id: &str, content: &Value) {
        let call = self.running.remove(id).unwrap_or_default();
        let Some(text) = self.text_in(content) else { return };
        let is_new = self.count(Kind::Result, self.key(id, text.len()));
        let outside = call.brings_outside_text.then(|| Action::OutsideText { text: text.clone() });
        let actions: Vec<_> = [Action::Output { text }].into_iter().chain(outside).collect();
        let (Outcome { judgement, .. }, _) = self.judge(&actions, SessionJudge::text);
        if is_new {
            self.note_secrets(&actions, &judgement, &call.label);
        }
    }

    fn text_in(&self, content: &Value) -> Option<String> {
        (!self.is_too_early()).then(|| text_of_result(content)).filter(|text| !text.is_empty())
    }

    fn is_too_early(&self) -> bool {
        self.time.zip(self.replay.since).is_some_and(|(time, since)| time < since)
    }

    /// Hosts write a row again when it changes, and copy rows when a session is forked.
    fn key(&self, id: &str, content: impl Hash) -> u64 {
        digest((id, content, (id.len() < UNIQUE_ID_BYTES).then_some((&self.id, self.time))))
    }

    fn count(&self, kind: Kind, key: u64) -> bool {
        self.replay.ledger.count(self.host, &self.id, kind, key)
    }

    /// Under the policy in force, and under the one on trial.
    fn judge(
        &mut self,
        actions: &[Action],
        judge: fn(&mut SessionJudge<'r>, Moment<'_>) -> Outcome,
    ) -> (Outcome, Option<Outcome>) {
        let now = self.time.and_then(|time| time.as_second().try_into().ok()).unwrap_or_default();
        let moment = Moment { actions, directory: &self.directory, shell: self.shell, now };
        (
            judge(&mut self.judges.current, moment),
            self.judges.trial.as_mut().map(|trial| judge(trial, moment)),
        )
    }

    fn note_verdicts(&self, outcome: Outcome, trial: Option<Outcome>, label: &Label) {
        let before = outcome.judgement.verdict();
        let stop = (before > Verdict::Allow).then(|| self.stop(outcome, label));
        if let Some(trial) = trial.filter(|trial| trial.judgement.verdict() != before) {
            let after = trial.judgement.verdict();
            let stop = stop.clone().filter(|_| before > after).unwrap_or_else(|| self.stop(trial, label));
            self.replay.ledger.add_change(Change { before, after, stop });
        }
        if let Some(stop) = stop {
            self.replay.ledger.add_stop(stop);
        }
    }

    fn stop(&self, Outcome { mut judgement, basis }: Outcome, label: &Label) -> Stop {
        judgement.hides_arguments = judgement.writes_secret_file;
        let findings = judgement.findings().into_iter().take(MAX_LISTED_EFFECTS);
        let mut effects: Vec<Effect> = findings.filter_map(|finding| judgement.effect_of(finding)).collect();
        for effect in &mut effects {
            effect.edit_texts(kingsentry_scan::seal_in_place);
        }
        Stop { place: self.place(label), verdict: judgement.verdict(), basis, effects }
    }

    /// The judge has looked for secrets already, so few texts are searched again for their values.
    fn note_secrets(&self, actions: &[Action], judgement: &Judgement, label: &Label) {
        if let Some(Action::Prompt { text } | Action::Output { text }) = actions.first()
            && judgement.facts().any(|fact| matches!(fact, Fact::Text { kind: ConcernKind::Secret, .. }))
        {
            self.note_secrets_in(text, label);
        }
    }

    fn note_secrets_in(&self, text: &str, label: &Label) {
        for secret in find_secrets(text) {
            let value = text.get(secret.range).unwrap_or_default();
            self.replay.ledger.add_secret(secret.kind, value, self.place(label));
        }
    }

    fn place(&self, label: &Label) -> Place {
        Place {
            time: self.time,
            host: self.host.framework(),
            session: seal_text(self.id.clone()),
            transcript: seal_text(self.file.to_string_lossy().into_owned()),
            directory: seal_text(self.directory.to_string_lossy().into_owned()),
            tool: label.tool.clone().map(seal_text),
            command: label.subject.clone().map(seal_text),
        }
    }
}

impl<'r> Judges<'r> {
    fn new(replay: &'r Replay) -> Self {
        Self {
            current: SessionJudge::new(replay, replay.guard.home().policy_file()),
            trial: replay.trial_policy.clone().map(|file| SessionJudge::new(replay, file)),
        }
    }
}

pub(crate) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
