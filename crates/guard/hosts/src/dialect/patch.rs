//! The tool with which `OpenAI`'s models change several files at once, in whichever host.

use std::mem;

use kingsentry_judge::{Action, patch_actions};
use serde_json::{Value, json};

use super::decode::INPUT;
use super::tools::Tool;
use crate::arguments::ArgumentError;
use crate::notes::digest;
use crate::payload::Object;
use crate::{Event, EventKind};

pub(crate) const NAME: &str = "apply_patch";
/// A patch's text is recorded under this name.
const DISPLAY: &str = "display";
pub(crate) const ECHOES: &[&str] = &[DISPLAY];

pub(crate) const TOOL: Tool = Tool::Special(|arguments| {
    let actions = patch_actions(&arguments.required("command")?);
    if actions.is_empty() { Err(ArgumentError::NoFileInPatch) } else { Ok(actions) }
});

/// Makes a call of [`TOOL`] of one whose input is the patch, or has it at `pointer`.
pub(crate) fn take_from(payload: &mut Object, pointer: &str) {
    let Some(input) = payload.get_mut(INPUT) else { return };
    let text =
        if input.is_string() { Some(input.take()) } else { input.pointer_mut(pointer).map(Value::take) };
    *input = json!({ "command": text });
    payload.insert("tool_name".into(), NAME.into());
}

/// One patch can write several files, of which any may be secret. So the arguments in a record are
/// only the paths and a digest, and the text is where the guard withholds it if the call says so.
pub(crate) fn summarise(event: &mut Event) {
    let is_patch = event.tool.as_deref() == Some(NAME);
    let Some(payload) = event.payload.as_object_mut().filter(|_| is_patch) else { return };
    let Some(Value::String(text)) = payload.get_mut(INPUT).and_then(|input| input.get_mut("command")) else {
        return;
    };
    let text = mem::take(text);
    let mut actions = patch_actions(&text);
    let paths: Vec<_> = actions.iter_mut().flat_map(Action::paths_mut).collect();
    payload.insert(INPUT.into(), json!({ "path": paths.first(), "paths": paths, "sha256": digest(&text) }));
    if event.kind == EventKind::ToolCall {
        payload.insert(DISPLAY.into(), text.into());
    }
}
