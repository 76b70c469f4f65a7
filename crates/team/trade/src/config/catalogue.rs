//! The rules that there are, by every name that they go by.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use super::sections::{Alerts, Program};
use super::values::Number;
use crate::Source;
use crate::files::expand;
use crate::rules::{Kind, Reader};
use crate::text::one_line;

const ALIASES: [(&str, &str); 6] = [
    ("treasury", "b"),
    ("stocks", "f"),
    ("panews", "q"),
    ("meme_large", "e"),
    ("celebrity", "t"),
    ("ticker_velocity", "tm"),
];
/// The original tool's rules that are not built in, and what each reads.
const NEED_READERS: [(&str, &str); 5] = [
    ("meme_large", "Telegram channels"),
    ("celebrity", "X"),
    ("ticker_velocity", "X"),
    ("discord_wba", "Discord"),
    ("kimpremium", "Korean market data"),
];
const USUAL_COOLDOWN: Duration = Duration::from_hours(2);

#[derive(Debug, Clone)]
pub struct Rule {
    pub id: String,
    pub label: String,
    pub is_enabled: bool,
    pub cooldown: Duration,
    /// Of warnings that are pushed.
    pub daily_cap: u32,
    pub timeout: Duration,
    pub(crate) kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoSuchRule {
    #[error("`{0}` is not a rule; `king-ai trade alert list` shows them")]
    Unknown(String),
    #[error(
        "the rule `{id}` needs a reader of {reads}, which is not built in; name your own reader's program in \
         alerts.programs.{id}.command"
    )]
    NeedsReader { id: &'static str, reads: &'static str },
}

impl Rule {
    pub fn alias(&self) -> Option<&'static str> {
        ALIASES.iter().find(|(id, _)| *id == self.id).map(|(_, alias)| *alias)
    }

    fn new(id: &str, label: &str, kind: Kind, daily_cap: u32, timeout: Duration) -> Self {
        let (id, label) = (id.to_owned(), one_line(label, 60));
        Self { id, label, is_enabled: true, cooldown: USUAL_COOLDOWN, daily_cap, timeout, kind }
    }

    fn of_program(name: &str, program: &Program, folder: &Path) -> Result<Self, &'static str> {
        let id = id_of(name);
        if id.is_empty() || !id.chars().all(|it| it.is_alphanumeric() || it == '_' || it == '-') {
            return Err("a rule's name has only letters, digits, `_` and `-`");
        }
        let (first, arguments) = program.command.split_first().ok_or("it needs a `command`")?;
        let path = if first.contains('/') { folder.join(expand(first)) } else { first.into() };
        let reader = Reader { program: path, arguments: arguments.to_vec(), folder: folder.to_owned() };
        let timeout = program.timeout_ms.map_or(Duration::from_mins(1), Number::millis);
        Ok(Self::new(&id, program.label.as_deref().unwrap_or(&id), Kind::Program(reader), 5, timeout))
    }
}

/// Every rule, as `alerts` sets it. An error has the key and the cause.
pub(super) fn rules(
    alerts: &Alerts,
    folder: &Path,
    warnings: &mut Vec<String>,
) -> Result<Vec<Rule>, (String, &'static str)> {
    let mut rules = vec![
        Rule::new("treasury", "Treasury stress", Kind::Treasury, 4, Duration::from_mins(1)),
        Rule::new("stocks", "Stock moves", Kind::Stocks, 3, Duration::from_mins(2)),
        Rule::new("panews", "PANews", Kind::Panews, 5, Duration::from_mins(2)),
    ];
    for (name, program) in &alerts.programs.0 {
        let at_key = |cause| (format!("alerts.programs.{name}"), cause);
        let rule = Rule::of_program(name, program, folder).map_err(at_key)?;
        if rules.iter().map(|it| it.id.as_str()).chain(Source::SERVICES).any(|id| id == rule.id) {
            return Err(at_key("this name is taken"));
        }
        rules.push(rule);
    }
    let enabled = alerts.enabled.iter().flatten().map(|name| (name.clone(), ())).collect();
    let mut resolve = |key: &str, names: &mut dyn Iterator<Item = &String>| {
        let faults = names.filter_map(|name| find(&rules, name).err());
        warnings.extend(faults.map(|fault| format!("alerts.{key}: {fault}")));
    };
    resolve("enabled", &mut alerts.enabled.iter().flatten());
    resolve("cooldowns", &mut alerts.cooldowns.0.keys());
    resolve("daily_caps", &mut alerts.daily_caps.0.keys());
    for rule in &mut rules {
        rule.is_enabled = alerts.enabled.is_none() || setting(&enabled, &rule.id).is_some();
        rule.cooldown = setting(&alerts.cooldowns.0, &rule.id).map_or(rule.cooldown, Number::seconds);
        rule.daily_cap = setting(&alerts.daily_caps.0, &rule.id).map_or(rule.daily_cap, |cap| cap.0);
        rule.timeout = alerts.tick_timeout_ms.map_or(rule.timeout, Number::millis);
    }
    Ok(rules)
}

pub(super) fn find<'a>(rules: &'a [Rule], name: &str) -> Result<&'a Rule, NoSuchRule> {
    let wanted = id_of(name);
    rules.iter().find(|rule| rule.id == wanted).ok_or_else(|| {
        match NEED_READERS.into_iter().find(|(id, _)| *id == wanted) {
            Some((id, reads)) => NoSuchRule::NeedsReader { id, reads },
            None => NoSuchRule::Unknown(name.to_owned()),
        }
    })
}

fn setting<T: Copy>(by_name: &BTreeMap<String, T>, id: &str) -> Option<T> {
    by_name.iter().find(|(name, _)| id_of(name) == id).map(|(_, value)| *value)
}

fn id_of(name: &str) -> String {
    let name = name.trim().to_lowercase();
    ALIASES.iter().find(|(_, alias)| *alias == name).map_or(name, |(id, _)| (*id).to_owned())
}
