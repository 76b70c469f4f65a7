//! What earlier tries at a turn did. The server and the computer both gather this for the next try.

use serde::{Deserialize, Serialize};

use crate::{TurnEvent, Verdict};

const MAX_CALLS: usize = 40;
const MAX_INPUT_BYTES: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recap {
    /// The last ones, the oldest first.
    pub calls: Vec<PastCall>,
    /// How many came before those.
    pub omitted: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PastCall {
    call: String,
    pub tool: String,
    /// The start of the command, the path or the arguments.
    pub input: String,
    pub result: CallResult,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallResult {
    /// The try ended while it ran.
    Unknown,
    Succeeded,
    Failed,
    Refused,
}

impl Recap {
    pub fn note(&mut self, event: &TurnEvent) {
        match event {
            TurnEvent::ToolCall { call, tool, input } => {
                if self.calls.len() == MAX_CALLS {
                    self.calls.remove(0);
                    self.omitted += 1;
                }
                let (start, rest) = input.split_at(input.floor_char_boundary(MAX_INPUT_BYTES));
                let input = if rest.is_empty() { start.to_owned() } else { format!("{start}…") };
                let (call, tool) = (call.clone(), tool.clone());
                self.calls.push(PastCall { call, tool, input, result: CallResult::Unknown });
            }
            TurnEvent::ToolResult { call, is_error, verdict, .. } => {
                if let Some(past) = self.calls.iter_mut().rfind(|past| past.call == *call) {
                    past.result = match (verdict, is_error) {
                        (Some(Verdict::Refused | Verdict::Denied), _) => CallResult::Refused,
                        (_, true) => CallResult::Failed,
                        (_, false) => CallResult::Succeeded,
                    };
                }
            }
            _ => {}
        }
    }
}
