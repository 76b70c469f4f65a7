//! The `[undo]` table, which only the person's own policy may have.

use std::num::NonZeroU32;

use serde::Deserialize;

use super::Policy;

/// What is left out keeps its default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UndoPolicy {
    pub enabled: Option<bool>,
    pub max_file_mb: Option<NonZeroU32>,
    pub max_total_mb: Option<NonZeroU32>,
    pub keep_days: Option<NonZeroU32>,
}

impl Policy {
    pub fn undo(&self) -> UndoPolicy {
        self.personal.undo
    }
}
