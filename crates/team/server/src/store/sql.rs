//! What goes into a statement and what comes out, the same on either database.

use std::any::type_name;

use jiff::Timestamp;
use kingsentry_protocol::{
    AgentId, AttachmentId, CardId, ComputerId, ConversationId, MessageId, RequestId, RunId, TenantId,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::Error as _;

use crate::error::{Error, Result};

/// A value for `$n`, or of a column. PostgreSQL wants to know the type of a null too.
pub(super) enum Argument {
    Number(Option<i64>),
    Text(Option<String>),
    Bytes(Vec<u8>),
}

macro_rules! args {
    ($($value:expr),* $(,)?) => { vec![$($crate::store::sql::Argument::from($value)),*] };
}
pub(super) use args;

impl From<u64> for Argument {
    fn from(number: u64) -> Self {
        Self::Number(Some(number.try_into().unwrap_or(i64::MAX)))
    }
}

impl From<Timestamp> for Argument {
    fn from(time: Timestamp) -> Self {
        Some(time).into()
    }
}

impl From<Option<Timestamp>> for Argument {
    fn from(time: Option<Timestamp>) -> Self {
        Self::Number(time.map(Timestamp::as_millisecond))
    }
}

impl From<&str> for Argument {
    fn from(text: &str) -> Self {
        Self::Text(Some(text.to_owned()))
    }
}

impl From<Option<&ComputerId>> for Argument {
    fn from(id: Option<&ComputerId>) -> Self {
        Self::Text(id.map(ComputerId::to_string))
    }
}

macro_rules! text_arguments {
    ($($id:ty),*) => {$(
        impl From<&$id> for Argument {
            fn from(id: &$id) -> Self {
                id.as_str().into()
            }
        }
    )*};
}
text_arguments!(
    AgentId,
    AttachmentId,
    CardId,
    ComputerId,
    ConversationId,
    MessageId,
    RequestId,
    RunId,
    TenantId
);

pub(super) fn json(record: &impl Serialize) -> Result<Argument> {
    Ok(Argument::Text(Some(serde_json::to_string(record).map_err(Error::Record)?)))
}

pub(super) struct Row(pub(super) Vec<Argument>);

impl Row {
    pub(super) fn get<'a, T: Column<'a>>(&'a self, column: usize) -> Result<T> {
        let mismatch = || serde_json::Error::custom(format!("column {column} is no {}", type_name::<T>()));
        self.0.get(column).and_then(T::read).ok_or_else(|| Error::Record(mismatch()))
    }

    pub(super) fn number(&self, column: usize) -> Result<u64> {
        self.get(column).map(i64::unsigned_abs)
    }

    pub(super) fn record<T: DeserializeOwned>(&self, column: usize) -> Result<T> {
        serde_json::from_str(self.get(column)?).map_err(Error::Record)
    }
}

/// What a column can be read as.
pub(super) trait Column<'a>: Sized {
    fn read(value: &'a Argument) -> Option<Self>;
}

impl Column<'_> for i64 {
    fn read(value: &Argument) -> Option<Self> {
        if let Argument::Number(number) = value { *number } else { None }
    }
}

impl<'a> Column<'a> for &'a str {
    fn read(value: &'a Argument) -> Option<Self> {
        if let Argument::Text(text) = value { text.as_deref() } else { None }
    }
}

impl Column<'_> for String {
    fn read(value: &Argument) -> Option<Self> {
        <&str>::read(value).map(str::to_owned)
    }
}

impl Column<'_> for Vec<u8> {
    fn read(value: &Argument) -> Option<Self> {
        if let Argument::Bytes(bytes) = value { Some(bytes.clone()) } else { None }
    }
}

impl<'a, T: Column<'a>> Column<'a> for Option<T> {
    fn read(value: &'a Argument) -> Option<Self> {
        match value {
            Argument::Number(None) | Argument::Text(None) => Some(None),
            _ => T::read(value).map(Some),
        }
    }
}
