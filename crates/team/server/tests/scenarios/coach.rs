//! The IELTS coach and its conversation.

use kingsentry_protocol::chat::Chat;
use kingsentry_protocol::{Agent, ConversationId};
use kingsentry_server::api::{CreateConversation, GetOverview, RemoveAgent, RevokeComputer};

use crate::stage::{REPOSITORY, SOLO, Stage, agent, chat, conversation_of};

const COACH: &str = "ielts-tutor";
const STUDY: &str = "ielts-study";

on_both_databases!(
    a_removed_coach_comes_back_with_the_lessons,
    a_lesson_never_waits_for_the_project,
    the_page_and_the_terminal_share_one_conversation,
    the_study_goes_on_after_its_computer_is_revoked,
);

async fn open_study(stage: &Stage) -> ConversationId {
    let call = CreateConversation { id: STUDY.parse().unwrap(), agents: None, ..conversation_of(&[]) };
    stage.owner.call(call).await.id
}

async fn coach(stage: &Stage) -> Option<Agent> {
    stage.owner.call(GetOverview {}).await.agents.into_iter().find(|found| found.id == agent(COACH))
}

async fn a_removed_coach_comes_back_with_the_lessons(stage: Stage) {
    stage.owner.call(RemoveAgent { agent: agent(COACH) }).await;
    assert!(coach(&stage).await.is_none());
    open_study(&stage).await;
    assert!(coach(&stage).await.unwrap().structured_reply.unwrap().data_is_best_effort);
    assert!(!stage.owner.call(GetOverview {}).await.default_team.contains(&agent(COACH)));

    stage.change_agent(COACH, |coach| coach.instructions = "Be strict.".into()).await;
    let stage = stage.restart(|_| {}).await;
    open_study(&stage).await;
    assert_eq!(coach(&stage).await.unwrap().instructions, "Be strict.");
}

async fn a_lesson_never_waits_for_the_project(stage: Stage) {
    let before_pairing = open_study(&stage).await;
    let mut computer = stage.computer().await;
    stage.say(&stage.open(SOLO).await, "Fix the build").await;
    assert_eq!(computer.turn().await.place.workspace.as_deref(), Some(REPOSITORY));

    for lesson in [before_pairing, stage.open(&[COACH]).await] {
        stage.say(&lesson, "Hello").await;
        let turn = computer.turn().await;
        assert_eq!((&turn.agent.id, &turn.place.workspace), (&agent(COACH), &None));
        computer.reply(&turn, "Hello").await;
    }
}

async fn the_page_and_the_terminal_share_one_conversation(stage: Stage) {
    for (agent, conversation) in [(None, Some(STUDY)), (Some(COACH), None), (Some("IELTS coach"), None)] {
        let (agent, conversation) = (agent.map(str::to_owned), conversation.map(str::to_owned));
        let chat = Chat { agent, conversation, ..chat("Hello") };
        assert_eq!(stage.owner.call(chat).await.message.conversation.as_str(), STUDY);
    }
    assert_eq!(stage.timeline(&open_study(&stage).await).await.messages.len(), 3);
}

async fn the_study_goes_on_after_its_computer_is_revoked(stage: Stage) {
    stage.pair(&[REPOSITORY]).await;
    let study = open_study(&stage).await;
    let old = stage.conversation(&study).await.computer.unwrap();
    stage.owner.call(RevokeComputer { computer: old }).await;
    let (_, mut computer) = stage.pair(&[REPOSITORY]).await;

    stage.say(&open_study(&stage).await, "Hello").await;
    assert_eq!(computer.turn().await.conversation, study);
}
