//! What reaches a person who is away.

use std::sync::Arc;

use kingsentry_messages::{Language, notify as say};
use kingsentry_notify::{Kind, Notification, Settings};
use kingsentry_protocol::{Decision, Failure, FailureCategory, Order, Outcome, TurnEvent};
use kingsentry_server::{Database, Server};
use kingsentry_testkit::{Messenger, Trouble};
use serde_json::json;
use tokio::task::spawn_blocking;

use crate::cards::asked;
use crate::stage::{SOLO, Stage, failure, wait_until};

on_both_databases!(each_thing_is_told_once_whatever_the_replicas_and_a_button_settles_a_card);

/// The stand-in blocks, and the servers run on this thread.
async fn with<T: Send + 'static>(
    messenger: &Arc<Messenger>,
    work: impl FnOnce(&Messenger) -> T + Send + 'static,
) -> T {
    let messenger = Arc::clone(messenger);
    spawn_blocking(move || work(&messenger)).await.unwrap()
}

async fn each_thing_is_told_once_whatever_the_replicas_and_a_button_settles_a_card(stage: Stage) {
    let (messenger, folder) = (Arc::new(Messenger::start()), tempfile::tempdir().unwrap());
    let settings =
        Settings::new("King AI", ("URL", &messenger.address("telegram")), folder.path(), Language::English);
    let stage = stage.restart(|config| config.notifications = Some(settings)).await;
    let mut replicas = Vec::new();
    while matches!(stage.config.database, Database::Postgres(_)) && replicas.len() < 2 {
        replicas.push(Server::start(stage.config.clone()).await.unwrap());
    }
    messenger.suffer("telegram", &[Trouble::Limits, Trouble::Fails]);
    let mut computer = stage.computer().await;
    // The notifier starts beside the server. Talk alone notifies nobody.
    wait_until(async || {
        stage.say(&stage.open(SOLO).await, "Are you there?").await;
        let talk = computer.turn().await;
        computer.reply(&talk, "Yes").await;
        talk.notifies
    })
    .await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Clean up").await;
    let turn = computer.turn().await;

    let mut ask = Notification::new(Kind::Approval, say::approval_needed());
    ask.request = Some("K7M2PQ".to_owned());
    let call = TurnEvent::ToolCall { call: "1".into(), tool: "Bash".into(), input: "ls".into() };
    let ask = [asked(), vec![TurnEvent::Notification { notification: json!(ask) }]].concat();
    let events = [vec![call], ask.clone(), ask].concat();
    for _ in 0..2 {
        computer.report(&turn, 0, events.clone()).await;
    }
    let replies = with(&messenger, |messenger| {
        let ask = messenger.nth("telegram", 1);
        [7, Messenger::USER, Messenger::USER].map(|user| messenger.press(&ask, "Approve once", user))
    });
    assert_eq!(
        replies.await,
        [say::not_yours(), say::approved(), say::not_waiting()].map(|it| it.to_string())
    );
    let order = computer.order().await;
    assert!(matches!(order, Order::Decide { decision: Decision::Approve, by, .. } if by == "Mei (Telegram)"));
    computer.reply(&turn, "Done").await;

    stage.say(&id, "Thanks").await;
    let talk = computer.turn().await;
    computer.reply(&talk, "You are welcome").await;
    stage.say(&id, "Go on").await;
    let turn = computer.turn().await;
    let failure = Failure { summary: "my diary".to_owned(), ..failure(FailureCategory::Auth) };
    computer.finish(&turn, Outcome::Failed { failure }).await;

    with(&messenger, |messenger| messenger.nth("telegram", 3)).await;
    let start = |message: &serde_json::Value| {
        let (start, _time) = message["text"].as_str().unwrap().rsplit_once('\n').unwrap();
        start.to_owned()
    };
    assert_eq!(
        messenger.accepted("telegram").iter().map(start).collect::<Vec<_>>(),
        [
            "[King AI] Approval needed\ndev in “Clean up”",
            "[King AI] Work is finished\nIn “Clean up”",
            "[King AI] A turn failed\ndev in “Clean up”\nIts engine is not logged in.",
        ]
    );
}
