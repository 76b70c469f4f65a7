//! A long journal, made of the records that the guard writes for the labelled cases.

use std::fs::{self, File};
use std::io::{BufWriter, Write as _};
use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use kingsentry_testkit::{Case, World};
use serde_json::{Map, Value};

use super::hook::Hook;
use super::labelled_cases;
use crate::run::Run as _;

const SESSION_RECORDS: usize = 200;
/// A million are spread over 23 days.
const RECORD_GAP: SignedDuration = SignedDuration::from_secs(2);

/// Each record has its own time, id and command. The last is a few minutes old.
pub(super) fn write(world: &World, guard: &Path, records: usize) -> Result<()> {
    let folder = world.path("~/.clawsentry/journal");
    fs::create_dir_all(&folder)?;
    let mut time = Timestamp::now() - RECORD_GAP * i32::try_from(records + 100)?;
    let mut open: Option<(String, BufWriter<File>)> = None;
    for (number, Sample { command, members }) in samples(guard)?.iter().cycle().take(records).enumerate() {
        time += RECORD_GAP;
        let day = time.strftime("%F").to_string();
        let file = match &mut open {
            Some((open_day, file)) if *open_day == day => file,
            _ => {
                &mut open.insert((day.clone(), BufWriter::new(File::create(folder.join(day + ".jsonl"))?))).1
            }
        };
        let session = number / SESSION_RECORDS;
        writeln!(
            file,
            r#"{{{members},"id":"{number:024x}","time":"{time}","session":"session-{session}","command":"{command} # run-{number}"}}"#
        )?;
    }
    Ok(())
}

/// Pieces of JSON. This program is not optimised, and would take a minute to encode every record.
struct Sample {
    /// Without its quotes.
    command: String,
    /// Those that stay the same, without their braces.
    members: String,
}

fn samples(guard: &Path) -> Result<Vec<Sample>> {
    let (world, cases) = (World::new(), Case::load(labelled_cases()));
    let mut gate = Hook::gate(&world, guard);
    for case in &cases {
        let _files = world.holding(&case.files);
        gate.call(&case.kimi_payload(&world))?;
    }
    let limit = cases.len().to_string();
    let audit = world.command(guard).args(["audit", "--format", "json", "--limit", &limit]).read()?;
    let inside = |value: Value| {
        let mut json = value.to_string();
        json.pop();
        json.split_off(1)
    };
    let sample = |mut record: Map<String, Value>| {
        let command = record.remove("command").filter(Value::is_string).map(inside).unwrap_or_default();
        record.retain(|name, _| !["id", "time", "session"].contains(&name.as_str()));
        Sample { command, members: inside(record.into()) }
    };
    Ok(serde_json::from_str::<Vec<_>>(&audit)?.into_iter().map(sample).collect())
}
