//! Our entries among the hooks of a JSON settings file.

use kingsentry_messages::hooks as say;
use serde_json::{Value, json};

use super::{ASYNC_FLAG, Dialect, group, groups};
use crate::config::jsonc::Document;
use crate::config::jsonc::Step::{self, Index, Key};
use crate::{Fault, Host, Installed};

const HOOKS: &str = "hooks";
const ENTANGLED: Fault =
    Fault::Unsupported("the guard's hooks are entangled with other settings; remove them by hand");

/// One handler, and where it is.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) event: &'a str,
    pub(crate) group_index: usize,
    pub(crate) index: usize,
    pub(crate) group: &'a Value,
    pub(crate) handler: &'a Value,
}

impl<'a> Entry<'a> {
    pub(crate) fn command(&self) -> &'a str {
        self.handler.get("command").and_then(Value::as_str).unwrap_or_default()
    }

    /// The Python ClawSentry also has a program that is called `clawsentry-harness`.
    pub(crate) fn is_ours(&self, host: Host) -> bool {
        let marker = host.marker();
        self.command().contains(&marker) || self.command().contains(&marker.replacen(' ', "-", 1))
    }

    fn path(&self) -> [Step<'a>; 5] {
        [Key(HOOKS), Key(self.event), Index(self.group_index), Key(HOOKS), Index(self.index)]
    }

    /// Whether it does all that `wanted` does. Any further key could narrow or detach it.
    fn is_as_strong_as(&self, wanted: &Value) -> bool {
        let matches_all = self.group.get("matcher").is_none_or(|matcher| matcher == "" || matcher == "*");
        let is_harmless = |key: &String| {
            wanted.get(key).is_some() || ["onFailure", "statusMessage", "description"].contains(&key.as_str())
        };
        matches_all
            && ["type", "timeout"].iter().all(|key| self.handler.get(key) == wanted.get(key))
            && self.handler.as_object().is_some_and(|handler| handler.keys().all(is_harmless))
            && !self.command().contains(ASYNC_FLAG)
    }

    fn flaw(&self) -> Option<&'static str> {
        let is_wrong = |value: &Value, key, is_right: fn(&Value) -> bool| {
            value.get(key).is_some_and(|member| !member.is_null() && !is_right(member))
        };
        let flaws = [
            (!self.handler.get("type").is_some_and(Value::is_string), "a hook has no `type`"),
            (is_wrong(self.handler, "command", Value::is_string), "a hook's `command` is not a string"),
            (is_wrong(self.handler, "timeout", Value::is_u64), "a hook's `timeout` is not a whole number"),
            (is_wrong(self.group, "matcher", Value::is_string), "a hook's `matcher` is not a string"),
        ];
        flaws.into_iter().find_map(|(is_there, flaw)| is_there.then_some(flaw))
    }
}

pub(crate) fn entries(settings: &Value) -> impl Iterator<Item = Entry<'_>> {
    fn items(list: Option<&Value>) -> impl Iterator<Item = (usize, &Value)> {
        list.and_then(Value::as_array).into_iter().flatten().enumerate()
    }
    settings.get(HOOKS).and_then(Value::as_object).into_iter().flatten().flat_map(|(event, groups)| {
        items(Some(groups)).flat_map(move |(group_index, group)| {
            let handlers = items(group.get(HOOKS));
            handlers.map(move |(index, handler)| Entry { event, group_index, index, group, handler })
        })
    })
}

pub(crate) fn install(dialect: &Dialect, text: Option<&str>, command: &str) -> Result<String, Fault> {
    let wanted = dialect.handlers(command);
    let new_file = || Document::new_file(&json!({ HOOKS: groups(&wanted) }));
    let Some(text) = text else { return Ok(new_file()) };

    let settings = Document::parse(text)?.value();
    let ours: Vec<_> = entries(&settings).filter(|entry| entry.is_ours(dialect.host)).collect();
    let is_there = |(event, handler): &(&str, Value)| {
        ours.iter().any(|entry| entry.event == *event && *entry.group == group(handler))
    };
    if ours.len() == wanted.len() && wanted.iter().all(is_there) {
        return Ok(text.to_owned());
    }
    let Some(mut edited) = uninstall(dialect.host, text)? else { return Ok(new_file()) };
    for (event, handler) in &wanted {
        edited = with_group(&Document::parse(&edited)?, event, &group(handler))?;
    }
    check(dialect.host, &settings, &edited)?;
    Ok(edited)
}

