//! A computer that does what the test says, in the real protocol.

use kingsentry_protocol::{
    ComputerStatus, Engine, Finish, Hello, Order, Outcome, Poll, Report, RunId, Turn, TurnEvent, Work,
    Workspace,
};
use tokio::time::timeout;

use super::{Client, PATIENCE};

pub(crate) const REPOSITORY: &str = "/projects/shop";

pub(crate) struct Computer {
    pub(crate) client: Client,
    pub(crate) running: Vec<RunId>,
    after: u64,
}

impl Computer {
    pub(crate) async fn start(client: Client) -> Self {
        Self::offering(client, &[REPOSITORY]).await
    }

    pub(crate) async fn offering(client: Client, folders: &[&str]) -> Self {
        let repository = |path: &&str| Workspace { path: (*path).into(), is_repository: true };
        let status = ComputerStatus {
            host_name: "desk".into(),
            version: "1.0.0".into(),
            workspaces: folders.iter().map(repository).collect(),
            ..ComputerStatus::default()
        };
        client.call(Hello { status }).await;
        Self { client, running: Vec::new(), after: 0 }
    }

    pub(crate) fn next_poll(&self) -> Poll {
        Poll { running: self.running.clone(), after: self.after, capacity: 4 }
    }

    /// With no work, this takes a third of the lease.
    pub(crate) async fn poll(&mut self) -> Work {
        let work = self.client.call(self.next_poll()).await;
        self.running.extend(work.turns.iter().map(|turn| turn.run.clone()));
        self.after = work.orders.last().map_or(self.after, |last| last.number);
        work
    }

    /// The one turn that there is.
    pub(crate) async fn turn(&mut self) -> Turn {
        let [turn] = self.poll().await.turns.try_into().expect("one turn");
        turn
    }

    /// The one turn that comes next, however many polls come back empty before it.
    pub(crate) async fn next_turn(&mut self) -> Turn {
        let waiting = async {
            loop {
                let turns = self.poll().await.turns;
                if !turns.is_empty() {
                    return turns;
                }
            }
        };
        let [turn] = timeout(PATIENCE, waiting).await.expect("a turn").try_into().expect("one turn");
        turn
    }

    /// The one order that there is.
    pub(crate) async fn order(&mut self) -> Order {
        let [order] = self.poll().await.orders.try_into().expect("one order");
        order.order
    }

    pub(crate) async fn report(&self, turn: &Turn, first: u64, events: Vec<TurnEvent>) -> u64 {
        self.client.call(Report { run: turn.run.clone(), first, events }).await.next
    }

    pub(crate) async fn begin(&self, turn: &Turn) {
        let started = TurnEvent::Started { engine: Engine::Claude, model: None, skill_snapshot: None };
        self.report(turn, 0, vec![started]).await;
    }

    pub(crate) async fn finish(&mut self, turn: &Turn, outcome: Outcome) {
        self.client.call(Finish { run: turn.run.clone(), outcome, memory: None }).await;
        self.running.retain(|run| *run != turn.run);
    }

    pub(crate) async fn reply(&mut self, turn: &Turn, text: &str) {
        self.finish(turn, Outcome::Completed { text: text.into(), data: None }).await;
    }

    pub(crate) fn inside(&self, turn: &Turn) -> Client {
        self.client.with(&turn.token)
    }
}
