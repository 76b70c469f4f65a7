//! What an agent can do inside a turn. Its token names the agent, the run and the conversation, so no
//! call does, and none reaches another conversation except [`Recall`].

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AgentId, ConversationId, Message, MessageId, RequestId, Task, TaskId, Teammate, call};

/// `reply` and `send`: posts a message now. It wakes `to` and the teammates that it mentions as `@id`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Say {
    pub id: MessageId,
    /// If given, it must be the turn's own.
    pub conversation: Option<ConversationId>,
    pub to: Option<AgentId>,
    pub text: String,
}
call!(Say, "/api/turn/say", Message);

/// `inbox`: the messages that came since the turn began. They count as read if it completes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inbox {
    pub id: RequestId,
}
call!(Inbox, "/api/turn/inbox", Vec<Message>);

/// `messages`: the conversation's last messages, oldest first.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    /// If given, it must be the turn's own.
    pub conversation: Option<ConversationId>,
    /// 200 at most.
    pub tail: u32,
    /// Only those with a lower number.
    pub before: Option<u64>,
}
call!(History, "/api/turn/messages", Vec<Message>);

/// `roster`
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {}
call!(Roster, "/api/turn/roster", Team);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Team {
    pub you: AgentId,
    pub members: Vec<Teammate>,
}

/// `recall`: full-text search, in any language, of the conversations that this agent is in.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recall {
    /// Words that must all occur.
    pub query: String,
    pub conversation: Option<ConversationId>,
    /// 50 at most.
    pub limit: u32,
}
call!(Recall, "/api/turn/recall", Vec<Hit>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Hit {
    pub conversation: ConversationId,
    pub title: String,
    /// The message's number, or 0 if the conversation was found by its title.
    pub number: u64,
    pub author: String,
    pub at: Timestamp,
    /// Plain text around the first match.
    pub excerpt: String,
}

/// `task list` and `task get`
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListTasks {}
call!(ListTasks, "/api/turn/tasks", Vec<Task>);

/// `task create`. Its owner is woken once the tasks before it are done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct CreateTask {
    pub id: RequestId,
    pub title: String,
    #[serde(default)]
    pub description: String,
    pub owner: Option<AgentId>,
    pub reviewer: Option<AgentId>,
    #[serde(default)]
    pub after: Vec<TaskId>,
}
call!(CreateTask, "/api/turn/tasks/create", Task);

/// The other `task` verbs. A step that the agent's role does not allow gets 403, and one that
/// the task's state does not allow 409.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChangeTask {
    pub id: RequestId,
    pub task: TaskId,
    pub step: TaskStep,
    pub note: Option<String>,
}
call!(ChangeTask, "/api/turn/tasks/change", Task);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TaskStep {
    /// Start on a task that is free or one's own. Of several who claim at once, one succeeds.
    Claim,
    /// The owner gives it up.
    Release,
    /// It also reopens a task that has failed or, for a person, one that is done.
    Assign { owner: AgentId },
    /// The owner has finished. It goes to review if it has a reviewer, or if the owner may not close tasks.
    Done,
    /// Someone other than the owner accepts it.
    Approve,
    /// The reviewer sends it back to its owner.
    Reject,
    /// It cannot be done.
    Fail,
}
