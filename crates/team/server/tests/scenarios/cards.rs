//! Approval cards.

use jiff::{SignedDuration, Timestamp};
use kingsentry_protocol::{
    Ask, CardId, Cause, Decision, Order, ReportAnswer, Settle, Translations, TurnEvent,
};
use kingsentry_server::api::GetOverview;

use crate::stage::{SOLO, Stage};

on_both_databases!(
    only_a_person_settles_a_card_and_only_once,
    approving_after_the_hold_wakes_the_agent,
    an_answer_given_on_the_computer_settles_the_card_and_wakes_the_agent_once,
    a_note_reaches_the_agent_with_any_answer
);

pub(crate) fn ask() -> Ask {
    let later = Timestamp::now() + SignedDuration::from_hours(1);
    Ask {
        zh: Translations::default(),
        code: "K7M2PQ".into(),
        tool: "Bash".into(),
        input: "git reset --hard".into(),
        directory: "/projects/shop".into(),
        reason: "It would discard edits.".into(),
        rules: Vec::new(),
        held_until: Some(later),
        expires_at: later,
        can_always_allow: false,
        preview: None,
        reversible: None,
    }
}

pub(crate) fn asked() -> Vec<TurnEvent> {
    vec![TurnEvent::ApprovalAsked { ask: ask() }]
}

fn settling(card: &CardId, decision: Decision) -> Settle {
    Settle { card: card.clone(), decision, reason: None }
}

async fn only_a_person_settles_a_card_and_only_once(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Clean up").await;
    let turn = computer.turn().await;
    computer.report(&turn, 0, asked()).await;
    let overview = stage.owner.call(GetOverview {}).await;
    let card = &overview.open_cards[0].id;

    for other in [computer.inside(&turn), computer.client.clone()] {
        assert_eq!(other.refused(settling(card, Decision::Approve)).await.0, 401);
    }
    assert_eq!(stage.owner.refused(settling(card, Decision::AlwaysAllow)).await.0, 400);
    let colleague = stage.owner.with(&stage.server.add_person(&overview.tenant, "colleague").await.unwrap());
    colleague.call(settling(card, Decision::Approve)).await;
    stage.owner.call(settling(card, Decision::Approve)).await;
    assert_eq!(stage.owner.refused(settling(card, Decision::Refuse)).await.0, 409);

    assert!(
        matches!(computer.order().await, Order::Decide { code, by, .. } if code == "K7M2PQ" && by == "colleague")
    );
    computer.reply(&turn, "Clean").await;
    assert_eq!(stage.timeline(&id).await.cards[0].settled.as_ref().unwrap().by, "colleague");
    assert!(stage.is_idle(&id).await);
}

async fn approving_after_the_hold_wakes_the_agent(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Clean up").await;
    let turn = computer.turn().await;
    computer.report(&turn, 0, [asked(), asked()].concat()).await;
    computer.reply(&turn, "I was refused").await;

    let [card] = stage.owner.call(GetOverview {}).await.open_cards.try_into().unwrap();
    assert_eq!(card.ask.held_until, None);
    stage.owner.call(settling(&card.id, Decision::Approve)).await;

    let work = computer.poll().await;
    assert_eq!((work.orders.len(), work.turns[0].cause), (1, Cause::Approval));
    assert!(work.turns[0].messages[0].text.contains("git reset --hard"));
}

async fn a_note_reaches_the_agent_with_any_answer(stage: Stage) {
    let mut computer = stage.computer().await;
    for (decision, is_late) in
        [(Decision::Approve, false), (Decision::Approve, true), (Decision::Refuse, true)]
    {
        stage.say(&stage.open(SOLO).await, "Clean up").await;
        let turn = computer.turn().await;
        computer.report(&turn, 0, asked()).await;
        if is_late {
            computer.reply(&turn, "I was refused").await;
        }
        let card = stage.owner.call(GetOverview {}).await.open_cards.remove(0).id;
        stage.owner.call(Settle { card, decision, reason: Some("Keep notes.md".into()) }).await;
        if !is_late {
            computer.reply(&turn, "Clean").await;
        }

        let next = computer.turn().await;
        assert!(next.messages.last().unwrap().text.contains("Keep notes.md"), "{decision:?}");
        computer.reply(&next, "Noted").await;
    }
}

async fn an_answer_given_on_the_computer_settles_the_card_and_wakes_the_agent_once(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Clean up").await;
    let turn = computer.turn().await;
    let answered = |decision| ReportAnswer {
        run: turn.run.clone(),
        code: "K7M2PQ".into(),
        decision: Some(decision),
        reason: None,
        by: "laptop".into(),
        was_held: false,
    };
    assert!(!computer.client.call(answered(Decision::Approve)).await.has_card);
    computer.report(&turn, 0, asked()).await;
    computer.reply(&turn, "I was refused").await;

    assert!(computer.client.call(answered(Decision::Approve)).await.has_card);
    let retry = computer.turn().await;
    assert_eq!(retry.cause, Cause::Approval);
    computer.reply(&retry, "Later").await;
    computer.client.call(answered(Decision::Approve)).await;
    assert!(stage.is_idle(&id).await && stage.owner.call(GetOverview {}).await.open_cards.is_empty());

    // The approval is withdrawn.
    computer.client.call(answered(Decision::Refuse)).await;
    let settled = stage.timeline(&id).await.cards.remove(0).settled.unwrap();
    assert_eq!((settled.decision, settled.by.as_str()), (Decision::Refuse, "laptop"));
}
