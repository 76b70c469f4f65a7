//! Work goes to the computer and the folder that were meant.

use kingsentry_protocol::Location;
use kingsentry_protocol::chat::Chat;
use kingsentry_server::api::{CreateConversation, UpdateConversation};
use serde_json::json;

use crate::stage::{Computer, REPOSITORY, SOLO, Stage, conversation_of};

on_both_databases!(
    a_command_works_where_it_is_run,
    no_default_follows_the_computer_that_came_last,
    a_message_that_came_before_any_computer_waits_for_its_own_folder,
);

const BLOG: &str = "/projects/blog";

fn in_folder(folder: &str, repository: &str) -> Location {
    Location {
        host_name: "desk".into(),
        folder: Some(folder.into()),
        repository: Some(repository.into()),
        ..Location::default()
    }
}

fn chat(location: Location) -> Chat {
    Chat { location: Some(location), ..crate::stage::chat("Hello") }
}

async fn a_command_works_where_it_is_run(stage: Stage) {
    let (first, _) = stage.pair(&[REPOSITORY, BLOG]).await;
    stage.pair(&[REPOSITORY]).await;
    let own =
        |folder, repository| Location { paired_as: Some(first.clone()), ..in_folder(folder, repository) };

    for (location, workplace) in [
        (own("/projects/shop/src", REPOSITORY), "/projects/shop on desk"),
        (own(BLOG, BLOG), "/projects/blog on desk"),
        (in_folder(BLOG, BLOG), "/projects/blog on desk"),
        (Location { computer: Some("DESK-2".into()), ..Location::default() }, "/projects/shop on desk-2"),
    ] {
        assert_eq!(stage.owner.call(chat(location)).await.workplace, workplace);
    }
    for (location, advice) in [
        (own("/projects/shop-2", "/projects/shop-2"), "KING_AI_WORKSPACES"),
        (own("/projects/shop/vendor/lib", "/projects/shop/vendor/lib"), "KING_AI_WORKSPACES"),
        (in_folder(REPOSITORY, REPOSITORY), "--computer: desk, desk-2"),
        (Location { host_name: "server".into(), ..in_folder(BLOG, BLOG) }, "not one of the team's computers"),
    ] {
        let (_, cause) = stage.owner.refused(chat(location)).await;
        assert!(cause.contains(advice), "{cause}");
    }

    // The folder's conversation has been moved away, so the folder gets a new one.
    let moved = stage.owner.call(chat(own(BLOG, BLOG))).await.message.conversation;
    let change =
        json!({ "conversation": moved, "place": { "workspace": REPOSITORY, "isolation": "in_place" } });
    stage.owner.call(serde_json::from_value::<UpdateConversation>(change).unwrap()).await;
    assert_eq!(stage.owner.call(chat(own(BLOG, BLOG))).await.workplace, "/projects/blog on desk");
}

async fn no_default_follows_the_computer_that_came_last(stage: Stage) {
    let (first, _) = stage.pair(&[REPOSITORY]).await;
    let (second, later) = stage.pair(&[BLOG]).await;
    Computer::offering(later.client, &[BLOG]).await;

    assert_eq!(stage.owner.call(conversation_of(SOLO)).await.computer, Some(first));
    let in_blog = CreateConversation { workspace: Some(BLOG.into()), ..conversation_of(SOLO) };
    assert_eq!(stage.owner.call(in_blog).await.computer, Some(second));
}

async fn a_message_that_came_before_any_computer_waits_for_its_own_folder(stage: Stage) {
    let id = stage.owner.call(chat(in_folder(BLOG, BLOG))).await.message.conversation;
    stage.pair(&[REPOSITORY]).await;
    assert_eq!(stage.conversation(&id).await.computer, None);

    let (_, mut computer) = stage.pair(&[REPOSITORY, BLOG]).await;
    assert_eq!(computer.turn().await.place.workspace.as_deref(), Some(BLOG));
}
