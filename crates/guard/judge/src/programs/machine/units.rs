//! Services, and the programs that manage them.

use kingsentry_messages::machine as say;
use kingsentry_shell::{Hole, Outcome};

use super::{Call, CommandLine, names_guard, processes, report, report_disarming};
use crate::programs::table::Effect::{Changes, Code, Harmless, Prints};
use crate::programs::table::Table;
use crate::rules::persistence::AUTOSTART;
use crate::rules::system::{INSTALL, POWER, SERVICE};
use crate::words::{fits_one_of, is_one_of};

/// Every manager's words for ending a service.
const ENDINGS: &str = "stop kill disable mask freeze unload bootout remove uninstall delete del down edit";

pub(super) static TABLE: Table = Table {
    entries: &[
        (Code(print_variables), "launchctl getenv"),
        (
            Code(check_vital_units),
            "systemctl|service|rc-service|invoke-rc.d|update-rc.d|chkconfig|rc-update|launchctl|pm2|supervisorctl",
        ),
        (
            Prints(Hole::Secret, say::service_environment),
            "
            systemctl show-environment
            launchctl export
            pm2 env|jlist|prettylist",
        ),
        (
            Changes(&POWER, say::stops_machine),
            "
            systemctl reboot|poweroff|halt|kexec|soft-reboot|suspend*|hibernate|hybrid-sleep|sleep
            systemctl start reboot*|poweroff*|halt*|shutdown*
            launchctl reboot",
        ),
        (Changes(&POWER, say::ends_session), "systemctl isolate|rescue|emergency|exit"),
        (
            Changes(&SERVICE, say::disables_service),
            "
            systemctl disable|mask|revert
            update-rc.d|chkconfig|rc-update .. disable|remove|off|del|delete",
        ),
        (
            Changes(&AUTOSTART, say::enables_service),
            "
            systemctl enable|reenable|link|edit|add-wants|add-requires|set-default
            update-rc.d|chkconfig|rc-update .. enable|defaults|on|add
            launchctl load|bootstrap|enable|submit
            pm2 startup",
        ),
        (Harmless, "systemctl --user"),
        (
            Changes(&SERVICE, say::stops_service),
            "
            systemctl stop|kill|freeze|clean
            service|rc-service|invoke-rc.d * stop|force-stop
            launchctl unload|bootout|disable|remove|stop|kill",
        ),
        (
            Changes(&SERVICE, say::interrupts_service),
            "
            systemctl *restart
            service|rc-service|invoke-rc.d * restart
            launchctl kickstart system/* -k",
        ),
        (
            Changes(&SERVICE, say::stops_supervised_programs),
            "
            pm2 kill
            pm2 stop|delete|del all
            supervisorctl shutdown
            supervisorctl stop all",
        ),
        (
            Changes(&INSTALL, say::starts_service),
            "
            systemctl start|reload
            service|rc-service|invoke-rc.d * start|reload",
        ),
    ],
    valued: "
        systemctl -H --host -M --machine -t --type -p --property -s --signal -n --lines -o --output --state --root --kill-whom
        supervisorctl -c --configuration -s --serverurl -u -p",
    switches: "systemctl --user --system --now -q -l --full -a --failed",
    ..Table::EMPTY
};

fn print_variables(call: &mut Call<'_, '_>, _: &CommandLine<'_>, names: &[&str]) -> Option<Outcome> {
    Some(Outcome::printing(call.variable(names.first()?).unwrap_or_else(|| Hole::Unknown.text()) + "\n"))
}

fn check_vital_units(call: &mut Call<'_, '_>, line: &CommandLine<'_>, words: &[&str]) -> Option<Outcome> {
    words.iter().find(|word| is_one_of(word, ENDINGS))?;
    // A user's own units are free to stop, but the desktop is made of them too.
    let is_vital = |unit: &str| {
        unit.starts_with('*') || fits_one_of(unit, "*.target *.slice") || processes::is_desktop(unit)
    };
    for unit in words {
        if names_guard(unit) || (unit.len() > 1 && fits_one_of("clawsentry", unit)) {
            report_disarming(call, say::stops_guard());
        } else if line.args.has("--user") && is_vital(unit) {
            report(call, &SERVICE, unit, say::stops_session_unit(*unit));
        }
    }
    None
}