fn with_group(document: &Document<'_>, event: &str, group: &Value) -> Result<String, Fault> {
    let list = [Key(HOOKS), Key(event)];
    match document.value().get(HOOKS) {
        None => document.with(&[], Some(HOOKS), &json!({ event: [group] })),
        Some(Value::Object(events)) => match events.get(event) {
            None => document.with(&[Key(HOOKS)], Some(event), &json!([group])),
            Some(Value::Array(_)) => document.with(&list, None, group),
            Some(_) => Err(document.fault(&list, &format!("`{event}` must be a list"))),
        },
        Some(_) => Err(document.fault(&[Key(HOOKS)], "`hooks` must be an object")),
    }
}

pub(crate) fn uninstall(host: Host, text: &str) -> Result<Option<String>, Fault> {
    let original = Document::parse(text)?.value();
    let mut text = text.to_owned();
    loop {
        let document = Document::parse(&text).map_err(|_| ENTANGLED)?;
        let settings = document.value();
        let Some(entry) = entries(&settings).filter(|entry| entry.is_ours(host)).last() else { break };
        let is_alone = entry.group.get(HOOKS).and_then(Value::as_array).is_some_and(|all| all.len() == 1);
        let path @ [hooks, event, group, ..] = entry.path();
        let rest = if is_alone { document.without(&[hooks, event, group]) } else { document.without(&path) };
        let Some(rest) = rest? else { return Ok(None) };
        text = rest;
    }
    check(host, &original, &text)?;
    Ok(Some(text))
}

/// Refuses an edit after which anything but our entries means something else.
fn check(host: Host, original: &Value, edited: &str) -> Result<(), Fault> {
    fn theirs(host: Host, settings: &Value) -> impl PartialEq {
        let others = settings.as_object().into_iter().flatten().filter(|(key, _)| *key != HOOKS);
        let hooks = entries(settings).filter(|entry| !entry.is_ours(host));
        let hooks = hooks.map(|entry| (entry.event, entry.group.get("matcher"), entry.handler));
        (others.collect::<Vec<_>>(), hooks.collect::<Vec<_>>())
    }
    let edited = Document::parse(edited).map_err(|_| ENTANGLED)?.value();
    if theirs(host, original) == theirs(host, &edited) { Ok(()) } else { Err(ENTANGLED) }
}

pub(crate) fn inspect(dialect: &Dialect, text: &str) -> Result<Installed, Fault> {
    let document = Document::parse(text)?;
    let settings = document.value();
    let ours: Vec<_> = entries(&settings).filter(|entry| entry.is_ours(dialect.host)).collect();
    let covering = |event: &str, wanted: &Value| {
        let mut hooks = ours.iter().filter(|entry| entry.event == event);
        hooks.find(|entry| !dialect.is_gate(event) || entry.is_as_strong_as(wanted))
    };
    let wanted = dialect.handlers("");
    let gaps = wanted.iter().filter(|(event, handler)| covering(event, handler).is_none());

    let flaws = entries(&settings).filter(|_| dialect.is_all_or_nothing);
    let flaws = flaws.filter_map(|entry| Some(document.fault(&entry.path(), entry.flaw()?)));
    let faults = Document::rejection(text, dialect.leniency).into_iter().chain(flaws);
    let title = dialect.host.profile().title;
    Ok(Installed {
        commands: ours.iter().map(|entry| entry.command().to_owned()).collect(),
        tool_gate: ours
            .iter()
            .find(|entry| entry.event == dialect.gates.tool)
            .map(|gate| gate.command().into()),
        gaps: gaps.map(|(event, _)| *event).collect(),
        obstacles: faults.map(|fault| say::rejects_file(title, fault.to_string())).collect(),
    })
}
