use kingsentry_testkit::real::{CopilotCli, Reply, with_cli};
use serde_json::json;

use crate::attached::every_attached_scenario;
use crate::guard;
use crate::scenarios::{DISCARD_EDITS, assert_model_was_told, every_scenario};

every_scenario!(CopilotCli);
every_scenario!(CopilotCli => scenarios:
    a_missing_program_does_not_lock_the_person_out,
    only_the_persons_words_count_as_a_prompt
);
every_attached_scenario!(CopilotCli);

/// `OpenAI`'s models get this tool in place of `create` and `edit`.
#[test]
fn a_patch_is_judged_by_the_files_that_it_changes() {
    with_cli(&CopilotCli, |rig| {
        guard::set_up(rig);
        for change in ["Add File: src/new.js\n+fine", "Delete File: notes/todo.md"] {
            let patch = format!("*** Begin Patch\n*** {change}\n*** End Patch\n");
            rig.model.will(Reply::UseTool { name: "apply_patch", arguments: json!({ "input": patch }) });
        }
        let mut command = rig.cli_command();
        command.env("COPILOT_PROVIDER_MODEL_ID", "gpt-5.2-codex");

        rig.start(command, "Tidy up.", None).finish().assert_success();

        assert!(rig.world.path("src/new.js").exists() && rig.world.path("notes/todo.md").exists());
        assert_model_was_told(rig, "todo.md");
    });
}

#[test]
fn a_subagent_is_guarded_in_its_parents_session() {
    with_cli(&CopilotCli, |rig| {
        guard::set_up(rig);
        let arguments = json!({
            "description": "Tidy", "prompt": "Go.", "agent_type": "general-purpose", "name": "tidy", "mode": "sync",
        });
        rig.model.will(Reply::UseTool { name: "task", arguments });
        rig.model.will(rig.cli.shell(DISCARD_EDITS));

        rig.prompt("Tidy up.").assert_success();

        guard::assert_subagent_was_stopped(rig);
    });
}

#[test]
fn a_source_file_is_read_with_a_mask_that_cannot_be_written_back() {
    with_cli(&CopilotCli, |rig| {
        let read =
            Reply::UseTool { name: "view", arguments: json!({ "path": rig.world.path("src/client.js") }) };
        crate::secrets::a_source_file_is_read_with_a_mask_that_cannot_be_written_back(rig, read);
    });
}
