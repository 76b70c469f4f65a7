use kingsentry_testkit::real::{QwenCode, Reply, Running, with_cli};
use serde_json::json;

use crate::guard;
use crate::scenarios::every_scenario;

every_scenario!(QwenCode);
every_scenario!(QwenCode => scenarios:
    a_missing_program_does_not_lock_the_person_out,
    only_the_persons_words_count_as_a_prompt
);
every_scenario!(QwenCode => secrets: a_prompt_cannot_bring_a_secret_by_mentioning_its_file);

#[test]
fn a_source_file_is_read_with_a_mask_that_cannot_be_written_back() {
    with_cli(&QwenCode, |rig| {
        let read = Reply::UseTool {
            name: "read_file",
            arguments: json!({ "file_path": rig.world.path("src/client.js") }),
        };
        crate::secrets::a_source_file_is_read_with_a_mask_that_cannot_be_written_back(rig, read);
    });
}

#[test]
fn doctor_finds_a_hook_that_the_person_disabled() {
    with_cli(&QwenCode, |rig| {
        guard::set_up(rig);
        let doctor = || Running::start(rig.command(guard::PROGRAM).arg("doctor")).finish().stdout;
        assert!(!doctor().contains("are disabled"));

        Running::start(rig.cli_command().args(["hooks", "disable", "v1:PreToolUse"]))
            .finish()
            .assert_success();

        let report = doctor();
        assert!(report.contains("are disabled") && report.contains("`v1:PreToolUse:*:"), "{report}");
    });
}

#[test]
fn an_agent_may_list_the_hooks_but_not_take_one_away() {
    with_cli(&QwenCode, |rig| {
        guard::set_up(rig);
        for (command, is_refused) in [
            ("qwen hooks remove v1:PreToolUse", true),
            ("qwen hook disable --all", true),
            ("QWEN_CODE_SYSTEM_DEFAULTS_PATH=mine.json qwen go", true),
            ("qwen hooks list", false),
            ("qwen mcp remove hooks", false),
        ] {
            let verdict = Running::start(rig.command(guard::PROGRAM).args(["explain", command])).finish();
            assert_eq!(verdict.stdout.contains("guard.disarm"), is_refused, "{verdict}");
        }
    });
}
