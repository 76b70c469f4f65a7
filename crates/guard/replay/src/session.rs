//! What a reader hands its prompts, calls and results to, in the order in which they happened.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher as _};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use jiff::Timestamp;
use kingsentry_hosts::{Host, text_of_result};
use kingsentry_judge::{Action, Effect, Fact, Judgement, ShellDialect, Verdict, program_of};
use kingsentry_pipeline::{Found, ProjectSecrets, subject};
use kingsentry_scan::{ConcernKind, find_secrets, seal_text};
use serde_json::Value;

use crate::ledger::Kind;
use crate::outcome::{Moment, Outcome, SessionJudge};
use crate::transcripts::Transcript;
use crate::{Basis, Change, Place, Replay, Stop};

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
    secrets: OnceCell<Arc<ProjectSecrets>>,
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
            secrets: OnceCell::new(),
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
        if let Some(directory) =
            directory.map(Path::new).filter(|it| it.is_absolute() && *it != self.directory)
        {
            (self.directory, self.secrets) = (directory.to_owned(), OnceCell::new());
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
        let secrets = Arc::clone(self.secrets());
        let own = secrets.in_prompt(&text);
        let mut actions = vec![Action::Prompt { text: text.clone() }];
        let (mut outcome, mut trial) = self.judge(&actions, SessionJudge::text);
        let has_shaped = shows_secret(&outcome.judgement);
        if !has_shaped && !own.is_empty() {
            let names: BTreeSet<_> = own.iter().map(|found| found.name.to_owned()).collect();
            actions.push(Action::KnownSecrets { is_prompt: true, names: names.into_iter().collect() });
            (outcome, trial) = self.judge(&actions, SessionJudge::text);
            trial.iter_mut().chain([&mut outcome]).for_each(|it| it.basis = Basis::TodaysDisk);
        }
        if is_new {
            self.note_secrets(&text, has_shaped, own, &Label::default());
            self.note_verdicts(outcome, trial, &Label::default());
        }
    }

    /// Text that went to the model without passing a hook, such as an attached file.
    pub(crate) fn attachment(&mut self, content: &Value) {
        let Some(text) = self.text_in(content) else { return };
        if self.count(Kind::Result, digest((&text, self.time))) {
            self.note_secrets(&text, true, self.secrets().in_output(&text), &Label::default());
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
        if is_new && let Some(Action::Output { text }) = actions.first() {
            self.note_secrets(text, shows_secret(&judgement), self.secrets().in_output(text), &call.label);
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
            effect.edit_texts(|text| self.secrets().mask(text));
            effect.edit_texts(kingsentry_scan::seal_in_place);
        }
        Stop { place: self.place(label), verdict: judgement.verdict(), basis, effects }
    }

    /// `has_shaped` is false where the judge has seen no secret, so that few texts are searched twice.
    fn note_secrets(&self, text: &str, has_shaped: bool, mut own: Vec<Found<'_>>, label: &Label) {
        let shaped = if has_shaped { find_secrets(text) } else { Vec::new() };
        let mut shaped: Vec<(&str, _, _)> =
            shaped.into_iter().map(|secret| (secret.kind, Basis::Transcript, secret.range)).collect();
        own.retain(|Found { range, name }| {
            let next = shaped.partition_point(|(.., shape)| shape.end <= range.start);
            let Some((kind, ..)) = shaped.get_mut(next).filter(|(.., shape)| shape.start < range.end) else {
                return true;
            };
            // "password" does not tell the person which one to replace.
            *kind = name;
            false
        });
        let own = own.into_iter().map(|found| (found.name, Basis::TodaysDisk, found.range));
        for (kind, basis, range) in own.chain(shaped) {
            self.replay.ledger.add_secret(
                kind,
                basis,
                text.get(range).unwrap_or_default(),
                self.place(label),
            );
        }
    }

    fn secrets(&self) -> &Arc<ProjectSecrets> {
        self.secrets.get_or_init(|| self.replay.secrets_in(&self.directory))
    }

    fn place(&self, label: &Label) -> Place {
        Place {
            time: self.time,
            host: self.host.framework(),
            session: seal_text(self.id.clone()),
            transcript: seal_text(self.file.to_string_lossy().into_owned()),
            directory: seal_text(self.directory.to_string_lossy().into_owned()),
            tool: label.tool.clone().map(seal_text),
            command: label.subject.as_ref().map(|subject| seal_text(self.secrets().masked(subject))),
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

fn shows_secret(judgement: &Judgement) -> bool {
    judgement.facts().any(|fact| matches!(fact, Fact::Text { kind: ConcernKind::Secret, .. }))
}

pub(crate) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
