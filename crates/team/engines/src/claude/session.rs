//! Claude Code's input: one line a turn.

use std::io;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::decode::Decoder;
use crate::adapter::{Dialogue, Request};
use crate::transcript::Transcript;
use crate::{Prompt, inert};

pub(super) struct Stream {
    directory: PathBuf,
    /// A schema is fixed at launch, so a turn that has one gets a process of its own.
    has_schema: bool,
    decoder: Decoder,
}

impl Stream {
    pub(super) fn new(directory: PathBuf, has_schema: bool) -> Self {
        Self { directory, has_schema, decoder: Decoder::default() }
    }
}

impl Dialogue for Stream {
    fn is_persistent(&self) -> bool {
        !self.has_schema
    }

    fn can_take(&self, prompt: &Prompt) -> bool {
        prompt.schema.is_none()
    }

    fn ask(&mut self, Request { prompt, .. }: Request<'_>, transcript: &mut Transcript) -> io::Result<()> {
        let mut content = Vec::new();
        for image in &prompt.images {
            let source = json!({ "type": "base64", "media_type": image.mime, "data": image.base64()? });
            content.push(json!({ "type": "image", "source": source }));
        }
        content.push(
            json!({ "type": "text", "text": inert::without_command_or_files(&prompt.text, &self.directory) }),
        );
        self.decoder = Decoder::default();
        transcript.send(&json!({ "type": "user", "message": { "role": "user", "content": content } }));
        Ok(())
    }

    fn hear(&mut self, line: &Value, transcript: &mut Transcript) {
        self.decoder.decode(line, transcript);
    }
}
