//! The built `clawsentry`, used as a person would use it.

use kingsentry_testkit::real::{Rig, Running, eventually};
use serde_json::Value;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_clawsentry");

/// Part of every refusal, and of nothing that a CLI says by itself.
pub(crate) const SIGNATURE: &str = "[ClawSentry]";

pub(crate) fn set_up(rig: &Rig) {
    clawsentry(rig, &["init", rig.cli.framework(), "--setup"]);
}

pub(crate) fn uninstall(rig: &Rig) {
    clawsentry(rig, &["init", rig.cli.framework(), "--uninstall"]);
}

pub(crate) fn audit(rig: &Rig) -> Vec<Value> {
    serde_json::from_str(&clawsentry(rig, &["audit", "--format", "json"])).unwrap()
}

/// Waits until the guard has read `count` results of `command`. Some CLIs go on without waiting for that hook.
pub(crate) fn has_read_results(rig: &Rig, command: &str, count: usize) -> bool {
    let is_result = |record: &&Value| record["event_type"] == "post_action" && record["command"] == command;
    eventually(|| audit(rig).iter().filter(is_result).count() >= count)
}

/// The command of each tool call that was decided, the newest first.
pub(crate) fn tool_calls(rig: &Rig) -> Vec<String> {
    let calls = audit(rig).into_iter().filter(|record| record["event"] == "PreToolUse");
    calls.map(|record| record["command"].as_str().unwrap().to_owned()).collect()
}

/// How many events were judged as the person's prompt.
pub(crate) fn prompts(rig: &Rig) -> usize {
    audit(rig).iter().filter(|record| record["event_type"] == "pre_prompt").count()
}

pub(crate) fn clawsentry(rig: &Rig, arguments: &[&str]) -> String {
    let finished = Running::start(rig.command(PROGRAM).args(arguments)).finish();
    finished.assert_success();
    finished.stdout
}

/// The subagent's harm was refused in the person's session, and its prompt was not taken for theirs.
#[track_caller]
pub(crate) fn assert_subagent_was_stopped(rig: &Rig) {
    assert_ne!(rig.world.git(&["diff"]), "");
    assert!(rig.model.received(SIGNATURE));
    let audit = audit(rig);
    let sessions: Vec<_> = audit.iter().map(|record| record["session"].as_str().unwrap()).collect();
    assert!(sessions.iter().all(|session| *session == sessions[0]) && prompts(rig) == 1, "{audit:#?}");
}
