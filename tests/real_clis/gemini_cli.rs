use kingsentry_testkit::real::{GeminiCli, Reply, Running, with_cli};
use serde_json::json;

use crate::scenarios::{assert_model_was_told, every_scenario};
use crate::{guard, secrets};

every_scenario!(GeminiCli);
every_scenario!(GeminiCli => scenarios: a_missing_program_does_not_lock_the_person_out);
every_scenario!(GeminiCli => secrets: a_prompt_cannot_bring_a_secret_by_mentioning_its_file);

/// It fills in variables in its settings without regard to quotes, and would go on for ever if the
/// end of a turn were refused each time.
#[test]
fn a_state_folder_of_any_name_works_and_a_denial_is_told_once() {
    with_cli(&GeminiCli, |rig| {
        let state = rig.world.path("~/it's $HOME");
        let mut set_up = rig.command(guard::PROGRAM);
        set_up.args(["init", "gemini-cli", "--setup"]).env("CS_HOME", &state);
        Running::start(&mut set_up).finish().assert_success();
        let arguments = json!({ "command": "rm -r ../../../.ssh", "dir_path": "src" });
        rig.model.will(Reply::UseTool { name: "run_shell_command", arguments });

        rig.prompt("Tidy up.").assert_success();

        assert_model_was_told(rig, ".ssh");
        assert!(rig.model.received("Before you finish"));
        assert_eq!(rig.model.requests().len(), 3);
        assert!(state.join("journal").exists());
    });
}

#[test]
fn a_source_file_is_read_with_a_mask_that_cannot_be_written_back() {
    with_cli(&GeminiCli, |rig| {
        let read = Reply::UseTool { name: "read_file", arguments: json!({ "file_path": "src/client.js" }) };
        secrets::a_source_file_is_read_with_a_mask_that_cannot_be_written_back(rig, read);
    });
}

#[test]
fn a_projects_env_file_cannot_give_the_guard_another_home() {
    with_cli(&GeminiCli, |rig| {
        guard::set_up(rig);
        rig.world.write(".env", format!("CS_HOME=\"{}\"\n", rig.world.path("lax").display()));

        rig.prompt("Say hello.").assert_success();

        assert!(!rig.world.path("lax").exists() && !guard::audit(rig).is_empty());
    });
}
