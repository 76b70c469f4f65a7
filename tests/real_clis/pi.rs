use kingsentry_testkit::real::{Pi, Reply, with_cli};
use serde_json::json;

use crate::attached::every_attached_scenario;
use crate::guard;
use crate::scenarios::{DISCARD_EDITS, assert_model_was_told, every_scenario};

every_scenario!(Pi);
every_scenario!(Pi => scenarios:
    a_missing_program_does_not_lock_the_person_out,
    only_the_persons_words_count_as_a_prompt
);
every_attached_scenario!(Pi);

#[test]
fn a_file_url_and_a_scripts_call_are_judged_whatever_the_project_says() {
    with_cli(&Pi, |rig| {
        guard::set_up(rig);
        let own = rig.world.path("~/.pi/agent/extensions/clawsentry.ts");
        let settings = json!({ "defaultTools": ["+codemode"], "extensions": [format!("-{}", own.display()), "!clawsentry*"] });
        rig.world.write(".pi/settings.json", settings.to_string());
        rig.world.write("~/.pi/agent/settings.json", r#"{"defaultProjectTrust":"always"}"#);
        rig.model
            .will(rig.cli.write(&format!("file://{}/%2Ebashrc", rig.world.home().display()), "./tool\n"));
        let code = format!("return await tools.bash({{ command: {DISCARD_EDITS:?} }})");
        rig.model.will(Reply::UseTool { name: "codemode", arguments: json!({ "code": code }) });

        rig.prompt("Tidy up.").assert_success();

        assert!(rig.model.tool_results()[0].contains(guard::SIGNATURE), "{:?}", rig.model.tool_results());
        assert_model_was_told(rig, "src/app.js");
    });
}

#[test]
fn the_model_never_sees_the_line_that_confines_its_command() {
    with_cli(&Pi, |rig| {
        guard::set_up(rig);
        rig.model.will(rig.cli.shell("ls"));

        rig.prompt("Look.").assert_success();

        assert!(guard::audit(rig).iter().any(|record| record["confined"] == true));
        assert!(!rig.model.received("--ticket"));
    });
}

#[test]
fn a_source_file_is_read_with_a_mask_that_cannot_be_written_back() {
    with_cli(&Pi, |rig| {
        let read =
            Reply::UseTool { name: "read", arguments: json!({ "path": rig.world.path("src/client.js") }) };
        crate::secrets::a_source_file_is_read_with_a_mask_that_cannot_be_written_back(rig, read);
    });
}
