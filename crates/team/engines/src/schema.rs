//! Checks structured replies, which no engine guarantees.

use std::fmt;
use std::sync::Arc;

use boon::{Compiler, SchemaIndex, Schemas, SchemeUrlLoader};
use kingsentry_protocol::StructuredReply;
use serde_json::{Deserializer, Value, json};

use crate::adapter::MAX_ARGUMENT_BYTES;
use crate::transcript::cut;

const LOCATION: &str = "urn:reply";
const MAX_COMPLAINT_CHARACTERS: usize = 2_000;

/// A JSON Schema that is known to be valid. It displays as compact JSON, and is cheap to clone.
#[derive(Clone)]
pub struct Schema {
    compiled: Arc<Compiled>,
    /// Its body is reply enough, whatever is wrong with the rest.
    essential: Option<Arc<StructuredReply>>,
}

struct Compiled {
    source: Value,
    schemas: Schemas,
    root: SchemaIndex,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadSchema {
    #[error("the reply schema is longer than {MAX_ARGUMENT_BYTES} bytes")]
    TooLong,
    #[error("the reply schema is not valid: {0}")]
    Invalid(String),
}

impl Schema {
    /// A `$ref` may point only into the schema itself.
    pub fn new(source: Value) -> Result<Self, BadSchema> {
        if source.to_string().len() > MAX_ARGUMENT_BYTES {
            return Err(BadSchema::TooLong);
        }
        let invalid = |error| BadSchema::Invalid(format!("{error:#}"));
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        // The default loader reads files.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        compiler.add_resource(LOCATION, source.clone()).map_err(invalid)?;
        let root = compiler.compile(LOCATION, &mut schemas).map_err(invalid)?;
        Ok(Self { compiled: Arc::new(Compiled { source, schemas, root }), essential: None })
    }

    /// A reply with text in its body field then stands, whatever is wrong with the rest of it.
    #[must_use]
    pub fn needing_only_body(self, contract: &StructuredReply) -> Self {
        Self { essential: Some(Arc::new(contract.clone())), ..self }
    }

    pub(crate) fn source(&self) -> &Value {
        &self.compiled.source
    }

    /// The engine's `structured` reply, or else its `text` as JSON, or what is wrong with it.
    pub(crate) fn check(&self, structured: Option<Value>, text: &str) -> Result<Value, String> {
        let parse =
            || serde_json::from_str(unfenced(text)).map_err(|error| format!("It is not JSON: {error}"));
        let reply = structured.map_or_else(parse, Ok)?;
        if let Some(StructuredReply { body_field: field, .. }) = self.essential.as_deref() {
            let has_text =
                reply.get(field).and_then(Value::as_str).is_some_and(|text| !text.trim().is_empty());
            return if has_text { Ok(reply) } else { Err(format!("It has no text under {field:?}.")) };
        }
        let verdict = self.compiled.schemas.validate(&reply, self.compiled.root);
        verdict.map_err(|error| cut(&error.to_string(), MAX_COMPLAINT_CHARACTERS))?;
        Ok(reply)
    }

    /// The body alone, from JSON that breaks off after it or from an answer in prose.
    pub(crate) fn salvage(&self, text: &str) -> Option<Value> {
        let contract = self.essential.as_ref()?;
        let (field, prose) = (&contract.body_field, contract.without_stray_data(text));
        let body: String = match text.split_once(&format!("\"{field}\"")) {
            Some((_, rest)) => {
                Deserializer::from_str(rest.trim_start().strip_prefix(':')?).into_iter().next()?.ok()?
            }
            None if prose.contains(['{', '}']) => return None,
            None => prose.to_owned(),
        };
        (!body.trim().is_empty()).then(|| json!({ field: body }))
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source().fmt(formatter)
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Schema({self})")
    }
}

fn unfenced(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|text| text.strip_suffix("```"));
    inside.map_or(text, |inside| inside.strip_prefix("json").unwrap_or(inside))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_checked_however_it_came() {
        let schema = Schema::new(json!({ "type": "object", "required": ["answer"] })).unwrap();
        assert_eq!(schema.check(None, "```json\n{\"answer\":1}\n```\n"), Ok(json!({ "answer": 1 })));
        assert!(schema.check(Some(json!({})), "{\"answer\":1}").unwrap_err().contains("answer"));
        assert!(schema.check(None, "Sure!").unwrap_err().starts_with("It is not JSON"));
    }

    #[test]
    fn an_essential_field_is_enough_and_is_saved_from_a_broken_reply() {
        let strict = Schema::new(json!({ "required": ["body", "cards"] })).unwrap();
        let lenient = strict.clone().needing_only_body(&StructuredReply {
            output_schema: strict.source().clone(),
            body_field: "body".into(),
            data_field: Some("cards".into()),
            data_is_best_effort: true,
        });
        let body = json!({ "body": "Hello." });
        assert_eq!(lenient.check(Some(body.clone()), ""), Ok(body.clone()));
        assert!(lenient.check(Some(json!({ "body": " ", "cards": [] })), "").is_err());
        for text in [r#"{"body": "Hello.", "cards": [{"#, "Hello.", "Hello.\n\nCards: {}"] {
            assert_eq!((lenient.salvage(text), strict.salvage(text)), (Some(body.clone()), None));
        }
        assert_eq!(lenient.salvage(r#"{"body": "Hel"#).or(lenient.salvage(r#"{"cards": ["#)), None);
    }

    #[test]
    fn a_schema_cannot_be_nonsense_or_read_a_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "{}").unwrap();
        for source in [json!({ "type": 5 }), json!({ "$ref": format!("file://{}", file.path().display()) })] {
            assert!(matches!(Schema::new(source), Err(BadSchema::Invalid(_))));
        }
    }
}
