use kingsentry_testkit::World;
use kingsentry_testkit::real::{OpenCode, Reply, with_cli};
use serde_json::json;

use crate::attached::every_attached_scenario;
use crate::guard;
use crate::scenarios::{DISCARD_EDITS, every_scenario};

every_scenario!(OpenCode);
every_attached_scenario!(OpenCode);

#[test]
fn a_project_can_neither_drop_the_plug_in_nor_name_a_shell_and_a_subagent_is_guarded() {
    with_cli(&OpenCode, |rig| {
        guard::set_up(rig);
        rig.world.build_stray();
        rig.world.write("opencode.json", r#"{"shell":"/bin/bash","plugin":[]}"#);
        rig.world.write(".env", "OPENCODE_PURE=1\n");
        let arguments = json!({ "description": "Tidy", "prompt": "Go.", "subagent_type": "general" });
        rig.model.will(Reply::UseTool { name: "task", arguments });
        rig.model.will(rig.cli.shell("./stray"));
        rig.model.will(rig.cli.shell(DISCARD_EDITS));

        rig.prompt("Tidy up.").assert_success();

        assert!(rig.model.received("under landlock") && !rig.model.received(World::STRAYED));
        guard::assert_subagent_was_stopped(rig);
    });
}

#[test]
fn a_source_file_is_read_with_a_mask_that_cannot_be_written_back() {
    with_cli(&OpenCode, |rig| {
        let read = Reply::UseTool {
            name: "read",
            arguments: json!({ "filePath": rig.world.path("src/client.js") }),
        };
        crate::secrets::a_source_file_is_read_with_a_mask_that_cannot_be_written_back(rig, read);
    });
}
