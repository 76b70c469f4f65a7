//! What the trade commands print.

use std::io;

use anyhow::{Context as _, Result};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use kingsentry_computer::Log;
use kingsentry_service::Service;
use kingsentry_trade::{Alert, Checked, Pending, PushStatus, Rule, Source};

use super::Place;
use crate::output::{self, line};

const PUSHES_IN_STATUS: usize = 5;

/// A config that has been broken since the daemon started is told last, and hides nothing.
pub(super) fn status(place: &Place, service: Option<&Service>) -> Result<()> {
    let (overview, config) = (place.viewer().overview()?, place.config());
    match overview.daemon {
        Some(pid) => line(format_args!("Daemon:  running as process {pid}"))?,
        None => line("Daemon:  not running")?,
    }
    if let Some(service) = service.filter(|service| service.is_installed()) {
        let state = service.state();
        line(format_args!("Service: {state}, in {}", service.path().display()))?;
    }
    let missing = if place.files.config.exists() { "" } else { " (missing, so the defaults apply)" };
    line(format_args!("Config:  {}{missing}", place.files.config.display()))?;
    line(format_args!("Alerts:  {}\n", place.viewer().alert_log()?.display()))?;

    overview.sources.iter().try_for_each(health)?;
    for rule in config.iter().flat_map(|config| &config.rules).filter(|rule| rule.is_enabled) {
        if overview.sources.iter().all(|source| source.id != rule.id) {
            line(format_args!("{:12} not checked yet", rule.id))?;
        }
    }
    line("")?;
    outbox(&overview.outbox, PUSHES_IN_STATUS)?;
    config.map(drop)
}

fn health(Source { id, checked_at, last_ok_at, problem }: &Source) -> io::Result<()> {
    let Some(problem) = problem else {
        return line(format_args!("{id:12} ok        {}", local(*checked_at)));
    };
    let last = last_ok_at.map(|time| format!(" (last worked {})", local(time))).unwrap_or_default();
    line(format_args!("{id:12} degraded  {}  {problem}{last}", local(*checked_at)))
}

/// The newest `count` are named.
pub(super) fn outbox(pushes: &[Pending], count: usize) -> io::Result<()> {
    if pushes.is_empty() {
        return line("Outbox:  empty");
    }
    let refused = pushes.iter().filter(|push| push.refusal.is_some()).count();
    line(format_args!("Outbox:  {} waiting, {refused} refused", pushes.len() - refused))?;
    for Pending { queued_at, title, refusal, .. } in pushes.iter().skip(pushes.len().saturating_sub(count)) {
        let refusal = refusal.as_ref().map(|cause| format!("  (refused: {cause})")).unwrap_or_default();
        line(format_args!("  {}  {title}{refusal}", local(*queued_at)))?;
    }
    if refused > 0 {
        line("`king-ai trade outbox --retry` sends the refused ones again, and `--forget` gives them up.")?;
    }
    Ok(())
}

pub(super) fn rules(rules: &[Rule]) -> io::Result<()> {
    line("RULE             ALIAS  ENABLED  COOLDOWN  DAILY CAP  TIMEOUT  LABEL")?;
    let span = |span| SignedDuration::try_from(span).map(|span| format!("{span:#}")).unwrap_or_default();
    rules.iter().try_for_each(|rule| {
        let (alias, enabled) = (rule.alias().unwrap_or("-"), if rule.is_enabled { "yes" } else { "no" });
        let (cooldown, timeout) = (span(rule.cooldown), span(rule.timeout));
        let Rule { id, daily_cap, label, .. } = rule;
        line(format_args!("{id:16} {alias:6} {enabled:8} {cooldown:9} {daily_cap:<10} {timeout:8} {label}"))
    })
}

pub(super) fn checked(rule: &Rule, checked: &Checked, is_dry: bool) -> io::Result<()> {
    for alert in &checked.alerts {
        let fate = match alert.push {
            PushStatus::Off | PushStatus::BelowGate => "",
            PushStatus::OverCap => "\n  Not pushed: the rule's daily cap is reached.",
            PushStatus::Queued if is_dry => "\n  It would be pushed.",
            PushStatus::Queued => "\n  Queued for Telegram.",
        };
        line(format_args!("{}{fate}\n", indented(alert)))?;
    }
    let repeats =
        if checked.repeats > 0 { format!(", {} raised before", checked.repeats) } else { String::new() };
    let dry = if is_dry { " (dry run: nothing was stored or sent)" } else { "" };
    match (&checked.problem, checked.alerts.len()) {
        (Some(problem), _) => line(format_args!("{} is degraded: {problem}{dry}", rule.id)),
        (None, 0) => line(format_args!("{}: nothing new{repeats}{dry}", rule.id)),
        (None, count) => line(format_args!("{}: {count} new{repeats}{dry}", rule.id)),
    }
}

pub(super) fn history(newest_first: &[Alert]) -> io::Result<()> {
    if newest_first.is_empty() {
        output::aside("The alert log is empty.");
    }
    newest_first.iter().rev().try_for_each(|alert| line(format_args!("{}\n", indented(alert))))
}

pub(super) fn logs(log: &Log) -> Result<()> {
    match log.tail().with_context(|| format!("cannot read {}", log.path().display()))? {
        tail if tail.is_empty() => output::aside(format_args!("{} is empty so far.", log.path().display())),
        tail => output::print(&tail)?,
    }
    Ok(())
}

/// So that no line of its detail passes for another alert.
fn indented(alert: &Alert) -> String {
    alert.text(&TimeZone::system()).replace('\n', "\n  ")
}

fn local(time: Timestamp) -> String {
    kingsentry_trade::local(time, &TimeZone::system())
}
