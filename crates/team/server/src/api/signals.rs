//! A computer's market alerts.

use kingsentry_protocol::ComputerId;
use kingsentry_protocol::signals::AlertFilter;
pub use kingsentry_protocol::signals::Signals;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The server keeps no alerts. It asks the computer, and answers 503 if that is offline.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GetSignals {
    /// Without one, the built-in computer, or else the first paired.
    pub computer: Option<ComputerId>,
    #[serde(default)]
    pub filter: AlertFilter,
}
