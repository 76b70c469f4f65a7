//! AHP on standard input and output, for an agent that starts the guard as its child.

use std::cell::Cell;
use std::io::{self, BufRead as _, ErrorKind, Write as _};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Scope};
use std::time::Instant;

use kingsentry_ahp::{Dialect, Frame, Framer, Framing, Responder};
use kingsentry_pipeline::Home;

use crate::warn;

struct Session {
    responder: Responder,
    /// `None` once the input has ended.
    framer: Mutex<Option<Framer>>,
}

/// Answers until the input ends and no call is held.
pub(crate) fn serve(home: Home) {
    let session = Session {
        responder: Responder::for_parent(home, |message| warn(message)),
        framer: Mutex::new(Some(Framer::new(Framing::Lines))),
    };
    thread::scope(|scope| session.answer(scope));
}

impl Session {
    /// One thread reads and answers in order. When it has to hold a call, a new one takes over.
    fn answer<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        let is_relieved = Cell::new(false);
        let hand_over = || {
            if !is_relieved.get() {
                is_relieved.set(thread::Builder::new().spawn_scoped(scope, || self.answer(scope)).is_ok());
            }
        };
        while !is_relieved.get()
            && let Some(frame) = self.next_frame()
        {
            if let Some(response) = self.responder.respond(frame, Dialect::Both, Instant::now(), &hand_over) {
                // An agent that has left has also closed our input.
                let _ = io::stdout().write_all(&Framing::Lines.wrap(&response.to_string()));
            }
        }
    }

    fn next_frame(&self) -> Option<Frame> {
        let mut framer = self.framer.lock().unwrap_or_else(PoisonError::into_inner);
        let mut input = io::stdin().lock();
        loop {
            let received = match input.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Ok([]) | Err(_) => return framer.take()?.finish(),
                Ok(received) => received,
            };
            let mut rest = received;
            let frame = framer.as_mut()?.next_frame(&mut rest);
            let used = received.len() - rest.len();
            input.consume(used);
            if frame.is_some() {
                return frame;
            }
        }
    }
}
