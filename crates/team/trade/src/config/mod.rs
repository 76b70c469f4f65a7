//! `trade_config.json`.

mod catalogue;
mod sections;
mod values;

use std::fs::File;
use std::io::{self, ErrorKind, Read as _, Write as _};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use catalogue::{NoSuchRule, Rule};
use kingsentry_files::private;
use kingsentry_scan::seal_text;
pub(crate) use sections::Task;
use sections::{Alerts, Briefing, Endpoints, Llm, Stocks, Telegram, Treasury};
use values::Word;
pub(crate) use values::{Endpoint, Listing, Symbol};

use crate::Section;
use crate::files::variable;

pub const TOKEN_VARIABLE: &str = "TG_BOT_TOKEN";
pub const CHAT_VARIABLE: &str = "TG_PUSH_CHAT_ID";

const MAX_FILE_BYTES: u64 = 1 << 20;
const STARTER: &str = include_str!("starter.json");

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot use {}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{}, {place}: {cause}", .path.display())]
    Invalid { path: PathBuf, place: String, cause: String },
    #[error("{} is already there, and is left as it is", .0.display())]
    Exists(PathBuf),
    #[error("a push needs telegram.{key} in the config, or {variable}")]
    NoBot { key: &'static str, variable: &'static str },
    #[error("{0} may hold only letters, digits and `:_-@`")]
    BadVariable(&'static str),
}

/// It holds the token, and so is not `Debug`.
pub struct Config {
    pub rules: Vec<Rule>,
    /// Those of the brief.
    pub sections: Vec<Section>,
    /// What was passed over, for the person to read.
    pub warnings: Vec<String>,
    pub(crate) alerts: Alerts,
    pub(crate) briefing: Briefing,
    pub(crate) stocks: Stocks,
    pub(crate) treasury: Treasury,
    pub(crate) telegram: Telegram,
    pub(crate) llm: Llm,
    pub(crate) instruments: Vec<Symbol>,
    pub(crate) endpoints: Endpoints,
}

pub(crate) struct Bot {
    pub(crate) token: String,
    pub(crate) chat: String,
}

impl Config {
    /// A missing file means the defaults.
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        let text = match read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => "{}".to_owned(),
            text => text.map_err(|source| ConfigError::Io { path: path.to_owned(), source })?,
        };
        let invalid = |place, cause| ConfigError::Invalid {
            path: path.to_owned(),
            place: seal_text(place),
            cause: seal_text(cause),
        };
        let file =
            parse(text.trim_start_matches('\u{feff}')).map_err(|(place, cause)| invalid(place, cause))?;
        let unknown = file.unknown_keys().into_iter().map(|key| format!("unknown key {key} has no effect"));
        let mut warnings: Vec<_> = unknown.chain(doubts(&file)).collect();
        let folder = path.parent().unwrap_or(Path::new("."));
        let rules = catalogue::rules(&file.alerts, folder, &mut warnings);
        let rules = rules.map_err(|(key, cause)| invalid(format!("key {key}"), cause.to_owned()))?;
        let sections = file.briefing.enabled.as_ref().map_or(Section::ALL.into(), |names| {
            let mut warn = |error: &_| warnings.push(format!("briefing.enabled: {error}"));
            names.iter().filter_map(|name| name.parse().inspect_err(&mut warn).ok()).collect()
        });
        let sections::File {
            alerts, briefing, stocks, treasury, telegram, llm, data_sources, endpoints, ..
        } = file;
        Ok(Self {
            rules,
            sections,
            warnings: warnings.into_iter().map(seal_text).collect(),
            alerts,
            briefing,
            stocks,
            treasury,
            telegram,
            llm,
            instruments: data_sources.market.instruments,
            endpoints,
        })
    }

    /// Only its owner can read the file, and one that is there is never replaced.
    pub fn write_starter(path: &Path) -> Result<(), ConfigError> {
        let create = || private::create_new(path);
        create().and_then(|mut file| file.write_all(STARTER.as_bytes())).map_err(|source| {
            match source.kind() {
                ErrorKind::AlreadyExists => ConfigError::Exists(path.to_owned()),
                _ => ConfigError::Io { path: path.to_owned(), source },
            }
        })
    }

    /// By its id or its alias.
    pub fn rule(&self, name: &str) -> Result<&Rule, NoSuchRule> {
        catalogue::find(&self.rules, name)
    }

    pub fn poll(&self) -> Duration {
        self.alerts.poll_seconds.seconds()
    }

    pub fn always_pushes_brief(&self) -> bool {
        self.briefing.push_telegram
    }

    /// Whether the file has the token, as opposed to the environment.
    pub fn holds_token(&self) -> bool {
        self.telegram.bot_token.0.is_some()
    }

    pub fn check_bot(&self) -> Result<(), ConfigError> {
        self.bot().map(drop)
    }

    pub(crate) fn bot(&self) -> Result<Bot, ConfigError> {
        let word = |word: &Word, key, name| {
            let text = word.0.clone().or_else(|| variable(name));
            let text = text.ok_or(ConfigError::NoBot { key, variable: name })?;
            if Word::is_fit(&text) { Ok(text) } else { Err(ConfigError::BadVariable(name)) }
        };
        Ok(Bot {
            token: word(&self.telegram.bot_token, "bot_token", TOKEN_VARIABLE)?,
            chat: word(&self.telegram.push_chat_id, "push_chat_id", CHAT_VARIABLE)?,
        })
    }

    /// `None` if confluence is off.
    pub(crate) fn confluence_window(&self) -> Option<Duration> {
        let Alerts { confluence, confluence_enabled, confluence_window_seconds, .. } = &self.alerts;
        let window = confluence.window_seconds.unwrap_or(*confluence_window_seconds).seconds();
        confluence.enabled.unwrap_or(*confluence_enabled).then_some(window)
    }

    /// Leaves out the part after the bot's number, which is the same however an address spells the colon.
    pub(crate) fn without_token(&self, text: &str) -> String {
        let tokens = [self.telegram.bot_token.0.clone(), variable(TOKEN_VARIABLE)];
        let keys = tokens.iter().flatten().filter_map(|token| token.rsplit(':').next());
        // A shorter one is no real key, and would be found in ordinary words.
        keys.filter(|key| key.len() >= 6).fold(text.to_owned(), |text, key| text.replace(key, "[token]"))
    }

    /// For the words of a service or a program that has failed.
    pub(crate) fn without_secrets(&self, text: &str) -> String {
        seal_text(self.without_token(text))
    }
}

