//! A tenant's open page, which follows the stream and resumes it when it breaks.

use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use kingsentry_server::api::{Change, Changes, RunState};
use reqwest::Method;
use tokio::time::sleep;

use crate::client::{Client, PAUSE, attempt};
use crate::talk::Talk;

/// It returns only with an error.
pub(crate) async fn follow(person: Client, talks: Vec<Arc<Talk>>, mut cursor: u64) -> Result<()> {
    loop {
        let stream = person.request(Method::GET, &format!("/api/stream?cursor={cursor}"));
        if let Some(mut response) = attempt(stream).await.context("the stream")? {
            let mut unread = Vec::new();
            while let Ok(Some(chunk)) = response.chunk().await {
                unread.extend_from_slice(&chunk);
                let rest =
                    unread.split_off(unread.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
                for data in str::from_utf8(&unread)?.lines().filter_map(|line| line.strip_prefix("data:")) {
                    let entry: Changes = serde_json::from_str(data)?;
                    cursor += 1;
                    ensure!(entry.cursor == cursor, "the stream has {entry:?} in place of entry {cursor}");
                    entry.changes.iter().try_for_each(|change| show(&talks, change))?;
                }
                unread = rest;
            }
        }
        sleep(PAUSE).await;
    }
}

fn show(talks: &[Arc<Talk>], change: &Change) -> Result<()> {
    match change {
        Change::Message { message } => {
            let talk = talks.iter().find(|talk| talk.script.conversation == message.conversation);
            talk.with_context(|| format!("the stream has a stranger's {message:?}"))?.note_shown(message)
        }
        Change::Run { run } if run.state == RunState::Lost => bail!("a turn was lost: {run:?}"),
        _ => Ok(()),
    }
}
