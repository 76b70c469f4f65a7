//! Names and secrets. Every id is safe as a file name, in a branch name and in an address.

use std::str::FromStr;
use std::{fmt, io};

use jiff::Timestamp;
use kingsentry_messages::refusal as say;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const MAX_ID_LENGTH: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", say::bad_id(MAX_ID_LENGTH))]
pub struct BadId;

fn check(id: &str) -> Result<(), BadId> {
    let is_safe = id.len() <= MAX_ID_LENGTH
        && id.starts_with(|first: char| first.is_ascii_alphanumeric())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    is_safe.then_some(()).ok_or(BadId)
}

fn random_hex() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_be_bytes(bytes)))
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            pub fn random() -> io::Result<Self> {
                random_hex().map(Self)
            }

            /// Later ones sort after it, so that an index of many grows at its end and not all over.
            pub fn made_at(now: Timestamp) -> io::Result<Self> {
                Ok(Self(format!("{:012x}{:.20}", now.as_millisecond(), random_hex()?)))
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = BadId;

            fn try_from(id: String) -> Result<Self, BadId> {
                check(&id).map(|()| Self(id))
            }
        }

        impl FromStr for $name {
            type Err = BadId;

            fn from_str(id: &str) -> Result<Self, BadId> {
                id.to_owned().try_into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(&self.0)
            }
        }
    )*};
}

ids! {
    /// An agent's handle, as in `@dev`, and the name of its home.
    AgentId,
    AttachmentId,
    /// An approval card.
    CardId,
    ComputerId,
    ConversationId,
    /// Chosen by the sender, so that sending again never doubles a message.
    MessageId,
    /// Chosen by whoever asks, so that asking again never acts twice.
    RequestId,
    /// One turn of one agent.
    RunId,
    TenantId,
}

/// A bearer token or a pairing code. It has no `Display`, and its `Debug` hides it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Token(String);

impl Token {
    pub fn new(secret: impl Into<String>) -> Self {
        Self(secret.into())
    }

    pub fn random() -> io::Result<Self> {
        random_hex().map(Self)
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Token(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_cannot_be_a_path_or_a_flag() {
        for bad in ["", "..", "a/b", "-rf", "a b", "开发", &"a".repeat(65)] {
            assert!(serde_json::from_value::<AgentId>(bad.into()).is_err(), "{bad}");
        }
        assert_eq!("ielts-tutor".parse::<AgentId>().unwrap().as_str(), "ielts-tutor");
    }

    #[test]
    fn ids_of_one_moment_differ_and_later_ones_sort_after_them() {
        let made_at =
            |millisecond| RunId::made_at(Timestamp::from_millisecond(millisecond).unwrap()).unwrap();

        assert_ne!(made_at(255), made_at(255));
        assert!([255, 256, 1 << 41].map(made_at).is_sorted());
    }

    #[test]
    fn a_token_stays_out_of_logs() {
        let token = Token::random().unwrap();

        assert!(!format!("{token:?}").contains(token.reveal()));
    }
}
