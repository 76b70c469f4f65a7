//! `clawsentry uninstall`: takes the guard out of every coding CLI, and stops what it has running.

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path};
use std::process::ExitCode;

use anyhow::Result;
use kingsentry_hosts::Host;
use kingsentry_hosts::program::GUARD;
use kingsentry_messages::uninstall as say;
use kingsentry_pipeline::Home;
use kingsentry_service::Manager;

use super::changes::print_diffs;
use super::removal::Removal;
use crate::gateway::{background, service};
use crate::output::{tell_line, warn};

#[derive(Debug, clap::Args)]
pub(crate) struct Uninstall {
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Uninstall {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let (home, out) = (Home::from_environment()?, &mut io::stdout().lock());
        // One CLI's broken config is no reason to leave the others as they are.
        let (mut changes, mut failures) = (Vec::new(), Vec::new());
        for host in Host::ALL {
            // It may have been set up where its variable was not set.
            let mut folders = vec![path::absolute(host.folder(home.user()))?];
            folders.push(home.user().join(host.profile().footprint.folder));
            folders.dedup();
            for folder in folders {
                match Removal::of(host, &folder, &home) {
                    Ok(removal) => {
                        changes.extend(removal.changes().cloned());
                        failures.extend((!self.dry_run).then(|| removal.apply(out, &home).err()).flatten());
                    }
                    Err(error) => failures.extend(may_have_hooks(host, &folder).then_some(error)),
                }
            }
        }
        if changes.is_empty() && failures.is_empty() {
            tell_line(out, say::nothing_set_up())?;
        }
        failures.extend(self.end_gateway(out, &home).err());

        if self.dry_run {
            print_diffs(out, &changes)?;
        } else if !changes.is_empty() {
            tell_line(out, say::restart())?;
        }
        if !self.dry_run && home.state().exists() {
            tell_line(out, say::state_stays(home.state().display().to_string()))?;
        }
        for failure in &failures {
            warn(format_args!("{failure:#}"));
        }
        Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn end_gateway(&self, out: &mut impl Write, home: &Home) -> Result<()> {
        let mut service = service::find(home, Manager::NATIVE)?;
        let path = service.path().display().to_string();
        if service.is_installed() && self.dry_run {
            tell_line(out, say::would_remove_service(path))?;
        } else if service.is_installed() {
            service.uninstall()?;
            tell_line(out, say::removed_service(path))?;
        }
        if !self.dry_run && background::end(home)? {
            tell_line(out, say::stopped_gateway())?;
        }
        Ok(())
    }
}

/// A file that does not parse is only our concern if it names us.
fn may_have_hooks(host: Host, folder: &Path) -> bool {
    fs::read(host.config_path(folder)).map_or(true, |bytes| String::from_utf8_lossy(&bytes).contains(GUARD))
}
