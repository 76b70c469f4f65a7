//! A job's check: it runs after the last turn, and a failure goes back to the agent.

use kingsentry_protocol::{Cause, Check, CheckStatus, Failure, Notice};

use super::jobs;
use super::post::Draft;
use crate::error::Result;
use crate::rules::conversation::{ConversationState, Wake};
use crate::rules::gate;
use crate::rules::lease::Lease;
use crate::store::Writer;

/// How often an agent is asked to repair its work before the person is.
const MAX_REPAIRS: u32 = 3;

/// Gives the check a run, unless someone has work left. Their turn asks for it again.
pub(super) fn request(conversation: &mut ConversationState, lease: &Lease) {
    let wake = Wake::by_person(Cause::Check, conversation.waits_since(lease.run.started_at));
    if conversation.queue().is_empty()
        && let Some(participant) = conversation.participant_mut(&lease.run.agent)
    {
        participant.wake_up(wake);
    }
}

/// The result of a check that came to none.
pub(super) fn not_run(conversation: &ConversationState, failure: &Failure) -> Check {
    Check {
        command: conversation.job.as_ref().and_then(|job| job.check_command.clone()).unwrap_or_default(),
        status: CheckStatus::NotRun,
        output: format!("{failure} {}", failure.detail.as_deref().unwrap_or_default()).trim().to_owned(),
        duration_ms: 0,
        is_outdated: false,
    }
}

pub(super) async fn record(
    db: &mut Writer,
    conversation: &mut ConversationState,
    lease: &Lease,
    check: Option<Check>,
) -> Result<()> {
    if let Some(participant) = conversation.participant_mut(&lease.run.agent) {
        // A check that was given up for lost has been queued again.
        participant.wake.take_if(|wake| wake.cause == Cause::Check);
        participant.was_lost = false;
    }
    conversation.progress.check.clone_from(&check);
    let Some(check) = check.filter(|check| check.status != CheckStatus::Passed) else {
        conversation.failed_checks = 0;
        return Ok(());
    };
    conversation.failed_checks += 1;
    // Work that waits for an approval is known to be unfinished, and the answer wakes the agent.
    let is_final = check.status == CheckStatus::NotRun
        || conversation.failed_checks > MAX_REPAIRS
        || lease.stop.is_some()
        || jobs::has_open_card(db, &conversation.id).await?;
    let notice = Notice::CheckFailed { command: check.command.clone(), is_final };
    let draft = Draft { run: Some(lease.run.id.clone()), ..Draft::notice(notice, report(&check, is_final))? };
    if is_final {
        draft.post(db, conversation).await?;
    } else {
        let wake = Wake::by_person(Cause::Message, conversation.waits_since(lease.run.started_at));
        draft.post_to(db, conversation, vec![lease.run.agent.clone()], wake).await?;
    }
    Ok(())
}

fn report(check: &Check, is_final: bool) -> String {
    let what = match check.status {
        CheckStatus::TimedOut => "did not end in time",
        CheckStatus::NotRun => "could not be run",
        CheckStatus::Passed | CheckStatus::Failed => "failed",
    };
    // The guard would refuse the whole prompt for it.
    let output =
        if gate::is_suspect(&check.output) { "[Run the check to see its output.]" } else { &check.output };
    let quoted: Vec<_> = output.lines().map(|line| format!("    {line}")).collect();
    let request = "Repair the work so that the check passes, without weakening the check or its tests. It runs \
        again after your turn.";
    let text = format!("The job's check `{}` {what}:\n\n{}", check.command, quoted.join("\n"));
    if is_final { text } else { format!("{text}\n\n{request}") }
}
