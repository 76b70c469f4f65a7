//! Jobs: their order, how many run at once, and their checks.

use kingsentry_protocol::{
    Answered, Cause, Check, CheckStatus, ConversationId, DiffSize, Failure, FailureCategory, Isolation, Job,
    Measured, Merge, Notice, Outcome, QueueJobs, RequestId, Turn, TurnEvent,
};
use kingsentry_server::api::{
    Blocker, DeleteConversation, GetBlockers, ListJobs, MergeBranch, Retry, WorkState,
};
use serde_json::json;

use crate::cards::asked;
use crate::stage::{Computer, Stage, agent, texts};
use crate::talk::answer;

on_both_databases!(
    four_run_at_once_in_order_and_a_card_holds_up_none,
    a_list_is_queued_once_and_whole_or_not_at_all,
    a_failed_check_goes_back_three_times,
    a_lost_check_runs_again_without_a_turn,
    a_check_is_outdated_while_the_work_differs_from_what_it_ran_on,
    a_later_job_waits_for_a_failed_one_and_fails_for_a_deleted_one,
);

fn list(texts: &[&str], job: Job) -> QueueJobs {
    let texts = texts.iter().map(|&text| text.to_owned()).collect();
    QueueJobs { id: RequestId::random().unwrap(), texts, agent: None, location: None, job }
}

pub(crate) async fn queue<const N: usize>(
    stage: &Stage,
    texts: [&str; N],
    after: Option<&ConversationId>,
) -> [ConversationId; N] {
    let queued = stage.owner.call(list(&texts, Job { after: after.cloned(), ..Job::default() })).await;
    queued.jobs.into_iter().map(|job| job.id).collect::<Vec<_>>().try_into().unwrap()
}

/// Ends a turn of a job that has a check, and takes the check's run.
async fn up_to_check(computer: &mut Computer, turn: &Turn) -> Turn {
    computer.report(turn, 0, vec![TurnEvent::CheckDue]).await;
    computer.reply(turn, "Done").await;
    let check = computer.turn().await;
    assert_eq!((check.cause, check.messages.len()), (Cause::Check, 0));
    check
}

fn checked(status: CheckStatus) -> Outcome {
    let check = Check {
        command: "make test".into(),
        status,
        output: "1 is not 2".into(),
        duration_ms: 5,
        is_outdated: false,
    };
    Outcome::Checked { check: Some(check) }
}

async fn four_run_at_once_in_order_and_a_card_holds_up_none(stage: Stage) {
    let mut computer = stage.computer().await;
    let ids = queue(&stage, ["1", "2", "3", "4", "5", "6"], None).await;
    let turns = computer.poll().await.turns;
    assert_eq!(turns.iter().map(|turn| turn.conversation.clone()).collect::<Vec<_>>(), ids[..4]);
    assert!(turns.iter().all(|turn| turn.place.isolation == Isolation::Worktree));

    computer.report(&turns[0], 0, asked()).await;
    let mut poll = computer.next_poll();
    poll.capacity = 16;
    let [fifth] = computer.client.call(poll).await.turns.try_into().unwrap();
    assert_eq!(fifth.conversation, ids[4]);
    let [waiting] = stage.owner.call(GetBlockers {}).await.turns.try_into().unwrap();
    assert!(waiting.conversation == ids[5] && matches!(waiting.blocker, Blocker::AgentBusy { .. }));
}

async fn a_list_is_queued_once_and_whole_or_not_at_all(stage: Stage) {
    assert!(stage.owner.refused(list(&["One"], Job::default())).await.1.contains("king-ai up"));
    let mut computer = stage.computer().await;
    let job = |fields| serde_json::from_value(fields).unwrap();
    for (texts, fields, status) in [
        (&["One", " "][..], json!({}), 400),
        (&[], json!({}), 400),
        (&["One"], json!({ "check_command": "" }), 400),
        (&["One"], json!({ "after": "nobody" }), 404),
    ] {
        assert_eq!(stage.owner.refused(list(texts, job(fields))).await.0, status);
    }
    let call = list(&["Fix the login\nIt loops."], Job::default());
    let queued = stage.owner.call(call.clone()).await;
    assert_eq!(stage.owner.call(call).await, queued);
    assert_eq!(computer.turn().await.title, "Fix the login");
}

