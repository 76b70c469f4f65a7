//! Calls that come from a transcript, and not from a hook.

use std::path::Path;

use serde_json::Value;

use crate::dialect::decode::INPUT;
use crate::dialect::{USUAL_GATES, output};
use crate::payload::Object;
use crate::{Event, Host, Places};

impl Host {
    /// The event that a hook would have got for this call, in a session that runs in `workspace`.
    /// It reads and writes no file.
    pub fn decode_recorded_call(
        self,
        tool: &str,
        arguments: Value,
        workspace: &Path,
        directory: &Path,
    ) -> Event {
        let gates = self.adapter().dialect().map_or(USUAL_GATES, |dialect| dialect.gates);
        let members = [
            ("hook_event_name", gates.tool.into()),
            ("workspace_cwd", workspace.to_string_lossy().into()),
            ("cwd", directory.to_string_lossy().into()),
            ("tool_name", tool.into()),
            (INPUT, arguments),
        ];
        let payload: Object = members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        self.adapter().decode(payload, Places::nowhere())
    }
}

/// The words in a prompt's or a result's parts, without images and the like.
pub fn text_of_result(content: &Value) -> String {
    output::text_of(content, true)
}
