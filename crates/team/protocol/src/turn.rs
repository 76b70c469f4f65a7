//! A turn, from its assignment to its result.

use kingsentry_messages::call::verbatim;
use kingsentry_messages::turn as say;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    Agent, AgentId, Check, ConversationId, Done, Failure, Job, Memory, Message, Recap, Role, RunId, Task,
    Token, call,
};

/// One agent's work in one conversation, leased to a computer for as long as its polls name it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    pub run: RunId,
    /// For the [`in_turn`](crate::in_turn) calls. It is good for this agent until this run ends.
    pub token: Token,
    /// On its fall-back engine, it names that one and no model.
    pub agent: Agent,
    /// The ids that the agent had before, the latest last. Its folders may still go by one of them.
    #[serde(default)]
    pub former_ids: Vec<AgentId>,
    pub memory: Memory,
    pub conversation: ConversationId,
    /// Names the worktree and its branch. Empty if the title was taken from a message.
    pub title: String,
    pub cause: Cause,
    pub session: Session,
    pub place: Place,
    pub job: Option<Job>,
    /// Set if earlier turns had these messages and were cut short.
    pub recap: Option<Recap>,
    /// The agent's last turn here was on its other engine, so this one's session has missed it.
    #[serde(default)]
    pub has_switched_engine: bool,
    /// Everyone in the conversation, this agent included.
    pub team: Vec<Teammate>,
    /// What this agent has not yet read, whole and in order. All of it goes in the prompt. Later
    /// messages come by [`Inbox`](crate::in_turn::Inbox), or else with the next turn.
    pub messages: Vec<Message>,
    /// The open tasks that this agent owns or must review.
    pub tasks: Vec<Task>,
    /// Whether an ask waits for its answer. If not, it is refused at once; its card stays either way.
    pub hold_asks: bool,
    /// The server sends notifications, so the computer reports the guard's, and its gateway leaves them out.
    #[serde(default)]
    pub notifies: bool,
    /// What is left of today's budget. The computer stops the turn by its
    /// [`Allowance`](crate::Allowance), also while the server is away.
    pub tokens_left: Option<u64>,
}

/// Why an agent woke. Except for a check, a message says what is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Message,
    Task,
    /// A card was approved after its call had been refused.
    Approval,
    Agenda,
    /// No engine runs. The computer runs the job's check, and finishes with [`Outcome::Checked`].
    Check,
}

/// Which of the agent's engine sessions continues.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "scope", content = "id", rename_all = "snake_case")]
pub enum Session {
    /// The id is the conversation's, or a new one once something that the session has seen was deleted.
    Conversation(ConversationId),
    /// For background work.
    Default,
}

/// Where a conversation's work happens.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Place {
    /// One that the computer offers; it refuses any other. Without one, the agent's own workspace.
    pub workspace: Option<String>,
    pub isolation: Isolation,
    /// A shell command to run once in a new worktree.
    pub setup_command: Option<String>,
}

impl Place {
    /// As in `/home/mei/shop on laptop`.
    pub fn describe(&self, computer: Option<&str>) -> kingsentry_messages::Message {
        let folder = self.workspace.as_ref().map_or_else(say::own_folder, verbatim);
        let place = if self.isolation == Isolation::Worktree { say::worktree_of(folder) } else { folder };
        computer.into_iter().fold(place, say::on_computer)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    InPlace,
    /// The conversation has a worktree and a branch of its own.
    Worktree,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Teammate {
    pub id: AgentId,
    pub name: String,
    pub role: Role,
}

/// Ends a turn. Send it after the last [`Report`](crate::Report), and keep it on disk until the
/// server has answered. A result that comes after its lease ran out is still posted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finish {
    pub run: RunId,
    pub outcome: Outcome,
    /// The memory file, if the agent changed it.
    pub memory: Option<String>,
}
call!(Finish, "/api/computer/finish", Done);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Outcome {
    /// The turn's messages are now read. The text is posted as the reply, unless it is blank or the
    /// agent has already posted the same. A turn that meets a person's message with nothing at all fails.
    Completed { text: String, data: Option<Value> },
    /// The last attempt failed. The messages stay unread: until a pause has ended if the failure is
    /// temporary, and otherwise until a click or the next message.
    Failed { failure: Failure },
    /// Without a result if the job no longer has a check.
    Checked { check: Option<Check> },
    /// It obeyed [`Order::Stop`](crate::Order::Stop), or had no tokens left.
    Stopped,
}
