//! The commands with which a person reviews and lands jobs.

mod diff;
mod land;
mod list;

use std::os::unix::process::CommandExt as _;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail};
use clap::{Args, Subcommand};
use kingsentry_computer::{Client, Home};
use kingsentry_messages::{Argument, Message, review as say};
use kingsentry_protocol::{ConversationId, MessageId, Obstacle, RequestId, ReviewAction, Reviewed};
use kingsentry_server::api::{
    self, Conversation, GetDiff, GetOverview, LineComment, ReviewBranch, ReviewOutcome, SendComments,
    WorkState, short_id,
};
use serde::Serialize;
use serde_json::json;

use crate::output::{self, in_language};
use crate::{lifetime, serve, upkeep};

/// Longer than the server waits for a push.
const PATIENCE: Duration = Duration::from_mins(6);

#[derive(Debug, Subcommand)]
pub(crate) enum Review {
    /// Show how the jobs stand, what they took, and what needs you
    Status(list::Status),
    /// List the jobs, one a line
    List(list::List),
    /// Show what merging a job would change
    Diff(diff::Diff),
    /// Send a job's agent your comments on its work, as one message
    Comment(Comment),
    /// Merge jobs into your branch, and remove their worktrees and branches
    Merge(land::Merge),
    /// Push a job's branch, and open a pull request with your `gh` or `glab`
    Pr(land::PullRequest),
    /// Stop jobs and remove their worktrees and branches, or undo that
    Discard(land::Discard),
    /// Stop jobs. With none named, stop `king-ai up`, whose work goes on at its next start
    Stop(Stop),
    /// Print the folder of a job's worktree, or run your editor or CLI there
    Open(Open),
}

#[derive(Debug, Clone, Copy, Args)]
struct Format {
    /// Print JSON, one line for each result
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("what").args(["note", "line", "resolve"]).required(true).multiple(true))]
// Left to itself, clap names the group before the id.
#[command(override_usage = "king-ai comment [OPTIONS] <ID> <TEXT|--line <FILE:LINE> <TEXT>|--resolve>")]
pub(crate) struct Comment {
    /// A job's id, or the start of it
    id: String,
    /// About the work as a whole
    #[arg(value_name = "TEXT")]
    note: Option<String>,
    /// About one line, by its number in the job's version of the file
    #[arg(long, num_args = 2, value_names = ["FILE:LINE", "TEXT"])]
    line: Vec<String>,
    /// Ask it to clear what is in the way of a merge, such as a conflict
    #[arg(long)]
    resolve: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, Args)]
pub(crate) struct Stop {
    /// Jobs' ids, or the start of each
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Every job that runs or waits
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, Args)]
pub(crate) struct Open {
    #[command(flatten)]
    format: Format,
    /// A job's id, or the start of it
    id: String,
    /// Such as `code .` or `claude`
    #[arg(trailing_var_arg = true, conflicts_with = "json")]
    command: Vec<String>,
}

impl Review {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        match self {
            Self::Merge(merge) => return merge.run().await,
            Self::Pr(request) => return request.run().await,
            Self::Discard(discard) => return discard.run().await,
            Self::Status(status) => status.run().await?,
            Self::List(list) => list.run().await?,
            Self::Diff(diff) => diff.run().await?,
            Self::Comment(comment) => comment.run().await?,
            Self::Stop(stop) => stop.run().await?,
            Self::Open(open) => open.run().await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Comment {
    async fn run(self) -> Result<()> {
        let comment = |[place, text]: &[String; 2]| {
            let found = place.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?)));
            let (path, line) = found.with_context(|| in_language(say::bad_line(place)))?;
            Ok(LineComment { path: path.to_owned(), line, is_removed: false, code: None, text: text.clone() })
        };
        let comments: Vec<_> = self.line.as_chunks().0.iter().map(comment).collect::<Result<_>>()?;
        let team = Team::connect().await?;
        let (job, mut resolve) = (team.find(&self.id)?, None);
        if let Some(path) = team.missing_file(job, &comments).await {
            bail!(in_language(say::no_such_file(path)));
        }
        if self.resolve {
            let obstacle = team.client.call(&GetDiff { conversation: job.id.clone() }).await?.obstacle;
            let obstacle = obstacle.filter(|obstacle| obstacle.request().is_some());
            resolve = Some(obstacle.with_context(|| in_language(say::nothing_to_resolve()))?);
        }
        let (id, note) = (MessageId::random()?, self.note.unwrap_or_default());
        let call = SendComments { id, conversation: job.id.clone(), comments, note, resolve };
        let message = team.client.call(&call).await?;
        let was_closed = matches!(job.review.outcome, Some(ReviewOutcome::Merged | ReviewOutcome::Discarded));
        self.format.tell(
            job,
            &json!({ "message": message.id }),
            say::comments_sent(),
            was_closed.then(say::reopened),
        )
    }
}

impl Stop {
    async fn run(self) -> Result<()> {
        if self.ids.is_empty() && !self.all {
            lifetime::refuse_agents()?;
            let home = Home::from_environment()?;
            if self.format.json {
                return Ok(output::json(&json!({ "process": upkeep::end_daemon(&home).await? }))?);
            }
            return upkeep::stop(&home).await;
        }
        let team = Team::connect().await?;
        let is_busy = |job: &Conversation| {
            matches!(
                job.state,
                WorkState::Queued | WorkState::Running | WorkState::Checking | WorkState::Paused
            )
        };
        let mut jobs = team.find_all(&self.ids)?;
        jobs.extend(team.conversations.iter().filter(|it| self.all && it.job.is_some() && is_busy(it)));
        // Those that wait come first, or each would start when one before it stops.
        jobs.sort_by_key(|job| job.working.is_some());
        for job in jobs {
            if is_busy(job) {
                team.client.call(&api::Stop { conversation: job.id.clone() }).await?;
            }
            let result = if is_busy(job) { say::stopped() } else { say::not_running() };
            self.format.tell(job, &json!({ "stopped": is_busy(job) }), result, None)?;
        }
        Ok(())
    }
}

