//! Sentences that are sent or stored before their reader's language is known.

use std::collections::BTreeMap;
use std::fmt::Display;

use kingsentry_messages::{Language, Message};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The Chinese for the English sentences beside it, which scripts and models read. A sentence that is
/// not here is shown as it is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Translations(BTreeMap<String, String>);

impl Translations {
    /// Keeps the Chinese of `text`, and returns its English.
    pub fn add(&mut self, text: &(impl Display + ?Sized)) -> String {
        let [english, chinese] = Language::ALL.map(|language| language.display(text));
        if chinese != english {
            self.0.insert(english.clone(), chinese);
        }
        english
    }

    /// The reverse of [`add`](Self::add).
    pub fn message(&self, english: &str) -> Message {
        Message::in_each(|language| match language {
            Language::English => english.to_owned(),
            Language::Chinese => self.0.get(english).map_or(english, String::as_str).to_owned(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use kingsentry_messages::{Language, turn};

    use crate::{Failure, FailureCategory};

    #[test]
    fn a_stored_failure_is_english_to_a_script_and_chinese_to_its_reader() {
        let failure = Failure::new(FailureCategory::Unknown, &turn::mute()).advising([turn::retry()]);
        let mut stored = serde_json::to_value(failure).unwrap();
        assert_eq!(stored["actions"][0], "The session was reset. Try again.");
        let failure: Failure = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(Language::Chinese.display(&failure), "它没有回复就结束了本轮。");

        // As 0.2.0 stored it.
        stored.as_object_mut().unwrap().remove("zh");
        let failure: Failure = serde_json::from_value(stored).unwrap();
        assert_eq!(Language::Chinese.display(&failure), "It ended its turn without a reply.");
    }
}
