//! Why there is no speech. No message holds a token or an address that was given to us.

use std::path::PathBuf;
use std::time::Duration;

use crate::settings::{BASE_URL, PIPER_MODEL, TIMEOUT};
use crate::{MAX_AT_ONCE, MAX_CHARACTERS};

/// How much of another program's words an error repeats.
const MAX_QUOTED_CHARACTERS: usize = 300;
const PERMISSION_HINT: &str = " (the token needs the permission Account > Workers AI > Read)";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the text is empty")]
    Empty,
    #[error("the text has more than {MAX_CHARACTERS} characters")]
    TooLong,
    #[error("the {0} must be a short name of letters, digits, `-` and `_`")]
    BadName(&'static str),
    #[error("the server has no voice; install piper or espeak-ng there, and start it again")]
    NoVoice,
    #[error("{MAX_AT_ONCE} texts are being spoken already")]
    Busy,
    #[error("no audio came within {0:?}")]
    Timeout(Duration),
    #[error("Cloudflare answered {status}: {reason}{}", if matches!(.status, 401 | 403) { PERMISSION_HINT } else { "" })]
    Refused { status: u16, reason: String },
    #[error("Cloudflare gave no audio: {0}")]
    Provider(String),
    #[error("{program} failed: {cause}")]
    Program { program: &'static str, cause: String },
}

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error(
        "{0} is an AI Gateway `/compat/chat/completions` address, which serves only chat completions; \
         speech needs `/ai/run`, under a base such as https://api.cloudflare.com/client/v4"
    )]
    ChatAddress(&'static str),
    #[error("{BASE_URL} must be an address up to and including `/client/v4`, with no login or query")]
    BadBase,
    #[error("{BASE_URL} must use https unless it is on this machine, since the token travels there")]
    Unencrypted,
    #[error("{0} holds a character that it cannot have, such as a space or a quote")]
    BadValue(&'static str),
    #[error("{TIMEOUT} is {0:?}; it must be a whole number of milliseconds above 0")]
    BadTimeout(String),
    #[error("{PIPER_MODEL} names {0}, which is not a file")]
    NoModel(PathBuf),
    #[error("{PIPER_MODEL} is set, but `piper` is not on PATH")]
    NoPiper,
    #[error("cannot set up HTTPS")]
    Client(#[from] reqwest::Error),
}

/// The start of `words`, on one line.
pub(crate) fn quoted(words: &str) -> String {
    let words: Vec<_> = words.split_whitespace().collect();
    words.join(" ").chars().take(MAX_QUOTED_CHARACTERS).collect()
}
