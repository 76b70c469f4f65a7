//! The gateway as each service manager wants it described.

use std::env;
use std::ffi::OsString;

use anyhow::{Context as _, Result};
use kingsentry_pipeline::Home;

use crate::gateway::Listen;

pub(super) const UNIT: &str = "clawsentry.service";
pub(super) const LABEL: &str = "dev.kingsentry.clawsentry";
pub(super) const MARK: &str = "Written by `clawsentry service install`, version 1";

/// Not the token: this file is no place for it, so a service uses the one that was made once.
const CARRIED: [&str; 3] = ["PATH", "CS_PRESET", "CS_DEFER_TIMEOUT_S"];

pub(super) struct Launch {
    words: Vec<String>,
    variables: Vec<(&'static str, String)>,
}

impl Launch {
    pub(super) fn new(home: &Home, listen: &Listen) -> Result<Self> {
        let words = [env::current_exe()?.into()].into_iter().chain(listen.gateway_arguments()?);
        let carried = CARRIED.into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
        let variables = [("CS_HOME", home.state().into())].into_iter().chain(carried);
        Ok(Self {
            words: words.map(plain_text).collect::<Result<_>>()?,
            variables: variables
                .map(|(name, value)| Ok((name, plain_text(value)?)))
                .collect::<Result<_>>()?,
        })
    }

    pub(super) fn unit(&self) -> String {
        let quote = |text: &str| {
            format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"))
        };
        let command: Vec<_> = self.words.iter().map(|word| quote(word)).collect();
        let variables: Vec<_> =
            self.variables.iter().map(|(name, value)| quote(&format!("{name}={value}"))).collect();
        // The colon turns off the expansion of `$`.
        format!(
            "# {MARK}\n[Unit]\nDescription=ClawSentry gateway\n\n\
             [Service]\nExecStart=:{}\nEnvironment={}\nRestart=on-failure\nRestartSec=5\n\n\
             [Install]\nWantedBy=default.target\n",
            command.join(" "),
            variables.join(" ")
        )
    }

    pub(super) fn property_list(&self) -> String {
        let string = |text: &str| {
            format!(
                "<string>{}</string>",
                text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
            )
        };
        let words: Vec<_> = self.words.iter().map(|word| string(word)).collect();
        let variables: Vec<_> = self
            .variables
            .iter()
            .map(|(name, value)| format!("<key>{name}</key>{}", string(value)))
            .collect();
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- {MARK} -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key><array>{}</array>
  <key>EnvironmentVariables</key><dict>{}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
"#,
            words.concat(),
            variables.concat()
        )
    }
}

fn plain_text(value: OsString) -> Result<String> {
    let text = value.to_str().filter(|text| !text.contains(char::is_control)).map(str::to_owned);
    text.with_context(move || format!("a service file cannot hold {}", value.display()))
}
