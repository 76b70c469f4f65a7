//! What a call would lose, as the dashboard, the team's chat and the terminal all show it.
//!
//! The hook makes a preview once, when it asks. All of its text is redacted.

use kingsentry_messages::{Language, Message};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// How many of a group's items an abridged preview has.
pub const ITEMS_SHOWN: usize = 5;
const LINES_SHOWN: usize = 4;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct CallPreview {
    /// The gravest first.
    pub groups: Vec<LossGroup>,
    /// The first few commands that the guard objects to, with their words resolved.
    pub steps: Vec<String>,
    /// Set if the command is too long to read at a glance.
    pub excerpt: Option<CommandExcerpt>,
    /// What "always allow" would cover, in plain words. Empty if it is not on offer.
    pub always_allow: Vec<Bilingual>,
    /// Whether items, lines or the whole command have been left out.
    pub is_abridged: bool,
}

/// Files of one kind, or else the harms that one rule objects to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LossGroup {
    pub title: Bilingual,
    pub rule: String,
    pub count: usize,
    /// The size of all its files. Null for harms that are not files.
    pub bytes: Option<u64>,
    /// How many of its items `undo` could not take back. Null if that is not known.
    pub beyond_undo: Option<usize>,
    /// The first few are as unlike each other as can be, so that a lone file shows among thousands.
    pub items: Vec<LostItem>,
}

/// A file, or else a harm in words.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct LostItem {
    pub path: Option<String>,
    pub effect: Option<Bilingual>,
    pub bytes: Option<u64>,
    pub is_beyond_undo: bool,
    pub lines: Option<LostLines>,
}

/// The work in a file that git does not have.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LostLines {
    pub count: usize,
    /// Each starts with `+` if the work added it, or `-` if the work removed it.
    pub first: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct CommandExcerpt {
    pub line_count: usize,
    /// The lines that the guard objects to, or else the first and the last.
    pub lines: Vec<NumberedLine>,
    /// Null in an abridged preview.
    pub command: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct NumberedLine {
    pub number: usize,
    pub text: String,
}

/// A sentence that is stored before its reader's language is known.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Bilingual {
    pub en: String,
    pub zh: String,
}

impl CallPreview {
    /// With every total, and small enough to list by the hundred.
    #[must_use]
    pub fn abridged(&self) -> Self {
        let mut short = self.clone();
        for group in &mut short.groups {
            group.items.truncate(ITEMS_SHOWN);
            for lines in group.items.iter_mut().filter_map(|item| item.lines.as_mut()) {
                lines.first.truncate(LINES_SHOWN);
            }
        }
        short.excerpt.iter_mut().for_each(|excerpt| excerpt.command = None);
        short.is_abridged |= short != *self;
        short
    }
}

impl Bilingual {
    pub fn get(&self, language: Language) -> &str {
        match language {
            Language::English => &self.en,
            Language::Chinese => &self.zh,
        }
    }
}

impl From<&Message> for Bilingual {
    fn from(message: &Message) -> Self {
        Self { en: message.render(Language::English), zh: message.render(Language::Chinese) }
    }
}
