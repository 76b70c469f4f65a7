//! What the team's server, its computers, their agents and `king-ai chat` say to each other.
//!
//! Every request is a [`Call`]: a JSON `POST` with `Authorization: Bearer TOKEN` and
//! [`VERSION_HEADER`]. Any status but 200 carries a [`Refusal`]. Every call may be sent again after a
//! broken connection or a 5xx status, and takes effect once; a 4xx status is final, except 429.
//!
//! | Caller | Token | Calls |
//! |---|---|---|
//! | A new computer | none; the code is in the body | [`Pair`] |
//! | A computer | its device token | [`Hello`], [`Poll`], [`Report`], [`Finish`], [`Answer`], [`ReportAnswer`], [`Attachment::path`] |
//! | An agent in a turn | [`Turn::token`] | [`in_turn`] |
//! | A person | a login token | [`chat`], [`QueueJobs`], [`Settle`] |
//!
//! A computer says [`Hello`] and then keeps one [`Poll`] open, which the server answers the moment
//! that there is work. For each [`Turn`] it sends [`Report`]s and one [`Finish`].

mod agent;
mod allowance;
mod approval;
mod changes;
pub mod chat;
mod computer;
mod event;
mod failure;
pub mod host;
mod id;
pub mod in_turn;
mod job;
mod message;
mod order;
mod pairing;
mod recap;
mod review;
pub mod signals;
mod task;
mod translations;
mod turn;
mod undo;

use std::fmt::Display;

pub use agent::{Agent, Engine, Memory, Role, StructuredReply, UnknownEngine};
pub use allowance::Allowance;
pub use approval::{AnswerReported, Ask, Decision, ReportAnswer, Settle};
pub use changes::{
    Diff, DiffSize, FileChange, FileDiff, LeftOut, LeftOutReason, Merge, Obstacle, list_files,
};
pub use computer::{ComputerStatus, EngineStatus, Hello, Location, Poll, Welcome, Work, Workspace};
pub use event::{ActiveSkill, Report, Reported, Ruling, SkillSnapshot, TurnEvent, Usage, Verdict};
pub use failure::{Failure, FailureCategory, Severity};
pub use id::{
    AgentId, AttachmentId, BadId, CardId, ComputerId, ConversationId, MessageId, RequestId, RunId, TenantId,
    Token,
};
pub use job::{Check, CheckStatus, Job, QueueJobs, QueuedJob, QueuedJobs, Start};
pub use kingsentry_preview::CallPreview;
pub use message::{Attachment, Author, Message, Notice, Withheld};
pub use order::{Answer, Answered, NumberedOrder, Order, Question, Triage, TriageVerdict};
pub use pairing::{BadLocator, Locator, Pair, Paired};
pub use recap::{CallResult, PastCall, Recap};
pub use review::{CleanUp, Measured, Placed, PullRequest, PullRequestOptions, ReviewAction, Reviewed};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use task::{Task, TaskId, TaskKind, TaskState};
pub use translations::Translations;
pub use turn::{Cause, Finish, Isolation, Outcome, Place, Session, Teammate, Turn};
pub use undo::{Reversible, Undo, UndoAction, UndoOptions, UndoPlan};
use utoipa::ToSchema;

/// Goes up when an older peer would misread a call. Adding an optional field does not need that.
pub const VERSION: u32 = 3;
/// Holds [`VERSION`]. The server refuses any other with 426 and says which side to upgrade.
pub const VERSION_HEADER: &str = "x-king-ai-protocol";
/// Optional, since a token belongs to one tenant. If it names another, the call is refused.
pub const TENANT_HEADER: &str = "x-king-ai-tenant";

/// The largest JSON body of a call.
pub const MAX_BODY_BYTES: usize = 8 << 20;
/// The longest message. A longer one is refused; a longer final text is posted as several.
pub const MAX_TEXT_BYTES: usize = 256 << 10;

/// A request, tied to its address and to the type of its reply.
pub trait Call: Serialize + DeserializeOwned {
    const PATH: &'static str;
    type Reply: Serialize + DeserializeOwned;
}

macro_rules! call {
    ($request:ty, $path:literal, $reply:ty) => {
        impl $crate::Call for $request {
            const PATH: &'static str = $path;
            type Reply = $reply;
        }
    };
}
pub(crate) use call;

/// The reply to a call that has nothing to return.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Done {}

/// Why a request was refused, in words to show as they are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{}", self.message())]
pub struct Refusal {
    pub error: String,
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    pub zh: Translations,
}

impl Refusal {
    pub fn of(cause: &(impl Display + ?Sized)) -> Self {
        let mut zh = Translations::default();
        Self { error: zh.add(cause), zh }
    }

    pub fn message(&self) -> kingsentry_messages::Message {
        self.zh.message(&self.error)
    }
}
