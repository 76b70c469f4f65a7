//! Keeps the contents of secret files out of the journal, whether or not they look like secrets.

use std::collections::BTreeSet;

use kingsentry_hosts::{Event, Host, quoted_file};
use kingsentry_journal::{MAX_TEXT_BYTES, Record};
use kingsentry_judge::{Action, Judgement, program_of};
use serde_json::{Map, Value};

use crate::call;
use crate::judge_input::JudgeInput;

const WITHHELD: &str = "[withheld: secret file]";
const OUTPUT_MEMBERS: [&str; 2] = ["tool_output", "error"];
/// More lines of a search than a record has room for.
const MAX_QUOTED_LINES: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Withholding {
    Nothing,
    /// What the tool returns may be secret.
    Output,
    /// The call's own arguments may be, too.
    InputAndOutput,
}

impl Withholding {
    /// The judge knows which files are secret. `call` is its judgement of the call that the event is about.
    pub(crate) fn of(event: &Event, call: &Judgement, input: &JudgeInput) -> Self {
        // An outline does not say whether its file tool reads or writes.
        if call.writes_secret_file || (call.reads_secret_file && call::argument(event, "path").is_some()) {
            Self::InputAndOutput
        } else if call.reads_secret_file || quotes_secret_file(event, input) {
            Self::Output
        } else {
            Self::Nothing
        }
    }

    /// For an event that could not be judged. A command is still shown, so that the fault can be found.
    pub(crate) fn unknown(event: &Event) -> Self {
        if call::argument(event, "path").is_some() { Self::InputAndOutput } else { Self::Output }
    }

    pub(crate) fn hide(self, record: &mut Record, host: Host) {
        let Some(payload) = record.payload.as_object_mut() else { return };
        if self != Self::Nothing {
            withhold(payload, |name| OUTPUT_MEMBERS.contains(&name));
        }
        if self == Self::InputAndOutput {
            withhold(payload, |name| host.echoes().contains(&name));
            let Some(Value::Object(input)) = payload.get_mut(call::INPUT) else { return };
            if let Some(Value::String(command)) = input.get("command") {
                record.command = Some(format!("{} {WITHHELD}", program_of(command)));
            }
            withhold(input, |name| name != "path");
        }
    }
}

/// A search of a whole folder names no file in its call, but does in its result.
fn quotes_secret_file(event: &Event, input: &JudgeInput) -> bool {
    let Some(text) = event.output() else { return false };
    let start = text.split_inclusive('\n').take(MAX_QUOTED_LINES).map(str::len).sum();
    let text = kingsentry_scan::as_displayed(text.split_at(start).0);
    let paths: BTreeSet<_> = text.lines().filter_map(quoted_file).filter(|head| may_be_path(head)).collect();
    let reads: Vec<_> = paths.into_iter().map(|path| Action::Read { path: path.to_owned() }).collect();
    !reads.is_empty() && input.judge_without_git(&reads).reads_secret_file
}

/// Code and prose have colons too, and it takes time to judge a path.
fn may_be_path(head: &str) -> bool {
    const MOST_WORDS: usize = 4;
    let name = head.rsplit('/').next().unwrap_or(head).trim_start();
    head.len() < MAX_TEXT_BYTES
        && head.contains(['.', '/'])
        && !head.trim_start().starts_with("//")
        && !name.contains(['"', '`', '=', '{', '|'])
        && name.split(' ').count() <= MOST_WORDS
}

fn withhold(members: &mut Map<String, Value>, is_secret: impl Fn(&str) -> bool) {
    for (_, value) in members.iter_mut().filter(|(name, value)| is_secret(name) && !value.is_number()) {
        *value = WITHHELD.into();
    }
}
