//! What the page and the server say to each other.
//!
//! The page keeps the `?token=` of its login link and sends it as a bearer token. It loads the
//! [`Overview`], follows `GET /api/stream` from that cursor, and does all else by JSON `POST`s. Any of
//! them may be sent again after a broken connection, and takes effect once.

mod agents;
mod blockers;
mod computers;
mod conversations;
mod host;
mod jobs;
mod openapi;
mod people;
mod review;
mod runs;
mod signals;
mod speech;
mod stream;
mod summary;
mod verdicts;

pub use agents::*;
pub use blockers::*;
pub use computers::*;
pub use conversations::*;
pub use host::*;
pub use jobs::*;
use kingsentry_protocol::{Agent, Call, Diff, Done, Memory, Merge, Message, Reviewed, Task, UndoPlan};
pub use openapi::openapi;
pub use people::*;
pub use review::*;
pub use runs::*;
pub use signals::*;
pub use speech::*;
pub use stream::*;
pub use summary::*;
pub use verdicts::*;

/// Hands every call of the page to a macro, so that routes and the OpenAPI document cannot differ.
macro_rules! page_calls {
    ($each:ident) => {
        $each! {
            GetOverview, "/api/overview", Overview;
            GetBlockers, "/api/blockers", Blockers;
            CreateConversation, "/api/conversations/create", Conversation;
            UpdateConversation, "/api/conversations/update", Conversation;
            DeleteConversation, "/api/conversations/delete", Done;
            MarkRead, "/api/conversations/read", Done;
            Stop, "/api/conversations/stop", Done;
            Retry, "/api/conversations/retry", Done;
            GetDiff, "/api/conversations/diff", Diff;
            MergeBranch, "/api/conversations/merge", Merge;
            ReviewBranch, "/api/conversations/review", Reviewed;
            SendComments, "/api/conversations/comment", Message;
            ListJobs, "/api/jobs/list", JobSummaries;
            GetTimeline, "/api/messages/list", Timeline;
            SendMessage, "/api/messages/send", Message;
            DeleteMessage, "/api/messages/delete", Done;
            Search, "/api/search", Hits;
            GetLosses, "/api/cards/losses", kingsentry_protocol::CallPreview;
            UndoTurn, "/api/runs/undo", UndoPlan;
            GetRunEvents, "/api/runs/events", RunEvents;
            GetTasks, "/api/tasks/list", Tasks;
            AddTask, "/api/tasks/create", Task;
            MoveTask, "/api/tasks/change", Task;
            EditTask, "/api/tasks/edit", Task;
            DeleteTask, "/api/tasks/delete", Done;
            SaveAgent, "/api/agents/save", Agent;
            RenameAgent, "/api/agents/rename", Agent;
            RemoveAgent, "/api/agents/remove", Done;
            GetMemory, "/api/agents/memory", Memory;
            SaveMemory, "/api/agents/memory/save", Memory;
            GetUsage, "/api/usage", UsageReport;
            SaveSchedule, "/api/agenda/save", ScheduledPrompt;
            RemoveSchedule, "/api/agenda/remove", Done;
            OfferPairing, "/api/computers/offer", PairingOffer;
            RevokeComputer, "/api/computers/revoke", Done;
            RenameComputer, "/api/computers/rename", Done;
            RemoveComputer, "/api/computers/remove", Done;
            ListPeople, "/api/people/list", Members;
            InvitePerson, "/api/people/invite", Invitation;
            RenewPerson, "/api/people/renew", Invitation;
            RevokePerson, "/api/people/revoke", Done;
            SearchVerdicts, "/api/verdicts", VerdictPage;
            PreviewSchedule, "/api/agenda/preview", Upcoming;
            GetDecisions, "/api/decisions/list", Decisions;
            AnswerDecision, "/api/decisions/answer", Done;
            GetSignals, "/api/signals", Signals;
        }
    };
}
pub(crate) use page_calls;

macro_rules! implement_call {
    ($($request:ident, $path:literal, $reply:ty;)*) => {$(
        impl Call for $request {
            const PATH: &'static str = $path;
            type Reply = $reply;
        }
    )*};
}
page_calls!(implement_call);
