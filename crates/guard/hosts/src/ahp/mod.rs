//! a3s-code, and any other program that speaks AHP. It calls the guard itself, so it has no hooks
//! to install, and its answers travel as JSON-RPC.

mod decode;
mod tools;

use std::time::Duration;

use kingsentry_judge::Footprint;
use serde_json::Value;

use crate::discover::Program;
use crate::host::Adapter;
use crate::payload::Object;
use crate::{Capabilities, Event, Host, Places, Profile, Reply};

static ANY: Profile = profile(true);
/// Its version 3.1.0 takes `modify` for a yes, and runs the command that it had.
static SDK: Profile = profile(false);

const fn profile(rewrites: bool) -> Profile {
    Profile {
        framework: "a3s-code",
        title: "a3s-code",
        install_command: "pip install a3s-code==3.1.0",
        capabilities: Capabilities {
            rewrites,
            asks: false,
            resends_refused_prompts: false,
            hook_timeout: Duration::from_secs(10),
        },
        footprint: Footprint { folder: ".a3s", ..Footprint::NONE },
        config_file: "",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum AhpClient {
    /// One that is taken to do as the protocol says.
    Any,
    /// The agent loop of the a3s-code SDK, which obeys nothing but the refusal of a tool call.
    Sdk,
}

impl AhpClient {
    pub(crate) fn adapter(self) -> &'static dyn Adapter {
        match self {
            Self::Any => &Self::Any,
            Self::Sdk => &Self::Sdk,
        }
    }

    /// Makes an event of an AHP event in either dialect. It names the client that sent it.
    pub fn event(members: serde_json::Map<String, Value>) -> Event {
        decode::event(members)
    }

    /// The event for a message that could not be parsed, from what can be made out of its `start`.
    pub fn unreadable(start: &str, cause: String) -> Event {
        decode::salvage(start, cause)
    }
}

impl Adapter for AhpClient {
    fn profile(&self) -> &'static Profile {
        match self {
            Self::Any => &ANY,
            Self::Sdk => &SDK,
        }
    }

    fn decode(&self, payload: Object, _places: Places<'_>) -> Event {
        decode::event(payload)
    }

    fn salvage(&self, start: &str, cause: String) -> Event {
        decode::salvage(start, cause)
    }

    fn reply(&self, _event: &Event, _reply: &Reply) -> Option<String> {
        None
    }

    fn recognises(&self, _program: &Program) -> bool {
        false
    }
}

impl Event {
    /// The name to record it under. An AHP client may give its own.
    pub fn framework(&self) -> &str {
        let own = self.payload.get(decode::FRAMEWORK).filter(|_| matches!(self.host, Host::Ahp(_)));
        own.and_then(Value::as_str).unwrap_or(self.host.framework())
    }
}
