//! The task board.

use futures_util::future::join_all;
use kingsentry_protocol::in_turn::{ChangeTask, CreateTask, ListTasks, TaskStep};
use kingsentry_protocol::{Cause, ConversationId, Notice, RequestId, Role, Task, TaskId, TaskState};
use kingsentry_server::api::{AddTask, DeleteTask, EditTask, GetTasks, MoveTask, UpdateConversation};

use serde_json::json;

use crate::stage::{SOLO, Stage, TEAM, agent};

on_both_databases!(
    a_request_goes_through_task_change_and_review,
    of_rival_steps_at_once_one_counts,
    random_steps_agree_with_a_simple_model,
    silent_hand_overs_are_capped_too,
    an_agent_gets_a_turn_for_a_task_that_it_left_itself,
    task_commands_keep_to_the_permission_table,
    a_person_edits_reopens_and_deletes_tasks,
    an_agent_that_leaves_strands_no_task,
    a_task_without_a_reviewer_holds_up_no_other,
);

pub(crate) fn task(owner: Option<&str>, reviewer: Option<&str>, after: &[u32]) -> CreateTask {
    CreateTask {
        id: RequestId::random().unwrap(),
        title: "Do it".into(),
        description: String::new(),
        owner: owner.map(agent),
        reviewer: reviewer.map(agent),
        after: after.iter().copied().map(TaskId).collect(),
    }
}

fn step(task: u32, step: TaskStep) -> ChangeTask {
    ChangeTask { id: RequestId::random().unwrap(), task: TaskId(task), step, note: None }
}

async fn a_request_goes_through_task_change_and_review(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(TEAM).await;
    stage.say(&id, "@planner add a cart").await;
    let plan = computer.turn().await;
    let first = task(Some("dev"), Some("reviewer"), &[]);
    assert_eq!(computer.inside(&plan).call(first.clone()).await, computer.inside(&plan).call(first).await);
    assert_eq!(computer.inside(&plan).call(task(Some("dev"), None, &[1])).await.state, TaskState::Blocked);
    assert_eq!(computer.inside(&plan).refused(task(Some("dev"), Some("dev"), &[])).await.0, 409);
    assert_eq!(computer.inside(&plan).refused(task(None, None, &[9])).await.0, 404);
    computer.reply(&plan, "Planned").await;

    for (who, number, action) in [
        ("dev", 1, TaskStep::Done),
        ("reviewer", 1, TaskStep::Reject),
        ("dev", 1, TaskStep::Done),
        ("reviewer", 1, TaskStep::Approve),
        ("dev", 2, TaskStep::Done),
    ] {
        let turn = computer.turn().await;
        assert_eq!((turn.agent.id.as_str(), turn.cause, turn.tasks[0].id.0), (who, Cause::Task, number));
        computer.inside(&turn).call(step(number, action)).await;
        let refusal = computer.inside(&turn).refused(step(number, TaskStep::Approve)).await.0;
        assert_eq!(refusal, if who == "dev" { 403 } else { 409 });
        computer.reply(&turn, "Over").await;
    }

    let summary = computer.turn().await;
    assert_eq!(summary.agent.id.as_str(), "planner");
    // It had no reviewer, and a developer may not close tasks.
    computer.inside(&summary).call(step(2, TaskStep::Approve)).await;
    assert!(
        computer.inside(&summary).call(ListTasks {}).await.iter().all(|task| task.state == TaskState::Done)
    );
    computer.reply(&summary, "All done").await;
    assert!(stage.is_idle(&id).await);
}

async fn of_rival_steps_at_once_one_counts(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(TEAM).await;
    for _ in 0..10 {
        stage.owner.call(AddTask { conversation: id.clone(), task: task(None, None, &[]) }).await;
    }
    let turn = computer.turn().await;
    let inside = computer.inside(&turn);

    for number in 1..=10 {
        inside.call(step(number, TaskStep::Claim)).await;
    }

    // Once a task is finished or released, its owner can no longer do either.
    let rivals = |number| [TaskStep::Done, TaskStep::Release].map(|rival| step(number, rival));
    let outcomes = join_all((1..=10).flat_map(rivals).map(|change| inside.attempt(change))).await;

    let winners: Vec<_> = outcomes.into_iter().flatten().collect();
    assert_eq!(winners, stage.owner.call(GetTasks { conversation: id }).await.tasks);
}

