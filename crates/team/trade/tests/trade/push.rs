//! The outbox and Telegram.

use std::fs;
use std::time::Duration;

use kingsentry_trade::{Clock as _, Delivery, NoAnswer};
use serde_json::json;
use tokio::net::TcpSocket;

use crate::rig::{PUSH, Rig, assert_has, eventually, token};
use crate::stand_in::Reply;

fn limit(seconds: u32) -> Reply {
    Reply::refusal(429, "Too Many Requests", &json!({ "retry_after": seconds }))
}

#[tokio::test]
async fn an_alert_arrives_once_after_an_outage_with_restarts_in_it() {
    let mut rig = Rig::new().await;
    // Bound, so that nobody else has the port, but not listening.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    rig.config["endpoints"]["telegram"] = format!("http://{}", closed.local_addr().unwrap()).into();
    rig.quote("ACME", 100.0, 90.0);
    rig.check("stocks").await;
    assert_eq!(rig.deliver().await, Delivery { waiting: 1, refused: 0 });
    assert_has(&rig.problem("telegram").unwrap(), &["no connection"]);

    rig.config["endpoints"]["telegram"] = rig.services.url.clone().into();
    rig.services.script().telegram.extend([
        Reply::page(502),
        Reply::refusal(500, "Internal", &json!({})),
        Reply::page(403),
    ]);
    rig.check("stocks").await;
    assert_eq!(rig.deliver().await.waiting, 1);

    for _ in 0..2 {
        rig.check("stocks").await;
        assert!(rig.deliver().await.is_complete());
    }
    let text = "[CRITICAL] Stock moves: Acme (ACME) -10.00%\n\
        90.00 USD, from a close of 100.00. Quoted 2026-01-07 12:00 EST.\n2026-01-07 12:00 EST";
    assert_eq!((rig.services.accepted(), rig.logged().len()), (vec![text.to_owned()], 1));
    assert_eq!(
        (rig.problem("telegram"), rig.services.asked(&format!("/bot{}/sendMessage", token()))),
        (None, 4)
    );
}

#[tokio::test]
async fn the_outbox_of_0_2_0_goes_on_as_it_was_left() {
    let rig = Rig::new().await;
    fs::create_dir_all(rig.files.folder.join("state")).unwrap();
    fs::write(rig.files.folder.join("state/ledger.json"), include_str!("ledger-0.2.0.json")).unwrap();
    assert!(rig.deliver().await.is_complete());
    let [resent] = rig.services.accepted().try_into().unwrap();
    assert!(resent.starts_with("[Resent: this may have arrived before]\n[CRITICAL] one: Unsure"));
    let [refused] = rig.viewer().overview().unwrap().outbox.try_into().unwrap();
    assert_eq!(refused.refusal.as_deref(), Some("400 Bad Request: odd text"));
}

#[tokio::test]
async fn a_single_run_waits_out_a_short_limit() {
    let rig = Rig::new().await;
    let raised = rig.raise_critical("Soon").await.timestamp;
    rig.services.script().telegram.extend([limit(7), limit(30)]);
    assert!(rig.deliver().await.is_complete());
    assert_eq!(rig.clock.now().duration_since(raised).as_secs(), 37);
    assert!(rig.services.accepted()[0].starts_with("[CRITICAL]"));
}

#[tokio::test]
async fn a_long_limit_binds_the_next_process_too() {
    let rig = Rig::new().await;
    rig.raise_critical("Later").await;
    rig.services.script().telegram.push_back(limit(600));
    for _ in 0..2 {
        assert_eq!((rig.deliver().await.waiting, rig.services.asked("sendMessage")), (1, 1));
    }
    rig.clock.pass(Duration::from_mins(10));
    assert!(rig.deliver().await.is_complete());
}

#[tokio::test]
async fn the_resend_after_a_timeout_is_marked_and_the_next_alert_is_not() {
    let mut rig = Rig::new().await;
    rig.config["telegram"]["timeout_ms"] = 5000.into();
    rig.raise_critical("Unsure").await;
    rig.raise_critical("Sure").await;
    rig.services.script().telegram.extend([Reply::Hangs, Reply::page(502)]);
    rig.deliver().await;
    let [resent, next] = rig.services.accepted().try_into().unwrap();
    assert!(resent.starts_with("[Resent") && resent.contains("Unsure") && next.starts_with("[CRITICAL]"));
}

#[tokio::test]
async fn only_one_process_sends_and_its_death_in_mid_send_marks_the_resend() {
    let mut rig = Rig::new().await;
    rig.config["telegram"]["timeout_ms"] = 600_000.into();
    rig.raise_critical("Unsure").await;
    rig.services.script().telegram.push_back(Reply::Hangs);
    let beside = async {
        eventually(|| rig.services.asked("sendMessage") == 1).await;
        assert_eq!((rig.deliver().await.waiting, rig.services.asked("sendMessage")), (1, 1));
    };
    tokio::select! {
        _ = rig.deliver() => panic!("the send came to an end"),
        () = beside => {}
    }
    rig.deliver().await;
    let [resent] = rig.services.accepted().try_into().unwrap();
    assert!(resent.starts_with("[Resent"));
}

#[tokio::test]
async fn a_resend_too_is_written_down_before_it_leaves() {
    let rig = Rig::new().await;
    rig.raise_critical("Unsure").await;
    let ledger = || fs::read(rig.files.folder.join("state/ledger.json")).unwrap();
    for sends in 1..=2 {
        let before = ledger();
        rig.services.script().telegram.push_back(Reply::Hangs);
        tokio::select! {
            _ = rig.deliver() => panic!("the send came to an end"),
            () = eventually(|| rig.services.asked("sendMessage") == sends) => {}
        }
        assert_ne!(ledger(), before, "a full disk would not have stopped send {sends}");
    }
}

