//! Naming, revoking and removing computers, and leaving one.

use kingsentry_server::api::{
    GetOverview, OfferPairing, RemoveComputer, RenameComputer, RevokeComputer, Stop, UpdateConversation,
};
use serde_json::{Value, json};

use crate::stage::{REPOSITORY, SOLO, Stage, texts};

on_both_databases!(
    computers_are_told_apart_and_the_built_in_one_stays,
    a_conversation_leaves_a_revoked_computer,
);

fn update(change: Value) -> UpdateConversation {
    serde_json::from_value(change).unwrap()
}

async fn computers_are_told_apart_and_the_built_in_one_stays(stage: Stage) {
    stage.computer().await;
    let (other, _) = stage.pair(&[REPOSITORY]).await;
    let names = async || -> Vec<_> {
        stage.owner.call(GetOverview {}).await.computers.into_iter().map(|computer| computer.name).collect()
    };
    let rename = |name: &str| RenameComputer { computer: other.clone(), name: name.into() };

    assert_eq!(names().await, ["desk", "desk-2"]);
    assert_eq!(stage.owner.refused(rename("Desk")).await.0, 409);
    stage.owner.call(rename(" Attic ")).await;
    assert_eq!(names().await, ["desk", "Attic"]);
    assert_eq!(stage.owner.refused(RevokeComputer { computer: "local".parse().unwrap() }).await.0, 403);
    assert!(stage.owner.call(OfferPairing {}).await.is_local_only);
}

async fn a_conversation_leaves_a_revoked_computer(stage: Stage) {
    let (old, mut computer) = stage.pair(&[REPOSITORY]).await;
    let (id, stopped) = (stage.open(SOLO).await, stage.open(&["planner"]).await);
    let place =
        |command: &str| json!({ "workspace": REPOSITORY, "isolation": "worktree", "setup_command": command });
    stage.owner.call(update(json!({ "conversation": id, "place": place("nmp ci") }))).await;
    stage.say(&id, "Hello").await;
    stage.say(&stopped, "Hello").await;
    assert_eq!(computer.poll().await.turns.len(), 2);
    let remove = RemoveComputer { computer: old.clone() };
    assert_eq!(stage.owner.refused(remove.clone()).await.0, 409);
    stage.owner.call(RevokeComputer { computer: old }).await;

    let stale = stage.conversation(&id).await.revision;
    stage
        .owner
        .call(update(json!({ "conversation": id, "place": place("npm ci"), "revision": stale })))
        .await;
    let undoing = update(json!({ "conversation": id, "place": place("nmp ci"), "revision": stale }));
    assert_eq!(stage.owner.refused(undoing).await.0, 409);
    stage.owner.call(remove).await;
    stage.owner.call(Stop { conversation: stopped }).await;

    let (new, mut computer) = stage.pair(&[REPOSITORY]).await;
    assert_eq!(stage.conversation(&id).await.computer, None);
    stage.owner.call(update(json!({ "conversation": id, "computer": new }))).await;
    let turn = computer.turn().await;
    assert_eq!((texts(&turn.messages), turn.place.setup_command.as_deref()), (vec!["Hello"], Some("npm ci")));
}
