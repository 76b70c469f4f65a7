//! `king-ai usage`: the tokens that agents have used, and their budgets.

use anyhow::Result;
use clap::{Args, value_parser};
use kingsentry_protocol::Usage as Tokens;
use kingsentry_server::api::{Budget, BudgetState, GetUsage, UsageReport};

use crate::{output, serve};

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
            lines.push("\nBudgets today".to_owned());
            lines.extend(report.budgets.iter().map(budget));
        }
        Ok(output::line(lines.join("\n"))?)
    }
}

fn table(report: &UsageReport) -> Vec<String> {
    let Some(longest) = report.days.iter().map(|day| day.agent.as_str().len()).max() else {
        return vec![format!("No tokens were used since {} (UTC).", report.since)];
    };
    let width = longest.max("Agent".len());
    let line = |day: &str, agent: &str, [input, output, counted, cached]: [String; 4]| {
        format!("{day:<10}  {agent:<width$}  {input:>11}  {output:>11}  {counted:>11}  {cached:>13}")
    };
    let numbers =
        |used: Tokens| [used.input_tokens, used.output_tokens, used.spent(), used.cached_tokens].map(grouped);

    let mut lines =
        vec![line("Day (UTC)", "Agent", ["Input", "Output", "Counted", "From cache"].map(String::from))];
    let mut total = Tokens::default();
    for day in &report.days {
        total += day.usage;
        lines.push(line(&day.day, day.agent.as_str(), numbers(day.usage)));
    }
    lines.push(line("Total", "", numbers(total)));
    lines
}

fn budget(budget: &Budget) -> String {
    let state = match budget.state {
        BudgetState::Ample => "",
        BudgetState::Low => ", running low",
        BudgetState::Exhausted => ", stopped until midnight UTC or a raise",
    };
    let source = budget.computer.as_ref().map(|name| format!(" (KING_AI_TOKEN_BUDGET on {name})"));
    let (spent, limit) = (grouped(budget.spent), grouped(budget.limit));
    format!("{}: {spent} of {limit}{state}{}", budget.agent, source.unwrap_or_default())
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
