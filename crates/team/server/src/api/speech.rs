//! Speech for the coach's messages and word cards.

use serde::Serialize;
use utoipa::ToSchema;

/// Why there is no audio.
#[derive(Debug, Serialize, ToSchema)]
pub struct SpeechRefusal {
    /// A code such as `text_required`. For a bad login or an unreadable request, the cause itself.
    pub error: &'static str,
    /// The cause behind a code.
    #[schema(required = false)]
    pub details: String,
}
