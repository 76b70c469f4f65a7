//! What king-ai 0.2.0 wrote: its SQLite file, its export of that, and its replies to some calls.

use std::fs;

use kingsentry_protocol::{Decision, Settle, Token};
use kingsentry_server::api::{Change, GetOverview};
use kingsentry_server::{Database, Server};
use kingsentry_testkit::with_secrets;
use reqwest::Method;
use serde_json::{Value, json};

use sha2::{Digest as _, Sha256};

use super::{restored, search};
use crate::stage::{Computer, Stage, execute, outcome};

on_both_databases!(its_export_imports_whole);

async fn its_export_imports_whole(stage: Stage) {
    assert_whole(&restored(stage, include_bytes!("0.2.0/export.jsonl")).await).await;
}

#[tokio::test]
async fn its_database_opens_whole() {
    let stage = Stage::on_sqlite().await;
    let database = stage.blank_database().await;
    let Database::Sqlite(path) = &database else { unreachable!() };
    fs::write(path, include_bytes!("0.2.0/team.sqlite")).unwrap();
    assert_whole(&stage.restart(|config| config.database = database).await).await;
}

#[tokio::test]
async fn an_empty_file_is_not_taken_for_a_new_database() {
    let stage = Stage::on_sqlite().await;
    let mut config = stage.config.clone();
    config.database = stage.blank_database().await;
    let Database::Sqlite(path) = config.database.clone() else { unreachable!() };
    fs::write(&path, "").unwrap();

    let error = Server::start(config).await.err().unwrap();
    assert!(std::error::Error::source(&error).unwrap().to_string().contains("the file is empty"));
    assert!(fs::read(path).unwrap().is_empty());
}

async fn assert_whole(stage: &Stage) {
    for line in include_str!("0.2.0/replies.jsonl").lines() {
        let call: Value = serde_json::from_str(line).unwrap();
        let request =
            stage.owner.request(Method::POST, call["path"].as_str().unwrap()).json(&call["request"]);
        let reply = outcome(request).await.unwrap();
        assert!(has_all_of(&reply, &call["reply"]), "{reply}\nlacks some of\n{call}");
    }
    let photo = stage.owner.request(Method::GET, "/api/attachments/photo").send().await.unwrap();
    assert_eq!(photo.bytes().await.unwrap(), [0xFF, 0xD8, 0xFF, 0, 1, b'\''].as_slice());
    assert_eq!(stage.owner.stream(0).await.next().await.unwrap().changes, [Change::Reset]);
    assert_eq!(stage.owner.call(search("TotalPrice")).await.hits.len(), 1);
    let mut overview = stage.owner.call(GetOverview {}).await;
    assert!(
        overview.agents.iter().all(|agent| agent.revision == Some(1)) && overview.agenda[0].revision == 1
    );

    // That release stored keys as they were pasted. No file here may hold one, nor the computer's token.
    let (key, token) = (with_secrets("ghp_{RANDOM36}"), Token::new("released"));
    let hash = format!("{:x}", Sha256::digest(token.reveal()));
    let sql = format!(
        "UPDATE messages SET body = replace(body, 'PASTED', '{key}');
        UPDATE computers SET body = replace(body, token_hash, '{hash}'), token_hash = '{hash}'"
    );
    execute(&stage.config.database, sql).await;
    let mut computer = Computer::start(stage.owner.with(&token)).await;
    let turn = computer.turn().await;
    assert!(json!(turn).to_string().contains("Push with [redacted]"));
    computer.reply(&turn, "Pushed").await;
    let card = overview.open_cards.remove(0).id;
    stage.owner.call(Settle { card, decision: Decision::Approve, reason: None }).await;
    assert_eq!(computer.turn().await.agent.id.as_str(), "planner");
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
