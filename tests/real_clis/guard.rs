//! The built `clawsentry`, used as a person would use it.

use kingsentry_testkit::real::{Rig, Running};
use serde_json::Value;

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

fn clawsentry(rig: &Rig, arguments: &[&str]) -> String {
    let finished = Running::start(rig.command(env!("CARGO_BIN_EXE_clawsentry")).args(arguments)).finish();
    finished.assert_success();
    finished.stdout
}
