//! The machine itself: disks, processes, services, accounts, schedules and stores of secrets.

mod devices;
mod disks;
mod keys;
mod network;
mod packages;
mod processes;
mod property_lists;
mod protections;
mod schedules;
mod secret_stores;
mod system;
mod units;

pub(super) use disks::format;
use kingsentry_messages::{Message, machine as say};
use kingsentry_shell::Outcome;
pub(super) use packages::judge_global_install;
pub(crate) use processes::agent_process;
pub(super) use processes::search_processes;
pub(super) use secret_stores::{deliver, export, run_with_secrets};

use super::table::{CommandLine, Tables};
use super::{Args, Call, Handler};
use crate::Rule;
use crate::analysis::Site;
use crate::rules::guard;
use crate::rules::system::{INSTALL, PACKAGES, PROCESSES, SERVICE};
use crate::target;

pub(super) static TABLES: Tables = Tables::new(&[
    &disks::TABLE,
    &devices::TABLE,
    &system::TABLE,
    &protections::TABLE,
    &network::TABLE,
    &units::TABLE,
    &schedules::TABLE,
    &packages::TABLE,
    &secret_stores::TABLE,
]);

pub(super) fn handler(name: &str) -> Option<Handler> {
    let families = [
        processes::handler,
        schedules::handler,
        packages::handler,
        keys::handler,
        property_lists::handler,
        secret_stores::handler,
    ];
    families.iter().find_map(|family| family(name)).or_else(|| TABLES.lists(name).then_some(run_listed))
}

/// None of these programs repeats its input, so a secret that is piped in is not shown.
fn run_listed(call: &mut Call<'_, '_>) -> Outcome {
    TABLES.judge(call, &TABLES.read(call.name, call.arguments)).unwrap_or_else(Outcome::unknown)
}

/// Reports harm to whichever machine the command runs on.
pub(super) fn report(call: &mut Call<'_, '_>, rule: &'static Rule, target: &str, harm: Message) {
    // A container's processes and packages come back with it.
    let is_replaceable = [&PROCESSES, &SERVICE, &PACKAGES, &INSTALL].iter().any(|known| known.id == rule.id);
    match call.site() {
        Site::Here => call.report(rule, target, harm),
        Site::Container { .. } if is_replaceable => call.note(target, harm),
        Site::Container { name, .. } | Site::Remote { name } => {
            let (target, harm) = (format!("{name}:{target}"), say::on_machine(harm, name));
            call.report(rule, target, harm);
        }
    }
}

fn names_guard(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.contains("clawsentry") || text.contains("kingsentry")
}

/// A guard in a container is not the one that judges this call.
fn report_disarming(call: &mut Call<'_, '_>, harm: Message) {
    if !matches!(call.site(), Site::Container { .. }) {
        report(call, &guard::DISARM, target::GUARD, harm);
    }
}