async fn a_failed_check_goes_back_three_times(stage: Stage) {
    let mut computer = stage.computer().await;
    let [job] = queue(&stage, ["Work"], None).await;
    for round in 0..4 {
        let turn = computer.turn().await;
        assert_eq!(turn.messages[0].text.contains("1 is not 2"), round > 0);
        let check = up_to_check(&mut computer, &turn).await;
        assert_eq!(stage.conversation(&job).await.state, WorkState::Checking);
        computer.finish(&check, checked(CheckStatus::Failed)).await;
    }
    assert_eq!(stage.conversation(&job).await.state, WorkState::CheckFailed);
    assert!(matches!(stage.notices(&job).await[..], [_, _, _, Notice::CheckFailed { is_final: true, .. }]));

    stage.say(&job, "Try the other way").await;
    let turn = computer.turn().await;
    assert_eq!(stage.conversation(&job).await.progress.check, None);
    let check = up_to_check(&mut computer, &turn).await;
    computer.finish(&check, checked(CheckStatus::Passed)).await;
    let done = stage.conversation(&job).await;
    assert_eq!((done.state, done.progress.check.unwrap().status), (WorkState::Done, CheckStatus::Passed));
}

async fn a_check_is_outdated_while_the_work_differs_from_what_it_ran_on(stage: Stage) {
    let mut computer = stage.computer().await;
    let [job] = queue(&stage, ["Work"], None).await;
    let turn = computer.turn().await;
    let check = up_to_check(&mut computer, &turn).await;
    computer.finish(&check, checked(CheckStatus::Passed)).await;
    let mut listed = async |is_checked| {
        let measured =
            Measured { conversation: job.clone(), size: DiffSize::default(), obstacle: None, is_checked };
        let list = stage.owner.call(ListJobs { all: false, measure: true });
        let (list, _) = tokio::join!(list, answer(&mut computer, Answered::Measure(vec![measured])));
        list.jobs[0].check().unwrap().to_string()
    };
    assert_eq!(listed(false).await, "passed on an earlier state");
    assert_eq!(listed(true).await, "passed");

    let merge =
        MergeBranch { id: RequestId::random().unwrap(), conversation: job.clone(), language: String::new() };
    let merged = Merge::Merged {
        target: "main".into(),
        commit: "abc".into(),
        size: None,
        clean_up: None,
        is_checked: false,
    };
    tokio::join!(stage.owner.call(merge), answer(&mut computer, Answered::Merge(merged)));
    assert!(stage.conversation(&job).await.progress.check.unwrap().is_outdated);
}

async fn a_lost_check_runs_again_without_a_turn(stage: Stage) {
    let mut computer = stage.computer().await;
    let [job] = queue(&stage, ["Work"], None).await;
    let turn = computer.turn().await;
    let check = up_to_check(&mut computer, &turn).await;
    computer.begin(&check).await;

    computer.running.clear();
    let again = computer.turn().await;
    assert_eq!(again.cause, Cause::Check);
    stage.say(&job, "One more thing").await;
    computer.finish(&again, checked(CheckStatus::Passed)).await;
    assert_eq!(texts(&computer.turn().await.messages), ["One more thing"]);
}

async fn a_later_job_waits_for_a_failed_one_and_fails_for_a_deleted_one(stage: Stage) {
    let stage = stage.with_lease(std::time::Duration::from_secs(3)).await;
    let mut computer = stage.computer().await;
    let [first] = queue(&stage, ["First"], None).await;
    let [second] = queue(&stage, ["Second"], Some(&first)).await;
    let turn = computer.turn().await;
    let (category, summary) = (FailureCategory::Unknown, "It broke.".to_owned());
    let failure = Failure {
        category,
        engine: None,
        summary,
        detail: None,
        actions: Vec::new(),
        retry_at: None,
        zh: Box::default(),
    };
    computer.finish(&turn, Outcome::Failed { failure }).await;
    let [waiting] = stage.owner.call(GetBlockers {}).await.turns.try_into().unwrap();
    assert_eq!(waiting.blocker, Blocker::EarlierJob { conversation: first.clone() });

    stage.owner.call(Retry { conversation: first.clone(), agent: agent("dev") }).await;
    let turn = computer.turn().await;
    computer.reply(&turn, "Done").await;
    let turn = computer.turn().await;
    assert_eq!(turn.job.as_ref().unwrap().after, Some(first));
    computer.reply(&turn, "Done").await;

    let [third] = queue(&stage, ["Third"], Some(&second)).await;
    stage.owner.call(DeleteConversation { conversation: second }).await;
    assert_eq!(computer.poll().await.turns, []);
    assert_eq!(stage.conversation(&third).await.state, WorkState::Failed);
    stage.owner.call(Retry { conversation: third, agent: agent("dev") }).await;
    assert_eq!(computer.turn().await.job.unwrap().after, None);
}
