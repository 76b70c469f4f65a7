//! `king-ai list` and `king-ai status`.

use anyhow::Result;
use clap::Args;
use kingsentry_messages::review as say;
use kingsentry_server::api::{JobStatus, JobSummaries, JobSummary, ListJobs, short_id, size_of_diff};
use unicode_width::UnicodeWidthStr as _;

use super::{Format, how_to_resolve};
use crate::output::{self, in_language};
use crate::{serve, usage};

#[derive(Debug, Args)]
pub(crate) struct List {
    /// Also those that are archived, or were landed or discarded more than a day ago
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, Args)]
pub(crate) struct Status {
    #[command(flatten)]
    format: Format,
}

impl List {
    pub(super) async fn run(self) -> Result<()> {
        show(self.all, self.format, |summaries| table(&summaries.jobs)).await
    }
}

impl Status {
    pub(super) async fn run(self) -> Result<()> {
        show(false, self.format, |summaries| {
            let remarks: Vec<_> = summaries.jobs.iter().filter_map(remark).collect();
            let head = [summaries.headline(), summaries.spent()].map(in_language).join("\n");
            [head, table(&summaries.jobs), remarks.join("\n")].join("\n\n").trim_end().to_owned()
        })
        .await
    }
}

async fn show(all: bool, format: Format, text: impl FnOnce(&JobSummaries) -> String) -> Result<()> {
    let summaries = serve::local_client()?.call(&ListJobs { all, measure: true }).await?;
    if format.json {
        return Ok(output::json(&summaries)?);
    }
    Ok(output::line(if summaries.jobs.is_empty() { in_language(say::no_jobs()) } else { text(&summaries) })?)
}

/// What the job needs, and below it the command for the next step.
fn remark(job: &JobSummary) -> Option<String> {
    let id = short_id(&job.id);
    let next = match (job.status, &job.review.obstacle) {
        (JobStatus::Blocked, Some(obstacle)) => how_to_resolve(&job.id, obstacle),
        (JobStatus::CheckFailed, _) => Some(say::see_check(id)),
        _ => None,
    };
    let lines: Vec<_> = [say::about(id, job.remark()?)].into_iter().chain(next).map(in_language).collect();
    Some(lines.join("\n  "))
}

fn table(jobs: &[JobSummary]) -> String {
    let head = in_language(say::columns()).split('\t').map(str::to_owned).collect();
    let rows: Vec<Vec<String>> = [head].into_iter().chain(jobs.iter().map(cells)).collect();
    let width =
        |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.width())).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let padded =
            row.iter().zip(&widths).map(|(cell, width)| cell.clone() + &" ".repeat(width + 2 - cell.width()));
        padded.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn cells(job: &JobSummary) -> Vec<String> {
    let has_run = job.progress.started_at.is_some();
    let cells = [
        Some(short_id(&job.id).to_owned()),
        Some(in_language(job.status.name())),
        job.review.size.map(size_of_diff).map(in_language),
        job.check().map(in_language),
        has_run.then(|| job.progress.time()),
        has_run.then(|| usage::grouped(job.progress.usage.spent())),
        job.progress.cost(),
        Some(job.title.replace(['\n', '\t'], " ")),
    ];
    cells.map(|cell| cell.unwrap_or_else(|| "-".to_owned())).into()
}
