//! The audit record, session memory and approvals.

mod approval;
mod day;
mod journal;
mod record;
mod seal;
mod session;

pub use approval::{
    APPROVAL_LIFE, Answer, Approvals, AskOutcome, CallDigest, Digester, Ending, Hold, MAX_REQUESTS, Question,
    REQUEST_LIFE, Recipient, Request, Stakes, Watcher, WatcherLock,
};
pub use day::Day;
pub use journal::Journal;
pub use kingsentry_files::json::Version;
pub use kingsentry_scan::{MAX_TEXT_BYTES, seal_text};
pub use record::{ApprovalStep, Decision, EventType, Record, Stage, Waiver};
pub use seal::{MAX_LISTED, Sealed};
pub use session::{CallKey, Session, SessionState, Sessions, UntoldFinding};
