//! How much the checkpoints take, and what they lack.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, undo as say};
use kingsentry_pipeline::Home;
use kingsentry_undo::{History, shown};
use serde::Serialize;

use super::project_here;
use crate::output::local_time;

const NAMED_GAPS: usize = 5;
const SECONDS_IN_A_DAY: u64 = 24 * 60 * 60;

#[derive(Serialize)]
pub(crate) struct Usage {
    enabled: bool,
    used_bytes: u64,
    max_total_bytes: u64,
    max_file_bytes: u64,
    keep_days: u64,
    since: Option<Timestamp>,
    /// What is not saved in the project here.
    problems: Vec<String>,
}

impl Usage {
    pub(crate) fn measure(home: &Home) -> Self {
        let (store, enabled) = home.checkpoints();
        let look = || -> Result<_> {
            let history = store.history()?;
            Ok((store.usage()?, gaps(&history, &project_here(home, &history)?)))
        };
        let failed = |error: anyhow::Error| vec![say::checkpoint_failed(error.to_string())];
        let (usage, gaps) = look().unwrap_or_else(|error| (kingsentry_undo::Usage::default(), failed(error)));
        let limits = store.limits();
        Self {
            enabled,
            used_bytes: usage.bytes,
            max_total_bytes: limits.total_bytes,
            max_file_bytes: limits.file_bytes,
            keep_days: limits.age.as_secs() / SECONDS_IN_A_DAY,
            since: usage.since,
            problems: gaps.iter().map(Message::to_string).collect(),
        }
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = Message> {
        let summary = if self.enabled {
            say::usage(size(self.used_bytes), size(self.max_total_bytes), self.keep_days)
        } else {
            say::turned_off(size(self.used_bytes))
        };
        [summary].into_iter().chain(self.problems.iter().map(verbatim))
    }
}

/// The last failure in `project`, and what its latest checkpoint skipped.
pub(super) fn gaps(history: &History, project: &Path) -> Vec<Message> {
    let failure =
        history.failure(project).map(|(time, cause)| say::failed_at(local_time(time), cause.clone()));
    let skipped = history.skipped(project).unwrap_or_default();
    let named = skipped
        .iter()
        .take(NAMED_GAPS)
        .map(|(path, why)| say::not_saved(shown(path, project), why.message()));
    let more = (skipped.len() > NAMED_GAPS).then(|| say::and_more(skipped.len() - NAMED_GAPS));
    failure.into_iter().chain(named).chain(more).collect()
}

/// In megabytes of 1,048,576 bytes, as the policy gives its limits.
pub(super) fn size(bytes: u64) -> String {
    let tenths = bytes.saturating_mul(10).div_ceil(1 << 20);
    if tenths < 100 { format!("{}.{} MB", tenths / 10, tenths % 10) } else { format!("{} MB", tenths / 10) }
}
