//! Holds what the servers have stored against what was sent.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, ensure};
use kingsentry_protocol::{Finish, Message, Outcome, RunId};
use kingsentry_server::api::{GetOverview, GetRunEvents, GetTimeline, GetUsage, RunState, Search};
use reqwest::StatusCode;

use crate::cluster::Cluster;
use crate::crowd::{Crowd, Tenant};
use crate::script::{COMMON_WORD, Line};
use crate::talk::Talk;

const PAGE: u32 = 200;

impl Crowd {
    /// Nothing is lost or doubled, and no tenant sees another's data. Returns the number of messages.
    pub async fn audit(&self, cluster: &Cluster) -> Result<u64> {
        let mut messages = 0;
        for (tenant, neighbour) in self.tenants.iter().zip(self.tenants.iter().cycle().skip(1)) {
            for talk in &tenant.talks {
                let stored = check_timeline(talk).await.with_context(|| format!("{:?}", talk.script))?;
                check_attachments(talk, &stored, cluster).await?;
                let run =
                    stored.iter().find_map(|message| message.run.clone()).context("there was no turn")?;
                check_out_of_reach(run, neighbour).await?;
                messages += stored.len() as u64;
            }
            check_totals(tenant).await.context(tenant.name.clone())?;
        }
        Ok(messages)
    }
}

async fn check_timeline(talk: &Talk) -> Result<Vec<Message>> {
    let (mut messages, mut runs) = (Vec::<Message>::new(), BTreeSet::new());
    while messages.first().is_none_or(|first| first.number > 1) {
        let (conversation, before) =
            (talk.script.conversation.clone(), messages.first().map(|first| first.number));
        let page = talk.person.call(&GetTimeline { conversation, before, limit: Some(PAGE) }).await?;
        ensure!(!page.messages.is_empty(), "the messages before {before:?} are gone");
        messages.splice(..0, page.messages);
        for run in page.runs {
            ensure!(run.state == RunState::Completed && run.attempts.is_empty(), "{run:?}");
            runs.insert(run.id);
        }
    }

    let (mut asked, mut answered) = (0, 0);
    for (number, message) in (1..).zip(&messages) {
        ensure!(message.number == number, "message {number} is missing");
        match talk.script.read(message)? {
            Line::Question(count) => {
                asked += 1;
                ensure!(count == asked, "{message:?} is in the place of the person's message {asked}");
            }
            Line::Answer(questions) => {
                ensure!(*questions.start() == answered + 1, "{message:?} follows the answer to {answered}");
                answered = *questions.end();
            }
        }
    }
    let state = talk.state();
    let stored = (asked, answered, messages.len() as u64, runs.len() as u64);
    let expected = (state.sent, state.sent, state.shown, state.turns);
    ensure!(stored == expected, "asked, answered, all messages and turns are {stored:?}, not {expected:?}");
    Ok(messages)
}

/// Every replica has every one, also a replica that started after the upload.
async fn check_attachments(talk: &Talk, messages: &[Message], cluster: &Cluster) -> Result<()> {
    for message in messages {
        let Line::Question(count) = talk.script.read(message)? else { continue };
        for attachment in &message.attachments {
            for replica in cluster.replicas() {
                let content = talk.person.at(replica).download(attachment).await?;
                ensure!(
                    content == talk.script.attachment(count).as_bytes(),
                    "{replica} changed {attachment:?}"
                );
            }
        }
    }
    Ok(())
}

async fn check_out_of_reach(run: RunId, neighbour: &Tenant) -> Result<()> {
    let read = neighbour.person.post(&GetRunEvents { run: run.clone(), after: None });
    let computer = neighbour.computers.first().context("a tenant has no computer")?;
    for request in [read, computer.post(&Finish { run, outcome: Outcome::Stopped, memory: None })] {
        let status = request.send().await?.status();
        ensure!(status == StatusCode::NOT_FOUND, "{} gets {status} for another tenant's run", neighbour.name);
    }
    Ok(())
}

async fn check_totals(Tenant { name, person, talks, .. }: &Tenant) -> Result<()> {
    let overview = person.call(&GetOverview {}).await?;
    let is_own = overview.computers.iter().all(|computer| computer.status.host_name == *name);
    ensure!(is_own && overview.computers.len() == talks.len(), "its computers are {:?}", overview.computers);
    for conversation in overview.conversations.iter().filter(|conversation| conversation.last_number > 0) {
        let is_idle = conversation.working.is_none() && conversation.waiting.is_empty();
        ensure!(conversation.title == *name && is_idle, "it has {conversation:?}");
    }

    let turns: u64 = talks.iter().map(|talk| talk.state().turns).sum();
    let days = person.call(&GetUsage { days: 2, agent: None }).await?.days;
    let tokens: u64 = days.iter().map(|day| day.usage.input_tokens).sum();
    ensure!(tokens == turns, "{turns} turns of one token each have used {tokens}");

    let hits =
        person.call(&Search { query: COMMON_WORD.into(), conversation: None, limit: Some(50) }).await?.hits;
    let is_own = hits.iter().all(|hit| hit.excerpt.contains(&format!(" {name} ")));
    ensure!(is_own && !hits.is_empty(), "its search finds {hits:?}");
    Ok(())
}
