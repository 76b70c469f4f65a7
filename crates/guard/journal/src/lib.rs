//! The audit record, session memory and approvals.

mod approval;
mod day;
mod journal;
mod newest_first;
pub mod private;
mod record;
mod seal;
mod session;
mod version;

pub use approval::{
    APPROVAL_LIFE, Admission, Answer, Approvals, CallDigest, Hold, MAX_REQUESTS, Presence, Question,
    REQUEST_LIFE, Request, Standing, Watcher,
};
pub use day::{Day, Tail};
pub use journal::{Journal, RETENTION};
pub use newest_first::NewestFirst;
pub use record::{ApprovalStep, Decision, EventType, Record, Stage, Waiver};
pub use seal::{MAX_TEXT_BYTES, Sealed, seal_text};
pub use session::{CallKey, Finding, Session, SessionState, Sessions};
pub use version::Version;
