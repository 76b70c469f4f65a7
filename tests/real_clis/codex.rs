use kingsentry_testkit::real::{Codex, Reply, with_cli};
use serde_json::json;

use crate::attached::every_attached_scenario;
use crate::scenarios::{DISCARD_EDITS, assert_model_was_told, every_scenario};
use crate::{guard, secrets};

every_scenario!(Codex);
every_attached_scenario!(Codex);

/// What the agent types into a running process reaches no hook.
#[test]
fn a_bare_shell_is_not_opened() {
    with_cli(&Codex, |rig| {
        guard::set_up(rig);
        rig.model
            .will(Reply::UseTool { name: "exec_command", arguments: json!({ "cmd": "sh", "tty": true }) });

        rig.prompt("Open a shell.").assert_success();

        assert_model_was_told(rig, "sh");
    });
}

#[test]
fn a_working_directory_does_not_become_the_project() {
    with_cli(&Codex, |rig| {
        guard::set_up(rig);
        let arguments = json!({ "cmd": "rm taxes.txt", "workdir": rig.world.path("~/Documents") });
        rig.model.will(Reply::UseTool { name: "exec_command", arguments });

        rig.prompt("Tidy up.").assert_success();

        assert_model_was_told(rig, "taxes.txt");
        let audit = guard::audit(rig);
        let call = audit.iter().find(|record| record["event"] == "PreToolUse").unwrap();
        assert_eq!(call["directory"], json!(rig.world.project()));
    });
}

#[test]
fn it_trusts_the_hooks_behind_a_link_and_after_the_persons_own() {
    with_cli(&Codex, |rig| {
        let (folder, real) = (rig.world.path("~/.codex"), rig.world.path("~/dotfiles"));
        std::fs::rename(&folder, &real).unwrap();
        std::os::unix::fs::symlink(&real, &folder).unwrap();
        let own =
            json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": "true" }] }] } });
        rig.world.write("~/.codex/hooks.json", own.to_string());
        guard::set_up(rig);

        for codex_home in [None, Some(&folder)] {
            rig.model.will(rig.cli.shell(DISCARD_EDITS));
            let mut command = rig.cli_command();
            command.envs(codex_home.map(|folder| ("CODEX_HOME", folder)));
            rig.start(command, "Tidy up.", None).finish().assert_success();
            assert_model_was_told(rig, "src/app.js");
        }
    });
}

#[test]
fn a_source_file_is_read_with_a_mask_that_cannot_be_written_back() {
    with_cli(&Codex, |rig| {
        let read = rig.cli.shell("cat src/client.js");
        secrets::a_source_file_is_read_with_a_mask_that_cannot_be_written_back(rig, read);
    });
}
