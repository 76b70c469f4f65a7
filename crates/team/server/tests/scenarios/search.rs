//! What a search finds beyond whole words, and how it says that there is more.

use kingsentry_server::api::{CreateConversation, Hits, Search};

use crate::stage::{SOLO, Stage, conversation_of};

on_both_databases!(titles_and_parts_of_names_are_found);

async fn titles_and_parts_of_names_are_found(stage: Stage) {
    let titled = CreateConversation { title: Some("Checkout rounding".into()), ..conversation_of(SOLO) };
    let id = stage.owner.call(titled).await.id;
    for _ in 0..3 {
        stage.say(&id, "See calculateTotalPrice and XMLHttpRequest.").await;
    }
    let search = |query: &str, limit| {
        stage.owner.call(Search { query: query.into(), conversation: None, limit: Some(limit) })
    };
    let numbers = |found: Hits| (found.hits.iter().map(|hit| hit.number).collect::<Vec<_>>(), found.has_more);

    for query in ["TotalPrice", "total price", "httprequest", "calculate"] {
        assert_eq!(numbers(search(query, 3).await), (vec![3, 2, 1], false), "{query}");
    }
    assert_eq!(numbers(search("price", 2).await), (vec![3, 2], true));
    assert_eq!(numbers(search("round CHECKOUT", 3).await), (vec![0], false));
}
