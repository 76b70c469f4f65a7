//! A database of schema 1, with what king-ai 0.1.0 stored in it.

use kingsentry_protocol::{Order, Token};
use kingsentry_server::Database;
use reqwest::Method;
use serde_json::Value;

use super::{exported, restored};
use crate::stage::{Computer, Stage, execute, outcome, texts};

on_both_databases!(it_opens_whole, its_export_imports_whole);

async fn released_database(stage: &Stage) -> Database {
    let database = stage.blank_database().await;
    let dialect = match database {
        Database::Sqlite(_) => {
            [include_str!("../../../src/store/migrations/1.sqlite.sql"), include_str!("schema-1.sqlite.sql")]
        }
        Database::Postgres(_) => [
            include_str!("../../../src/store/migrations/1.postgres.sql"),
            include_str!("schema-1.postgres.sql"),
        ],
    };
    let both = [include_str!("../../../src/store/migrations/1.sql"), include_str!("schema-1.sql")];
    execute(&database, both.concat() + &dialect.concat()).await;
    database
}

async fn it_opens_whole(stage: Stage) {
    let database = released_database(&stage).await;
    assert_whole(&stage.restart(|config| config.database = database).await).await;
}

async fn its_export_imports_whole(stage: Stage) {
    let file = exported(&released_database(&stage).await).await;
    assert!(str::from_utf8(&file).unwrap().lines().next().unwrap().contains(r#""schema":1"#));
    assert_whole(&restored(stage, &file).await).await;
}

async fn assert_whole(stage: &Stage) {
    for line in include_str!("schema-1.jsonl").lines() {
        let call: Value = serde_json::from_str(line).unwrap();
        let request =
            stage.owner.request(Method::POST, call["path"].as_str().unwrap()).json(&call["request"]);
        let reply = outcome(request).await.unwrap();
        assert!(has_all_of(&reply, &call["reply"]), "{reply}\nlacks some of\n{call}");
    }
    let photo = stage.owner.request(Method::GET, "/api/attachments/photo").send().await.unwrap();
    assert_eq!(photo.bytes().await.unwrap(), [0xFF, 0xD8, 0xFF, 0, 1, b'\''].as_slice());
    assert!(stage.owner.stream(0).await.next().await.is_some());

    let mut computer = Computer::start(stage.owner.with(&Token::new("released"))).await;
    let work = computer.poll().await;
    assert!(matches!(&work.orders[..], [only] if matches!(only.order, Order::Decide { .. })));
    let [turn] = work.turns.try_into().unwrap();
    computer.reply(&turn, "Gone ahead").await;
    assert_eq!(texts(&stage.timeline(&turn.conversation).await.messages).last(), Some(&"Gone ahead"));
}

/// Later releases may add fields and items.
fn has_all_of(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (_, Value::Object(then)) => then.iter().all(|(name, then)| has_all_of(&now[name], then)),
        (Value::Array(now), Value::Array(then)) => {
            then.iter().all(|then| now.iter().any(|now| has_all_of(now, then)))
        }
        _ => now == then,
    }
}
