//! `king-ai schedule`: prompts that an agent gets at a set time.

use anyhow::{Context as _, Result, anyhow, bail};
use clap::{ArgGroup, Args, Subcommand};
use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, Zoned};
use kingsentry_messages::call::verbatim;
use kingsentry_messages::team_cli as say;
use kingsentry_protocol::RequestId;
use kingsentry_server::api::{
    self, Blockers, GetBlockers, GetOverview, Overview, RemoveSchedule, SaveSchedule, ScheduleOutcome,
    ScheduledPrompt,
};

use crate::in_turn::Text;
use crate::location::Where;
use crate::{output, serve};

/// Of a random id. Enough to tell 500 items apart, and short enough to type.
const ID_CHARACTERS: usize = 8;
const MAX_PROMPT_CHARACTERS: usize = 100;

#[derive(Debug, Args)]
pub(crate) struct Schedule {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Debug, Subcommand)]
enum Verb {
    /// Give an agent a prompt once, or again and again
    Add(Add),
    /// List the schedules, the next one first
    List {
        /// Print them as one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove a schedule
    Remove {
        /// As `list` shows it
        id: String,
    },
}

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("when").required(true)))]
struct Add {
    /// Once: "2027-01-05 09:00", "09:00" for the next such time, or a delay such as "90m"
    #[arg(long, group = "when", value_name = "TIME")]
    at: Option<String>,
    /// Again and again: minute, hour, day, month and weekday, such as "0 9 * * 1-5"
    #[arg(long, group = "when", value_name = "EXPRESSION")]
    cron: Option<String>,
    /// A name such as Asia/Shanghai [default: this machine's]
    #[arg(long, visible_alias = "tz", value_name = "ZONE")]
    time_zone: Option<String>,
    /// An agent's id or name [default: the conversation's first, or the default agent]
    #[arg(long)]
    agent: Option<String>,
    /// A conversation's id or title [default: the agent's own, in the folder that you are in]
    #[arg(long, conflicts_with = "Where")]
    conversation: Option<String>,
    #[command(flatten)]
    place: Where,
    /// Print the schedule as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    prompt: Text,
}

impl Schedule {
    pub(crate) async fn run(self) -> Result<()> {
        let server = serve::local_client()?;
        match self.verb {
            Verb::Add(add) => {
                let is_json = add.json;
                let item = server.call(&add.into_call()?).await?;
                if is_json {
                    output::json(&item)?;
                } else {
                    let (overview, blockers) =
                        (server.call(&GetOverview {}).await?, server.call(&GetBlockers {}).await?);
                    output::line(describe(&item, &overview, &blockers))?;
                }
            }
            Verb::List { json } => {
                let mut overview = server.call(&GetOverview {}).await?;
                overview.agenda.sort_by_key(|item| item.next_at.unwrap_or(Timestamp::MAX));
                if json {
                    output::json(&overview.agenda)?;
                } else if overview.agenda.is_empty() {
                    output::line(say::no_schedules())?;
                } else {
                    let blockers = server.call(&GetBlockers {}).await?;
                    let items: Vec<_> =
                        overview.agenda.iter().map(|item| describe(item, &overview, &blockers)).collect();
                    output::line(items.join("\n\n"))?;
                }
            }
            Verb::Remove { id } => {
                let agenda = server.call(&GetOverview {}).await?.agenda;
                let item = agenda.into_iter().find(|item| item.id.as_str() == id.trim());
                let item = item.with_context(|| say::no_such_schedule(&id))?;
                server.call(&RemoveSchedule { id: item.id }).await?;
                output::line(say::removed_item(&id))?;
            }
        }
        Ok(())
    }
}

impl Add {
    fn into_call(self) -> Result<SaveSchedule> {
        let zone = match &self.time_zone {
            Some(name) => TimeZone::get(name.trim()).map_err(|_| anyhow!(say::unknown_zone(name)))?,
            None => TimeZone::system(),
        };
        let time_zone = zone.iana_name().map(str::to_owned);
        let schedule = if let Some(expression) = self.cron {
            let time_zone = time_zone.context(say::nameless_zone())?;
            api::Schedule::Cron { expression, time_zone }
        } else {
            let at = instant(&self.at.unwrap_or_default(), &Timestamp::now().to_zoned(zone))?;
            api::Schedule::Once { at, time_zone }
        };
        let id: String = RequestId::random()?.as_str().chars().take(ID_CHARACTERS).collect();
        let Self { agent, conversation, prompt, place, .. } = self;
        let location = Some(place.locate()?);
        Ok(SaveSchedule {
            id: id.parse()?,
            conversation,
            agent,
            prompt: prompt.read()?,
            schedule,
            revision: None,
            location,
        })
    }
}

