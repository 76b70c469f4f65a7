use kingsentry_testkit::real::{KimiCode, Reply, with_cli};
use serde_json::json;

use crate::scenarios::every_scenario;
use crate::secrets;

every_scenario!(KimiCode);

#[test]
fn a_source_file_is_read_with_a_mask_that_cannot_be_written_back() {
    with_cli(&KimiCode, |rig| {
        let read = Reply::UseTool { name: "Read", arguments: json!({ "path": "src/client.js" }) };
        secrets::a_source_file_is_read_with_a_mask_that_cannot_be_written_back(rig, read);
    });
}
