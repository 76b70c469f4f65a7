//! From one outbox to its service.

use std::time::Duration;

use jiff::Timestamp;
use kingsentry_messages::notify as say;
use tokio::sync::watch;
use tokio::time::sleep;

use super::{Notifier, Program, ROUND, TIMEOUT, buttons};
use crate::clock::Wait;
use crate::{Answer, Sender, Sending, State, Step};

/// How long others keep off an outbox after a send began. Only a process that died takes longer.
const CLAIM: Duration = TIMEOUT.saturating_add(Duration::from_secs(5));

impl<P: Program> Notifier<P> {
    pub(super) async fn deliver(&self, sender: &Sender, mut stop: watch::Receiver<bool>) {
        let mut bell = self.bell.subscribe();
        while !*stop.borrow() {
            let wait = match self.or_warn(self.send_next(sender).await) {
                Some(Step::Settled | Step::Failed) => continue,
                Some(Step::Wait(wait)) => wait.min(ROUND),
                Some(Step::Idle) | None => ROUND,
            };
            tokio::select! {
                () = sleep(wait) => {}
                _ = bell.changed() => {}
                _ = stop.changed() => {}
            }
        }
    }

    async fn send_next(&self, sender: &Sender) -> Result<Step, P::Error> {
        // On a copy first, so that nothing is locked or written while there is nothing to send.
        let mut copy = self.program.load().await?;
        if let Err(step) = begin(sender, &mut copy) {
            return Ok(step);
        }
        let sending = match self.program.change(|state| begin(sender, state)).await? {
            Ok(sending) => sending,
            Err(step) => return Ok(step),
        };
        let answer = sender.send(&sending).await;
        match sender.problem(&answer) {
            Some(problem) => self.warn(say::cannot_send(sender.destination.name(), problem)),
            None => self.warnings().clear(),
        }
        let step = self.program.change(|state| conclude(sender, state, &sending, answer)).await?;
        self.bell.send_replace(());
        Ok(step.unwrap_or(Step::Idle))
    }
}

fn begin<T>(sender: &Sender, state: &mut State<T>) -> Result<Sending, Step> {
    let now = Timestamp::now();
    let outbox = &mut state.channel(&sender.digest).ok_or(Step::Idle)?.outbox;
    let mut sending = sender.begin(outbox, now)?;
    outbox.pause = Some(Wait { since: now, span: CLAIM });
    if sending.push.accepted_parts + 1 == sending.parts {
        sending.buttons = buttons::of(sending.push.id, &sender.destination, state);
    }
    Ok(sending)
}

fn conclude<T>(sender: &Sender, state: &mut State<T>, sending: &Sending, answer: Answer) -> Option<Step> {
    let channel = state.channel(&sender.digest)?;
    if let Answer::Accepted(Some(message)) = answer
        && !sending.buttons.is_empty()
    {
        channel.keyboards.insert(sending.push.id, (sending.chat.clone(), message));
    }
    let outcome = sender.conclude(&mut channel.outbox, sending, answer, Timestamp::now());
    channel.problem = outcome.problem;
    Some(outcome.step)
}
