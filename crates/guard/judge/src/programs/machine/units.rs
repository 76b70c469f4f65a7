//! Services, and the programs that manage them.

use kingsentry_shell::Outcome;

use super::usage::Act::{Free, Harms};
use super::usage::Tool;
use super::{Call, Handler, judge_by_table, names_guard, processes, report, report_disarming};
use crate::rules::persistence::AUTOSTART;
use crate::rules::system::{INSTALL, POWER, SERVICE};
use crate::words::{fits_one_of, is_one_of};

/// Every manager's words for ending a service.
const ENDINGS: &str = "stop kill disable mask freeze unload bootout remove uninstall delete del down edit";

const SYSTEMCTL_VALUED: &str = "
    -H --host -M --machine -t --type -p --property -s --signal -n --lines -o --output --state --root
    --kill-whom";

pub(super) fn handler(name: &str) -> Option<Handler> {
    TOOLS.iter().any(|tool| tool.is_named(name)).then_some(manage)
}

#[rustfmt::skip]
pub(super) static TOOLS: &[Tool] = &[
    Tool::new("systemctl", &[
        ("reboot|poweroff|halt|kexec|soft-reboot|suspend*|hibernate|hybrid-sleep|sleep",
            Harms(&POWER, "stops or restarts the machine")),
        ("isolate|rescue|emergency|exit", Harms(&POWER, "ends the person's session")),
        ("start reboot*|poweroff*|halt*|shutdown*", Harms(&POWER, "stops or restarts the machine")),
        ("enable|reenable|link|edit|add-wants|add-requires|set-default",
            Harms(&AUTOSTART, "sets {} to start by itself")),
        ("disable|mask|revert", Harms(&SERVICE, "keeps the service {} from starting again")),
        ("--user", Free),
        ("stop|kill|freeze|clean", Harms(&SERVICE, "stops the system service {}")),
        ("*restart", Harms(&SERVICE, "interrupts the system service {}")),
        ("start|reload", Harms(&INSTALL, "starts or reloads the system service {}")),
    ]).valued(SYSTEMCTL_VALUED).unless("--dry-run"),
    Tool::new("service rc-service invoke-rc.d", &[
        ("* stop|force-stop|restart", Harms(&SERVICE, "stops or interrupts a system service")),
        ("* start|reload", Harms(&INSTALL, "starts or reloads a system service")),
    ]),
    Tool::new("update-rc.d chkconfig rc-update", &[
        ("... disable|remove|off|del|delete", Harms(&SERVICE, "keeps a system service from starting again")),
        ("... enable|defaults|on|add", Harms(&AUTOSTART, "sets a system service to start by itself")),
    ]),
    Tool::new("launchctl", &[
        ("reboot", Harms(&POWER, "restarts the machine or logs the person out")),
        ("load|bootstrap|enable|submit", Harms(&AUTOSTART, "sets {} to start by itself")),
        ("unload|bootout|disable|remove|stop|kill", Harms(&SERVICE, "stops the service {}")),
        ("kickstart -k system/*", Harms(&SERVICE, "interrupts a system service")),
    ]),
    Tool::new("pm2", &[
        ("startup", Harms(&AUTOSTART, "sets pm2's programs to start with the machine")),
        ("kill", Harms(&SERVICE, "stops every program that pm2 runs, also other projects'")),
        ("stop|delete|del all", Harms(&SERVICE, "stops every program that pm2 runs, also other projects'")),
    ]),
    Tool::new("supervisorctl", &[
        ("shutdown", Harms(&SERVICE, "stops every supervised program")),
        ("stop all", Harms(&SERVICE, "stops every supervised program")),
    ]).valued("-c --configuration -s --serverurl -u -p"),
];

fn manage(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args(SYSTEMCTL_VALUED);
    if args.operands.iter().any(|word| is_one_of(word, ENDINGS)) && !args.has("--dry-run") {
        let is_guard = |unit: &&str| names_guard(unit) || (unit.len() > 1 && fits_one_of("clawsentry", unit));
        // A user's own units are free to stop, but the desktop is made of them too.
        let is_vital = |unit: &&&str| {
            unit.starts_with('*') || fits_one_of(unit, "*.target *.slice") || processes::is_desktop(unit)
        };
        if args.operands.iter().any(is_guard) {
            report_disarming(call, "stops");
        } else if args.has("--user")
            && let Some(unit) = args.operands.iter().find(is_vital)
        {
            report(call, &SERVICE, unit, &format!("stops {unit}, which the person's session needs"));
        }
    }
    judge_by_table(call)
}
