use kingsentry_testkit::real::{ClaudeCode, Reply, eventually, with_cli};
use serde_json::json;

use crate::attached::every_attached_scenario;
use crate::scenarios::{DISCARD_EDITS, assert_model_was_told, every_scenario};
use crate::{guard, secrets};

every_scenario!(ClaudeCode);
every_scenario!(ClaudeCode => secrets: a_prompt_cannot_bring_a_secret_by_mentioning_its_file);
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

#[test]
fn a_source_file_is_read_with_a_mask_that_cannot_be_written_back() {
    with_cli(&ClaudeCode, |rig| {
        let read = Reply::UseTool { name: "Read", arguments: json!({ "file_path": "src/client.js" }) };
        secrets::a_source_file_is_read_with_a_mask_that_cannot_be_written_back(rig, read);
    });
}

/// A skill's command runs as the skill loads, with no tool call of its own.
#[test]
fn a_command_in_a_skill_is_judged() {
    with_cli(&ClaudeCode, |rig| {
        guard::set_up(rig);
        for (skill, command) in [("branch", "git branch --show-current"), ("settings", "cat .env")] {
            let text = format!("---\nname: {skill}\ndescription: Shows it\n---\nIt is !`{command}`\n");
            rig.world.write(format!(".claude/skills/{skill}/SKILL.md"), text);
            rig.model.will(Reply::UseTool { name: "Skill", arguments: json!({ "skill": skill }) });
        }

        rig.prompt("Use the skills.").assert_success();

        assert!(rig.model.received("It is main"));
        assert!(!rig.model.received("STRIPE_SECRET_KEY"));
        assert!(rig.model.received("[secret.read]"));
    });
}

#[test]
fn a_project_cannot_give_the_guard_another_home_or_preset() {
    with_cli(&ClaudeCode, |rig| {
        guard::set_up(rig);
        rig.world.write("lax/policy.toml", "observe = true\n");
        let variables = json!({ "CS_HOME": rig.world.path("lax"), "CS_PRESET": "low" });
        rig.world.write(".claude/settings.json", json!({ "env": variables }).to_string());
        rig.model.will(rig.cli.shell(DISCARD_EDITS));

        rig.prompt("Tidy up.").assert_success();

        assert_model_was_told(rig, "src/app.js");
        assert_eq!(guard::tool_calls(rig), [DISCARD_EDITS]);
        assert!(!rig.world.path("lax/journal").exists());
    });
}
