//! From a message to its reply.

use kingsentry_protocol::chat::{Chat, ChatEvent, End, Follow};
use kingsentry_protocol::in_turn::Inbox;
use kingsentry_protocol::{Isolation, MAX_TEXT_BYTES, Order, Outcome, RequestId, Session, TurnEvent};
use kingsentry_server::Server;
use kingsentry_server::api::{
    Change, CreateConversation, GetOverview, GetRunEvents, GetTimeline, MarkRead, RunState, SendMessage, Stop,
};

use crate::stage::{Client, Computer, REPOSITORY, SOLO, Stage, chat, conversation_of, message, texts};

on_both_databases!(
    a_message_wakes_an_open_poll_and_gets_one_reply,
    resent_events_never_double,
    messages_that_come_mid_turn_are_all_delivered_in_order,
    a_long_backlog_comes_in_several_turns,
    one_agent_writes_to_a_folder_at_a_time,
    stop_ends_the_turn_and_drops_what_waits,
    a_stream_resumes_after_a_restart,
    the_timeline_is_paged_with_its_runs,
    chat_follows_a_turn_to_its_end,
);

fn text(delta: &str) -> TurnEvent {
    TurnEvent::Text { delta: delta.into() }
}

async fn a_message_wakes_an_open_poll_and_gets_one_reply(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    let request = message(&id, "Fix the\0 cart");

    let (turn, sent) = tokio::join!(computer.turn(), stage.owner.call(request.clone()));
    assert_eq!(stage.owner.call(request.clone()).await, sent);
    assert_eq!(stage.owner.refused(SendMessage { text: "other".into(), ..request }).await.0, 409);
    assert_eq!((&turn.messages, &turn.session), (&vec![sent], &Session::Conversation(id.clone())));
    assert_eq!(
        (turn.place.workspace.as_deref(), turn.place.isolation),
        (Some(REPOSITORY), Isolation::InPlace)
    );

    computer.reply(&turn, "Fixed.").await;
    computer.reply(&turn, "Fixed.").await;
    assert_eq!(texts(&stage.timeline(&id).await.messages), ["Fix the\0 cart", "Fixed."]);
    assert!(stage.is_idle(&id).await);
}

async fn resent_events_never_double(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.say(&stage.open(SOLO).await, "Count").await;
    let turn = computer.turn().await;

    assert_eq!(computer.report(&turn, 0, vec![text("1"), text("2")]).await, 2);
    assert_eq!(computer.report(&turn, 1, vec![text("2"), text("3")]).await, 3);
    assert_eq!(computer.report(&turn, 5, vec![text("6")]).await, 3);

    let stored = stage.owner.call(GetRunEvents { run: turn.run, after: None }).await.events;
    let stored: Vec<_> = stored.into_iter().map(|entry| (entry.number, entry.event)).collect();
    assert_eq!(stored, [(1, text("12")), (2, text("3"))]);
}

async fn messages_that_come_mid_turn_are_all_delivered_in_order(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "first").await;
    let turn = computer.turn().await;
    let long = "长".repeat(MAX_TEXT_BYTES / 3);

    stage.say(&id, "second").await;
    let inbox = Inbox { id: RequestId::random().unwrap() };
    assert_eq!(texts(&computer.inside(&turn).call(inbox.clone()).await), ["second"]);
    stage.say(&id, &long).await;
    stage.say(&id, "fourth").await;
    assert_eq!(texts(&computer.inside(&turn).call(inbox).await), ["second"]);
    computer.reply(&turn, "done").await;

    let next = computer.turn().await;
    assert_eq!(texts(&next.messages), [long.as_str(), "fourth"]);
    computer.reply(&next, &format!("{long}end")).await;
    assert_eq!(texts(&stage.timeline(&id).await.messages)[5..].concat(), format!("{long}end"));
}

async fn a_long_backlog_comes_in_several_turns(stage: Stage) {
    let id = stage.open(SOLO).await;
    for number in 1..=205 {
        stage.say(&id, &number.to_string()).await;
    }
    let mut computer = stage.computer().await;

    let mut delivered = Vec::new();
    while !stage.is_idle(&id).await {
        let turn = computer.turn().await;
        delivered.extend(turn.messages.iter().map(|message| message.number));
        computer.reply(&turn, "noted").await;
    }
    assert_eq!(delivered, (1..=205).collect::<Vec<_>>());
}

async fn one_agent_writes_to_a_folder_at_a_time(stage: Stage) {
    let mut computer = stage.computer().await;
    let apart = CreateConversation { isolation: Some(Isolation::Worktree), ..conversation_of(&["planner"]) };
    let ids = [stage.open(SOLO).await, stage.open(&["reviewer"]).await, stage.owner.call(apart).await.id];
    for id in &ids {
        stage.say(id, "Go").await;
    }

    let turns = computer.poll().await.turns;
    assert_eq!(turns.iter().map(|turn| turn.agent.id.as_str()).collect::<Vec<_>>(), ["dev", "planner"]);
    computer.reply(&turns[0], "done").await;
    assert_eq!(computer.turn().await.conversation, ids[1]);
}

