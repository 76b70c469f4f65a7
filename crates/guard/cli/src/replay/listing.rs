//! A replay's report, for a person.

use std::fmt::Display;
use std::io::{self, Write};

use kingsentry_judge::Effect;
use kingsentry_messages::{Message, replay as say};
use kingsentry_replay::{Basis, Counts, Place, Report, Stop};

use crate::output::{language, local_time, shorten, spoken, tell_line};

const NEWEST: usize = 10;
const COMMAND_CHARACTERS: usize = 160;

pub(super) struct Listing<'a> {
    pub(super) out: &'a mut dyn Write,
    pub(super) is_whole: bool,
}

impl Listing<'_> {
    /// The summary comes last, where a long report leaves it in sight.
    pub(super) fn print(&mut self, report: &Report) -> io::Result<()> {
        let counts = &report.counts;
        match &report.changes {
            Some(changes) if changes.is_empty() => self.line(say::no_changes())?,
            Some(changes) => self.list(say::changes, changes, counts.changes, |listing, change| {
                listing.stop(&format!("{} -> {}", change.before, change.after), &change.stop)
            })?,
            None => self.findings(report)?,
        }
        self.list(
            say::skipped_files,
            &report.skipped_files,
            report.skipped_files.len() as u64,
            |listing, file| listing.line(format_args!("  {}: {}", file.path, file.cause)),
        )?;
        self.summary(counts)
    }

    fn findings(&mut self, report: &Report) -> io::Result<()> {
        let counts = &report.counts;
        self.list(say::stops, &report.stops, counts.stops, |listing, stop| {
            listing.stop(&stop.verdict.to_string(), stop)
        })?;
        // Their sentences would say that git gave no answer, which is only how they were found.
        self.list(say::possible_stops, &report.possible_stops, counts.possible_stops, |listing, stop| {
            listing.place(&stop.place)
        })?;
        self.list(say::secrets, &report.secrets, counts.secrets, |listing, secret| {
            listing.place(&secret.place)?;
            listing.detail(&say::secret(&secret.kind, &secret.masked, secret.times))?;
            if secret.basis == Basis::TodaysDisk {
                listing.detail(&say::secret_on_todays_disk())?;
            }
            Ok(())
        })
    }

    fn summary(&mut self, counts: &Counts) -> io::Result<()> {
        let sessions: u64 = counts.sessions.values().sum();
        let hosts: Vec<_> = counts.sessions.iter().map(|(host, count)| format!("{host} {count}")).collect();
        let hosts = if hosts.is_empty() { "0".to_owned() } else { hosts.join(", ") };
        self.line(say::read(hosts, counts.calls, counts.prompts))?;
        self.line(match (counts.calls + counts.prompts).checked_div(counts.stops) {
            Some(rate) => say::interruptions(counts.stops, rate, counts.interrupted_sessions, sessions),
            None if counts.possible_stops > 0 => say::no_certain_interruption(),
            None => say::never_interrupted(),
        })?;
        if counts.secrets == 0 {
            self.line(say::no_secrets())?;
        }
        if counts.skipped_rows > 0 {
            self.line(say::skipped_rows(counts.skipped_rows))?;
        }
        self.line(say::nothing_ran())
    }

    fn list<T>(
        &mut self,
        title: fn(u64) -> Message,
        items: &[T],
        count: u64,
        print: impl Fn(&mut Self, &T) -> io::Result<()>,
    ) -> io::Result<()> {
        if count == 0 {
            return Ok(());
        }
        self.line(title(count))?;
        let shown = if self.is_whole { items.len() } else { items.len().min(NEWEST) };
        items.iter().take(shown).try_for_each(|item| print(self, item))?;
        match count - shown as u64 {
            0 => {}
            rest if self.is_whole => self.line(say::beyond_limit(rest))?,
            rest => self.line(say::more(rest))?,
        }
        writeln!(self.out)
    }

    fn stop(&mut self, verdict: &str, stop: &Stop) -> io::Result<()> {
        self.place(&stop.place)?;
        let reason =
            Effect::objections(&stop.effects, language()).filter(|_| stop.basis != Basis::UnsavedWork);
        self.line(format!("      {verdict}  {}", reason.unwrap_or_default()).trim_end())?;
        match stop.basis {
            Basis::Transcript => Ok(()),
            Basis::TodaysDisk => self.detail(&say::on_todays_disk()),
            Basis::UnsavedWork => self.detail(&say::if_unsaved()),
        }
    }

    fn place(&mut self, place: &Place) -> io::Result<()> {
        let time = place.time.map(local_time).unwrap_or_default();
        self.line(format_args!("  {time}  {}  {}", place.host, place.directory))?;
        let call = match (place.tool.as_deref(), place.command.as_deref().unwrap_or_default()) {
            (None, _) => spoken(&say::prompt()),
            (Some("bash"), command) => format!("$ {command}"),
            (Some(tool), target) => format!("{tool} {target}"),
        };
        self.line(format_args!("    {}", shorten(call, COMMAND_CHARACTERS)))
    }

    fn detail(&mut self, message: &Message) -> io::Result<()> {
        self.line(format_args!("      {message}"))
    }

    fn line(&mut self, text: impl Display) -> io::Result<()> {
        tell_line(self.out, text)
    }
}