fn read(path: &Path) -> io::Result<String> {
    let text = io::read_to_string(File::open(path)?.take(MAX_FILE_BYTES + 1))?;
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    Ok(text)
}

/// An error has the place and the cause.
fn parse(text: &str) -> Result<sections::File, (String, String)> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let file = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let key = error.path().to_string();
        explain(error.inner(), key.trim_end_matches(['.', '?']))
    })?;
    reader.end().map_err(|error| explain(&error, ""))?;
    Ok(file)
}

fn explain(error: &serde_json::Error, key: &str) -> (String, String) {
    let (line, message) = (error.line(), error.to_string());
    let place = if key.is_empty() { format!("line {line}") } else { format!("line {line}, key {key}") };
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    // The parser quotes a string that is in the wrong place, and that could be the token.
    let cause = match cause.split_once(" \"").zip(cause.rsplit_once('"')) {
        Some(((before, _), (_, after))) => format!("{before}{after}"),
        None => cause.to_owned(),
    };
    let cause = cause
        .replace("a sequence", "a list")
        .replace("sequence", "list")
        .replace("a map", "an object")
        .replace("f64", "a number");
    (place, if error.is_data() { cause } else { format!("invalid JSON: {cause}") })
}

/// Settings that are allowed, and probably not meant.
fn doubts(file: &sections::File) -> impl Iterator<Item = String> {
    let (treasury, telegram) = (&file.treasury, &file.endpoints.telegram);
    let doubts = [
        (
            treasury.price_drop_warning_pct.0 > treasury.price_drop_critical_pct.0,
            "treasury.price_drop_warning_pct is above the critical threshold, so every such alert is critical",
        ),
        (
            treasury.yield_rise_warning_bps.0 > treasury.yield_rise_critical_bps.0,
            "treasury.yield_rise_warning_bps is above the critical threshold, so every such alert is critical",
        ),
        (
            telegram.0.starts_with("http:") && !kingsentry_notify::http::is_loopback(&telegram.0),
            "endpoints.telegram is not https, so the network can read the bot's token",
        ),
    ];
    doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, doubt)| doubt.to_owned())
}
