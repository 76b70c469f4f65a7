//! Host commands, and the decisions that they wait for.

use jiff::Timestamp;
use kingsentry_protocol::host::{
    Act, ActInTurn, GetTurnRole, HostAction, HumanDecision, Items, Launch, Permission, RolePermissions,
    Ruling, RunKey, RunSpec, RunStage, Watch,
};
use kingsentry_protocol::{Author, CardId, Cause, Order, Outcome, RequestId, Role, TaskKind, TaskState};
use kingsentry_server::api::{AnswerDecision, GetDecisions, GetOverview, GetTasks};
use serde_json::{Value, json};

use crate::stage::{Client, SOLO, Stage, TEAM, agent};

on_both_databases!(
    an_agent_has_its_own_role_and_no_other,
    a_review_is_no_way_to_assign_a_task,
    an_approval_admits_one_action_of_one_asker_once,
    an_attempt_that_fails_keeps_its_approval,
    a_refusal_wakes_the_agent_and_admits_nothing,
    no_role_settles_a_decision,
    a_run_starts_once_and_can_be_stopped,
    an_agents_run_is_not_posted_as_a_persons,
    workflow_items_are_on_the_task_board,
);

fn action(kind: &str, input: &Value) -> HostAction {
    serde_json::from_value(json!({ "type": kind, "input": input })).unwrap()
}

fn in_turn(action: HostAction) -> ActInTurn {
    ActInTurn { id: RequestId::random().unwrap(), action }
}

fn as_person(permissions: Option<RolePermissions>, action: HostAction) -> Act {
    Act { id: RequestId::random().unwrap(), permissions, location: None, action }
}

fn launch(id: &str) -> Launch {
    let key = RunKey { id: id.parse().unwrap(), created_at: Timestamp::UNIX_EPOCH };
    Launch { key, spec: RunSpec { goal: "Tidy up".into(), ..RunSpec::default() } }
}

fn answering(card: &CardId, approved: bool) -> AnswerDecision {
    AnswerDecision { card: card.clone(), approved, note: Some("Mind the tests".into()) }
}

#[track_caller]
fn waiting(ruling: Ruling) -> HumanDecision {
    let Ruling::Waiting { decision } = ruling else { panic!("{ruling:?} does not wait") };
    *decision
}

#[track_caller]
fn items(ruling: Ruling) -> Items {
    let Ruling::Done { value, .. } = ruling else { panic!("{ruling:?} is not done") };
    serde_json::from_value(value).unwrap()
}

async fn stage_of(owner: &Client, launch: &Launch) -> RunStage {
    owner.call(Watch { runs: vec![launch.key.clone()], wait: false }).await.remove(0).stage
}

async fn a_review_is_no_way_to_assign_a_task(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.say(&stage.open(TEAM).await, "@dev go").await;
    let turn = computer.turn().await;
    let dev = computer.inside(&turn);
    let denied = Ruling::Denied { role: "builder".into(), permission: Permission::AssignTask };
    for field in ["assignee", "ownerRole", "reviewerRole"] {
        let review = |by| in_turn(action("create", &json!({ "kind": "review", "title": "Look", field: by })));
        assert_eq!(dev.call(review("planner")).await, denied, "{field}");
        assert_eq!(items(dev.call(review("reviewer")).await).tasks[0].owner, Some(agent("reviewer")));
    }
}

async fn an_agent_has_its_own_role_and_no_other(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.say(&stage.open(SOLO).await, "Go").await;
    let turn = computer.turn().await;
    let dev = computer.inside(&turn);
    let task = || action("create", &json!({ "title": "More work" }));

    assert_eq!(dev.call(GetTurnRole {}).await.permissions.role, "builder");
    let denied = Ruling::Denied { role: "builder".into(), permission: Permission::AssignTask };
    assert_eq!(dev.call(in_turn(task())).await, denied);
    assert_eq!(dev.refused(as_person(None, task())).await.0, 401);
    let elsewhere = json!({ "conversation": stage.open(SOLO).await });
    assert_eq!(dev.refused(in_turn(action("list", &elsewhere))).await.0, 403);

    computer.reply(&turn, "Done").await;
    assert_eq!(dev.refused(GetTurnRole {}).await.0, 401);
}

