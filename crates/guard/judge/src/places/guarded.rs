//! Where the guard keeps its state and its programs, and where a project keeps hooks.

use std::path::Path;

use super::file_name;
use crate::Hosts;
use crate::words::{fits_one_of, is_one_of};

pub(crate) const GUARDED_IN_HOME: &str = ".clawsentry .cargo/bin/clawsentry .local/bin/clawsentry";

/// The files in a guarded place that hold tokens, or what the person has decided.
const GUARD_SECRETS: &str = "*token* *.key *.db *.db-* *.sqlite*";

/// Those, and the logins of the programs that give orders to agents.
pub(super) fn guard_secret_names(hosts: Hosts<'_>) -> impl Iterator<Item = &'static str> {
    hosts.iter().filter(|host| host.gives_orders()).map(|host| host.logins).chain([GUARD_SECRETS])
}

/// Whether a file of this name, in a guarded place, would let an agent speak as the person.
pub(crate) fn is_guard_secret_name(name: &str, hosts: Hosts<'_>) -> bool {
    guard_secret_names(hosts).any(|names| fits_one_of(name, names))
}

/// A program that takes the person's orders.
pub(crate) fn is_guard_program(path: &Path, hosts: Hosts<'_>) -> bool {
    let name = file_name(path);
    is_one_of(name, "clawsentry clawsentry-tools")
        || hosts.iter().any(|host| host.gives_orders() && host.programs.contains(&name))
}

/// A repository's own settings for a CLI. They can add hooks, and switch the person's off.
pub(crate) fn is_project_hook_file(path: &Path, hosts: Hosts<'_>) -> bool {
    hosts.iter().any(|host| host.takes_settings_from(path))
}
