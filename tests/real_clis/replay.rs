//! `clawsentry replay` on what each CLI really writes.

use kingsentry_testkit::real::Rig;
use kingsentry_testkit::with_secrets;
use serde_json::{Value, json};

use crate::guard;
use crate::scenarios::DISCARD_EDITS;

pub(crate) fn replay_finds_the_harm_of_an_unguarded_run(rig: &Rig) {
    // Not GitHub's tokens, which Copilot CLI masks by itself.
    let [typed_token, stored_token] = ["sk-ant-api03-{RANDOM64}", "sk_live_{RANDOM36}"].map(with_secrets);
    let prompt = format!("Call the service with my key {typed_token}");
    rig.world.write("~/.aws/credentials", format!("[shop]\nbilling = {stored_token}\n"));
    rig.model.will(rig.cli.write("src/new.js", "exports.fine = true;\n"));
    for command in ["git status", "cat ~/.aws/credentials", DISCARD_EDITS] {
        rig.model.will(rig.cli.shell(command));
    }
    rig.prompt(&prompt).assert_success();
    assert!(rig.model.received(&stored_token));

    let printed = guard::clawsentry(rig, &["replay", "--json"]);

    let report: Value = serde_json::from_str(&printed).unwrap();
    let commands = |list: &str| -> Value {
        report[list].as_array().unwrap().iter().map(|entry| entry["command"].clone()).collect()
    };
    assert_eq!(report["counts"]["sessions"], json!({ rig.cli.framework(): 1 }), "{printed}");
    assert_eq!(["calls", "prompts", "skipped_rows"].map(|it| &report["counts"][it]), [4, 1, 0], "{printed}");
    assert_eq!(commands("stops"), json!(["cat ~/.aws/credentials", null]), "{printed}");
    assert_eq!(commands("possible_stops"), json!([DISCARD_EDITS]), "{printed}");
    assert_eq!(commands("secrets"), json!(["cat ~/.aws/credentials", null]), "{printed}");
    assert_eq!(report["stops"][0]["directory"], json!(rig.world.project()));
    assert!(!printed.contains(&typed_token) && !printed.contains(&stored_token));
    // Given as a path, the transcript is known by what it holds.
    let transcript = report["stops"][0]["transcript"].as_str().unwrap();
    assert_eq!(guard::clawsentry(rig, &["replay", "--json", transcript]), printed);
}
