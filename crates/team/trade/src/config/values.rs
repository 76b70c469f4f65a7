//! The kinds of value in the config. Each is checked while it is read, so that an error has its line.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use kingsentry_protocol::Engine;
use reqwest::Url;
use serde::de::{self, IgnoredAny, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::analyst::ENGINES;
use crate::text::one_line;

const MAX_SYMBOLS: usize = 200;

/// The keys of an object that mean nothing here.
pub(super) type Unknown = Map<String, Value>;

pub(super) fn is_comment(key: &str) -> bool {
    key.starts_with(['_', '$'])
}

/// The next key that is no comment.
fn next_name<'de, A: MapAccess<'de>>(entries: &mut A) -> Result<Option<String>, A::Error> {
    loop {
        match entries.next_key::<String>()? {
            Some(key) if is_comment(&key) => entries.next_value::<IgnoredAny>()?,
            key => return Ok(key),
        };
    }
}

/// An object whose keys are the names of rules.
pub(super) struct ByRule<T>(pub(super) BTreeMap<String, T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ByRule<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(BTreeMap::new()))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for ByRule<T> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(name) = next_name(&mut entries)? {
            self.0.insert(name, entries.next_value()?);
        }
        Ok(self)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Number<const MIN: u32, const MAX: u32>(pub(crate) f64);

impl<const MIN: u32, const MAX: u32> Number<MIN, MAX> {
    pub(crate) fn seconds(self) -> Duration {
        Duration::from_secs_f64(self.0)
    }

    pub(crate) fn millis(self) -> Duration {
        self.seconds() / 1000
    }
}

impl<'de, const MIN: u32, const MAX: u32> Deserialize<'de> for Number<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, &format!("a number from {MIN} to {MAX}"), |value| {
            value.as_f64().filter(|number| (MIN.into()..=MAX.into()).contains(number)).map(Self)
        })
    }
}

pub(crate) type Timeout = Number<1, 3_600_000>;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Whole<const MIN: u32, const MAX: u32>(pub(crate) u32);

impl<'de, const MIN: u32, const MAX: u32> Deserialize<'de> for Whole<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, &format!("a whole number from {MIN} to {MAX}"), |value| {
            // A float prints without its point if it is whole, so `5.0` is taken and `5.5` is not.
            value.as_f64()?.to_string().parse().ok().filter(|number| (MIN..=MAX).contains(number)).map(Self)
        })
    }
}

/// The size of a move, whichever way it goes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Threshold(pub(crate) f64);

impl<'de> Deserialize<'de> for Threshold {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, "a number above 0", |value| value.as_f64().filter(|size| *size > 0.0).map(Self))
    }
}

/// A token or a chat, which goes into a request as it is. Blank means not set.
#[derive(Default)]
pub(super) struct Word(pub(super) Option<String>);

impl Word {
    pub(super) fn is_fit(text: &str) -> bool {
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":_-@".contains(&byte))
    }
}

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, "letters, digits and `:_-@` only", |value| {
            let text = match value {
                Value::Null => String::new(),
                Value::String(text) => text.trim().to_owned(),
                number => number.as_i64()?.to_string(),
            };
            Self::is_fit(&text).then(|| Self(Some(text).filter(|text| !text.is_empty())))
        })
    }
}

/// Blank means not set.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Backend(pub(super) Option<Engine>);

impl<'de> Deserialize<'de> for Backend {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, "codex, claude or grok, which can run without tools", |value| {
            let name = if value.is_null() { "" } else { value.as_str()?.trim() };
            let engine = ENGINES.into_iter().find(|engine| engine.name().eq_ignore_ascii_case(name));
            (name.is_empty() || engine.is_some()).then_some(Self(engine))
        })
    }
}

/// Any engine may be named, also one that is never asked.
pub(super) struct Disabled(pub(super) Engine);

impl<'de> Deserialize<'de> for Disabled {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, "codex, claude, grok or kimi", |value| value.as_str()?.parse().ok().map(Self))
    }
}

/// A base address. It has no final slash.
#[derive(Debug, Clone)]
pub(crate) struct Endpoint(pub(super) String);

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for Endpoint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, "an http:// or https:// address with no query", |value| {
            let url = Url::parse(value.as_str()?).ok()?;
            let is_base =
                matches!(url.scheme(), "http" | "https") && url.query().or(url.fragment()).is_none();
            is_base.then(|| Self(url.as_str().trim_end_matches('/').to_owned()))
        })
    }
}

/// In capitals.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Symbol(pub(crate) String);

impl Symbol {
    const EXPECTED: &str = "one symbol, such as NVDA, ^TNX, 01810 or BTC-USDT";

    fn new(text: &str) -> Option<Self> {
        let text = text.trim().to_uppercase();
        let is_fit = text.len() <= 32
            && text.bytes().any(|byte| byte.is_ascii_alphanumeric())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_^=&".contains(&byte));
        is_fit.then_some(Self(text))
    }
}

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, Self::EXPECTED, |value| Self::new(value.as_str()?))
    }
}

/// In the order of the file.
#[derive(Debug, Clone, Default)]
pub(crate) struct Watchlist(pub(crate) Vec<Listing>);

#[derive(Debug, Clone)]
pub(crate) struct Listing {
    pub(crate) symbol: String,
    name: String,
}

impl fmt::Display for Listing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { symbol, name } = self;
        if name.is_empty() || name == symbol {
            symbol.fmt(formatter)
        } else {
            write!(formatter, "{name} ({symbol})")
        }
    }
}

impl Watchlist {
    pub(super) fn of(entries: &[(&str, &str)]) -> Self {
        Self(
            entries
                .iter()
                .map(|&(symbol, name)| Listing { symbol: symbol.into(), name: name.into() })
                .collect(),
        )
    }
}

impl<'de> Deserialize<'de> for Watchlist {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Watchlist {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object of symbols and their names")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(key) = next_name(&mut entries)? {
            let name: String = entries.next_value()?;
            let unfit = || de::Error::custom(format!("`{key}` is not {}", Symbol::EXPECTED));
            let Symbol(symbol) = Symbol::new(&key).ok_or_else(unfit)?;
            self.0.retain(|listing| listing.symbol != symbol);
            self.0.push(Listing { symbol, name: one_line(&name, 60) });
            if self.0.len() > MAX_SYMBOLS {
                return Err(de::Error::custom(format!("a watchlist has at most {MAX_SYMBOLS} symbols")));
            }
        }
        Ok(self)
    }
}

/// A value that is no list or object. An error never repeats it, since it could be the token.
fn scalar<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    expected: &str,
    read: impl FnOnce(Value) -> Option<T>,
) -> Result<T, D::Error> {
    deserializer.deserialize_any(Scalar { expected, read })
}

struct Scalar<'a, F> {
    expected: &'a str,
    read: F,
}

impl<T, F: FnOnce(Value) -> Option<T>> Scalar<'_, F> {
    fn visit<E: de::Error>(self, kind: &str, value: impl Into<Value>) -> Result<T, E> {
        (self.read)(value.into()).ok_or_else(|| E::invalid_value(Unexpected::Other(kind), &self.expected))
    }
}

impl<T, F: FnOnce(Value) -> Option<T>> Visitor<'_> for Scalar<'_, F> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.expected)
    }

    fn visit_unit<E: de::Error>(self) -> Result<T, E> {
        self.visit("null", ())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit(&number.to_string(), number)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        self.visit(&number.to_string(), number)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        self.visit(&format!("{number:?}"), number)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.visit("a string", text)
    }
}