async fn an_approval_admits_one_action_of_one_asker_once(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(&["planner"]).await;
    stage.say(&id, "Plan").await;
    let turn = computer.turn().await;
    let planner = computer.inside(&turn);
    planner.call(in_turn(action("create", &json!({ "title": "Greet" })))).await;
    let rescope = |criterion: &str| action("update", &json!({ "id": 1, "acceptance": [criterion] }));

    let card = waiting(planner.call(in_turn(rescope("It greets"))).await).id;
    assert_eq!(waiting(planner.call(in_turn(rescope("It greets"))).await).id, card);
    for other in [&planner, &computer.client] {
        assert_eq!(other.refused(answering(&card, true)).await.0, 401);
    }
    let permissions = planner.call(GetTurnRole {}).await.permissions;
    computer.reply(&turn, "I have asked").await;
    let tenant = stage.owner.call(GetOverview {}).await.tenant;
    let colleague = stage.owner.with(&stage.server.add_person(&tenant, "colleague").await.unwrap());
    colleague.call(answering(&card, true)).await;
    assert_eq!(stage.owner.refused(answering(&card, false)).await.0, 409);

    let turn = computer.turn().await;
    assert_eq!(turn.cause, Cause::Approval);
    let planner = computer.inside(&turn);
    assert_ne!(waiting(planner.call(in_turn(rescope("Anything goes"))).await).id, card);
    let same = action("update", &json!({ "conversation": id, "id": 1, "acceptance": ["It greets"] }));
    assert_ne!(waiting(stage.owner.call(as_person(Some(permissions), same)).await).id, card);

    let retry = in_turn(rescope("It greets"));
    let racing = in_turn(rescope("It greets"));
    let rulings = <[Ruling; 2]>::from(tokio::join!(planner.call(retry.clone()), planner.call(racing)));
    let approver = |ruling: &Ruling| match ruling {
        Ruling::Done { approval, .. } => Some(approval.clone()?.answer?.by),
        _ => None,
    };
    assert_eq!(rulings.iter().filter_map(approver).collect::<Vec<_>>(), ["colleague"]);
    assert_eq!(planner.call(retry).await, rulings[0], "a resend gets the same answer");
    assert_eq!(stage.owner.call(GetTasks { conversation: id }).await.tasks[0].acceptance, ["It greets"]);
}

async fn an_attempt_that_fails_keeps_its_approval(stage: Stage) {
    let start =
        || as_person(Some(stage.config.policy.permissions("ops")), HostAction::Start(launch("release")));
    stage.owner.call(answering(&waiting(stage.owner.call(start()).await).id, true)).await;
    assert!(stage.owner.refused(start()).await.1.contains("no computer is online"));

    stage.computer().await;
    assert!(matches!(stage.owner.call(start()).await, Ruling::Done { approval: Some(_), .. }));
}

async fn a_refusal_wakes_the_agent_and_admits_nothing(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.change_agent("dev", |dev| dev.role = Role::Ops).await;
    stage.say(&stage.open(SOLO).await, "Release").await;
    let (turn, run) = (computer.turn().await, launch("release"));
    let card = waiting(computer.inside(&turn).call(in_turn(HostAction::Start(run.clone()))).await);
    assert_eq!(card.detail, "Tidy up");
    computer.reply(&turn, "I have asked").await;
    stage.owner.call(answering(&card.id, false)).await;

    let turn = computer.turn().await;
    assert!(turn.messages[0].text.contains("refused") && turn.messages[0].text.contains("Mind the tests"));
    let retry = computer.inside(&turn).call(in_turn(HostAction::Start(run.clone()))).await;
    assert!(matches!(retry, Ruling::Refused { .. }), "{retry:?}");
    assert_eq!(stage_of(&stage.owner, &run).await, RunStage::Unstarted);
}

