//! `pause`, `resume` and `release`: the person overrules the guard, and the journal says so.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use jiff::SignedDuration;
use kingsentry_index::short_session;
use kingsentry_journal::Record;
use kingsentry_pipeline::{Home, now};
use serde_json::json;

use crate::output::{inert, local_time, warn};

pub(crate) fn pause(length: SignedDuration, out: &mut dyn Write) -> Result<ExitCode> {
    let home = Home::from_environment()?;
    let until = home.pause(length)?.until;
    let command = Some(format!("clawsentry pause {length:#}"));
    record(&home, Record { command, payload: json!({ "until": until }), ..Record::own("Pause") });
    writeln!(out, "Paused until {}. Calls are recorded, and none is stopped.", local_time(until))?;
    writeln!(out, "`clawsentry resume` ends the pause early.")?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn resume(out: &mut dyn Write) -> Result<ExitCode> {
    let home = Home::from_environment()?;
    if home.resume().context("cannot end the pause")?.is_some() {
        record(&home, Record { command: Some("clawsentry resume".to_owned()), ..Record::own("Resume") });
        writeln!(out, "The pause is over.")?;
    } else {
        writeln!(out, "The guard was not paused.")?;
    }
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn release(name: &str, out: &mut dyn Write) -> Result<ExitCode> {
    let home = Home::from_environment()?;
    let sessions = home.sessions();
    let mut named = sessions.all().filter(|(_, state)| {
        [state.id(), short_session(state.id())].contains(&name) && state.memory.caution(now()).is_some()
    });
    let (session, state) = named.next().with_context(|| {
        format!("no session `{name}` is under caution; `clawsentry status` lists those that are")
    })?;
    ensure!(named.next().is_none(), "`{name}` fits several sessions; give the whole id");
    home.release(&session, state.id()).context("cannot release the session")?;
    writeln!(out, "Session {} is no longer under caution.", inert(state.id()))?;
    Ok(ExitCode::SUCCESS)
}

fn record(home: &Home, record: Record) {
    if let Err(error) = home.journal().append(&record.seal()) {
        warn(format_args!("cannot write the journal: {error}"));
    }
}
