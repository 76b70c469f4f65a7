//! Exports, imports, and what the last release stored.

mod released;

use std::io::{self, Read as _};
use std::thread;

use kingsentry_protocol::MAX_TEXT_BYTES;
use kingsentry_server::Database;
use kingsentry_server::api::{GetOverview, Search, SendMessage};
use kingsentry_server::backup::{export, import};
use reqwest::Method;

use crate::content::upload;
use crate::stage::{SOLO, Stage, message, texts};

on_both_databases!(
    a_restored_server_goes_on_where_the_export_left_off,
    an_export_is_of_one_moment_and_holds_nobody_up,
    a_damaged_export_changes_nothing,
    an_import_leaves_a_database_with_data_alone,
    a_restored_search_still_finds_the_latest,
);

async fn exported(database: &Database) -> Vec<u8> {
    let mut file = Vec::new();
    export(database, &mut file).await.unwrap();
    file
}

pub(crate) async fn exported_text(stage: &Stage) -> String {
    String::from_utf8(exported(&stage.config.database).await).unwrap()
}

/// The same server, on a new database that was filled from `file`.
async fn restored(stage: Stage, file: &[u8]) -> Stage {
    let database = stage.blank_database().await;
    import(&database, file).await.unwrap();
    stage.restart(|config| config.database = database).await
}

/// With its causes.
async fn refusal(database: &Database, file: &[u8]) -> String {
    let error = import(database, file).await.unwrap_err();
    format!("{error}: {:?}", std::error::Error::source(&error).map(ToString::to_string))
}

fn search(query: &str) -> Search {
    Search { query: query.into(), conversation: None, limit: None }
}

async fn a_restored_server_goes_on_where_the_export_left_off(stage: Stage) {
    let mut computer = stage.computer().await;
    let guest = stage.server.add_person(&"acme".parse().unwrap(), "Guest").await.unwrap();
    let id = stage.open(SOLO).await;
    let photo = upload(&stage.owner, "photo.jpg", [0xFF, 0xD8, 0xFF, 0]).await.unwrap();
    let text = "数据库迁移 \0 \\u0000 \"quoted\"\r\n";
    stage.owner.call(SendMessage { attachments: vec![photo.id.clone()], ..message(&id, text) }).await;
    let turn = computer.turn().await;
    computer.begin(&turn).await;
    let overview = stage.owner.call(GetOverview {}).await;

    let file = exported(&stage.config.database).await;
    let stage = restored(stage, &file).await;

    assert_eq!(stage.owner.call(GetOverview {}).await, overview);
    assert_eq!(stage.owner.with(&guest).call(GetOverview {}).await.tenant.as_str(), "acme");
    assert_eq!(stage.owner.call(search("迁移")).await.hits.len(), 1);
    assert_eq!(stage.owner.with(&guest).call(search("迁移")).await.hits, []);
    computer.client = stage.owner.with(&computer.client.token);
    let download = computer.client.request(Method::GET, &photo.path()).send().await.unwrap();
    assert_eq!(download.bytes().await.unwrap(), [0xFF, 0xD8, 0xFF, 0].as_slice());
    computer.reply(&turn, "Moved").await;
    assert_eq!(texts(&stage.timeline(&id).await.messages), [text, "Moved"]);
}

async fn an_export_is_of_one_moment_and_holds_nobody_up(stage: Stage) {
    let id = stage.open(SOLO).await;
    // More than a pipe holds, in a table that comes before the messages.
    upload(&stage.owner, "long.txt", "a".repeat(8 * MAX_TEXT_BYTES)).await.unwrap();
    let before = exported(&stage.config.database).await;

    let ((mut pipe, out), database) = (io::pipe().unwrap(), stage.config.database.clone());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let exporting = thread::spawn(move || runtime.block_on(export(&database, out)).unwrap());
    let mut during = vec![0];
    pipe.read_exact(&mut during).unwrap();
    stage.say(&id, "Meanwhile").await;
    pipe.read_to_end(&mut during).unwrap();
    exporting.join().unwrap();

    assert!(during == before && exported(&stage.config.database).await != before);
}

async fn a_damaged_export_changes_nothing(stage: Stage) {
    stage.say(&stage.open(SOLO).await, "Pay 100").await;
    let file = String::from_utf8(exported(&stage.config.database).await).unwrap();
    let lines: Vec<_> = file.split_inclusive('\n').collect();
    let target = stage.blank_database().await;

    for (damaged, cause) in [
        (String::new(), "not a file that `king-ai export` wrote"),
        (lines[..lines.len() - 1].concat(), "cut short"),
        (file.split_at(file.find("Pay 100").unwrap()).0.to_owned(), "cut short"),
        (file.replace("Pay 100", "Pay 900"), "checksum"),
        (file.replace(lines[3], ""), "checksum"),
        (file.replace(lines[3], &lines[3].repeat(2)), "checksum"),
        (file.replace(r#""table":"tasks""#, r#""table":"tasks; DROP TABLE agents""#), "checksum"),
        (file.repeat(2), "more after its end"),
        (file.replacen(r#""version":1"#, r#""version":9"#, 1), "upgrade king-ai"),
        (file.replacen(r#""schema":"#, r#""schema":9"#, 1), "upgrade king-ai"),
    ] {
        let refusal = refusal(&target, damaged.as_bytes()).await;
        assert!(refusal.contains(cause), "{cause}: {refusal}");
        assert!(!matches!(&target, Database::Sqlite(path) if path.exists()));
    }

    let as_saved_on_windows = format!("\u{feff}{}\r\n", file.replace('\n', "\r\n"));
    import(&target, as_saved_on_windows.as_bytes()).await.unwrap();
    assert!(exported(&target).await == file.as_bytes());
}

async fn an_import_leaves_a_database_with_data_alone(stage: Stage) {
    let database = &stage.config.database;
    let earlier = exported(database).await;
    stage.say(&stage.open(SOLO).await, "Later").await;
    let later = exported(database).await;

    assert!(refusal(database, &earlier).await.contains("already holds a server's data"));
    assert!(exported(database).await == later);
}

/// Only the latest 200 matches are ranked, and the export has them by conversation.
async fn a_restored_search_still_finds_the_latest(stage: Stage) {
    let mut ids = [stage.open(SOLO).await, stage.open(SOLO).await];
    ids.sort();
    for _ in 0..200 {
        stage.say(&ids[1], "An old release").await;
    }
    stage.say(&ids[0], "The new release").await;

    let file = exported(&stage.config.database).await;
    let hits = restored(stage, &file).await.owner.call(search("release")).await.hits;
    assert_eq!(hits[0].excerpt, "The new release");
}
