use kingsentry_testkit::real::{ClaudeCode, Reply, eventually, with_cli};
use serde_json::json;

use crate::attached::every_attached_scenario;
use crate::guard;
use crate::scenarios::{DISCARD_EDITS, assert_model_was_told, every_scenario};

every_scenario!(ClaudeCode);
every_attached_scenario!(ClaudeCode);

#[test]
fn the_second_shell_tool_is_guarded() {
    with_cli(&ClaudeCode, |rig| {
        guard::set_up(rig);
        let arguments = json!({ "command": DISCARD_EDITS, "description": "Watch", "timeout_ms": 1000 });
        rig.model.will(Reply::UseTool { name: "Monitor", arguments });

        rig.prompt("Watch.").assert_success();

        assert_model_was_told(rig, "src/app.js");
    });
}

/// Even with its own prompts off.
#[test]
fn at_a_terminal_an_ask_is_put_to_the_person() {
    with_cli(&ClaudeCode, |rig| {
        guard::set_up(rig);
        let first_run = json!({
            "hasCompletedOnboarding": true,
            "bypassPermissionsModeAccepted": true,
            "customApiKeyResponses": { "approved": ["dummy"] },
            "projects": { rig.world.project().to_str().unwrap(): { "hasTrustDialogAccepted": true } },
        });
        rig.world.write("~/.claude.json", first_run.to_string());
        rig.model.will(rig.cli.shell(DISCARD_EDITS));
        let mut terminal = rig.interactive_with(&["--dangerously-skip-permissions", "Tidy up."]);

        terminal.wait_for("Do you want to proceed?");
        terminal.wait_for(guard::SIGNATURE);
        assert_ne!(rig.world.git(&["diff"]), "");

        // It ignores keys for a moment after the question appears.
        assert!(eventually(|| {
            terminal.press("\r");
            terminal.screen().contains("Done.")
        }));
        assert_eq!(rig.world.git(&["diff"]), "");
    });
}
