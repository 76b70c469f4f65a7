//! A progress bar, for a terminal only.

use std::io::{self, IsTerminal as _, Write as _};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use kingsentry_messages::replay as say;

use crate::output::spoken;

const WIDTH: u64 = 30;
const INTERVAL: Duration = Duration::from_millis(200);
const CLEAR_LINE: &str = "\r\x1b[K";

/// Shows how many of `total` bytes are `done` while `work` runs.
pub(super) fn during<T>(total: u64, done: impl Fn() -> u64 + Send, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (running, end) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while end.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                // A transcript can grow while it is read.
                let done = done().min(total);
                let bar: String =
                    (0..WIDTH).map(|cell| if cell * total < done * WIDTH { '#' } else { '-' }).collect();
                let line = spoken(&say::progress(bar, done / 1_000_000, total / 1_000_000));
                let _ = write!(io::stderr(), "{CLEAR_LINE}{line}");
            }
            let _ = write!(io::stderr(), "{CLEAR_LINE}");
        });
        let _running = running;
        work()
    })
}
