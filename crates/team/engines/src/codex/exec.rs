//! `codex exec`: one turn, with the prompt on standard input.

use std::process::Command;
use std::{fs, io};

use kingsentry_protocol::Usage;
use serde_json::Value;

use super::decode::ExecDecoder;
use crate::Mode;
use crate::adapter::{Dialogue, MAX_ARGUMENT_BYTES, Request, Start};
use crate::role::with_instructions;
use crate::transcript::Transcript;

pub(super) struct Exec {
    are_instructions_in_flag: bool,
    decoder: ExecDecoder,
}

impl Exec {
    pub(super) fn launch(start: &Start<'_>, used: Usage, command: &mut Command) -> io::Result<Self> {
        let Start { launch, request: Request { prompt, untold }, .. } = start;
        // A JSON string is a TOML string too. A resumed session ignores the setting.
        let setting =
            untold.map(|instructions| format!("developer_instructions={}", Value::from(instructions)));
        let setting = setting.filter(|setting| start.resume.is_none() && setting.len() <= MAX_ARGUMENT_BYTES);
        command.args(setting.iter().flat_map(|setting| ["-c", setting]));

        command.args(["exec", "--json", "--skip-git-repo-check"]);
        if launch.mode == Mode::WithoutTools {
            command.args(["--sandbox", "read-only"]);
        } else {
            command.arg("--dangerously-bypass-approvals-and-sandbox");
        }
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
        Ok(Self { are_instructions_in_flag: setting.is_some(), decoder: ExecDecoder::after(used) })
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
        let untold = untold.filter(|_| !self.are_instructions_in_flag);
        transcript.news.input.push(with_instructions(untold, &prompt.text));
        Ok(())
    }

    fn hear(&mut self, line: &Value, transcript: &mut Transcript) {
        self.decoder.decode(line, transcript);
    }
}
