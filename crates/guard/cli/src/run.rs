//! `clawsentry run`: starts a coding CLI with the guard attached and its commands confined.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt as _;
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context as _, Result, bail};
use kingsentry_hosts::{AttachError, Config, Host, Route};
use kingsentry_judge::known::OWN_SECRETS;
use kingsentry_messages::setup as say;
use kingsentry_pipeline::Home;

use crate::setup::{self, sandbox};

#[derive(Debug, clap::Args)]
pub(crate) struct Run {
    /// Which CLI it is, if the program has another name
    #[arg(long, value_parser = setup::frameworks(), ignore_case = true)]
    framework: Option<Host>,
    /// The CLI and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CLI")]
    command: Vec<OsString>,
}

impl Run {
    /// The CLI takes this process's place, so this returns only an error.
    pub(crate) fn run(self) -> Result<ExitCode> {
        let home = Home::from_environment()?;
        let (name, arguments) = self.command.split_first().context(say::no_cli_named())?;
        let program = find(name.as_ref()).with_context(|| say::cannot_find(name.to_string_lossy()))?;
        let Some(host) = self.framework.or_else(|| Host::of_program(&program, home.user())) else {
            bail!(say::unknown_cli(name.to_string_lossy()));
        };
        let route = Route::of(host, home.state()).with_context(|| say::not_a_cli(&host))?;

        let launcher = setup::launcher(&home)?;
        home.create().and_then(|()| launcher.prepare()).context(say::cannot_prepare_state())?;
        sandbox::prepare(&route, &launcher, &home)?;

        let mut command = Command::new(&program);
        for name in OWN_SECRETS {
            command.env_remove(name);
        }
        let is_installed = Config::read(host, &host.folder(home.user()))?.installed()?.tool_gate.is_some();
        // Only in these two does an attached guard withstand more than an installed one.
        if !is_installed || [Host::ClaudeCode, Host::Codex].contains(&host) {
            let scratch = route.link("bash").with_file_name("");
            let run = kingsentry_hosts::Run {
                launcher: &launcher,
                home: home.user(),
                state: home.state(),
                scratch: &scratch,
                refuses_tools: false,
                project_hooks: &std::collections::BTreeMap::new(),
            };
            match host.attach(run) {
                Ok(attachment) => attachment.apply(&mut command)?,
                Err(AttachError::Unsupported(title)) => {
                    bail!(say::needs_set_up(title, &host));
                }
                Err(error) => return Err(error.into()),
            }
        }
        route.apply(&mut command, |name| env::var_os(name));
        Err(command.args(arguments).exec()).with_context(|| say::cannot_start(program.display()))
    }
}

/// As a shell would find it.
fn find(name: &Path) -> Option<PathBuf> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let is_path = name.as_os_str().as_encoded_bytes().contains(&b'/');
    let folders = if is_path { vec![PathBuf::new()] } else { env::split_paths(&search_path).collect() };
    folders.iter().filter_map(|folder| path::absolute(folder.join(name)).ok()).find(|file| file.is_file())
}
