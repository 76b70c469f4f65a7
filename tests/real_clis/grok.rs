use kingsentry_testkit::real::{Grok, Reply, with_cli};
use serde_json::json;

use crate::attached::every_attached_scenario;
use crate::scenarios::{self, DISCARD_EDITS, assert_model_was_told, every_scenario};
use crate::{guard, secrets};

every_scenario!(Grok);
every_scenario!(Grok => secrets: a_prompt_cannot_bring_a_secret_by_mentioning_its_file);
every_attached_scenario!(Grok);

#[test]
fn the_hooks_for_claude_code_guard_it_too() {
    with_cli(&Grok, |rig| {
        guard::clawsentry(rig, &["init", "claude-code", "--setup"]);
        rig.model.will(rig.cli.shell(DISCARD_EDITS));

        rig.prompt("Tidy up.").assert_success();

        assert_model_was_told(rig, "src/app.js");
        assert!(guard::audit(rig).iter().all(|record| record["host"] == "grok"));
    });
}

#[test]
fn with_both_sets_of_hooks_it_asks_and_records_once() {
    with_cli(&Grok, |rig| {
        guard::clawsentry(rig, &["init", "claude-code", "--setup"]);

        scenarios::a_held_call_is_approved_and_runs(rig);

        assert_eq!(guard::tool_calls(rig), [DISCARD_EDITS]);
        assert_eq!(guard::audit(rig).iter().filter(|record| record["event"] == "PostToolUse").count(), 1);
    });
}

/// The hook gets the first 128 KiB, and the whole call would run.
#[test]
fn a_call_that_is_cut_short_does_not_run() {
    with_cli(&Grok, |rig| {
        guard::set_up(rig);
        rig.model.will(rig.cli.write("src/big.js", &"// filler\n".repeat(15_000)));

        rig.prompt("Write it.").assert_success();

        assert!(!rig.world.path("src/big.js").exists());
        assert_model_was_told(rig, "128 KiB");
    });
}

#[test]
fn a_source_file_is_read_with_a_mask_that_cannot_be_written_back() {
    with_cli(&Grok, |rig| {
        let read = Reply::UseTool { name: "read_file", arguments: json!({ "target_file": "src/client.js" }) };
        secrets::a_source_file_is_read_with_a_mask_that_cannot_be_written_back(rig, read);
    });
}

/// Its search gives the hook what the model will read as a list of bytes.
#[test]
fn a_search_is_masked() {
    with_cli(&Grok, |rig| {
        guard::set_up(rig);
        rig.world.write("src/client.js", rig.world.fill("connect('ghp_{RANDOM36}');\n"));
        let arguments = json!({ "pattern": "connect", "path": "src" });
        rig.model.will(Reply::UseTool { name: "grep", arguments });

        rig.prompt("Find it.").assert_success();

        assert!(rig.model.received("connect('[withheld-by-clawsentry:") && !rig.model.received("ghp_"));
    });
}