/// A task without a reviewer, among agents that may close tasks, as the manual describes it.
#[derive(Clone, Default)]
struct Model {
    owner: Option<&'static str>,
    after: Vec<u32>,
    started: bool,
    done: bool,
}

async fn random_steps_agree_with_a_simple_model(stage: Stage) {
    let mut random = fastrand::Rng::with_seed(6);
    let mut computer = stage.computer().await;
    stage.change_agent("dev", |dev| dev.role = Role::Reviewer).await;
    let id = stage.open(&["dev", "reviewer"]).await;
    let mut models = Vec::new();
    for number in 1..=8 {
        let after: Vec<_> = (1..number).filter(|_| random.u8(..5) == 0).collect();
        stage.owner.call(AddTask { conversation: id.clone(), task: task(None, None, &after) }).await;
        models.push(Model { after, ..Model::default() });
    }

    for _ in 0..12 {
        stage.say(&id, "@all work").await;
        let turn = computer.turn().await;
        let me = if turn.agent.id.as_str() == "dev" { "dev" } else { "reviewer" };
        for _ in 0..12 {
            let number = random.u32(1..=8);
            let at = number as usize - 1;
            let Model { owner, after, done, .. } = models[at].clone();
            let is_ready = !done && after.iter().all(|earlier| models[*earlier as usize - 1].done);
            let is_mine = is_ready && owner == Some(me);
            let (action, next) = match random.u8(..4) {
                0 => (TaskStep::Release, is_mine.then_some((None, false, false))),
                1 => (TaskStep::Done, is_mine.then_some((owner, true, true))),
                _ => (
                    TaskStep::Claim,
                    (is_mine || is_ready && owner.is_none()).then_some((Some(me), true, false)),
                ),
            };
            let outcome = computer.inside(&turn).attempt(step(number, action)).await;
            assert_eq!(outcome.is_ok(), next.is_some(), "{outcome:?}");
            if let Some((owner, started, done)) = next {
                models[at] = Model { owner, after, started, done };
            }
        }
        computer.reply(&turn, "").await;
    }

    assert!(models.iter().filter(|model| model.done).count() > 2);
    for (task, model) in stage.owner.call(GetTasks { conversation: id }).await.tasks.iter().zip(&models) {
        assert_eq!(task.owner, model.owner.map(agent));
        assert_eq!(
            (task.state == TaskState::Done, task.state == TaskState::InProgress),
            (model.done, model.started && !model.done)
        );
    }
}

async fn silent_hand_overs_are_capped_too(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(TEAM).await;
    stage
        .owner
        .call(AddTask { conversation: id.clone(), task: task(Some("dev"), Some("reviewer"), &[]) })
        .await;

    let mut turns = 0;
    while !stage.is_idle(&id).await {
        let turn = computer.turn().await;
        let action = if turn.agent.id.as_str() == "dev" { TaskStep::Done } else { TaskStep::Reject };
        computer.inside(&turn).call(step(1, action)).await;
        computer.reply(&turn, "").await;
        turns += 1;
    }
    assert_eq!((turns, stage.notices(&id).await.pop()), (20, Some(Notice::Paused { after: 20 })));

    let claim = MoveTask { conversation: id, change: step(1, TaskStep::Claim) };
    assert_eq!(stage.owner.refused(claim).await.0, 409);
}

async fn an_agent_gets_a_turn_for_a_task_that_it_left_itself(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.change_agent("dev", |dev| dev.role = Role::Planner).await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Two things").await;
    let turn = computer.turn().await;
    for _ in 0..2 {
        computer.inside(&turn).call(task(Some("dev"), None, &[])).await;
    }
    computer.inside(&turn).call(step(1, TaskStep::Done)).await;
    computer.reply(&turn, "One is done").await;

    let next = computer.turn().await;
    assert_eq!(next.tasks[0].id, TaskId(2));
    computer.reply(&next, "I would rather not").await;
    assert!(stage.is_idle(&id).await);
}

async fn board(stage: &Stage, conversation: &ConversationId) -> Vec<Task> {
    stage.owner.call(GetTasks { conversation: conversation.clone() }).await.tasks
}

