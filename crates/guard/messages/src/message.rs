use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use crate::Language;

/// Something to say, in no language yet. [`fmt::Display`] gives it in English.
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
        formatter.pad(&self.render(Language::English))
    }
}

impl From<Message> for Argument {
    fn from(message: Message) -> Self {
        Self::Message(message)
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

as_text!(String, &String, &str, Cow<'_, str>, std::path::Display<'_>, usize, u64);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{call, samples};

    #[test]
    fn every_message_is_in_both_languages() {
        for message in samples().filter(|message| message.id != call::verbatim("").id) {
            let [english, chinese] = [Language::English, Language::Chinese].map(|it| message.try_render(it));
            assert!(english.is_some() && english != chinese, "{}", message.id);
            assert!(chinese.is_some_and(|text| !text.is_ascii()), "{}", message.id);
        }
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
