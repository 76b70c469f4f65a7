//! Tells a process of an agent's from a person's, also after it has dropped the variable of its seat.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt as _;
use std::path::Path;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

const HOME: &[u8] = b"KING_AI_CONFIG_DIR=";
/// The daemon gives an engine both.
const MARKS: [&[u8]; 2] = [b"KING_AI_SEAT=", b"KING_AI_TREE_"];
/// Process ids that are reused during the walk could lead it in a circle.
const MAX_ANCESTORS: usize = 1000;

/// Whether this process, or one that it descends from, was started as a part of a turn in `home`.
pub fn descends_from_turn(home: &Path) -> bool {
    let (Ok(home), Ok(mut system)) = (home.canonicalize(), System::new()) else { return false };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    let mut next = Some(Pid::from_u32(std::process::id()));
    for _ in 0..MAX_ANCESTORS {
        let Some(id) = next else { break };
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
        let Some(process) = system.process(id) else { break };
        let variables = || process.environ().iter().map(|variable| variable.as_bytes());
        if variables().any(|variable| MARKS.iter().any(|mark| variable.starts_with(mark)))
            && variables()
                .filter_map(|variable| variable.strip_prefix(HOME))
                .any(|folder| is_same(folder, &home))
        {
            return true;
        }
        next = process.parent();
    }
    false
}

fn is_same(folder: &[u8], home: &Path) -> bool {
    Path::new(OsStr::from_bytes(folder)).canonicalize().is_ok_and(|folder| folder == home)
}
