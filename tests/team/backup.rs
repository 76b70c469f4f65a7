//! `king-ai export` and `king-ai import`.

use std::fs;
use std::os::unix::fs::PermissionsExt as _;

use kingsentry_testkit::real::{Finished, Running, Team, skip};
use kingsentry_testkit::{Postgres, World};
use serde_json::json;

use crate::rig::{KING_AI, start_bare};

fn king_ai(world: &World, arguments: &[&str]) -> Finished {
    Running::start(world.command(KING_AI).current_dir(world.outside()).args(arguments)).finish()
}

#[track_caller]
fn works(world: &World, arguments: &[&str]) -> Finished {
    let finished = king_ai(world, arguments);
    assert!(finished.status.is_some_and(|status| status.success()), "{finished}");
    finished
}

#[track_caller]
fn fails(world: &World, arguments: &[&str], cause: &str) {
    let finished = king_ai(world, arguments);
    assert!(
        finished.status.is_some_and(|status| !status.success()) && finished.stderr.contains(cause),
        "{finished}"
    );
}

/// A running server, whose ids sort differently by byte and by language.
fn server_with_content(world: &World) -> Team {
    let team = start_bare(world, "server");
    team.post("attachments?id=photo&name=photo.jpg", "image/jpeg", &[0xFF, 0xD8, 0xFF, 0]).unwrap();
    for id in ["b", "B", "a-z", "a_1", "ab"] {
        team.call("conversations/create", &json!({ "id": id }));
        let message =
            json!({ "id": id, "conversation": id, "text": "数据库迁移 \0 😀", "attachments": ["photo"] });
        team.call("messages/send", &message);
    }
    works(world, &["people", "add", "Guest", "--tenant", "Acme"]);
    team
}

#[test]
fn an_export_from_sqlite_imported_into_postgres_exports_the_same() {
    let Some(programs) = Postgres::installed() else {
        return skip("PostgreSQL is not installed; `cargo xtask test` gets it");
    };
    let (world, postgres) = (World::new(), Postgres::start(&programs, "-F").unwrap());
    let url = format!("{}/postgres", postgres.url());
    let team = server_with_content(&world);

    fails(&world, &["export", "-", "--database-url", &format!("{url}_typo")], "does not exist\n");
    // A look at the new database must leave it fit for an import.
    fails(&world, &["people", "list", "--database-url", &url], "no server has stored anything");
    let told = works(&world, &["export", "sqlite.jsonl"]).stderr;
    assert!(told.contains("messages: 5, attachments: 1"), "{told}");
    assert_eq!(
        works(&world, &["import", "sqlite.jsonl", "--database-url", &url]).stderr,
        told.replace("Ex", "Im")
    );
    works(&world, &["export", "postgres.jsonl", "--database-url", &url]);
    let read = |name| fs::read_to_string(world.outside().join(name)).unwrap();
    assert_eq!(read("postgres.jsonl"), read("sqlite.jsonl"));

    let elsewhere = World::new();
    works(&elsewhere, &["import", world.outside().join("postgres.jsonl").to_str().unwrap()]);
    assert_eq!(works(&elsewhere, &["export", "-"]).stdout, read("sqlite.jsonl"));

    let token = team.token.clone();
    team.stop();
    let moved = Team::start(
        world.command(KING_AI),
        &["server", "--database-url", &url],
        &world.outside().join("log"),
    );
    assert_eq!(moved.token, token);
    assert_eq!(moved.call("search", &json!({ "query": "迁移" }))["hits"].as_array().unwrap().len(), 5);
}

#[test]
fn an_export_is_private_and_replaces_nothing_by_accident() {
    let world = World::new();
    let files = || fs::read_dir(world.outside()).unwrap().count();
    let before = files();
    fails(&world, &["export", "backup"], "no server has stored anything");
    assert_eq!(files(), before);

    let team = server_with_content(&world);
    works(&world, &["export", "backup"]);
    assert_eq!(world.outside().join("backup").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    fails(&world, &["export", "backup"], "--force");
    works(&world, &["export", "backup", "--force"]);
    let database = world.path("~/.king-ai/team.sqlite");
    fails(&world, &["export", database.to_str().unwrap(), "--force"], "only an earlier export");

    fails(&world, &["import", "backup"], "already running");
    team.stop();
    fails(&world, &["import", "backup"], "move that file away");
    fails(&world, &["import", "missing"], "missing");
}
