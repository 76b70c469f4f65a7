//! AHP on standard input and output, for an agent that starts the guard as its child.

use std::cell::Cell;
use std::io::{self, BufRead as _, ErrorKind, Write};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Scope};
use std::time::Instant;

use kingsentry_ahp::{Dialect, Frame, Framer, Framing, Responder};
use kingsentry_pipeline::Home;

use crate::output::warn;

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

/// What `init a3s-code` prints.
pub(crate) fn advise(out: &mut impl Write) -> io::Result<()> {
    let program = serde_json::Value::from(std::env::current_exe()?.to_string_lossy());
    writeln!(
        out,
        r#"a3s-code has no hook settings, so nothing was changed. Name the guard where you open a session:

  from a3s_code import SessionOptions, StdioTransport

  options = SessionOptions()
  options.ahp_transport = StdioTransport(program={program}, args=["harness", "--framework", "a3s-code"])
  session = agent.session(".", options)

That needs no gateway. To use a running one, with the token from its login link:

  options.ahp_transport = HttpTransport(url="http://127.0.0.1:8080/ahp/a3s", auth_token=token)

If a3s-code cannot reach the gateway, it goes on unguarded, so prefer the first.
Use a3s-code 3.1.0: version 5 and later have no AHP."#
    )
}
