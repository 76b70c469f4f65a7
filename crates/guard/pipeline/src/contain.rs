//! Runs work that might panic or never end. A host takes a hook's crash or silence for a yes.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

/// An overflow of the stack cannot be caught. Only the part that is used costs memory.
pub const STACK_BYTES: usize = 64 << 20;

const MAX_IDLE_WORKERS: usize = 8;

type Worker = mpsc::Sender<Box<dyn FnOnce() + Send>>;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("the guard failed: {0}")]
    Panic(String),
    #[error("the guard found no answer within {0:?}")]
    Overrun(Duration),
    #[error("the guard could not start a thread: {0}")]
    NoThread(io::Error),
}

/// Work that overruns is left behind, so it must change nothing.
pub(crate) fn within<T: Send + 'static>(
    patience: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Fault> {
    start(patience, work)()
}

/// As [`within`], for a caller that has something else to do first. Calling the result waits for the work.
pub(crate) fn start<T: Send + 'static>(
    patience: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> impl FnOnce() -> Result<T, Fault> {
    let started = Instant::now();
    let (sender, receiver) = mpsc::sync_channel(1);
    let idle = idle_workers().pop();
    let worker = idle.map_or_else(start_worker, Ok).inspect(|worker| {
        // A worker runs for as long as we hold its sender.
        let _ = worker.send(Box::new(move || drop(sender.send(catching(work)))));
    });
    move || {
        let worker = worker.map_err(Fault::NoThread)?;
        let left = patience.saturating_sub(started.elapsed());
        let outcome = receiver.recv_timeout(left).map_err(|_| Fault::Overrun(patience))?;
        let mut idle = idle_workers();
        if idle.len() < MAX_IDLE_WORKERS {
            idle.push(worker);
        }
        outcome
    }
}

/// A server judges thousands of calls a second, and cannot map a fresh stack for each.
fn idle_workers() -> MutexGuard<'static, Vec<Worker>> {
    static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn start_worker() -> io::Result<Worker> {
    let (worker, jobs): (Worker, _) = mpsc::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || jobs.into_iter().for_each(|job| job()))?;
    Ok(worker)
}

/// Turns a panic into a fault.
pub fn catching<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| Fault::Panic(message(&*panic).to_owned()))
}

fn message(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| panic.downcast_ref().copied()).unwrap_or("no message")
}
