//! Reads engines' lines leniently: a member that is missing, or of another type, is empty.

use serde_json::Value;

/// Each method takes a JSON pointer.
pub(crate) trait Lenient {
    fn at(&self, pointer: &str) -> &Value;

    fn text(&self, pointer: &str) -> &str {
        self.at(pointer).as_str().unwrap_or_default()
    }

    fn number(&self, pointer: &str) -> u64 {
        self.at(pointer).as_u64().unwrap_or_default()
    }

    fn is(&self, pointer: &str) -> bool {
        self.at(pointer).as_bool().unwrap_or_default()
    }

    fn has(&self, pointer: &str) -> bool {
        !self.at(pointer).is_null()
    }

    fn list(&self, pointer: &str) -> &[Value] {
        self.at(pointer).as_array().map_or(&[], Vec::as_slice)
    }

    /// The text at `inner` in each item of a list, a line each.
    fn lines(&self, pointer: &str, inner: &str) -> String {
        let texts = self.list(pointer).iter().map(|item| item.text(inner));
        texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

impl Lenient for Value {
    fn at(&self, pointer: &str) -> &Value {
        self.pointer(pointer).unwrap_or(&Value::Null)
    }
}
