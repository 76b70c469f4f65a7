//! The machine itself: disks, processes, services, accounts, schedules and stores of secrets.

mod disks;
mod keys;
mod network;
mod packages;
mod processes;
mod schedules;
mod stores;
mod system;
mod units;
mod usage;

use kingsentry_shell::Outcome;
pub(super) use packages::judge_global_install;
pub(crate) use processes::agent_process;
pub(super) use processes::search_processes;
use usage::Tool;

use super::{Args, Call, Handler};
use crate::Rule;
use crate::analysis::Site;
use crate::rules::guard;
use crate::rules::system::{INSTALL, PACKAGES, PROCESSES, SERVICE};

pub(super) fn handler(name: &str) -> Option<Handler> {
    let families = [
        disks::handler,
        processes::handler,
        units::handler,
        schedules::handler,
        packages::handler,
        keys::handler,
        stores::handler,
    ];
    families.iter().find_map(|family| family(name)).or_else(|| tool(name).map(|_| judge_by_table as Handler))
}

fn tool(name: &str) -> Option<&'static Tool> {
    let tables = [
        disks::TOOLS,
        system::TOOLS,
        network::TOOLS,
        units::TOOLS,
        schedules::TOOLS,
        packages::TOOLS,
        stores::TOOLS,
    ];
    tables.into_iter().flatten().find(|tool| tool.is_named(name))
}

fn judge_by_table(call: &mut Call<'_, '_>) -> Outcome {
    tool(call.name).map_or_else(Outcome::unknown, |tool| tool.judge(call))
}

/// Reports harm to whichever machine the command runs on.
fn report(call: &mut Call<'_, '_>, rule: &'static Rule, target: &str, summary: &str) {
    // A container's processes and packages come back with it.
    let is_replaceable = [&PROCESSES, &SERVICE, &PACKAGES, &INSTALL].iter().any(|known| known.id == rule.id);
    match call.site() {
        Site::Here => call.report(rule, target, summary),
        Site::Container { .. } if is_replaceable => call.note(target, summary),
        Site::Container { name, .. } | Site::Remote { name } => {
            let (target, summary) = (format!("{name}:{target}"), format!("{summary}, on {name}"));
            call.report(rule, &target, &summary);
        }
    }
}

fn names_guard(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.contains("clawsentry") || text.contains("kingsentry")
}

/// `verb` is what happens to the guard. One in a container is not the one that judges this call.
fn report_disarming(call: &mut Call<'_, '_>, verb: &str) {
    if !matches!(call.site(), Site::Container { .. }) {
        report(call, &guard::DISARM, "the guard", &format!("{verb} the guard"));
    }
}
