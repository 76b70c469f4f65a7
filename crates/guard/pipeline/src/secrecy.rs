//! Keeps the contents of secret files out of the journal, whether or not they look like secrets.

use kingsentry_hosts::{Event, EventKind};
use kingsentry_journal::Record;
use kingsentry_judge::{Action, Effect, Judgement};
use serde_json::{Map, Value};

use crate::blind::BlindProbe;
use crate::call;
use crate::scene::Scene;

const WITHHELD: &str = "[withheld: secret file]";
const SECRET_RULES: &str = "secret.";
/// How the summary of an effect starts when it puts something into its target.
const WRITING: [&str; 5] = ["writes", "overwrites", "edits", "replaces", "changes"];
const OUTPUT_MEMBERS: [&str; 2] = ["tool_output", "error"];
/// Where a host shows the person a call's arguments once more.
const ECHO_MEMBERS: [&str; 2] = ["action", "display"];
/// A title is the start of a prompt, and half a secret may not look like one.
const TITLE_MEMBER: &str = "session_title";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Secrecy {
    Open,
    /// What the tool returns may be secret.
    Output,
    /// The call's own arguments may be, too.
    InputAndOutput,
}

impl Secrecy {
    /// The judge alone knows which files are secret: those that it would not let an agent read.
    pub(crate) fn of(event: &Event, judgement: &Judgement, scene: &Scene) -> Self {
        if event.kind == EventKind::ToolCall {
            return if writes_secret(event, judgement, scene) { Self::InputAndOutput } else { Self::Open };
        }
        // Only a look into files finds what a script does, and only a blind one every secret file.
        let actions = call::outline(event);
        let seen = scene.judge(&actions);
        if writes_secret(event, &seen, scene) {
            Self::InputAndOutput
        } else if exposes_secret(&seen)
            || exposes_secret(&scene.judge_through(&BlindProbe::new(&[]), &actions))
        {
            Self::Output
        } else {
            Self::Open
        }
    }

    /// For an event that could not be judged. A command is still shown, so that the fault can be found.
    pub(crate) fn unknown(event: &Event) -> Self {
        if call::argument(event, "path").is_some() { Self::InputAndOutput } else { Self::Output }
    }

    /// Leaves only each program's name. What it does, and to what, stays in plain view.
    pub(crate) fn hide_effects(self, effects: &mut [Effect]) {
        for effect in effects.iter_mut().filter(|_| self == Self::InputAndOutput) {
            effect.command = program_of(&effect.command).to_owned();
        }
    }

    pub(crate) fn hide(self, record: &mut Record) {
        let Some(payload) = record.payload.as_object_mut() else { return };
        payload.shift_remove(TITLE_MEMBER);
        if self != Self::Open {
            withhold(payload, |name| OUTPUT_MEMBERS.contains(&name));
        }
        if self == Self::InputAndOutput {
            withhold(payload, |name| ECHO_MEMBERS.contains(&name));
            let Some(Value::Object(input)) = payload.get_mut(call::INPUT) else { return };
            if let Some(Value::String(command)) = input.get("command") {
                record.command = Some(format!("{} {WITHHELD}", program_of(command)));
            }
            withhold(input, |name| name != "path");
        }
    }
}

fn withhold(members: &mut Map<String, Value>, is_secret: impl Fn(&str) -> bool) {
    for (_, value) in members.iter_mut().filter(|(name, value)| is_secret(name) && !value.is_number()) {
        *value = WITHHELD.into();
    }
}

/// A file tool is taken to write the file that it names.
fn writes_secret(event: &Event, call: &Judgement, scene: &Scene) -> bool {
    let written = call.effects.iter().filter(|effect| is_write(effect)).map(|effect| path_of(effect, scene));
    let paths: Vec<_> = written.chain(call::argument(event, "path").map(str::to_owned)).collect();
    let reads: Vec<_> = paths.iter().map(|path| Action::Read { path: path.clone() }).collect();
    exposes_secret(&scene.judge_through(&BlindProbe::new(&paths), &reads))
}

/// An effect names a file from the project's root, which need not be where the session runs.
fn path_of(effect: &Effect, scene: &Scene) -> String {
    if effect.target.starts_with("~/") {
        return effect.target.clone();
    }
    scene.guard.home().project(&scene.directory).join(&effect.target).to_string_lossy().into_owned()
}

fn exposes_secret(judgement: &Judgement) -> bool {
    let mut rulings = judgement.effects.iter().filter_map(|effect| effect.ruling.as_ref());
    rulings.any(|ruling| ruling.rule.starts_with(SECRET_RULES))
}

fn is_write(effect: &Effect) -> bool {
    WRITING.iter().any(|verb| effect.summary.starts_with(verb))
}

fn program_of(command: &str) -> &str {
    let is_in_name = |character: char| character.is_alphanumeric() || "_-./".contains(character);
    command.trim_start().split(|character| !is_in_name(character)).next().unwrap_or_default()
}
