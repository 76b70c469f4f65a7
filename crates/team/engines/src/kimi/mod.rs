//! Kimi Code, over the Agent Client Protocol: its print mode takes no image and no long prompt.

mod agent;

use std::process::Command;

use kingsentry_hosts::Host;
use kingsentry_messages::turn as say;
use kingsentry_protocol::FailureCategory;

pub(crate) use self::agent::KimiAgent;
use crate::Mode;
use crate::acp::{self, Acp};
use crate::adapter::{Adapter, Dialogue, LoginProbe, Start};
use crate::failure::Fault;

pub(crate) struct Kimi;

impl Adapter for Kimi {
    fn host(&self) -> Host {
        Host::KimiCode
    }

    fn needs_installed_guard(&self) -> bool {
        true
    }

    fn can_change_directory(&self) -> bool {
        false
    }

    fn login_command(&self) -> &'static str {
        "kimi login"
    }

    fn login_probe(&self) -> LoginProbe {
        acp::login_probe(&["acp"], "login")
    }

    fn launch(&self, start: &Start<'_>, command: &mut Command) -> Result<Box<dyn Dialogue>, Fault> {
        let launch = start.launch;
        if launch.mode == Mode::WithoutTools {
            return Err(Fault::new(FailureCategory::Guard, &say::needs_tools()));
        }
        command.arg("acp").env("KIMI_DISABLE_CRON", "1").env("KIMI_CODE_NO_AUTO_UPDATE", "1");
        // Its own ten attempts take minutes, in silence.
        launch.environment.suggest(command, "KIMI_LOOP_MAX_ATTEMPTS_PER_STEP", "4");
        Ok(Box::new(Acp::new(KimiAgent::new(Host::KimiCode.folder(&launch.environment.home())), start)))
    }
}
