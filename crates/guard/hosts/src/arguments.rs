//! A tool's arguments, read with errors that the model can act on.

use serde_json::Value;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ArgumentError {
    #[error("its arguments are not an object")]
    NotAnObject,
    #[error("its `{0}` argument is missing")]
    Missing(&'static str),
    #[error("its `{0}` argument is not a string")]
    NotText(&'static str),
    #[error("its patch names no file")]
    NoFileInPatch,
}

#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a>(pub(crate) &'a Value);

impl<'a> Arguments<'a> {
    /// A `null` counts as left out.
    pub(crate) fn get(self, name: &str) -> Result<Option<&'a Value>, ArgumentError> {
        let object = self.0.as_object().ok_or(ArgumentError::NotAnObject)?;
        Ok(object.get(name).filter(|value| !value.is_null()))
    }

    pub(crate) fn optional(self, name: &'static str) -> Result<Option<&'a str>, ArgumentError> {
        self.get(name)?.map(|value| value.as_str().ok_or(ArgumentError::NotText(name))).transpose()
    }

    pub(crate) fn required(self, name: &'static str) -> Result<String, ArgumentError> {
        self.optional(name)?.map(str::to_owned).ok_or(ArgumentError::Missing(name))
    }
}
