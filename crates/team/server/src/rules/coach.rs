//! The IELTS coach: its persona, and the shape of its replies.

use kingsentry_protocol::{Agent, AgentId, Role, StructuredReply};
use serde_json::{Map, Value, json};

use super::starters;
use crate::error::Result;

pub(crate) const AGENT: &str = "ielts-tutor";
pub(crate) const CONVERSATION: &str = "ielts-study";
pub(crate) const TITLE: &str = "IELTS Study";

const BODY: &str = "replyMarkdown";
const DATA: &str = "wordCards";

pub(crate) fn agent() -> Result<Agent> {
    let reply = StructuredReply {
        output_schema: schema(),
        body_field: BODY.to_owned(),
        data_field: Some(DATA.to_owned()),
        data_is_best_effort: true,
    };
    let agent = starters::agent(AGENT, "IELTS Coach", Role::Builder, include_str!("coach.md"))?;
    Ok(Agent { structured_reply: Some(reply), ..agent })
}

/// Such a team has no business in the person's project, and should not wait for those who work there.
pub(crate) fn is_alone<'a>(team: impl IntoIterator<Item = &'a AgentId>) -> bool {
    team.into_iter().map(AgentId::as_str).eq([AGENT])
}

/// The body is first, so that it is whole even in a reply that breaks off.
fn schema() -> Value {
    let clause = object([
        ("type", text("main, coordinate, subordinate, relative or noun")),
        ("text", text("The clause, as in the reply")),
        ("core", text("Its subject and verb, as a short unbroken part of it")),
        ("phrases", list(&text("Two to four words of the clause, outside its core"))),
    ]);
    let sentence = object([("text", text("The sentence, as in the reply")), ("clauses", list(&clause))]);
    let card = object([
        ("token", text("The word, as in the reply")),
        ("lemma", text("Its dictionary form")),
        ("meaningZh", text("Its meaning here, briefly, in Simplified Chinese")),
        ("partOfSpeech", text("In Simplified Chinese, such as 名词")),
        ("phonetic", text("British IPA, between slashes")),
        ("syllables", list(&text("One syllable of its spelling"))),
        ("roots", text("Its roots and affixes, explained in Simplified Chinese, or empty")),
    ]);
    let annotations = object([("sentences", list(&sentence)), ("cards", list(&card))]);
    object([(BODY, text("All that the learner reads")), (DATA, annotations)])
}

/// Codex's provider takes a schema only if every field is required and no other is allowed.
fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    let required: Vec<_> = fields.iter().map(|(name, _)| *name).collect();
    let properties: Map<_, _> = fields.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn list(items: &Value) -> Value {
    json!({ "type": "array", "items": items })
}

fn text(description: &str) -> Value {
    json!({ "type": "string", "description": description })
}
