//! How a computer gets its device token.

use std::fmt::Write as _;

use kingsentry_messages::refusal as say;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::{BadId, ComputerId, TenantId, Token, call};

const PREFIX: &str = "king-ai://pair?";

/// Trades a code for a device token. A code works once, so this alone cannot be sent again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pair {
    pub code: Token,
    pub host_name: String,
    /// The device token that this computer had, if any. With it, the computer keeps its id and so
    /// its conversations, even if the token was revoked.
    pub previous: Option<Token>,
}
call!(Pair, "/api/computers/pair", Paired);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Paired {
    pub computer: ComputerId,
    pub tenant: TenantId,
    pub device_token: Token,
}

/// What `--pair` takes: `king-ai://pair?server=URL&code=CODE&tenant=ID`, or a bare code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Locator {
    pub server: Option<String>,
    pub code: Token,
    pub tenant: Option<TenantId>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadLocator {
    #[error("{}", say::link_without_code())]
    NoCode,
    #[error("{}", say::wrong_tenant(.0))]
    Tenant(#[from] BadId),
}

impl Locator {
    pub fn parse(text: &str) -> Result<Self, BadLocator> {
        let text = text.trim();
        let Some(query) = text.strip_prefix(PREFIX) else {
            return Ok(Self { server: None, code: Token::new(text), tenant: None });
        };
        let field = |name: &str| {
            let mut fields = query.split('&').filter_map(|field| field.split_once('='));
            let (_, value) = fields.find(|(key, value)| *key == name && !value.is_empty())?;
            Some(percent_decode_str(value).decode_utf8_lossy().into_owned())
        };
        Ok(Self {
            server: field("server"),
            code: field("code").map(Token::new).ok_or(BadLocator::NoCode)?,
            tenant: field("tenant").map(TenantId::try_from).transpose()?,
        })
    }

    /// The link, with the code in it.
    pub fn reveal(&self) -> String {
        let mut link = PREFIX.to_owned();
        if let Some(server) = &self.server {
            let _ = write!(link, "server={}&", utf8_percent_encode(server, NON_ALPHANUMERIC));
        }
        let _ = write!(link, "code={}", self.code.reveal());
        if let Some(tenant) = &self.tenant {
            let _ = write!(link, "&tenant={tenant}");
        }
        link
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_reads_back_as_it_was_written() {
        let locator = Locator {
            server: Some("https://team.example/?a=1&b=2".into()),
            code: Token::new("ABCD-EFGH"),
            tenant: Some("acme".parse().unwrap()),
        };

        assert_eq!(Locator::parse(&format!(" {}\r\n", locator.reveal())), Ok(locator));
    }

    #[test]
    fn other_text_is_a_bare_code() {
        assert_eq!(Locator::parse("abcd-efgh").unwrap().code, Token::new("abcd-efgh"));
        assert_eq!(Locator::parse("king-ai://pair?server=x"), Err(BadLocator::NoCode));
    }
}
