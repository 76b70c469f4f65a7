//! One attempt at a turn: the engine at work, with the guard beside it.

use std::pin::pin;
use std::time::Duration;

use kingsentry_engines::{Control, Event, Prompt, Reply, TurnError};
use kingsentry_protocol::{Allowance, Usage};
use tokio::sync::mpsc;

use super::narrator::Narrator;
use super::{Runner, Stage, prompt, unready};
use crate::Login;
use crate::sessions::Desk;

/// How soon an ask becomes a card.
const NOTE_INTERVAL: Duration = Duration::from_millis(50);

impl Runner {
    pub(super) async fn attempt(
        &self,
        stage: &Stage,
        desk: &mut Desk,
        prompt: &mut Prompt,
    ) -> Result<Reply, TurnError> {
        let Self { computer, turn, .. } = self;
        let is_new = desk.session.id().is_none();
        let memory = stage.home.memory().filter(|memory| is_new || desk.seen_memory.as_ref() != Some(memory));
        prompt.text = prompt::news(turn, &stage.home, memory.as_deref(), is_new);

        let login = Login { server_url: computer.client.server().to_owned(), token: turn.token.clone() };
        let hold = turn.hold_asks.then_some(computer.settings.hold);
        let sitting =
            desk.seat.take(stage.workspace.path(), stage.home.root(), Some(&login), hold).map_err(unready)?;
        let control = Control::new();
        let left = turn.tokens_left.map(|left| left.saturating_sub(self.outbox.spent()));
        let allowance = Allowance::new(left, prompt.schema.is_some());
        let mut narrator = Narrator::new(&self.outbox, sitting, &control, allowance);

        let ending = {
            let used = desk.used();
            let (sender, mut events) = mpsc::unbounded_channel();
            let work = desk.session.turn(prompt, &control, move |event| drop(sender.send(event)));
            let listen = async {
                let mut halted = pin!(async {
                    self.halted().await;
                    control.stop();
                    std::future::pending::<()>().await;
                });
                loop {
                    tokio::select! {
                        event = events.recv() => match event {
                            Some(Event::Session(id)) => desk.bookmark.write(Some(&id), used),
                            Some(Event::Turn(event)) => narrator.tell(event),
                            None => break,
                        },
                        () = tokio::time::sleep(NOTE_INTERVAL) => narrator.read_notes(),
                        () = &mut halted => {}
                    }
                }
            };
            tokio::join!(work, listen).0
        };
        let used = desk.used();
        desk.bookmark.write(desk.session.id(), used);
        // The server withholds the message from then on, and asks again for any others.
        if let Some(reason) = narrator.conclude() {
            let mut text =
                format!("The guard kept a message from the model, so I have not read it. {reason}");
            // That is sent again each turn, so the person has to know where else to look.
            if memory.is_some_and(|memory| !memory.trim().is_empty()) {
                text.push_str(" If it was not in a message, it is in my memory.");
            }
            return Ok(Reply { text, structured: None, usage: Usage::default() });
        }
        desk.seen_memory = stage.home.memory().filter(|_| ending.is_ok());
        ending
    }
}
