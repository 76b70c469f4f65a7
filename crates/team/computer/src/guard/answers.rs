//! Tells the server of answers that the guard got elsewhere: in its dashboard, a terminal or a message.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use kingsentry_files::json;
use kingsentry_journal::{Answer, Ending};
use kingsentry_protocol::{Decision, ReportAnswer};
use tokio::time::{Instant, sleep};
use tracing::warn;

use crate::daemon::Computer;
use crate::{blocking, stored};

/// In the daemon's home. An ending stays there until the server has it.
pub(super) const FOLDER: &str = "answers";
const POLL: Duration = Duration::from_secs(1);
const PRUNING: Duration = Duration::from_secs(20);
/// How long an answer waits for the server to hear of its ask.
const CARD_PATIENCE: Duration = Duration::from_mins(2);

/// Never ends.
pub(crate) async fn pass_on_answers(computer: &Computer) {
    let (mut unmatched_since, mut pruned_at) = (HashMap::new(), Instant::now());
    loop {
        sleep(POLL).await;
        if pruned_at.elapsed() > PRUNING {
            let approvals = computer.guard.approvals();
            blocking(move || approvals.prune(Timestamp::now())).await;
            pruned_at = Instant::now();
        }
        for file in stored::files_in(&computer.home.join(FOLDER)) {
            if pass_on(computer, &file).await
                || unmatched_since.entry(file.clone()).or_insert_with(Instant::now).elapsed() > CARD_PATIENCE
            {
                let _ = fs::remove_file(&file);
                unmatched_since.remove(&file);
            }
        }
    }
}

/// Returns whether the file is done with.
async fn pass_on(computer: &Computer, file: &Path) -> bool {
    let Some(report) = json::load_if_valid(file).and_then(|ending| report(ending, computer)) else {
        return true;
    };
    match computer.client.deliver(&report).await {
        Ok(reply) => reply.has_card,
        Err(error) => {
            warn!("the server did not take the answer to {}: {error}", report.code);
            true
        }
    }
}

fn report(ending: Ending, computer: &Computer) -> Option<ReportAnswer> {
    let (decision, reason) = match ending.answer {
        None => (None, None),
        Some(Answer::Approved) => (Some(Decision::Approve), None),
        Some(Answer::AlwaysAllowed) => (Some(Decision::AlwaysAllow), None),
        Some(Answer::Refused { reason }) => (Some(Decision::Refuse), reason),
    };
    // The guard knows no name for whoever sits at this computer.
    let by = ending.by.unwrap_or_else(|| computer.home.name());
    Some(ReportAnswer {
        run: ending.turn.parse().ok()?,
        code: ending.code,
        decision,
        reason,
        by,
        was_held: ending.was_held,
    })
}
