//! One attempt at a turn: the engine at work, with the guard beside it.

use std::pin::pin;
use std::time::Duration;

use kingsentry_engines::{Control, Event, Prompt, Reply, TurnError};
use kingsentry_pipeline::ProjectSecrets;
use kingsentry_protocol::{Allowance, Usage};
use tokio::sync::mpsc;

use super::reporter::Reporter;
use super::{Prepared, Runner, prompt, unready};
use crate::sessions::AgentSession;
use crate::{Login, blocking};

/// How soon an ask becomes a card.
const NOTE_INTERVAL: Duration = Duration::from_millis(50);

impl Runner {
    pub(super) async fn attempt(
        &self,
        prepared: &Prepared,
        session: &mut AgentSession,
        prompt: &mut Prompt,
        is_retry: bool,
    ) -> Result<Reply, TurnError> {
        let Self { computer, turn, .. } = self;
        let is_new = session.engine.id().is_none();
        let memory =
            prepared.home.memory().filter(|memory| is_new || session.seen_memory.as_ref() != Some(memory));
        let known = prompt::Known {
            is_new_session: is_new,
            unanswered: session.saved.unanswered().filter(|_| !is_new),
            recap: is_retry.then(|| self.outbox.recap()),
        };
        prompt.text = prompt::news(turn, &prepared.home, memory.as_deref(), &known);

        let (guard, folder) = (computer.guard.clone(), prepared.workspace.path().to_owned());
        let secrets = blocking(move || ProjectSecrets::read(&guard, &guard.project(&folder))).await;
        let login = Login { server_url: computer.client.server().to_owned(), token: turn.token.clone() };
        let hold = turn.hold_asks.then_some(computer.settings.hold);
        let active_turn = session
            .hook_folder
            .take(Some((&prepared.workspace, turn)), prepared.home.root(), Some(&login), hold)
            .map_err(unready)?;
        let control = Control::new();
        let left = turn.tokens_left.map(|left| left.saturating_sub(self.outbox.spent()));
        let allowance = Allowance::new(left, prompt.schema.is_some());
        let mut reporter = Reporter::new(&self.outbox, active_turn, &control, allowance, secrets);

        let ending = {
            let used = session.used();
            let (sender, mut events) = mpsc::unbounded_channel();
            let work = session.engine.turn(prompt, &control, move |event| drop(sender.send(event)));
            let listen = async {
                let mut halted = pin!(async {
                    self.halted().await;
                    control.stop();
                    std::future::pending::<()>().await;
                });
                loop {
                    tokio::select! {
                        event = events.recv() => match event {
                            Some(Event::Session(id)) => session.saved.write(Some(&id), used),
                            Some(Event::Turn(event)) => reporter.tell(event),
                            None => break,
                        },
                        () = tokio::time::sleep(NOTE_INTERVAL) => reporter.read_notes(),
                        () = &mut halted => {}
                    }
                }
            };
            tokio::join!(work, listen).0
        };
        let used = session.used();
        session.saved.write(session.engine.id(), used);
        // The server withholds the message from then on, and asks again for any others.
        if let Some(reason) = reporter.conclude() {
            let mut text =
                format!("The guard kept a message from the model, so I have not read it. {reason}");
            // That is sent again each turn, so the person has to know where else to look.
            if memory.is_some_and(|memory| !memory.trim().is_empty()) {
                text.push_str(" If it was not in a message, it is in my memory.");
            }
            return Ok(Reply { text, structured: None, usage: Usage::default() });
        }
        session.seen_memory = prepared.home.memory().filter(|_| ending.is_ok());
        ending
    }
}
