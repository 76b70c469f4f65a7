use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use crate::{Language, call};

/// Something to say, in no language yet. [`fmt::Display`] gives it in English, except under
/// [`Language::display`].
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Message {
    id: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    arguments: Vec<Argument>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Argument {
    /// The same in every language: a name, a path, a number.
    Text(String),
    Message(Message),
}

impl Message {
    pub(crate) fn new(id: impl Into<Cow<'static, str>>, arguments: Vec<Argument>) -> Self {
        Self { id: id.into(), arguments }
    }

    /// What `text` displays, such as an error with the messages inside it.
    pub fn of(text: &(impl fmt::Display + ?Sized)) -> Self {
        Self::in_each(|language| language.display(text))
    }

    /// For text that is already in words.
    pub fn in_each(text: impl Fn(Language) -> String) -> Self {
        let [english, chinese] = Language::ALL.map(text);
        if english == chinese { call::verbatim(english) } else { call::translated(english, chinese) }
    }

    /// `family.name`
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn arguments(&self) -> &[Argument] {
        &self.arguments
    }

    pub fn render(&self, language: Language) -> String {
        self.try_render(language).unwrap_or_else(|| self.id.to_string())
    }

    /// `None` for a stored message that this release does not have.
    pub fn try_render(&self, language: Language) -> Option<String> {
        let arguments = self.arguments.iter().map(|argument| match argument {
            Argument::Text(text) => Some(text.clone()),
            Argument::Message(message) => message.try_render(language),
        });
        crate::text_of(&self.id, &arguments.collect::<Option<Vec<_>>>()?, language)
    }

    /// For `#[serde(serialize_with)]`, where scripts read the sentence and not its id.
    pub fn serialize_in_english<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }

    /// Changes each text that came from outside, as redaction must.
    pub fn edit_texts(&mut self, edit: &mut impl FnMut(&mut String)) {
        for argument in &mut self.arguments {
            match argument {
                Argument::Text(text) => edit(text),
                Argument::Message(message) => message.edit_texts(edit),
            }
        }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.render(Language::displayed()))
    }
}

impl std::error::Error for Message {}

impl From<Message> for Argument {
    fn from(message: Message) -> Self {
        Self::Message(message)
    }
}

impl<T: fmt::Display + ?Sized> From<&T> for Argument {
    fn from(text: &T) -> Self {
        let [english, chinese] = Language::ALL.map(|language| language.display(text));
        if english == chinese { Self::Text(english) } else { call::translated(english, chinese).into() }
    }
}

macro_rules! as_text {
    ($($type:ty),*) => {$(
        impl From<$type> for Argument {
            fn from(value: $type) -> Self {
                Self::Text(value.to_string())
            }
        }
    )*};
}

as_text!(String, Cow<'_, str>, std::path::Display<'_>, usize, u64, u32, u16, i64);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{call, samples};

    /// Four English words in a row, outside code, are a sentence and no name.
    fn has_english_sentence(text: &str) -> bool {
        let prose = text.split('`').step_by(2).flat_map(|prose| prose.split(|it: char| !it.is_ascii()));
        let is_word =
            |word: &str| word.trim_end_matches([',', ';', '.']).bytes().all(|it| it.is_ascii_lowercase());
        prose
            .map(|run| run.split_whitespace().collect::<Vec<_>>())
            .any(|words| words.windows(4).any(|four| four.iter().copied().all(is_word)))
    }

    #[test]
    fn every_message_is_in_both_languages() {
        assert!(
            has_english_sentence("已拒绝：the file is gone。")
                && !has_english_sentence("请运行 `git stash list all`")
        );
        // These only pass their arguments on.
        let carriers = [call::verbatim(""), call::translated("", "")];
        let mut faults = Vec::new();
        for sample in samples().filter(|sample| carriers.iter().all(|carrier| carrier.id != sample.id)) {
            let marks: Vec<_> = (0..sample.arguments.len()).map(|place| format!("<{place}>")).collect();
            let message = Message::new(sample.id, marks.iter().map(Argument::from).collect());
            let [english, chinese] = Language::ALL.map(|language| message.try_render(language).unwrap());
            let shows_all = |text: &str| marks.iter().all(|mark| text.contains(mark));
            let has_words = english.contains(|it: char| it.is_ascii_alphabetic());
            let is_translated = !(has_words && chinese.is_ascii() || has_english_sentence(&chinese));
            if !(shows_all(&english) && shows_all(&chinese) && is_translated) {
                faults.push(format!("{}: {chinese}", message.id));
            }
        }
        assert!(faults.is_empty(), "{faults:#?}");
    }

    #[test]
    fn a_message_inside_an_error_follows_the_reader_and_is_english_afterwards() {
        let error = std::io::Error::other(call::cannot_be_judged("x"));
        assert_eq!(Language::Chinese.display(&error), "无法判断：x");
        assert_eq!(Message::of(&error).render(Language::Chinese), "无法判断：x");
        assert!(error.to_string().is_ascii());
    }

    #[test]
    fn a_stored_message_reads_the_same_or_is_known_to_be_foreign() {
        let message = call::cannot_be_judged(call::verbatim("{a}"));
        let stored: Message = serde_json::from_str(&serde_json::to_string(&message).unwrap()).unwrap();
        assert_eq!(stored.render(Language::Chinese), "无法判断：{a}");
        let foreign: Message = serde_json::from_str(r#"{"id": "call.verbatim"}"#).unwrap();
        assert_eq!(foreign.try_render(Language::English), None);
    }
}
