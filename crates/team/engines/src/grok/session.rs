//! Grok's sessions. It prints an id only when a turn is over, so we choose the id.

use std::process::Command;
use std::{fs, io};

use kingsentry_hosts::Host;
use kingsentry_messages::turn as say;
use kingsentry_protocol::FailureCategory;
use serde_json::Value;
use uuid::Uuid;

use super::decode::{decode, fault};
use crate::Environment;
use crate::adapter::{Dialogue, Request};
use crate::failure::Fault;
use crate::transcript::Transcript;

pub(super) struct Headless {
    /// Until the engine has made the session.
    unannounced_id: Option<String>,
    has_session: bool,
}

impl Headless {
    pub(super) fn open(
        resume: Option<&str>,
        environment: &Environment,
        command: &mut Command,
    ) -> Result<Self, Fault> {
        let Some(id) = resume else {
            let id = Uuid::new_v4().to_string();
            command.args(["--session-id", &id]);
            return Ok(Self { unannounced_id: Some(id), has_session: false });
        };
        // For an id that it does not have, it would ask xAI, and take its time.
        let directories = fs::read_dir(Host::Grok.folder(&environment.home()).join("sessions"));
        if !directories.into_iter().flatten().flatten().any(|directory| directory.path().join(id).is_dir()) {
            return Err(Fault::new(FailureCategory::Session, &say::no_session(id)));
        }
        command.args(["--resume", id]);
        Ok(Self { unannounced_id: None, has_session: false })
    }
}

impl Dialogue for Headless {
    fn is_persistent(&self) -> bool {
        false
    }

    /// The prompt went in a file.
    fn ask(&mut self, _request: Request<'_>, _transcript: &mut Transcript) -> io::Result<()> {
        Ok(())
    }

    fn hear(&mut self, line: &Value, transcript: &mut Transcript) {
        if line["type"] == "error" {
            return transcript.fail(fault(line, self.has_session));
        }
        self.has_session = true;
        if let Some(id) = self.unannounced_id.take() {
            transcript.session(&id);
        }
        decode(line, transcript);
    }
}
