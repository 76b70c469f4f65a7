//! An agent's settings.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::AgentId;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Agent {
    pub id: AgentId,
    pub name: String,
    pub role: Role,
    /// Its persona: what it is for and how it works.
    #[serde(default)]
    pub instructions: String,
    /// Without one, the computer's default.
    pub engine: Option<Engine>,
    pub model: Option<String>,
    /// The small model, for triage.
    pub fast_model: Option<String>,
    /// Only Grok takes it.
    pub reasoning_effort: Option<String>,
    pub structured_reply: Option<StructuredReply>,
    /// Tokens a day, in UTC. Without one, the computer's.
    pub token_budget: Option<u64>,
    /// How many conversations it works in at once. Without one, four.
    pub max_conversations: Option<u32>,
    /// Takes its turns, with that engine's own model, while its engine is rate-limited, out of quota or down.
    pub fallback_engine: Option<Engine>,
    /// It takes no turns. Its messages wait.
    #[serde(default)]
    pub disabled: bool,
    /// Goes up with each save. Send back the one that was edited, or 0 for a new agent, and a save that
    /// would undo someone else's gets 409. Without one, nothing is checked.
    pub revision: Option<u64>,
}

impl Agent {
    const DEFAULT_MAX_CONVERSATIONS: u32 = 4;

    pub fn conversation_limit(&self) -> u32 {
        self.max_conversations.unwrap_or(Self::DEFAULT_MAX_CONVERSATIONS)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Planner,
    /// A developer.
    Builder,
    Reviewer,
    Tester,
    Ops,
    Researcher,
    DocWriter,
    Summarizer,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Planner => "planner",
            Self::Builder => "builder",
            Self::Reviewer => "reviewer",
            Self::Tester => "tester",
            Self::Ops => "ops",
            Self::Researcher => "researcher",
            Self::DocWriter => "doc-writer",
            Self::Summarizer => "summarizer",
        }
    }
}

/// A coding CLI.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Grok,
    Claude,
    Codex,
    Kimi,
    Copilot,
    #[serde(rename = "opencode")]
    OpenCode,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{}` is not an engine; choose one of {}", .0, Engine::ALL.map(Engine::name).join(", "))]
pub struct UnknownEngine(String);

impl Engine {
    /// In the order in which a computer picks its default.
    pub const ALL: [Self; 6] =
        [Self::Grok, Self::Claude, Self::Codex, Self::Kimi, Self::Copilot, Self::OpenCode];

    /// Also the name of its program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Grok => "grok",
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Kimi => "kimi",
            Self::Copilot => "copilot",
            Self::OpenCode => "opencode",
        }
    }
}

impl FromStr for Engine {
    type Err = UnknownEngine;

    fn from_str(name: &str) -> Result<Self, UnknownEngine> {
        let known = Self::ALL.into_iter().find(|engine| engine.name().eq_ignore_ascii_case(name.trim()));
        known.ok_or_else(|| UnknownEngine(name.to_owned()))
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// The agent answers with a JSON object. The computer validates it, and finishes the turn with one
/// field as the text and another as the data. The server drops such a turn's text deltas, so the
/// JSON never shows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct StructuredReply {
    /// A JSON Schema for the whole object.
    pub output_schema: Value,
    pub body_field: String,
    pub data_field: Option<String>,
    /// A reply with a body stands even if its data is missing or does not fit the schema.
    #[serde(default)]
    pub data_is_best_effort: bool,
}

impl StructuredReply {
    /// Up to where a model went on to write best-effort data into the body, as in `WordCards: {…}`.
    pub fn without_stray_data<'a>(&self, body: &'a str) -> &'a str {
        let Some(field) = self.data_field.as_ref().filter(|_| self.data_is_best_effort) else { return body };
        let is_mark = |character: char| character.is_whitespace() || "\"':>*`#{".contains(character);
        let lower = body.to_ascii_lowercase();
        let label = lower.match_indices(&field.to_ascii_lowercase()).find(|(start, name)| {
            let rest = lower.split_at(start + name.len()).1;
            let rest = rest.trim_start_matches(|character| is_mark(character) && character != '{');
            rest.trim_start_matches("json").trim_start().starts_with('{')
        });
        label.map_or(body, |(start, _)| body.split_at(start).0.trim_end_matches(is_mark))
    }
}

/// The agent's memory file. The agent edits it in its home, and a person in the page.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Memory {
    /// Goes up with each change. A computer rewrites the file only for a revision that is new to it.
    pub revision: u64,
    pub text: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_that_strayed_into_the_body_is_cut_off() {
        let contract = StructuredReply {
            output_schema: Value::Null,
            body_field: "reply".into(),
            data_field: Some("wordCards".into()),
            data_is_best_effort: true,
        };
        let body = "好！WordCards are {fun}.";
        for stray in
            ["", "\n\nWordCards: {\"cards\":[]}", "\n**wordcards:**\n```json\n{}\n```", " {\"wordCards\": {"]
        {
            assert_eq!(contract.without_stray_data(&format!("{body}{stray}")), body);
        }
        let strict = StructuredReply { data_is_best_effort: false, ..contract };
        assert_eq!(strict.without_stray_data("wordCards: {}"), "wordCards: {}");
    }
}
