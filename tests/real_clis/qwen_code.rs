use kingsentry_testkit::real::{QwenCode, Reply, with_cli};
use serde_json::json;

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
