//! `king-ai usage`: the tokens that agents have used, and their budgets.

use anyhow::Result;
use clap::{Args, value_parser};
use kingsentry_messages::call::verbatim;
use kingsentry_messages::team_cli as say;
use kingsentry_protocol::Usage as Tokens;
use kingsentry_server::api::{Budget, BudgetState, GetUsage, UsageReport};
use unicode_width::UnicodeWidthStr as _;

use crate::output::{self, in_language};
use crate::serve;

const DAY_WIDTH: usize = 10;
const NUMBER_WIDTHS: [usize; 4] = [11, 11, 11, 13];

#[derive(Debug, Args)]
pub(crate) struct Usage {
    /// How many days, up to and including today (UTC)
    #[arg(long, default_value_t = 7, value_name = "N", value_parser = value_parser!(u32).range(1..=366))]
    days: u32,
    /// An agent's id or name [default: all]
    #[arg(long)]
    agent: Option<String>,
    /// Print the report as one line of JSON
    #[arg(long)]
    json: bool,
}

impl Usage {
    pub(crate) async fn run(self) -> Result<()> {
        let report = serve::local_client()?.call(&GetUsage { days: self.days, agent: self.agent }).await?;
        if self.json {
            return Ok(output::json(&report)?);
        }
        let mut lines = table(&report);
        if !report.budgets.is_empty() {
            lines.push(in_language(say::budgets()));
            lines.extend(report.budgets.iter().map(budget));
        }
        Ok(output::line(lines.join("\n"))?)
    }
}

fn table(report: &UsageReport) -> Vec<String> {
    let Some(longest) = report.days.iter().map(|day| day.agent.as_str().len()).max() else {
        return vec![in_language(say::no_usage(&report.since))];
    };
    let [day, agent, total_label] = [say::day(), say::agent(), say::total()].map(in_language);
    let (day_width, width) = (day.width().max(DAY_WIDTH), longest.max(agent.width()));
    let line = |day: &str, agent: &str, numbers: [String; 4]| {
        let gap = |cell: &str, width: usize| " ".repeat(width.saturating_sub(cell.width()));
        let start = format!("{day}{}  {agent}{}", gap(day, day_width), gap(agent, width));
        numbers
            .iter()
            .zip(NUMBER_WIDTHS)
            .fold(start, |line, (cell, width)| format!("{line}  {}{cell}", gap(cell, width)))
    };
    let numbers =
        |used: Tokens| [used.input_tokens, used.output_tokens, used.spent(), used.cached_tokens].map(grouped);

    let mut lines = vec![line(
        &day,
        &agent,
        [say::input(), say::output(), say::counted(), say::cached()].map(in_language),
    )];
    let mut total = Tokens::default();
    for day in &report.days {
        total += day.usage;
        lines.push(line(&day.day, day.agent.as_str(), numbers(day.usage)));
    }
    lines.push(line(&total_label, "", numbers(total)));
    lines
}

fn budget(budget: &Budget) -> String {
    let state = match budget.state {
        BudgetState::Ample => verbatim(""),
        BudgetState::Low => say::running_low(),
        BudgetState::Exhausted => say::exhausted(),
    };
    let source = budget.computer.as_ref().map(say::budget_source);
    let (spent, limit) = (grouped(budget.spent), grouped(budget.limit));
    in_language(say::budget_used(
        &budget.agent,
        spent,
        limit,
        state,
        source.map(in_language).unwrap_or_default(),
    ))
}

/// "1,234,567"
pub(crate) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn digits_come_in_threes() {
        assert_eq!([0, 999, 1000, 12_003_045].map(super::grouped), ["0", "999", "1,000", "12,003,045"]);
    }
}
