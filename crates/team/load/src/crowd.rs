//! All the people, pages and computers.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use futures_util::future::try_join_all;
use kingsentry_server::api::{CreateConversation, GetOverview};
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::client::{Client, PAUSE};
use crate::cluster::Cluster;
use crate::computer::Computer;
use crate::page;
use crate::script::Script;
use crate::talk::{Manner, Talk};

pub struct Crowd {
    pub(crate) tenants: Vec<Tenant>,
    /// The pages and computers, which check what they get as it comes.
    listeners: Mutex<JoinSet<Result<()>>>,
}

pub(crate) struct Tenant {
    pub(crate) name: String,
    pub(crate) person: Client,
    pub(crate) computers: Vec<Client>,
    pub(crate) talks: Vec<Arc<Talk>>,
}

/// What came of [`Crowd::talk`].
#[derive(Debug)]
pub struct Round {
    /// From the first message until the pages had the last reply.
    pub took: Duration,
    /// For each message, the shortest first. A person's is from its due time until its computer has it
    /// in a turn, and a reply's from its computer's call until the page has it.
    pub delays: Vec<Duration>,
}

impl Crowd {
    /// Each computer has one conversation with one agent.
    pub async fn gather(cluster: &Cluster, tenants: usize, computers_each: usize) -> Result<Self> {
        let mut crowd = Self { tenants: Vec::new(), listeners: Mutex::default() };
        let mut idle = Vec::new();
        for name in (1..=tenants).map(|number| format!("tenant-{number}")) {
            let person = cluster.add_tenant(&name)?;
            let mut tenant = Tenant { name, person, computers: Vec::new(), talks: Vec::new() };
            for number in 1..=computers_each {
                idle.push(tenant.add_computer(number).await?);
            }
            let cursor = tenant.person.call(&GetOverview {}).await?.cursor;
            crowd.listeners.get_mut().spawn(page::follow(
                tenant.person.clone(),
                tenant.talks.clone(),
                cursor,
            ));
            crowd.tenants.push(tenant);
        }
        for (computer, talk) in idle {
            crowd.listeners.get_mut().spawn(computer.serve(talk));
        }
        Ok(crowd)
    }

    /// Everybody writes at once. With a pace, their due times are spread evenly.
    pub async fn talk(&self, manner: Manner) -> Result<Round> {
        let start = Instant::now();
        let apart = manner.pace.unwrap_or_default() / u32::try_from(self.talks().count())?;
        let people = self.talks().zip(0..).map(|(talk, place)| talk.write(manner, start + apart * place));
        let mut listeners = self.listeners.lock().await;
        tokio::select! {
            written = try_join_all(people) => written?,
            Some(ended) = listeners.join_next() => bail!("a page or a computer ended: {:?}", ended?),
        };
        let took = start.elapsed();
        let mut delays: Vec<_> =
            self.talks().flat_map(|talk| std::mem::take(&mut talk.state().delays)).collect();
        delays.sort_unstable();
        Ok(Round { took, delays })
    }

    /// Returns once the people have sent this many in all.
    pub async fn has_sent(&self, messages: u64) {
        while self.talks().map(|talk| talk.state().sent).sum::<u64>() < messages {
            sleep(PAUSE / 10).await;
        }
    }

    fn talks(&self) -> impl Iterator<Item = &Arc<Talk>> {
        self.tenants.iter().flat_map(|tenant| &tenant.talks)
    }
}

impl Tenant {
    async fn add_computer(&mut self, number: usize) -> Result<(Computer, Arc<Talk>)> {
        let computer = Computer::pair(&self.person, self.name.clone()).await?;
        let conversation = CreateConversation {
            id: format!("talk-{number}").parse()?,
            title: Some(self.name.clone()),
            agents: None,
            computer: Some(computer.id.clone()),
            workspace: None,
            isolation: None,
            setup_command: None,
        };
        let script =
            Script { tenant: self.name.clone(), conversation: self.person.call(&conversation).await?.id };
        let talk = Arc::new(Talk::new(script, self.person.clone()));
        self.computers.push(computer.client.clone());
        self.talks.push(Arc::clone(&talk));
        Ok((computer, talk))
    }
}
