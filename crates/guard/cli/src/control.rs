//! `pause`, `resume` and `release`: the person overrules the guard, and the journal says so.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use jiff::SignedDuration;
use kingsentry_index::short_session;
use kingsentry_journal::Record;
use kingsentry_messages::guard_cli as say;
use kingsentry_pipeline::{Home, now};
use serde_json::json;

use crate::output::{inert, local_time, tell, warn};

pub(crate) fn pause(length: SignedDuration, out: &mut dyn Write) -> Result<ExitCode> {
    let home = Home::from_environment()?;
    let until = home.pause(length)?.until;
    let command = Some(format!("clawsentry pause {length:#}"));
    record(&home, Record { command, payload: json!({ "until": until }), ..Record::own("Pause") });
    tell(out, say::paused(local_time(until)))?;
    tell(out, say::how_to_resume())?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn resume(out: &mut dyn Write) -> Result<ExitCode> {
    let home = Home::from_environment()?;
    if home.resume().context(say::cannot_resume())?.is_some() {
        record(&home, Record { command: Some("clawsentry resume".to_owned()), ..Record::own("Resume") });
        tell(out, say::resumed())?;
    } else {
        tell(out, say::not_paused())?;
    }
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn release(name: &str, out: &mut dyn Write) -> Result<ExitCode> {
    let home = Home::from_environment()?;
    let sessions = home.sessions();
    let mut named = sessions.all().filter(|(_, state)| {
        [state.id(), short_session(state.id())].contains(&name) && state.memory.caution(now()).is_some()
    });
    let (session, state) = named.next().with_context(|| say::not_under_caution(name))?;
    ensure!(named.next().is_none(), say::several_sessions(name));
    home.release(&session, state.id()).context(say::cannot_release())?;
    tell(out, say::released(inert(state.id())))?;
    Ok(ExitCode::SUCCESS)
}

fn record(home: &Home, record: Record) {
    if let Err(error) = home.journal().append(&record.seal()) {
        warn(say::cannot_write_journal(&error));
    }
}