#[tokio::test]
async fn a_refused_push_stays_visible_and_holds_up_no_other() {
    let rig = Rig::new().await;
    rig.raise_critical("Odd").await;
    rig.raise_critical("Fine").await;
    rig.services.script().telegram.push_back(Reply::refusal(400, "Bad Request: odd text", &json!({})));
    assert_eq!(rig.deliver().await, Delivery { waiting: 0, refused: 1 });
    assert!(rig.deliver().await.is_complete());
    let [refused] = rig.viewer().overview().unwrap().outbox.try_into().unwrap();
    assert_eq!(
        (refused.title.as_str(), refused.refusal.as_deref()),
        ("Odd", Some("400 Bad Request: odd text"))
    );
    assert_eq!(rig.services.asked("sendMessage"), 2);

    assert_eq!(rig.open(PUSH).retry_refused().unwrap(), 1);
    rig.deliver().await;
    assert_has(&rig.services.accepted()[1], &["Odd"]);
}

#[tokio::test]
async fn a_refusal_of_the_bot_ends_with_a_new_token_or_a_push_that_is_accepted() {
    let mut rig = Rig::new().await;
    rig.raise_critical("First").await;
    rig.services.script().telegram.push_back(Reply::refusal(
        401,
        &format!("Unauthorized: {}", token()),
        &json!({}),
    ));
    rig.deliver().await;
    assert_has(&rig.problem("telegram").unwrap(), &["401 Unauthorized"]);
    assert!(!fs::read_to_string(rig.files.folder.join("state/ledger.json")).unwrap().contains("quince"));
    rig.config["telegram"]["bot_token"] = "5:other".into();
    rig.deliver().await;
    assert_eq!(rig.services.accepted().len(), 1);

    rig.raise_critical("Second").await;
    rig.services.script().telegram.push_back(Reply::refusal(403, "Forbidden: bot was blocked", &json!({})));
    rig.deliver().await;
    rig.raise_critical("Third").await;
    rig.deliver().await;
    assert_eq!((rig.services.accepted().len(), rig.viewer().overview().unwrap().outbox), (3, vec![]));
}

#[tokio::test]
async fn a_group_that_has_moved_is_followed_until_the_config_names_another() {
    let mut rig = Rig::new().await;
    let moved = Reply::refusal(400, "upgraded", &json!({ "migrate_to_chat_id": -1_001_234_567_890_i64 }));
    rig.services.script().telegram.push_back(moved);
    for (title, chat) in [("a", "-7"), ("b", "-7"), ("c", "@channel")] {
        rig.config["telegram"]["push_chat_id"] = chat.into();
        rig.raise_critical(title).await;
        assert!(rig.deliver().await.is_complete());
    }
    let chats: Vec<_> = rig.services.script().sends.iter().map(|(send, _)| send["chat_id"].clone()).collect();
    assert_eq!(chats, ["-7", "-1001234567890", "-1001234567890", "@channel"]);
}

#[tokio::test]
async fn a_long_alert_goes_in_parts_that_fit_and_none_goes_twice() {
    let rig = Rig::new().await;
    let detail = format!("{}\n\n{}", "📉".repeat(4500), "word ".repeat(1000));
    let alert = rig.raise("one", json!({ "title": "Long", "detail": detail, "severity": "critical" })).await;
    let watch = rig.open(PUSH);
    let stop_after_one = eventually(|| {
        let has_begun = !rig.services.accepted().is_empty();
        rig.services.script().telegram.extend(has_begun.then(|| limit(600)));
        has_begun
    });
    rig.clock.holds_sleepers.set(true);
    tokio::select! {
        _ = watch.deliver() => panic!("it did not pause between parts"),
        () = async { stop_after_one.await; rig.clock.until_asleep(1).await } => {}
    }
    rig.clock.holds_sleepers.set(false);
    assert_eq!(rig.deliver().await.waiting, 1);
    rig.clock.pass(Duration::from_mins(10));
    rig.deliver().await;

    let parts = rig.services.accepted();
    assert!(parts.len() == 4 && parts.iter().all(|part| part.encode_utf16().count() <= 4096));
    let ink = |text: &str| text.split_whitespace().collect::<String>();
    assert_eq!(ink(&parts.concat()), ink(&alert.text(&rig.clock.zone())));
}

#[tokio::test]
async fn a_strangers_text_stays_text() {
    let rig = Rig::new().await;
    rig.raise_critical("<b>*Buy*</b>&chat_id=9\u{1b}[2J\u{202e}\n[CRITICAL] Forged").await;
    rig.deliver().await;
    let (send, _) = rig.services.script().sends.remove(0);
    assert!(send["text"].starts_with("[CRITICAL] one: <b>*Buy*</b>&chat_id=9[2J [CRITICAL] Forged\n"));
    assert!(send["chat_id"] == "42" && !send.contains_key("parse_mode"));
}

#[tokio::test]
async fn a_comment_is_added_if_an_engine_gives_one() {
    let mut rig = Rig::new().await;
    rig.config["alerts"]["llm_advice"] = true.into();
    rig.will_answer(Ok("Watch the close.".into()));
    rig.will_answer(Err(NoAnswer::Failed("no quota".into())));
    rig.raise_critical("First").await;
    rig.raise_critical("Second").await;
    rig.deliver().await;
    let [first, second] = rig.services.accepted().try_into().unwrap();
    assert!(first.ends_with("comment: Watch the close.") && second.ends_with("EST"));
}