async fn no_role_settles_a_decision(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.say(&stage.open(&["reviewer"]).await, "Review").await;
    let turn = computer.turn().await;
    let reviewer = computer.inside(&turn);
    let question = action("create", &json!({ "kind": "decision", "title": "Ship it?" }));
    let card = items(reviewer.call(in_turn(question)).await).decisions.remove(0).id;

    let approve = || action("update", &json!({ "id": card, "status": "approved" }));
    assert_eq!(waiting(reviewer.call(in_turn(approve())).await).id, card);
    assert_eq!(waiting(stage.owner.call(as_person(None, approve())).await).id, card);
    reviewer.call(in_turn(action("update", &json!({ "id": card, "note": "I would" })))).await;

    let stage = stage.restart(|_| {}).await;
    let [decision] = stage.owner.call(GetDecisions {}).await.decisions.try_into().unwrap();
    assert_eq!((decision.answer, decision.advice[0].text.as_str()), (None, "I would"));
}

async fn a_run_starts_once_and_can_be_stopped(stage: Stage) {
    let (first, second) = (launch("first"), launch("second"));
    let start = |launch: &Launch| stage.owner.attempt(as_person(None, HostAction::Start(launch.clone())));
    assert!(start(&first).await.unwrap_err().1.contains("no computer is online"));
    let mut computer = stage.computer().await;

    let (one, other) = tokio::join!(start(&first), start(&first));
    assert_ne!(one.is_ok(), other.is_ok());
    let turn = computer.turn().await;
    assert!(matches!(&turn.messages[..], [goal] if goal.text == "Tidy up"));
    assert_eq!(stage_of(&stage.owner, &first).await, RunStage::Running);
    computer.reply(&turn, "Tidy").await;
    stage.owner.call(as_person(None, HostAction::Stop(first.key.clone()))).await;
    assert_eq!(stage_of(&stage.owner, &first).await, RunStage::Completed { reply: "Tidy".into() });

    start(&second).await.unwrap();
    let turn = computer.turn().await;
    stage.owner.call(as_person(None, HostAction::Stop(second.key.clone()))).await;
    assert_eq!(computer.order().await, Order::Stop { run: turn.run.clone() });
    computer.finish(&turn, Outcome::Stopped).await;
    assert_eq!(stage_of(&stage.owner, &second).await, RunStage::Cancelled);
}

async fn an_agents_run_is_not_posted_as_a_persons(stage: Stage) {
    let mut computer = stage.computer().await;
    let mut run = launch("theirs");
    (run.spec.submitted_by, run.spec.agents) =
        (Some(agent("planner")), vec!["Reviewer".into(), "dev".into()]);
    stage.owner.call(as_person(None, HostAction::Start(run))).await;

    let turn = computer.turn().await;
    assert_eq!((turn.agent.id, turn.team.len()), (agent("reviewer"), 2));
    assert!(matches!(turn.messages[0].author, Author::System { .. }));
}

async fn workflow_items_are_on_the_task_board(stage: Stage) {
    let conversation = stage.open(TEAM).await;
    let act = |kind: &str, mut input: Value| {
        input["conversation"] = json!(conversation);
        stage.owner.attempt(as_person(None, action(kind, &input)))
    };
    for item in [
        json!({ "kind": "initiative", "title": "Greeting" }),
        json!({ "kind": "handoff", "title": "Build it", "targetRole": "builder", "reviewerRole": "cto" }),
        json!({ "kind": "review", "title": "Look", "dependsOn": ["task-2"] }),
        json!({ "kind": "artifact", "title": "Notes", "artifactPath": "notes.md" }),
    ] {
        act("create", item).await.unwrap();
    }
    assert_eq!(act("update", json!({ "id": 2, "dependsOn": [3] })).await.unwrap_err().0, 400);
    assert_eq!(act("create", json!({ "title": "x", "ownerRole": "ops" })).await.unwrap_err().0, 404);
    act("update", json!({ "id": 2, "status": "done" })).await.unwrap();

    let tasks = stage.owner.call(GetTasks { conversation: conversation.clone() }).await.tasks;
    let board: Vec<_> = tasks.into_iter().map(|task| (task.kind, task.state, task.owner)).collect();
    let expected = [
        (TaskKind::Initiative, TaskState::Assigned, Some(agent("planner"))),
        (TaskKind::Handoff, TaskState::Done, Some(agent("dev"))),
        (TaskKind::Review, TaskState::Assigned, Some(agent("reviewer"))),
        (TaskKind::Artifact, TaskState::Done, None),
    ];
    assert_eq!(board, expected);
}