async fn task_commands_keep_to_the_permission_table(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(TEAM).await;
    for owner in [Some("dev"), None] {
        stage.owner.call(AddTask { conversation: id.clone(), task: task(owner, None, &[]) }).await;
    }
    let turn = computer.turn().await;
    let dev = computer.inside(&turn);

    for ((status, cause), permission) in [
        (dev.refused(task(Some("reviewer"), None, &[])).await, "assign-task"),
        (dev.refused(step(2, TaskStep::Assign { owner: agent("reviewer") })).await, "assign-task"),
        (dev.refused(step(1, TaskStep::Fail)).await, "close-task"),
    ] {
        assert!(status == 403 && cause.contains(permission), "{cause}");
    }
    assert_eq!(dev.call(step(1, TaskStep::Done)).await.state, TaskState::Review);
    let approve = MoveTask { conversation: id, change: step(1, TaskStep::Approve) };
    assert_eq!(stage.owner.call(approve).await.state, TaskState::Done);
}

async fn a_person_edits_reopens_and_deletes_tasks(stage: Stage) {
    let id = stage.open(TEAM).await;
    let add = |task| stage.owner.call(AddTask { conversation: id.clone(), task });
    let first = add(task(Some("dev"), None, &[])).await;
    add(task(Some("dev"), None, &[1])).await;
    let edit = |title: &str| EditTask {
        id: RequestId::random().unwrap(),
        conversation: id.clone(),
        task: first.id,
        seen: first.updated_at,
        title: title.into(),
        description: String::new(),
        owner: Some(agent("planner")),
        reviewer: Some(agent("reviewer")),
        after: Vec::new(),
        acceptance: vec!["It adds up".into()],
    };
    let edited = stage.owner.call(edit("Add the total")).await;
    assert_eq!((edited.title.as_str(), edited.owner), ("Add the total", Some(agent("planner"))));
    assert_eq!(stage.owner.refused(edit("From a stale dialog")).await.0, 409);

    stage.owner.call(DeleteTask { conversation: id.clone(), task: TaskId(1) }).await;
    let [freed] = board(&stage, &id).await.try_into().unwrap();
    assert_eq!((freed.state, freed.after), (TaskState::Assigned, Vec::new()));
    for (action, state) in
        [(TaskStep::Done, TaskState::Done), (TaskStep::Assign { owner: agent("dev") }, TaskState::Assigned)]
    {
        assert_eq!(
            stage.owner.call(MoveTask { conversation: id.clone(), change: step(2, action) }).await.state,
            state
        );
    }
    stage.owner.call(DeleteTask { conversation: id.clone(), task: TaskId(2) }).await;
    assert_eq!(add(task(None, None, &[])).await.id, TaskId(3));
}

async fn a_task_without_a_reviewer_holds_up_no_other(stage: Stage) {
    let mut computer = stage.computer().await;
    let (done, approve) = (("dev", TaskStep::Done), ("reviewer", TaskStep::Approve));
    for (team, steps) in [(SOLO, vec![done.clone()]), (TEAM, vec![done, approve])] {
        let id = stage.open(team).await;
        for after in [&[][..], &[1]] {
            stage
                .owner
                .call(AddTask { conversation: id.clone(), task: task(Some("dev"), None, after) })
                .await;
        }
        for number in [1, 2] {
            for (who, action) in steps.clone() {
                let turn = computer.turn().await;
                assert_eq!(turn.agent.id.as_str(), who);
                computer.inside(&turn).call(step(number, action)).await;
                computer.reply(&turn, "Over").await;
            }
        }
        assert!(board(&stage, &id).await.iter().all(|task| task.state == TaskState::Done));
    }
}

async fn an_agent_that_leaves_strands_no_task(stage: Stage) {
    let id = stage.open(TEAM).await;
    for (owner, reviewer) in [("dev", Some("reviewer")), ("reviewer", None)] {
        stage.owner.call(AddTask { conversation: id.clone(), task: task(Some(owner), reviewer, &[]) }).await;
    }
    stage.owner.call(MoveTask { conversation: id.clone(), change: step(1, TaskStep::Done) }).await;

    let change = json!({ "conversation": id, "agents": ["planner", "dev"] });
    stage.owner.call(serde_json::from_value::<UpdateConversation>(change).unwrap()).await;

    let [reviewed, owned] = board(&stage, &id).await.try_into().unwrap();
    assert_eq!((reviewed.state, reviewed.reviewer), (TaskState::Review, None));
    assert_eq!((owned.state, owned.owner), (TaskState::Pending, None));
    stage.owner.call(MoveTask { conversation: id, change: step(1, TaskStep::Approve) }).await;
}
