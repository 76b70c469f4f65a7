//! `codex exec`: one turn, with the prompt on standard input.

use std::process::Command;
use std::{fs, io};

use kingsentry_protocol::Usage;
use serde_json::Value;

use super::decode::ExecDecoder;
use super::sandbox;
use crate::adapter::{Dialogue, Request, Start};
use crate::role::with_instructions;
use crate::transcript::Transcript;

pub(super) struct Exec {
    decoder: ExecDecoder,
}

impl Exec {
    pub(super) fn launch(start: &Start<'_>, used: Usage, command: &mut Command) -> io::Result<Self> {
        let Start { launch, request: Request { prompt, .. }, .. } = start;
        // A JSON string, or a list of them, is TOML too.
        for (key, value) in sandbox::settings(launch) {
            command.arg("-c").arg(format!("{key}={value}"));
        }
        command.args(["exec", "--json", "--skip-git-repo-check"]);
        command.args(launch.model().map(|model| format!("--model={model}")));
        if let Some(schema) = &prompt.schema {
            let file = start.folder.join("schema.json");
            fs::write(&file, schema.to_string())?;
            command.arg("--output-schema").arg(file);
        }
        command.args(start.resume.into_iter().flat_map(|id| ["resume", id])).arg("-");
        for image in &prompt.images {
            command.arg("--image").arg(&image.path);
        }
        Ok(Self { decoder: ExecDecoder::after(used) })
    }
}

impl Dialogue for Exec {
    fn is_persistent(&self) -> bool {
        false
    }

    fn ask(
        &mut self,
        Request { prompt, untold }: Request<'_>,
        transcript: &mut Transcript,
    ) -> io::Result<()> {
        // A setting could carry the instructions, but other users can read a process's arguments.
        transcript.news.input.push(with_instructions(untold, &prompt.text));
        Ok(())
    }

    fn hear(&mut self, line: &Value, transcript: &mut Transcript) {
        self.decoder.decode(line, transcript);
    }
}
