//! `king-ai run`: queues jobs, and returns at once.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use kingsentry_computer::workspace::Repository;
use kingsentry_messages::jobs as say;
use kingsentry_protocol::{
    Job, Location, MAX_BODY_BYTES, QueueJobs, QueuedJobs, RequestId, Start, Translations, list_files,
};

use crate::in_turn::Text;
use crate::location::Where;
use crate::output::{self, in_language};
use crate::{review, serve};

/// Enough for a server to restart.
const PATIENCE: Duration = Duration::from_secs(30);
/// JSON may make a text longer.
const MAX_LIST_BYTES: usize = MAX_BODY_BYTES / 2;

#[derive(Debug, Args)]
#[command(mut_group("Text", |text| text.required(false)))]
pub(crate) struct Run {
    /// An agent's id or name [default: the default agent]
    #[arg(long)]
    agent: Option<String>,
    /// Where the branch starts: a revision, REMOTE/BRANCH, or a pull request as pr/NUMBER or its address
    /// [default: your last commit]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Wait until this job is done, and build on its work
    #[arg(long, value_name = "ID", conflicts_with_all = ["base", "Where"])]
    after: Option<String>,
    /// A shell command that must succeed before the job is done [default: the project's]
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    /// Queue a job for each line of this file, or of standard input for `-`. An indented line goes on with the
    /// job above it
    #[arg(long, value_name = "FILE", conflicts_with = "Text")]
    file: Option<PathBuf>,
    #[command(flatten)]
    place: Where,
    /// Print the jobs and where they work as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    text: Text,
}

impl Run {
    pub(crate) async fn run(self) -> Result<()> {
        let server = serve::local_client()?;
        let texts = if let Some(file) = &self.file {
            read_list(file)?
        } else {
            let text = self.text.read()?;
            ensure!(!Path::new(&text).is_file(), in_language(say::only_a_file(&text)));
            vec![text]
        };
        ensure!(texts.iter().all(|text| !text.trim().is_empty()), in_language(say::no_text()));
        let (location, start) = if self.after.is_some() {
            (None, None)
        } else {
            let location = self.place.locate()?;
            let start = start_at(&location, self.base.as_deref())?;
            (Some(location), start)
        };
        let edits = location
            .as_ref()
            .filter(|_| self.base.is_none())
            .and_then(|location| edits_left_behind(location, self.file.as_deref()));
        let after = match &self.after {
            Some(given) => Some(review::whole_id(given).await?),
            None => None,
        };
        let job = Job { base: self.base, start, after, check_command: self.check };
        let call = QueueJobs { id: RequestId::random()?, texts, agent: self.agent, location, job };
        let queued = server.insist(&call, PATIENCE).await?;

        if self.json {
            output::json(&QueuedJobs { zh: Translations::default(), ..queued.clone() })?;
        } else {
            queued.jobs.iter().try_for_each(|job| output::line(&job.id))?;
            let workplace = queued.zh.message(&queued.workplace);
            output::aside(match queued.jobs.len() {
                1 => say::queued_one(workplace),
                count => say::queued(count, workplace),
            });
        }
        for job in queued.jobs.iter().filter(|job| !job.masked.is_empty()) {
            output::warn(in_language(say::masked(job.id.as_str(), job.masked.join(", "))));
        }
        if let Some(edits) = edits {
            output::aside(in_language(say::without_edits(edits)));
        }
        if let Some(cause) = queued.waiting {
            output::aside(in_language(say::waiting(queued.zh.message(&cause))));
        }
        Ok(())
    }
}

/// The base is settled now, since the person may be on another branch by the time that the job begins.
/// Another computer has to resolve it itself.
fn start_at(location: &Location, base: Option<&str>) -> Result<Option<Start>> {
    let Some(folder) = location.folder.as_ref().filter(|_| location.computer.is_none()) else {
        return Ok(None);
    };
    let repository = Repository::around(folder.as_ref())?;
    repository.resolve_base(base, &mut |warning| output::warn(in_language(warning))).map_err(Into::into)
}

/// The uncommitted files that the jobs will not see, other than their own list. By morning it is too late to
/// learn of them.
fn edits_left_behind(location: &Location, list: Option<&Path>) -> Option<String> {
    let folder = location.folder.as_ref().filter(|_| location.computer.is_none())?;
    let repository = Repository::around(folder.as_ref()).ok()?;
    let list = list.and_then(|list| list.canonicalize().ok());
    let mut edits = repository.uncommitted().ok()?;
    edits.retain(|path| Some(repository.root().join(path)) != list);
    let names: Vec<_> = edits.iter().map(|path| path.display().to_string()).collect();
    (!names.is_empty()).then(|| list_files(&names))
}

fn read_list(file: &Path) -> Result<Vec<String>> {
    let name = || file.display().to_string();
    let read = || {
        let source: Box<dyn Read> =
            if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
        io::read_to_string(source.take(MAX_LIST_BYTES as u64 + 1))
    };
    let text =
        read().map_err(|error| anyhow!(in_language(say::unreadable_list(name(), error.to_string()))))?;
    ensure!(
        text.len() <= MAX_LIST_BYTES,
        in_language(say::list_too_large(name(), (MAX_LIST_BYTES >> 20).to_string()))
    );
    let jobs = jobs_in(&text);
    ensure!(!jobs.is_empty(), in_language(say::empty_list(name())));
    Ok(jobs)
}

/// Reads plain lines, and a list in Markdown. Comments, headings and ticked items are no jobs.
fn jobs_in(list: &str) -> Vec<String> {
    let lines = list.trim_start_matches('\u{feff}').lines().map(str::trim_end);
    let lines = lines.filter(|line| !line.is_empty());
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_comment =
        |line: &str| line.split_whitespace().next().is_some_and(|word| word.bytes().all(|byte| byte == b'#'));
    let margin = lines.clone().filter(|line| !is_comment(line)).map(indent).next().unwrap_or(0);
    let mut items: Vec<String> = Vec::new();
    for line in lines {
        match items.last_mut() {
            Some(item) if indent(line) > margin => item.extend(["\n", line]),
            _ if is_comment(line) => {}
            _ => items.push(without_bullet(line.trim_start()).to_owned()),
        }
    }
    let open = items.iter().filter(|item| !item.starts_with("[x]") && !item.starts_with("[X]"));
    open.map(|item| item.trim_start_matches("[ ]").trim().to_owned())
        .filter(|item| !item.is_empty())
        .collect()
}

fn without_bullet(line: &str) -> &str {
    let (mark, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let is_number = mark.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok());
    if is_number || matches!(mark, "-" | "*" | "+" | "---") { rest.trim_start() } else { line }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_however_it_was_saved() {
        let list = "# Tonight\n\nFix the login\n- [ ] Add a test\n  for leap years\n- [x] Done\n  already\n-\n\
                    2. #12 is a crash \n";
        let expected = ["Fix the login", "Add a test\n  for leap years", "#12 is a crash"];
        assert_eq!(jobs_in(list), expected);
        assert_eq!(jobs_in(&format!("\u{feff}{}", list.replace('\n', "\r\n"))), expected);
        assert_eq!(jobs_in("  One\n  Two"), ["One", "Two"]);
    }
}