impl Open {
    async fn run(self) -> Result<()> {
        let team = Team::connect().await?;
        let job = team.find(&self.id)?;
        if job.review.outcome == Some(ReviewOutcome::Discarded) {
            bail!(in_language(say::is_discarded()));
        }
        let mut folder = team.client.call(&GetDiff { conversation: job.id.clone() }).await?.folder;
        if folder.is_none() {
            folder = match team.review(job, ReviewAction::Restore).await? {
                Reviewed::Restored { folder } => folder,
                Reviewed::Refused { reason } => bail!(reason),
                Reviewed::Published(_) | Reviewed::Discarded { .. } => None,
            };
        }
        let folder = folder.with_context(|| in_language(say::no_worktree()))?;
        match self.command.split_first() {
            None if self.format.json => Ok(output::json(&json!({ "id": job.id, "folder": folder }))?),
            None => Ok(output::line(folder)?),
            Some(_) if !Path::new(&folder).is_dir() => bail!(in_language(say::on_other_computer(folder))),
            Some((program, arguments)) => {
                let error =
                    Command::new(program).args(arguments).current_dir(&folder).env("PWD", &folder).exec();
                Err(error).context(program.clone())
            }
        }
    }
}

/// The id of the job that the person means by `given`.
pub(crate) async fn whole_id(given: &str) -> Result<ConversationId> {
    Ok(Team::connect().await?.find(given)?.id.clone())
}

/// The command that asks the job's agent to clear the obstacle, if an agent can.
fn how_to_resolve(job: &ConversationId, obstacle: &Obstacle) -> Option<Message> {
    obstacle.request().map(|_| say::ask_to_resolve(short_id(job)))
}

/// The server in this home, and its conversations as the command began.
struct Team {
    client: Client,
    conversations: Vec<Conversation>,
}

impl Team {
    async fn connect() -> Result<Self> {
        let client = serve::local_client()?;
        Ok(Self { conversations: client.call(&GetOverview {}).await?.conversations, client })
    }

    /// By its id, the start of that, or its branch's name, which ends with the start of the id.
    fn find(&self, given: &str) -> Result<&Conversation> {
        let given = given.trim();
        if let Some(exact) = self.conversations.iter().find(|it| it.id.as_str() == given) {
            return Ok(exact);
        }
        // A branch whose name was taken has a small number after that.
        let id_in = |name| str::rsplit(name, '-').find(|part| part.parse::<u8>().is_err() || part.len() > 2);
        let start = given.strip_prefix("king-ai/").and_then(id_in).unwrap_or(given);
        let fits = |it: &&Conversation| !start.is_empty() && it.id.as_str().starts_with(start);
        match self.conversations.iter().filter(fits).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => Err(anyhow!(in_language(say::unknown_id(given)))),
            ref several => {
                let lines: Vec<_> = several.iter().map(|it| format!("  {}  {}", it.id, it.title)).collect();
                Err(anyhow!(in_language(say::ambiguous_id(given, lines.join("\n")))))
            }
        }
    }

    /// Fails before anything is done if one of them is wrong.
    fn find_all(&self, given: &[String]) -> Result<Vec<&Conversation>> {
        given.iter().map(|id| self.find(id)).collect()
    }

    /// A mistyped name would cost a turn. Only a worktree on this computer can show that it is one.
    async fn missing_file<'a>(&self, job: &Conversation, comments: &'a [LineComment]) -> Option<&'a str> {
        if comments.is_empty() {
            return None;
        }
        let diff = self.client.call(&GetDiff { conversation: job.id.clone() }).await.ok()?;
        let folder = Path::new(diff.folder.as_ref()?);
        let top = folder.ancestors().find(|above| folder.is_dir() && above.join(".git").exists())?;
        let is_known = |path: &str| {
            diff.files.iter().any(|file| file.path == path || file.old_path.as_deref() == Some(path))
                || [folder, top].iter().any(|from| from.join(path).exists())
        };
        comments.iter().map(|comment| comment.path.as_str()).find(|path| !is_known(path))
    }

    async fn review(&self, job: &Conversation, action: ReviewAction) -> Result<Reviewed> {
        let (id, language) = (RequestId::random()?, output::language_tag());
        let call = ReviewBranch { id, conversation: job.id.clone(), action, language };
        Ok(self.client.call_within(&call, PATIENCE).await?)
    }
}

impl Format {
    /// Says what became of one job. `result` has the same as JSON, and gets the job's id.
    fn tell(
        self,
        job: &Conversation,
        result: &impl Serialize,
        words: impl Into<Argument>,
        more: Option<Message>,
    ) -> Result<()> {
        #[derive(Serialize)]
        struct OfJob<'a, T> {
            id: &'a str,
            #[serde(flatten)]
            result: T,
        }
        if self.json {
            return Ok(output::json(&OfJob { id: job.id.as_str(), result })?);
        }
        output::line(in_language(say::about(short_id(&job.id), words)))?;
        Ok(more.into_iter().try_for_each(|more| output::line(format_args!("  {}", in_language(more))))?)
    }
}
