//! Conversations, their messages and their tasks.

use jiff::Timestamp;
use kingsentry_protocol::in_turn::{ChangeTask, CreateTask, Hit};
use kingsentry_protocol::{
    AgentId, AttachmentId, ComputerId, ConversationId, Isolation, Job, Message, MessageId, Place, RequestId,
    Task, TaskId,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Card, Progress, Review, Run, WorkState};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Conversation {
    pub id: ConversationId,
    /// Empty until its first message, if it was given none.
    pub title: String,
    /// The first leads: it takes what is meant for nobody in particular. Empty once all were removed.
    pub agents: Vec<AgentId>,
    /// Absent until a computer is paired, and after its computer was removed.
    pub computer: Option<ComputerId>,
    pub place: Place,
    pub archived: bool,
    pub updated_at: Timestamp,
    /// The number of its last message, or 0. It has unread ones if the person's mark is lower.
    pub last_number: u64,
    pub preview: Option<Preview>,
    /// The agent whose turn is running.
    pub working: Option<AgentId>,
    /// Agents whose turn is to come. `GetBlockers` says what they wait for.
    pub waiting: Vec<AgentId>,
    /// Agents whose last turn failed, and for whom `Retry` is on offer.
    pub failed: Vec<AgentId>,
    /// A small model is choosing who answers.
    pub triaging: bool,
    /// The agents have talked for too long, and wait for a person's message.
    pub paused: bool,
    /// Goes up with each change of its settings.
    pub revision: u64,
    /// Set if it was queued as a job.
    pub job: Option<Job>,
    pub state: WorkState,
    pub progress: Progress,
    pub review: Review,
}

/// The start of a conversation's last message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Preview {
    pub author: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct CreateConversation {
    /// Chosen by the page. `ielts-study` is the coach's, and takes none of the settings below.
    pub id: ConversationId,
    /// Without one, the first message gives it.
    pub title: Option<String>,
    /// Without any, the default agent. `Overview.default_team` is the usual team.
    pub agents: Option<Vec<AgentId>>,
    /// Without one, the built-in computer or else the first paired, of those that offer the workspace.
    pub computer: Option<ComputerId>,
    /// An empty one is the agent's own folder. Without one, the computer's first, or the coach's own.
    pub workspace: Option<String>,
    /// Without one, a team in a repository gets a worktree, and others work in place.
    pub isolation: Option<Isolation>,
    pub setup_command: Option<String>,
}

/// Changes what is given.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct UpdateConversation {
    pub conversation: ConversationId,
    pub title: Option<String>,
    pub agents: Option<Vec<AgentId>>,
    /// An archived conversation can still be searched, and a new message brings it back.
    pub archived: Option<bool>,
    pub computer: Option<ComputerId>,
    pub place: Option<Place>,
    /// The one that was edited; 409 if the settings have changed since.
    pub revision: Option<u64>,
}

/// Its messages, attachments, turns, verdicts, tasks and schedules go with it. What is on its computer,
/// such as its worktree and branch, stays. 409 while a turn runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DeleteConversation {
    pub conversation: ConversationId,
}

/// If an agent has seen it, the conversation's engine sessions start afresh.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DeleteMessage {
    pub message: MessageId,
}

/// How far a person has read. It never goes back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct MarkRead {
    pub conversation: ConversationId,
    pub number: u64,
}

/// Stops the running turn, and drops those that wait. Messages that no agent has read are marked so.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Stop {
    pub conversation: ConversationId,
}

/// Gives an agent another turn on the messages that its failed turn left unread, or ends its pause.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Retry {
    pub conversation: ConversationId,
    pub agent: AgentId,
}

/// Asks the conversation's computer; 503 if that is offline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GetDiff {
    pub conversation: ConversationId,
}

/// After a merge the worktree and the branch are removed. The next turn makes new ones.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct MergeBranch {
    pub id: RequestId,
    pub conversation: ConversationId,
    /// A tag such as `zh`, for the sentences in the answer.
    #[serde(default)]
    pub language: String,
}

/// A stretch of a conversation; by default its end.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GetTimeline {
    pub conversation: ConversationId,
    /// Only messages with a lower number. Numbers have no gaps, so this also reaches a search hit.
    pub before: Option<u64>,
    /// 50 by default, and 200 at most.
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Timeline {
    /// Oldest first.
    pub messages: Vec<Message>,
    /// The turns that began after these messages or wrote them, and the running one. Oldest first.
    pub runs: Vec<Run>,
    /// The cards of those turns, settled or not.
    pub cards: Vec<Card>,
}

/// It is stored before it is acknowledged.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SendMessage {
    /// Chosen by the page, and kept for a resend.
    pub id: MessageId,
    pub conversation: ConversationId,
    /// `@id` or `@name` addresses an agent, and `@all` all of them.
    pub text: String,
    #[serde(default)]
    pub attachments: Vec<AttachmentId>,
}

/// The query of `POST /api/attachments`, whose body is the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Upload {
    /// Chosen by the page.
    pub id: AttachmentId,
    pub name: String,
}

/// Best matches first.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Search {
    pub query: String,
    pub conversation: Option<ConversationId>,
    /// 20 by default, and 200 at most.
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Hits {
    pub hits: Vec<Hit>,
    /// There are more than the limit.
    pub has_more: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GetTasks {
    pub conversation: ConversationId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tasks {
    pub tasks: Vec<Task>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct AddTask {
    pub conversation: ConversationId,
    pub task: CreateTask,
}

/// A person can take any step that the task's state allows, except `claim`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct MoveTask {
    pub conversation: ConversationId,
    pub change: ChangeTask,
}

/// Replaces all of these. 409 if the task has changed since `seen`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct EditTask {
    pub id: RequestId,
    pub conversation: ConversationId,
    pub task: TaskId,
    /// The task's `updated_at`.
    pub seen: Timestamp,
    pub title: String,
    pub description: String,
    pub owner: Option<AgentId>,
    pub reviewer: Option<AgentId>,
    pub after: Vec<TaskId>,
    pub acceptance: Vec<String>,
}

/// Other tasks no longer wait for it, and its number is not used again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DeleteTask {
    pub conversation: ConversationId,
    pub task: TaskId,
}
