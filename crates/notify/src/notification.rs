//! What a person is told, and how it becomes text that is safe to send.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use kingsentry_files::terminal::escape_line;
use kingsentry_messages::{Language, Message};
use kingsentry_scan::redact;
use serde::{Deserialize, Serialize};

use crate::Push;
use crate::clock::local;

const MAX_LINES: usize = 40;
pub(crate) const MAX_LINE_CHARACTERS: usize = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Approval,
    Denial,
    Loss,
    Failure,
    Finished,
    Summary,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notification {
    pub(crate) kind: Kind,
    title: Text,
    lines: Vec<Text>,
    /// When it happened, if not just now.
    time: Option<Timestamp>,
    /// The program's id for the request that it tells of. A request is told of once, and gets buttons.
    pub request: Option<String>,
    /// It leaves out some of what an approval would admit, so it gets no button for that.
    pub(crate) is_abridged: bool,
}

/// One line in both languages, since each destination has its own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    english: String,
    chinese: String,
}

impl Kind {
    pub(crate) const ALL: [Self; 6] =
        [Self::Approval, Self::Denial, Self::Loss, Self::Failure, Self::Finished, Self::Summary];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Approval => "approval",
            Self::Denial => "denial",
            Self::Loss => "loss",
            Self::Failure => "failure",
            Self::Finished => "finished",
            Self::Summary => "summary",
        }
    }

    pub(crate) fn list(kinds: &[Self]) -> String {
        kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", ")
    }
}

impl Text {
    pub fn in_each(render: impl Fn(Language) -> String) -> Self {
        Self { english: render(Language::English), chinese: render(Language::Chinese) }
    }

    pub(crate) fn get(&self, language: Language) -> &str {
        match language {
            Language::English => &self.english,
            Language::Chinese => &self.chinese,
        }
    }
}

impl From<Message> for Text {
    fn from(message: Message) -> Self {
        Self::in_each(|language| message.render(language))
    }
}

impl Notification {
    pub fn new(kind: Kind, title: impl Into<Text>) -> Self {
        Self { kind, title: title.into(), lines: Vec::new(), time: None, request: None, is_abridged: false }
    }

    #[must_use]
    pub fn line(mut self, line: impl Into<Text>) -> Self {
        self.lines.push(line.into());
        self
    }

    /// Says where it happened, right under the title.
    #[must_use]
    pub fn place(mut self, place: impl Into<Text>) -> Self {
        self.lines.insert(0, place.into());
        self
    }

    #[must_use]
    pub fn at(self, time: Timestamp) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Its text ends with its time, since it can arrive late.
    pub(crate) fn to_push(&self, program: &str, language: Language, now: Timestamp) -> Push {
        let title = format!("[{program}] {}", one_line(self.title.get(language)));
        let mut lines = vec![title.clone()];
        lines.extend(self.lines.iter().take(MAX_LINES).map(|line| one_line(line.get(language))));
        lines.extend((self.lines.len() > MAX_LINES).then(|| "…".to_owned()));
        lines.push(local(self.time.unwrap_or(now), &TimeZone::system()));
        let text = without_mentions(&lines.join("\n"));
        Push { queued_at: now, kind: Some(self.kind), title, text, ..Push::default() }
    }
}

/// Without secrets, short, and on one line, so that a file's name cannot pass for a line of ours.
pub(crate) fn one_line(text: &str) -> String {
    let mut line = escape_line(redact(text).trim());
    if let Some((end, _)) = line.char_indices().nth(MAX_LINE_CHARACTERS) {
        line.replace_range(end.., "…");
    }
    line
}

/// Telegram, and chats that take Slack's format, find `@name` even in plain text. A word joiner hides it.
fn without_mentions(text: &str) -> String {
    text.replace('@', "@\u{2060}")
}

#[cfg(test)]
mod tests {
    use kingsentry_messages::call::verbatim;
    use kingsentry_messages::notify as say;

    use super::*;

    #[test]
    fn a_strangers_text_stays_one_line_without_secrets_or_mentions() {
        let key = kingsentry_testkit::with_secrets("ghp_{RANDOM36}");
        let notification = Notification::new(Kind::Denial, say::call_denied())
            .line(verbatim(format!("a\n[King AI] Forged\u{202e} @all {key}")))
            .line(verbatim("长".repeat(5000)));
        let text = notification.to_push("ClawSentry", Language::Chinese, Timestamp::now()).text;
        let [title, forged, long, _time] = text.lines().collect::<Vec<_>>().try_into().unwrap();
        assert_eq!((title, long.chars().count()), ("[ClawSentry] 有调用被禁止", MAX_LINE_CHARACTERS + 1));
        assert!(["@all", "\u{202e}", &key].iter().all(|part| !forged.contains(part)), "{forged}");
    }
}
