//! Turns English text into speech, on this machine or through Cloudflare.
//!
//! [`Voice::speak`] returns once all of the text has been synthesised, so that a failure comes with its
//! cause before any audio has been sent on.

mod cloudflare;
mod error;
mod local;
mod mp3;
mod script;
mod settings;

use std::sync::Arc;
use std::time::Duration;

pub use error::{Error, SettingsError};
use futures_util::stream::BoxStream;
use script::Script;
pub use script::{MAX_CHARACTERS, Speech};
use tokio::sync::Semaphore;
use tokio::time::timeout;

const MAX_AT_ONCE: usize = 4;
const LONGEST_WAIT_IN_LINE: Duration = Duration::from_secs(5);
const USUAL_PATIENCE: Duration = Duration::from_secs(30);

/// The default one is mute. Clones share the limit on what is synthesised at once.
#[derive(Debug, Clone)]
pub struct Voice {
    source: Option<Source>,
    /// For each piece of a text.
    patience: Duration,
    places: Arc<Semaphore>,
}

#[derive(Debug, Clone)]
enum Source {
    Cloudflare(cloudflare::Service),
    Local(local::Program),
}

/// One playable file.
pub struct Audio {
    pub media_type: String,
    pub chunks: BoxStream<'static, Result<Vec<u8>, Error>>,
}

impl Default for Voice {
    fn default() -> Self {
        Self { source: None, patience: USUAL_PATIENCE, places: Arc::new(Semaphore::new(MAX_AT_ONCE)) }
    }
}

impl Voice {
    /// Dropping the future ends the work.
    pub async fn speak(&self, speech: &Speech) -> Result<Audio, Error> {
        let script = Script::of(speech)?;
        let source = self.source.as_ref().ok_or(Error::NoVoice)?;
        let _place = timeout(LONGEST_WAIT_IN_LINE, self.places.acquire()).await.map_err(|_| Error::Busy)?;
        let deadline = self.patience.saturating_mul(script.pieces.len().try_into().unwrap_or(u32::MAX));
        let audio = async {
            match source {
                Source::Cloudflare(service) => service.speak(&script).await,
                Source::Local(program) => program.speak(&script).await,
            }
        };
        timeout(deadline, audio).await.map_err(|_| Error::Timeout(deadline))?
    }
}
