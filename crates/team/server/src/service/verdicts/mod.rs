//! The guard's verdicts from every computer, in one list.

mod filing;

pub(super) use filing::file;
use jiff::Timestamp;
use kingsentry_messages::refusal as say;

use super::{App, Person};
use crate::api::{SearchVerdicts, VerdictPage};
use crate::error::{Result, limit};
use crate::store::Bookmark;

const MAX_QUERY_BYTES: usize = 1000;
const USUAL_PAGE: u32 = 50;
const LARGEST_PAGE: u32 = 200;

pub(crate) async fn search(app: App, person: Person, call: SearchVerdicts) -> Result<VerdictPage> {
    limit(say::query(), call.query.as_deref().unwrap_or_default(), MAX_QUERY_BYTES)?;
    let size = call.limit.unwrap_or(USUAL_PAGE).clamp(1, LARGEST_PAGE) as usize;
    let mut before = Bookmark::at(call.until.unwrap_or(Timestamp::MAX));
    if let Some(cursor) = &call.cursor {
        before = before.min(cursor.parse()?);
    }

    let mut db = app.store.read(&person.tenant).await?;
    // One more than fits tells whether there is another page.
    let (mut verdicts, edge) = db.search_verdicts(&call, &before, size as u64 + 1).await?;
    let is_full = verdicts.len() > size;
    verdicts.truncate(size);
    for verdict in &mut verdicts {
        if let Some(card) = &verdict.card {
            verdict.settled = db.card(card).await?.settled;
        }
    }
    let next = if is_full { verdicts.last().map(Bookmark::of) } else { edge.map(Bookmark::at) };
    Ok(VerdictPage {
        verdicts,
        next: next.as_ref().map(Bookmark::to_string),
        searched_to: edge.filter(|_| !is_full),
    })
}
