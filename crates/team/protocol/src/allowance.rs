//! When a turn has to stop for its budget. The server and the computer both go by this.

use crate::TurnEvent;

/// The tokens that a turn may still use.
#[derive(Debug, Clone, Copy)]
pub struct Allowance {
    left: Option<u64>,
    /// A structured reply may come without any text before it.
    is_structured: bool,
    is_answering: bool,
}

impl Allowance {
    pub fn new(left: Option<u64>, is_structured: bool) -> Self {
        Self { left, is_structured, is_answering: is_structured }
    }

    pub fn note(&mut self, event: &TurnEvent) {
        match event {
            TurnEvent::Usage { usage } => {
                self.left = self.left.map(|left| left.saturating_sub(usage.spent()));
            }
            TurnEvent::Text { .. } => self.is_answering = true,
            TurnEvent::Started { .. } | TurnEvent::Thinking { .. } => self.is_answering = self.is_structured,
            TurnEvent::ToolCall { .. } | TurnEvent::ToolResult { .. } => self.is_answering = false,
            _ => {}
        }
    }

    /// An answer that has been paid for is left to arrive. If a tool call follows it, the stop comes then.
    pub fn must_stop(self) -> bool {
        self.left == Some(0) && !self.is_answering
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Usage;

    fn stops(left: Option<u64>, events: &[TurnEvent]) -> Vec<bool> {
        let mut allowance = Allowance::new(left, false);
        let step = |event| {
            allowance.note(event);
            allowance.must_stop()
        };
        events.iter().map(step).collect()
    }

    #[test]
    fn work_stops_at_the_limit_but_an_answer_is_not_cut_off() {
        let used = TurnEvent::Usage { usage: Usage { input_tokens: 3, cached_tokens: 99, output_tokens: 2 } };
        let text = TurnEvent::Text { delta: "So".into() };
        let tool = TurnEvent::ToolCall { call: "1".into(), tool: "Bash".into(), input: "ls".into() };

        let working = [tool.clone(), used.clone(), used.clone()];
        assert_eq!(stops(Some(10), &working), [false, false, true]);
        assert_eq!(stops(Some(11), &working), [false; 3]);
        assert_eq!(stops(None, &working), [false; 3]);
        assert_eq!(stops(Some(5), &[text, used, tool]), [false, false, true]);
    }
}
