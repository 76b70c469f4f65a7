//! What a person deletes is gone from all that follows.

use kingsentry_protocol::in_turn::{CreateTask, Inbox};
use kingsentry_protocol::{RequestId, TurnEvent, Withheld};
use kingsentry_server::api::{
    AddTask, Change, DeleteConversation, DeleteMessage, GetOverview, Search, SendMessage,
};
use reqwest::Method;

use crate::backup::exported_text;
use crate::content::upload;
use crate::jobs::queue;
use crate::stage::{SOLO, Stage, message, texts};
use crate::tasks::task;

on_both_databases!(
    a_deleted_message_leaves_only_its_place,
    a_jobs_title_goes_with_its_request,
    a_deleted_conversation_leaves_nothing,
);

async fn hits(stage: &Stage, query: &str) -> usize {
    stage.owner.call(Search { query: query.into(), conversation: None, limit: None }).await.hits.len()
}

async fn a_deleted_message_leaves_only_its_place(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    let file = upload(&stage.owner, "walrus.txt", "tusks").await.unwrap();
    let first = SendMessage { attachments: vec![file.id.clone()], ..message(&id, "The walrus is ill") };
    stage.owner.call(first.clone()).await;
    let turn = computer.turn().await;
    let second = stage.say(&id, "A second walrus").await;
    computer.inside(&turn).call(Inbox { id: RequestId::random().unwrap() }).await;
    computer.report(&turn, 0, vec![TurnEvent::Text { delta: "Poor walrus".into() }]).await;
    computer.reply(&turn, "Poor walrus").await;
    let reply = stage.timeline(&id).await.messages.pop().unwrap();
    let unread = stage.say(&id, "One more walrus").await;
    assert_eq!(hits(&stage, "walrus").await, 4);

    for message in [first.id.clone(), first.id.clone(), second.id, reply.id, unread.id] {
        stage.owner.call(DeleteMessage { message }).await;
    }
    // A page that never heard the answer to its sending does not bring it back.
    assert_eq!(stage.owner.call(first).await.withheld, Some(Withheld::Deleted { by: "owner".into() }));
    assert!(stage.is_idle(&id).await);
    assert_eq!(hits(&stage, "walrus").await, 0);
    assert!(!exported_text(&stage).await.contains("walrus"));
    assert_eq!(stage.owner.request(Method::GET, &file.path()).send().await.unwrap().status(), 404);

    assert_eq!(stage.say(&id, "Go on").await.number, 5);
    let next = computer.turn().await;
    assert_eq!((texts(&next.messages), next.title.as_str()), (vec!["Go on"], ""));
    assert_eq!(stage.conversation(&next.conversation).await.title, "Go on");
    assert_ne!(next.session, turn.session);
}

async fn a_jobs_title_goes_with_its_request(stage: Stage) {
    stage.computer().await;
    let [job] = queue(&stage, ["Feed the walrus\nIt likes clams."], None).await;
    let message = stage.timeline(&job).await.messages.remove(0).id;
    stage.owner.call(DeleteMessage { message }).await;
    assert_eq!(stage.conversation(&job).await.title, "");
}

async fn a_deleted_conversation_leaves_nothing(stage: Stage) {
    let mut computer = stage.computer().await;
    let (id, other) = (stage.open(SOLO).await, stage.open(SOLO).await);
    let file = upload(&stage.owner, "walrus.txt", "tusks").await.unwrap();
    stage.owner.call(SendMessage { attachments: vec![file.id], ..message(&id, "The walrus is ill") }).await;
    let task = CreateTask { title: "Feed the walrus".into(), ..task(None, None, &[]) };
    stage.owner.call(AddTask { conversation: id.clone(), task }).await;
    let turn = computer.turn().await;
    computer.report(&turn, 0, vec![TurnEvent::Text { delta: "Poor walrus".into() }]).await;
    let delete = DeleteConversation { conversation: id.clone() };
    assert_eq!(stage.owner.refused(delete.clone()).await.0, 409);
    computer.reply(&turn, "Poor walrus").await;
    stage.say(&other, "The seal is well").await;
    let mut stream = stage.owner.stream(stage.owner.call(GetOverview {}).await.cursor).await;

    stage.owner.call(delete.clone()).await;
    stage.owner.call(delete).await;

    assert_eq!(stream.next().await.unwrap().changes, [Change::ConversationDeleted { id: id.clone() }]);
    assert_eq!((hits(&stage, "walrus").await, hits(&stage, "seal").await), (0, 1));
    let export = exported_text(&stage).await;
    assert!(!export.contains("walrus") && export.matches(id.as_str()).count() == 1, "{export}");
}
