use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

/// Each may hold a whole file in memory.
const MAX_THREADS: usize = 4;
/// Fewer files than this are done before another thread has started.
const MIN_FILES: usize = 256;

/// Does `work` on each item, on several cores if the items have enough `files` between them.
pub(super) fn for_each<T: Send>(items: &mut [T], files: usize, work: impl Fn(&mut T) + Sync) {
    let helpers =
        if files < MIN_FILES { 0 } else { cores().min(MAX_THREADS).min(items.len()).saturating_sub(1) };
    let queue = Mutex::new(items.iter_mut());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || std::iter::from_fn(next).for_each(&work);
    thread::scope(|scope| {
        for _ in 0..helpers {
            // If no thread can be had, this one does all the work.
            let _ = thread::Builder::new().spawn_scoped(scope, drain);
        }
        drain();
    });
}

fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from))
}
