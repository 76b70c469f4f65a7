use kingsentry_testkit::real::{Grok, with_cli};

use crate::attached::every_attached_scenario;
use crate::guard;
use crate::scenarios::{self, DISCARD_EDITS, assert_model_was_told, every_scenario};

every_scenario!(Grok);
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