/// A time without an offset or a `[zone]` is in the zone of `now`.
fn instant(typed: &str, now: &Zoned) -> Result<Timestamp> {
    let typed = typed.trim();
    if let Ok(instant) = typed.parse() {
        return Ok(instant);
    }
    // In this order, since a date with a time is also a time, and "09:00:00" also a span.
    let zoned = if typed.contains('[') {
        typed.parse()?
    } else if let Ok(date_and_time) = typed.parse().or_else(|_| DateTime::strptime("%F %H:%M", typed)) {
        date_and_time.to_zoned(now.time_zone().clone())?
    } else if let Some(time) = time_of_day(typed) {
        let date = if time > now.time() { now.date() } else { now.date().tomorrow()? };
        date.to_datetime(time).to_zoned(now.time_zone().clone())?
    } else if let Ok(delay) = typed.parse::<Span>() {
        now.checked_add(delay)?
    } else {
        bail!(say::not_a_time(typed));
    };
    Ok(zoned.timestamp())
}

fn time_of_day(typed: &str) -> Option<Time> {
    ["%H:%M", "%H:%M:%S"].into_iter().find_map(|format| Time::strptime(format, typed).ok())
}

fn describe(item: &ScheduledPrompt, overview: &Overview, blockers: &Blockers) -> String {
    let (rhythm, zone) = match &item.schedule {
        api::Schedule::Once { time_zone, .. } => (say::once(), time_zone.as_deref()),
        api::Schedule::Cron { expression, time_zone } => {
            (verbatim(format!("cron {expression}")), Some(time_zone.as_str()))
        }
    };
    let zone = zone.and_then(|name| TimeZone::get(name).ok()).unwrap_or_else(TimeZone::system);
    let conversation = overview.conversations.iter().find(|each| each.id == item.conversation);
    let time = |time: Timestamp| time.to_zoned(zone.clone()).strftime("%a %Y-%m-%d %H:%M %:Q").to_string();
    let blocker =
        blockers.schedules.iter().find(|blocked| blocked.id == item.id).map(|blocked| &blocked.blocker);
    let next = match (item.next_at, blocker) {
        (None, _) => say::no_further_run(),
        (Some(due), Some(blocker)) => say::blocked(time(due), blocker),
        (Some(due), None) => say::next(time(due)),
    };
    let title = conversation.map(|each| each.title.as_str()).filter(|title| !title.is_empty());
    let words = item.prompt.split_whitespace().collect::<Vec<_>>().join(" ");
    let start: String = words.chars().take(MAX_PROMPT_CHARACTERS).collect();
    let mut lines = vec![
        say::schedule(&item.id, rhythm, next),
        say::scheduled_prompt(
            &item.agent,
            title.unwrap_or(item.conversation.as_str()),
            &start,
            if start.len() < words.len() { "…" } else { "" },
        ),
    ];
    if let Some(conversation) = conversation {
        let computer =
            overview.computers.iter().find(|each| conversation.computer.as_ref() == Some(&each.id));
        lines.push(say::works_in(conversation.place.describe(computer.map(|each| each.name.as_str()))));
    }
    if let Some(run) = &item.last_run {
        let outcome = match run.outcome {
            ScheduleOutcome::Pending => say::unfinished(),
            ScheduleOutcome::Completed => say::done(),
            ScheduleOutcome::Failed => say::failed(),
            ScheduleOutcome::Stopped => say::was_stopped(),
            ScheduleOutcome::Skipped => say::skipped(),
        };
        lines.push(say::last_run(time(run.at), &outcome));
    }
    lines.into_iter().map(output::in_language).collect::<Vec<_>>().join("\n  ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_read_as_people_write_it() {
        let now = "2027-01-05T10:00[Asia/Shanghai]".parse().unwrap();
        for (typed, meant) in [
            ("2027-01-06 09:00", "2027-01-06T01:00:00Z"),
            ("2027-01-06T09:00:00-05:00", "2027-01-06T14:00:00Z"),
            ("2027-01-06 09:00[Europe/Berlin]", "2027-01-06T08:00:00Z"),
            ("2027-01-06 9:00", "2027-01-06T01:00:00Z"),
            (" 18:30 ", "2027-01-05T10:30:00Z"),
            ("9:00", "2027-01-06T01:00:00Z"),
            ("11:00:00", "2027-01-05T03:00:00Z"),
            ("90m", "2027-01-05T03:30:00Z"),
            ("2 days", "2027-01-07T02:00:00Z"),
        ] {
            assert_eq!(instant(typed, &now).unwrap().to_string(), meant, "{typed}");
        }
        for typed in ["", "10", "soon", "25:00", "2027-02-30 09:00"] {
            assert!(instant(typed, &now).unwrap_err().to_string().contains("is not a time"), "{typed}");
        }
    }
}
