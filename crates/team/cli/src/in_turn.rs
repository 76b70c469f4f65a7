//! What an agent can run inside a turn, on a token that is good only for that turn.

use std::io::{self, Read as _};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use clap::{Args, Subcommand};
use kingsentry_computer::{Client, Home, message_text, task_text, teammate_line, turn_login};
use kingsentry_messages::team_cli as say;
use kingsentry_protocol::in_turn::{
    ChangeTask, CreateTask, History, Inbox, ListTasks, Recall, Roster, Say, TaskStep,
};
use kingsentry_protocol::{
    AgentId, BadId, Call, ConversationId, MAX_TEXT_BYTES, Message, MessageId, RequestId, TaskId,
};

use crate::output::line;

/// Enough for a server to restart.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Debug, Subcommand)]
pub(crate) enum InTurn {
    /// For agents: post a message now
    Reply(Text),
    /// For agents: post a message that wakes a teammate
    Send {
        #[arg(value_parser = handle)]
        agent: AgentId,
        #[command(flatten)]
        text: Text,
    },
    /// For agents: show the messages that came since the turn began
    Inbox,
    /// For agents: show the conversation's last messages
    Messages {
        conversation: Option<ConversationId>,
        #[arg(long, default_value_t = 20)]
        tail: u32,
        /// Only those before this number
        #[arg(long)]
        before: Option<u64>,
    },
    /// For agents: list the team
    Roster,
    /// For agents: use the task board
    #[command(subcommand)]
    Task(Task),
    /// For agents: search earlier messages
    Recall {
        #[arg(required = true)]
        words: Vec<String>,
        #[arg(long)]
        conversation: Option<ConversationId>,
        #[arg(long, default_value_t = 10)]
        limit: u32,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum Task {
    /// Add a task. Its owner is woken once the tasks before it are done
    Create {
        #[arg(required = true)]
        title: Vec<String>,
        #[arg(long, default_value = "")]
        description: String,
        #[arg(long, alias = "owner", value_parser = handle)]
        assign: Option<AgentId>,
        #[arg(long, value_parser = handle)]
        reviewer: Option<AgentId>,
        #[arg(long, value_delimiter = ',')]
        after: Vec<TaskId>,
    },
    /// Show the conversation's tasks
    List,
    /// Show one task
    Get { task: TaskId },
    /// Start on a task that is free or your own
    Claim(Step),
    /// Give up your task
    Release(Step),
    /// Give a task to a teammate
    Assign {
        #[command(flatten)]
        step: Step,
        #[arg(value_parser = handle)]
        owner: AgentId,
    },
    /// Finish your task. It goes to review if it has a reviewer, or if your role cannot close tasks
    Done(Step),
    /// Accept a task that is in review
    Approve(Step),
    /// Send a task that you review back to its owner
    Reject(Step),
    /// Say that a task cannot be done
    Fail(Step),
}

#[derive(Debug, Args)]
pub(crate) struct Step {
    task: TaskId,
    #[arg(long)]
    note: Option<String>,
}

// No option names a file: read through the shell, a file is seen by the guard.
#[derive(Debug, Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Text {
    #[arg(value_name = "TEXT")]
    words: Vec<String>,
    /// Take the text from standard input
    #[arg(long)]
    stdin: bool,
}

impl Text {
    pub(crate) fn read(self) -> Result<String> {
        if !self.stdin {
            return Ok(self.words.join(" "));
        }
        let mut bytes = Vec::new();
        io::stdin().take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= MAX_TEXT_BYTES, say::message_too_long(MAX_TEXT_BYTES >> 10));
        Ok(String::from_utf8(bytes).context(say::not_utf8())?.trim_start_matches('\u{feff}').to_owned())
    }
}

fn handle(text: &str) -> Result<AgentId, BadId> {
    text.trim_start_matches('@').parse()
}

struct Server(Client);

impl Server {
    async fn call<C: Call>(&self, call: C) -> Result<C::Reply> {
        Ok(self.0.insist(&call, PATIENCE).await?)
    }

    async fn say(&self, to: Option<AgentId>, text: Text) -> Result<()> {
        let message =
            self.call(Say { id: MessageId::random()?, conversation: None, to, text: text.read()? }).await?;
        Ok(line(format_args!("Posted as #{}.", message.number))?)
    }
}

impl InTurn {
    pub(crate) async fn run(self) -> Result<()> {
        let login = turn_login(&Home::from_environment()?)?;
        let login = login.context(say::for_agents())?;
        let server = Server(login.client()?);
        let message = |message: &Message| message_text(message, None) + "\n";
        match self {
            Self::Reply(text) => server.say(None, text).await,
            Self::Send { agent, text } => server.say(Some(agent), text).await,
            Self::Inbox => {
                list(&server.call(Inbox { id: RequestId::random()? }).await?, message, "No new messages.")
            }
            Self::Messages { conversation, tail, before } => {
                list(&server.call(History { conversation, tail, before }).await?, message, "No messages.")
            }
            Self::Roster => {
                let team = server.call(Roster {}).await?;
                let mark = |id: &AgentId| if *id == team.you { " is you" } else { "" };
                list(&team.members, |member| teammate_line(member) + mark(&member.id), "")
            }
            Self::Task(task) => task.run(&server).await,
            Self::Recall { words, conversation, limit } => list(
                &server.call(Recall { query: words.join(" "), conversation, limit }).await?,
                |hit| {
                    format!(
                        "[{} #{} from {}, {}]\n{}\n",
                        hit.title,
                        hit.number,
                        hit.author,
                        hit.at.strftime("%F"),
                        hit.excerpt
                    )
                },
                "Nothing found.",
            ),
        }
    }
}

impl Task {
    async fn run(self, server: &Server) -> Result<()> {
        let id = RequestId::random()?;
        let (step, Step { task, note }) = match self {
            Self::Create { title, description, assign, reviewer, after } => {
                let create =
                    CreateTask { id, title: title.join(" "), description, owner: assign, reviewer, after };
                return Ok(line(task_text(&server.call(create).await?))?);
            }
            Self::List => return list(&server.call(ListTasks {}).await?, task_text, "No tasks."),
            Self::Get { task } => {
                let found = server.call(ListTasks {}).await?.into_iter().find(|found| found.id == task);
                return Ok(line(task_text(&found.with_context(|| format!("there is no task {task}"))?))?);
            }
            Self::Claim(step) => (TaskStep::Claim, step),
            Self::Release(step) => (TaskStep::Release, step),
            Self::Assign { step, owner } => (TaskStep::Assign { owner }, step),
            Self::Done(step) => (TaskStep::Done, step),
            Self::Approve(step) => (TaskStep::Approve, step),
            Self::Reject(step) => (TaskStep::Reject, step),
            Self::Fail(step) => (TaskStep::Fail, step),
        };
        Ok(line(task_text(&server.call(ChangeTask { id, task, step, note }).await?))?)
    }
}

fn list<T>(items: &[T], text: impl Fn(&T) -> String, if_none: &str) -> Result<()> {
    if items.is_empty() {
        line(if_none)?;
    }
    Ok(items.iter().try_for_each(|item| line(text(item)))?)
}
