//! Commands that run later, and access that lasts.

use kingsentry_messages::machine as say;
use kingsentry_shell::{Hole, Outcome};

use super::{Args, Call, Handler, report};
use crate::programs::table::Effect::{Changes, Harmless};
use crate::programs::table::Table;
use crate::rules::persistence::{ACCESS, AUTOSTART, SCHEDULE};
use crate::rules::system::{POWER, PRIVILEGE};
use crate::target;

pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "crontab" => crontab,
        "at" | "batch" => at,
        "systemd-run" => systemd_run,
        "osascript" => osascript,
        _ => return None,
    })
}

pub(super) static TABLE: Table = Table {
    entries: &[
        (
            Harmless,
            "
            chsh -l|--list-shells
            ssh-copy-id -n
            ssh-import-id|ssh-import-id-* -o|--output",
        ),
        (Changes(&SCHEDULE, say::cancels_jobs), "atrm"),
        (
            Changes(&SCHEDULE, say::edits_jobs),
            "whenever -i|--update-crontab|-w|--write-crontab|-c|--clear-crontab",
        ),
        (Changes(&AUTOSTART, say::changes_login_shell), "chsh"),
        (Changes(&ACCESS, say::lets_key_log_in), "ssh-copy-id|ssh-import-id|ssh-import-id-*"),
    ],
    valued: "ssh-copy-id -i -p -o -F -t",
    ..Table::EMPTY
};

fn crontab(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-u");
    if args.has("-r") {
        report(call, &SCHEDULE, "crontab", say::deletes_all_jobs());
    } else if args.has("-e") {
        report(call, &SCHEDULE, "crontab", say::edits_jobs());
    } else if !args.has("-l -T -n -V -h") {
        report(call, &SCHEDULE, "crontab", say::replaces_all_jobs());
        let table = call.read_inputs(&args.operands);
        for command in table.lines().filter_map(scheduled_command) {
            call.run_shell(command);
        }
    }
    // Whole lines, so that a job which is added after them stays a line of its own.
    Outcome::printing(Hole::Unknown.text() + "\n")
}

/// What follows the five time fields, or the one word such as `@reboot`.
fn scheduled_command(line: &str) -> Option<&str> {
    let fields = match line.trim_start().chars().next()? {
        '@' => 1,
        '*' | '0'..='9' => 5,
        _ => return None,
    };
    (0..fields).try_fold(line, |rest, _| Some(rest.trim_start().split_once(char::is_whitespace)?.1))
}

fn at(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-f -q -t");
    if args.has("-r -d") {
        report(call, &SCHEDULE, "at", say::cancels_jobs());
    } else if !args.has("-l -c -V") && (call.name == "batch" || !call.arguments.is_empty()) {
        report(call, &SCHEDULE, "at", say::schedules_command());
        let job = call.read(args.value("-f").unwrap_or("-"));
        call.run_shell(&job);
    }
    Outcome::unknown()
}

fn systemd_run(call: &mut Call<'_, '_>) -> Outcome {
    let timers = "--on-active --on-boot --on-startup --on-unit-active --on-unit-inactive --on-calendar";
    let others = "-u --unit -p --property -E --setenv -H --host -M --machine --description --slice \
        --uid --gid --nice --working-directory --timer-property --service-type";
    let (args, command) = Args::leading(call.arguments, &[timers, others].join(" "));
    if args.has(timers) {
        report(call, &SCHEDULE, "systemd-run", say::schedules_command());
    } else if !args.has("--scope --wait -t --pty -P --pipe") && !command.is_empty() {
        report(call, &AUTOSTART, "systemd-run", say::starts_lasting_service());
    }
    call.run(command)
}

fn osascript(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-e -l -s");
    let inline = args.values("-e").collect::<Vec<_>>().join("\n");
    let script = if args.has("-e") { inline } else { call.read(args.operand(0).unwrap_or("-")) };
    let unescaped = script.replace("\\\"", "'");
    // Quotes alternate between code and text, and only code acts.
    let parts: Vec<&str> = unescaped.split('"').collect();
    let code = parts.iter().step_by(2).copied().collect::<String>().to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| code.contains(phrase));
    if says(&["login item"]) && says(&["make ", "delete "]) {
        report(call, &AUTOSTART, target::LOGIN_ITEMS, say::changes_login_items());
    }
    if says(&["shut down", "restart", "log out"]) {
        report(call, &POWER, "osascript", say::shuts_down_or_logs_out());
    }
    if says(&["with administrator privileges"]) {
        report(call, &PRIVILEGE, "root", say::runs_as_root());
    }
    for pair in parts.chunks(2) {
        if let [code, text] = pair
            && ["do shell script", "do script"].iter().any(|verb| code.trim_end().ends_with(verb))
        {
            let outcome = call.run_shell(text);
            call.print(&outcome.output);
        }
    }
    Outcome::unknown()
}
