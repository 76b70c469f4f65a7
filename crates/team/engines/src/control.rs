//! How the caller reaches into a running turn.

use std::mem;

use tokio::sync::watch;

/// Make one for each turn. Its clones steer the same turn.
#[derive(Debug, Clone, Default)]
pub struct Control(watch::Sender<Wishes>);

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Wishes {
    pub(crate) stop: bool,
    pub(crate) is_waiting_for_person: bool,
}

impl Control {
    pub fn new() -> Self {
        Self::default()
    }

    /// Ends the turn and the engine's process tree. The session can be resumed.
    pub fn stop(&self) {
        self.0.send_modify(|wishes| wishes.stop = true);
    }

    /// While a call waits for a person's approval, the watchdog's clocks stand still.
    pub fn set_waiting_for_person(&self, is_waiting: bool) {
        self.0.send_if_modified(|wishes| {
            mem::replace(&mut wishes.is_waiting_for_person, is_waiting) != is_waiting
        });
    }

    pub(crate) fn watch(&self) -> watch::Receiver<Wishes> {
        self.0.subscribe()
    }
}
