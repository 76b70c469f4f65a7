//! Where people and computers reach a server.

use std::str::FromStr;

use axum::http::Uri;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::Token;

use crate::error::{Error, Result};

/// An origin, spelled as a browser spells it.
#[derive(Debug, Clone)]
pub struct PublicUrl {
    pub(crate) origin: String,
    pub(crate) host: String,
}

impl PublicUrl {
    pub fn login_link(&self, token: &Token) -> String {
        format!("{}/?token={}", self.origin, token.reveal())
    }
}

impl FromStr for PublicUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let url = text.trim().trim_end_matches('/').to_lowercase();
        let usual_port = if url.starts_with("https:") { ":443" } else { ":80" };
        let origin = url.strip_suffix(usual_port).unwrap_or(&url).to_owned();
        let is_origin = |uri: &Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.path() == "/"
                && !url.contains(['@', '?', '#'])
        };
        let host = origin.parse().ok().filter(is_origin).and_then(|uri| uri.host().map(str::to_owned));
        host.map(|host| Self { origin, host }).ok_or_else(|| Error::Invalid(say::bad_public_url()))
    }
}
