//! Full-text search, for people and for agents.

use std::cmp::Reverse;

use kingsentry_protocol::Message;
use kingsentry_protocol::in_turn::Hit;

use super::{App, Person};
use crate::api::{Hits, Search};
use crate::error::Result;
use crate::rules::conversation::ConversationState;
use crate::rules::gate;
use crate::rules::terms::{Match, Query};
use crate::store::Reader;

const DEFAULT_HITS: u32 = 20;
/// The store finds one more than this, which tells that there are more.
const MAX_HITS: u32 = 200;
const MAX_RECALLED: u32 = 50;

pub(crate) async fn search(app: App, person: Person, call: Search) -> Result<Hits> {
    let query = Query::parse(&call.query)?;
    let mut db = app.store.read(&person.tenant).await?;
    let conversations = match &call.conversation {
        Some(id) => vec![db.conversation(id).await?],
        None => db.conversations().await?,
    };
    let found = messages_with(&mut db, &query, &conversations).await?;
    // A title is usually the start of a message, which is then the better hit.
    let by_title = conversations.iter().filter(|conversation| {
        query.matches_title(&conversation.title)
            && found.iter().all(|message| message.conversation != conversation.id)
    });
    let mut hits: Vec<_> = by_title.map(title_hit).chain(ranked(&query, &found, &conversations)).collect();
    let most = call.limit.unwrap_or(DEFAULT_HITS).clamp(1, MAX_HITS) as usize;
    let has_more = hits.len() > most;
    hits.truncate(most);
    Ok(Hits { hits, has_more })
}

/// A search whose hits go to a model.
pub(super) async fn recall(
    db: &mut Reader,
    conversations: &[ConversationState],
    query: &str,
    most: u32,
) -> Result<Vec<Hit>> {
    let query = Query::parse(query)?;
    let found = messages_with(db, &query, conversations).await?.into_iter().filter_map(gate::in_prompt);
    let found: Vec<_> = found.filter(|message| !gate::is_suspect(&message.text)).collect();
    let hits = ranked(&query, &found, conversations).take(most.clamp(1, MAX_RECALLED) as usize);
    Ok(hits.map(|hit| Hit { title: gate::masked(&hit.title), ..hit }).collect())
}

/// The latest with all of the query's terms or, if there are none, with most.
async fn messages_with(
    db: &mut Reader,
    query: &Query,
    conversations: &[ConversationState],
) -> Result<Vec<Message>> {
    let within: Vec<_> = conversations.iter().map(|conversation| &conversation.id).collect();
    let found = db.search(query, Match::All, &within).await?;
    if found.is_empty() && query.terms().len() > 2 {
        return db.search(query, Match::Most, &within).await;
    }
    Ok(found)
}

fn ranked(
    query: &Query,
    found: &[Message],
    conversations: &[ConversationState],
) -> impl Iterator<Item = Hit> {
    let mut scored: Vec<_> =
        found.iter().filter_map(|message| Some((query.score(message)?, message))).collect();
    scored.sort_by_key(|(score, message)| Reverse((*score, message.at, message.number)));
    scored.into_iter().filter_map(move |(_, message)| {
        let conversation = conversations.iter().find(|each| each.id == message.conversation)?;
        Some(Hit {
            conversation: conversation.id.clone(),
            title: conversation.title.clone(),
            number: message.number,
            author: message.author.name().to_owned(),
            at: message.at,
            excerpt: query.excerpt(message),
        })
    })
}

fn title_hit(conversation: &ConversationState) -> Hit {
    Hit {
        conversation: conversation.id.clone(),
        title: conversation.title.clone(),
        number: 0,
        author: String::new(),
        at: conversation.updated_at,
        excerpt: conversation.title.clone(),
    }
}
