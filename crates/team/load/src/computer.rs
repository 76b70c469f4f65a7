//! A computer whose agent answers at once.

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use kingsentry_protocol::{
    ComputerId, ComputerStatus, Engine, Finish, Hello, Outcome, Pair, Poll, Report, RunId, Turn, TurnEvent,
    Usage,
};
use kingsentry_server::api::OfferPairing;
use tokio::task::JoinSet;

use crate::client::Client;
use crate::talk::Talk;

const CAPACITY: u32 = 4;
/// So that the tokens that a tenant has used are the number of its turns.
const USAGE: Usage = Usage { input_tokens: 1, cached_tokens: 0, output_tokens: 0 };

pub(crate) struct Computer {
    pub(crate) id: ComputerId,
    pub(crate) client: Client,
}

impl Computer {
    pub(crate) async fn pair(person: &Client, host_name: String) -> Result<Self> {
        let code = person.call(&OfferPairing {}).await?.code;
        let paired = person.call(&Pair { code, host_name: host_name.clone(), previous: None }).await?;
        let client = person.with(paired.device_token)?;
        let version = env!("CARGO_PKG_VERSION").to_owned();
        client
            .call(&Hello { status: ComputerStatus { host_name, version, ..ComputerStatus::default() } })
            .await?;
        Ok(Self { id: paired.computer, client })
    }

    /// Like the daemon, it keeps a poll open while its turns run. It returns only with an error.
    pub(crate) async fn serve(self, talk: Arc<Talk>) -> Result<()> {
        let (mut running, mut turns) = (Vec::new(), JoinSet::<Result<RunId>>::new());
        loop {
            let poll = Poll { running: running.clone(), after: 0, capacity: CAPACITY };
            let mut answer = std::pin::pin!(self.client.call(&poll));
            let work = loop {
                tokio::select! {
                    work = &mut answer => break work?,
                    Some(ended) = turns.join_next() => {
                        let ended = ended??;
                        running.retain(|run| *run != ended);
                    }
                }
            };
            ensure!(work.orders.is_empty(), "{:?} got {:?}", talk.script, work.orders);
            for turn in work.turns {
                running.push(turn.run.clone());
                turns.spawn(take(self.client.clone(), Arc::clone(&talk), turn));
            }
        }
    }
}

async fn take(client: Client, talk: Arc<Talk>, Turn { run, messages, .. }: Turn) -> Result<RunId> {
    let counts = messages.iter().map(|message| talk.note_delivered(message)).collect::<Result<Vec<_>>>()?;
    for (message, count) in messages.iter().zip(&counts) {
        for attachment in &message.attachments {
            let is_whole = client.download(attachment).await? == talk.script.attachment(*count).as_bytes();
            ensure!(is_whole, "{:?} got another attachment than that of message {count}", talk.script);
        }
    }
    let (first, last) = counts.first().zip(counts.last()).context("a turn has no messages")?;
    let text = talk.script.answer(*first..=*last);

    let events = vec![
        TurnEvent::Started { engine: Engine::Claude, model: None, skill_snapshot: None },
        TurnEvent::Text { delta: text.clone() },
        TurnEvent::Usage { usage: USAGE },
    ];
    client.call(&Report { run: run.clone(), first: 0, events }).await?;
    talk.note_finishing(*last);
    client
        .call(&Finish { run: run.clone(), outcome: Outcome::Completed { text, data: None }, memory: None })
        .await?;
    Ok(run)
}
