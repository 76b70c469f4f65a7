//! The turns and orders that the daemon has taken and not yet seen through.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kingsentry_messages::{Language, turn as say};
use kingsentry_protocol::{
    AgentId, Answer, Answered, FailureCategory, Finish, Order, Outcome, Placed, Question, RunId, Turn,
};
use tokio::sync::watch;
use tokio::time::timeout;
use tracing::{info, warn};

use crate::daemon::Computer;
use crate::outbox::Outbox;
use crate::turn::{self, Halt, Runner};
use crate::{blocking, guard, signals};

/// For engines to end and worktrees to be committed.
const TIME_TO_HALT: Duration = Duration::from_secs(15);
/// What is not delivered by then is on disk for the next start.
const TIME_TO_DELIVER: Duration = Duration::from_secs(2);
/// Nobody waits longer than this for an answer.
const ANSWER_PATIENCE: Duration = Duration::from_mins(1);

/// A turn that is still at work.
struct Working {
    agent: AgentId,
    halt: watch::Sender<Option<Halt>>,
}

#[derive(Clone)]
pub(crate) struct Workload {
    computer: Arc<Computer>,
    /// `None` for a turn that only waits for its result to be delivered.
    turns: watch::Sender<HashMap<RunId, Option<Working>>>,
}

impl Workload {
    pub(crate) fn new(computer: &Arc<Computer>) -> Self {
        Self { computer: Arc::clone(computer), turns: watch::Sender::default() }
    }

    pub(crate) fn runs(&self) -> Vec<RunId> {
        self.turns.borrow().keys().cloned().collect()
    }

    pub(crate) fn working(&self) -> Vec<(AgentId, RunId)> {
        self.turns
            .borrow()
            .iter()
            .filter_map(|(run, working)| Some((working.as_ref()?.agent.clone(), run.clone())))
            .collect()
    }

    pub(crate) fn begin(&self, turn: Turn) {
        if self.turns.borrow().contains_key(&turn.run) {
            return;
        }
        let (run, agent) = (turn.run.clone(), turn.agent.id.clone());
        let is_alone = self.working().iter().all(|(other, _)| *other != agent);
        let (halt, halted) = watch::channel(None);
        let outbox = Outbox::new(&self.computer.home, run.clone());
        self.deliver(outbox.clone(), Some(Working { agent: agent.clone(), halt }));
        let runner = Runner {
            computer: Arc::clone(&self.computer),
            turn,
            outbox: outbox.clone(),
            halt: halted,
            is_alone,
        };
        let workload = self.clone();
        tokio::spawn(async move {
            // On a task of its own, so that even a panic ends in a result.
            let finish = tokio::spawn(runner.run()).await.unwrap_or_else(|panic| {
                let failure = turn::failure(FailureCategory::Unknown, &say::daemon_failed(), &panic);
                Some(Finish { run: run.clone(), outcome: Outcome::Failed { failure }, memory: None })
            });
            let Some(finish) = finish else { return workload.forget(&run) };
            if let Outcome::Failed { failure } = &finish.outcome {
                warn!(
                    "a turn of {agent} failed: {failure} {}",
                    failure.detail.as_deref().unwrap_or_default()
                );
            }
            outbox.finish(finish).await;
            // Only now, as a shutdown waits for this and must find the result on disk.
            workload.turns.send_modify(|turns| drop(turns.get_mut(&run).map(Option::take)));
        });
    }

    pub(crate) fn resend(&self, outbox: Outbox) {
        self.deliver(outbox, None);
    }

    pub(crate) fn obey(&self, order: Order) {
        match order {
            Order::Stop { run } => {
                if let Some(Some(working)) = self.turns.borrow().get(&run) {
                    working.halt.send_replace(Some(Halt::Ordered));
                }
            }
            Order::Decide { code, decision, reason, by } => {
                if let Err(error) = guard::decide(&self.computer.guard, &code, decision, reason, &by) {
                    info!("{error}");
                }
            }
            Order::Ask { request, question } => {
                let computer = Arc::clone(&self.computer);
                tokio::spawn(async move {
                    let answer = Answer { request, answer: computer.answer(*question).await };
                    if let Err(error) = computer.client.insist(&answer, ANSWER_PATIENCE).await {
                        warn!("an answer did not reach the server: {error}");
                    }
                });
            }
        }
    }

    pub(crate) async fn shut_down(&self) {
        for working in self.turns.borrow().values().flatten() {
            working.halt.send_modify(|halt| *halt = halt.or(Some(Halt::Shutdown)));
        }
        let mut turns = self.turns.subscribe();
        let _ = timeout(TIME_TO_HALT, turns.wait_for(|turns| turns.values().all(Option::is_none))).await;
        let _ = timeout(TIME_TO_DELIVER, turns.wait_for(HashMap::is_empty)).await;
    }

    fn deliver(&self, outbox: Outbox, working: Option<Working>) {
        self.turns.send_modify(|turns| drop(turns.insert(outbox.run.clone(), working)));
        let workload = self.clone();
        tokio::spawn(async move {
            outbox.deliver(&workload.computer.client).await;
            workload.forget(&outbox.run);
        });
    }

    fn forget(&self, run: &RunId) {
        self.turns.send_modify(|turns| drop(turns.remove(run)));
    }
}

impl Computer {
    async fn answer(&self, question: Question) -> Answered {
        match question {
            Question::Diff { conversation, place } => self.places.diff(&conversation, &place).await,
            Question::Merge { conversation, place, language } => Answered::Merge(
                self.merge(&Placed { conversation, place }, Language::of_tag(&language)).await,
            ),
            Question::Review { of, action, language } => {
                Answered::Review(self.review(&of, action, Language::of_tag(&language)).await)
            }
            Question::Measure { all } => Answered::Measure(self.measure(all).await),
            Question::Undo(undo) => self.places.undo(undo).await,
            Question::Losses { code } => guard::losses(self.guard.clone(), code).await,
            Question::Triage(triage) => {
                let verdict = self.triage(&triage).await.inspect_err(|error| warn!("triage failed: {error}"));
                verdict.map_or_else(|error| Answered::Failed(error.to_string()), Answered::Triage)
            }
            Question::Signals(filter) => {
                let home = self.home.clone();
                let read = blocking(move || signals::read(&home, filter)).await;
                read.map_or_else(|error| Answered::Failed(error.to_string()), Answered::Signals)
            }
        }
    }
}