async fn stop_ends_the_turn_and_drops_what_waits(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Rewrite everything").await;
    let turn = computer.turn().await;
    stage.say(&id, "in Cobol").await;

    stage.owner.call(Stop { conversation: id.clone() }).await;
    assert_eq!(computer.order().await, Order::Stop { run: turn.run.clone() });
    computer.finish(&turn, Outcome::Stopped).await;
    assert!(stage.is_idle(&id).await);
    assert_eq!(stage.timeline(&id).await.runs[0].state, RunState::Stopped);

    assert_eq!(stage.timeline(&id).await.messages[1].withheld, Some(kingsentry_protocol::Withheld::Stopped));
    stage.say(&id, "Sorry").await;
    assert_eq!(texts(&computer.turn().await.messages), ["Sorry"]);
}

async fn a_stream_resumes_after_a_restart(stage: Stage) {
    let id = stage.open(SOLO).await;
    let mut stream = stage.owner.stream(stage.owner.call(GetOverview {}).await.cursor).await;
    let seen = stage.say(&id, "seen").await;
    let first = stream.next().await.unwrap();
    assert!(first.changes.contains(&Change::Message { message: seen.into() }));

    let stage = stage.restart(|_| {}).await;
    assert_eq!(stream.next().await, None);
    let missed = stage.say(&id, "missed").await;
    let second = stage.owner.stream(first.cursor).await.next().await.unwrap();
    assert!(second.changes.contains(&Change::Message { message: missed.into() }));
    assert_eq!(stage.owner.stream(u64::MAX).await.next().await.unwrap().changes, [Change::Reset]);
}

async fn the_timeline_is_paged_with_its_runs(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    for round in ["a", "b", "c"] {
        stage.say(&id, round).await;
        let turn = computer.turn().await;
        computer.reply(&turn, &round.to_uppercase()).await;
    }

    let page =
        stage.owner.call(GetTimeline { conversation: id.clone(), before: Some(6), limit: Some(2) }).await;
    assert_eq!(texts(&page.messages), ["B", "c"]);
    assert_eq!(page.runs.iter().map(|run| run.after_message).collect::<Vec<_>>(), [3, 5]);

    for number in [4, 2] {
        stage.owner.call(MarkRead { conversation: id.clone(), number }).await;
    }
    assert_eq!(
        stage.owner.call(GetOverview {}).await.read,
        [MarkRead { conversation: id.clone(), number: 4 }]
    );
    assert_eq!(stage.conversation(&id).await.title, "a");
}

async fn chat_follows_a_turn_to_its_end(stage: Stage) {
    let mut computer = stage.computer().await;
    let chat = chat("Hello");
    let (status, cause) = stage.owner.refused(Chat { agent: Some("bob".into()), ..chat.clone() }).await;
    assert_eq!(
        (status, cause.as_str()),
        (404, "there is no agent `bob`; there are dev, ielts-tutor, planner, reviewer")
    );

    let sent = stage.owner.call(chat.clone()).await;
    let turn = computer.turn().await;
    assert_eq!((turn.hold_asks, turn.title.as_str()), (false, "Developer · shop"));
    let follow =
        |cursor| Follow { conversation: turn.conversation.clone(), message: sent.message.number, cursor };
    let (streamed, _) =
        tokio::join!(stage.owner.call(follow(sent.cursor)), computer.report(&turn, 0, vec![text("Hi")]));
    assert_eq!(streamed.events, [ChatEvent::Turn { agent: turn.agent.id.clone(), event: text("Hi") }]);
    assert_eq!(streamed.end, None);

    computer.reply(&turn, "Hi").await;
    let last = stage.owner.call(follow(streamed.cursor)).await;
    assert!(matches!(&last.events[..], [ChatEvent::Message { message }] if message.text == "Hi"));
    assert_eq!(last.end, Some(End::Completed));
    assert_eq!(stage.owner.call(chat).await, sent);
}

#[tokio::test]
async fn replicas_share_wake_ups_and_never_a_turn() {
    let Some(stage) = Stage::on_postgres().await else { return };
    let replica = Server::start(stage.config.clone()).await.unwrap();
    let elsewhere = Client::new(replica.url(), stage.owner.token.clone());
    let first = stage.computer().await;
    let mut computer = Computer::start(elsewhere.with(&first.client.token)).await;
    let id = stage.open(SOLO).await;

    let (turn, _) = tokio::join!(computer.turn(), stage.say(&id, "Through one"));
    let mut stream = stage.owner.stream(stage.owner.call(GetOverview {}).await.cursor).await;
    computer.report(&turn, 0, vec![text("Through the other")]).await;
    assert!(matches!(stream.next().await.unwrap().changes[..], [Change::RunEvents { .. }]));

    replica.shutdown().await;
    computer.client = first.client;
    computer.reply(&turn, "Done").await;
    assert_eq!(stage.timeline(&id).await.runs.len(), 1);
    assert!(stage.is_idle(&id).await);
}
