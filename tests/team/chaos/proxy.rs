//! A line to the server, on loopback, that can be cut.

use std::io::{self, Read as _, Write as _};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

const NOT_FOUND: &[u8] = b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Line {
    #[default]
    Open,
    Cut,
    /// Calls take effect, and their answers are lost.
    OneWay,
    /// It answers by itself, as a gateway does that has lost its route.
    Unrouted,
}

/// What the line has done to its users.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Harm {
    pub(super) turned_away: usize,
    pub(super) answers_lost: usize,
    pub(super) answers_forged: usize,
}

#[derive(Default)]
struct State {
    line: Line,
    server: String,
    connections: Vec<TcpStream>,
    harm: Harm,
}

#[derive(Clone)]
pub(super) struct Proxy {
    pub(super) url: String,
    state: Arc<Mutex<State>>,
}

impl Proxy {
    pub(super) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let own = proxy.clone();
        thread::spawn(move || {
            for caller in listener.incoming().flatten() {
                let proxy = own.clone();
                thread::spawn(move || proxy.serve(caller));
            }
        });
        proxy
    }

    pub(super) fn lead_to(&self, url: &str) {
        url.trim_start_matches("http://").clone_into(&mut self.state().server);
    }

    pub(super) fn set(&self, line: Line) {
        let mut state = self.state();
        state.line = line;
        if matches!(line, Line::Cut | Line::Unrouted) {
            for connection in state.connections.drain(..) {
                connection.shutdown(Shutdown::Both).ok();
            }
        }
    }

    pub(super) fn harm(&self) -> Harm {
        self.state().harm
    }

    fn serve(&self, mut caller: TcpStream) -> io::Result<()> {
        let mut state = self.state();
        match state.line {
            Line::Cut => state.harm.turned_away += 1,
            Line::Unrouted => {
                state.harm.answers_forged += 1;
                drop(state);
                caller.peek(&mut [0])?;
                caller.write_all(NOT_FOUND)?;
                io::copy(&mut caller, &mut io::sink())?;
            }
            Line::Open | Line::OneWay => {
                let server = TcpStream::connect(&state.server)?;
                state.connections.push(caller.try_clone()?);
                drop(state);
                thread::scope(|scope| {
                    scope.spawn(|| {
                        io::copy(&mut &caller, &mut &server).ok();
                        server.shutdown(Shutdown::Both)
                    });
                    self.pass_answers(&server, &caller).ok();
                    caller.shutdown(Shutdown::Both).ok();
                });
            }
        }
        Ok(())
    }

    fn pass_answers(&self, mut server: &TcpStream, mut caller: &TcpStream) -> io::Result<()> {
        let mut buffer = [0; 8192];
        while let length @ 1.. = server.read(&mut buffer)? {
            if self.state().line == Line::OneWay {
                self.state().harm.answers_lost += 1;
                break;
            }
            caller.write_all(&buffer[..length])?;
        }
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}
