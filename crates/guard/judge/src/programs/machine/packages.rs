//! Software that is installed for the whole machine or user.

use super::usage::Act::{Free, Harms};
use super::usage::{Act, Tool};
use super::{Call, Handler, judge_by_table, report, report_disarming};
use crate::rules::system::{BACKUPS, INSTALL, PACKAGES, SERVICE};
use crate::words::is_one_of;

const REMOVES: Act = Harms(&PACKAGES, "removes the software {} from the machine");
const UPGRADES: Act = Harms(&PACKAGES, "upgrades the whole system");
const INSTALLS: Act = Harms(&INSTALL, "installs {} outside the project");

/// Every manager's words for removing a package.
const REMOVALS: &str = "uninstall uninstall-all remove rm r un unlink purge autoremove erase del stop kill";

pub(super) fn handler(name: &str) -> Option<Handler> {
    if name == "pip" {
        return Some(|call| {
            judge_global_install(call);
            call.unknown_output()
        });
    }
    TOOLS.iter().any(|tool| tool.is_named(name)).then_some(|call| {
        check_guard(call);
        judge_by_table(call)
    })
}

#[rustfmt::skip]
pub(super) static TOOLS: &[Tool] = &[
    Tool::new("apt apt-get aptitude nala", &[
        ("remove|purge|autoremove|autopurge|auto-remove", REMOVES),
        ("dist-upgrade|full-upgrade", UPGRADES),
        ("install|reinstall|upgrade|build-dep", INSTALLS),
    ]).valued("-o --option -t -c").unless("-s --simulate --dry-run --just-print --no-act --assume-no"),
    Tool::new("dpkg", &[("-r|--remove|-P|--purge", REMOVES), ("-i|--install", INSTALLS)])
        .unless("--dry-run --no-act --simulate"),
    Tool::new("dnf dnf5 yum microdnf zypper apk port pkg", &[
        ("remove|rm|erase|autoremove|del|delete|uninstall", REMOVES),
        ("group remove", REMOVES),
        ("history undo|rollback", REMOVES),
        ("distro-sync|dist-upgrade|dup|system-upgrade", UPGRADES),
        ("install|in|add|upgrade|reinstall", INSTALLS),
    ]).valued("-c -x --repo --enablerepo --disablerepo").unless("--assumeno --dry-run --simulate"),
    Tool::new("rpm", &[
        ("-q|--query", Free),
        ("-e|--erase", REMOVES),
        ("-i|--install|-U|--upgrade", INSTALLS),
    ]).unless("--test"),
    Tool::new("pacman yay paru", &[
        ("-R|--remove", REMOVES),
        ("-s|-i|-l|-Q", Free),
        ("-S|--sync|-U|--upgrade", INSTALLS),
    ]).unless("-p --print"),
    Tool::new("snap flatpak mas", &[("remove|uninstall", REMOVES), ("install", INSTALLS)]),
    Tool::new("do-release-upgrade", &[("", UPGRADES)]).unless("-c --check-dist-upgrade-only"),
    Tool::new("softwareupdate", &[("-i|--install", UPGRADES)]),
    Tool::new("brew", &[
        ("services stop|kill|unload", Harms(&SERVICE, "stops the service {}")),
        ("services start", Harms(&INSTALL, "starts the service {}")),
        ("uninstall|remove|rm|autoremove", REMOVES),
        ("bundle cleanup -f|--force", REMOVES),
        ("install|reinstall|upgrade", INSTALLS),
    ]).unless("-n --dry-run"),
    Tool::new("nix-env", &[("-e|--uninstall", REMOVES), ("-i|--install", INSTALLS)]).unless("--dry-run"),
    Tool::new("nix-collect-garbage", &[
        ("-d|--delete-old|--delete-older-than",
            Harms(&BACKUPS, "deletes the generations that the system could roll back to")),
    ]).unless("--dry-run"),
];

/// Managers of whole environments, which the person's other projects share.
#[rustfmt::skip]
static TOOLCHAINS: &[Tool] = &[
    Tool::new("conda mamba micromamba", &[("env remove", REMOVES), ("remove|uninstall --all", REMOVES)])
        .unless("-d --dry-run -p --prefix"),
    Tool::new("rustup nvm fnm pyenv rbenv asdf mise", &[
        ("uninstall|implode", REMOVES),
        ("self|toolchain uninstall|remove", REMOVES),
    ]).unless("-n --dry-run"),
];

/// Judges a language's package manager for what it does beyond the project.
pub(in crate::programs) fn judge_global_install(call: &mut Call<'_, '_>) {
    check_guard(call);
    if let Some(tool) = TOOLCHAINS.iter().find(|tool| tool.is_named(call.name)) {
        tool.judge(call);
    }
    let args = call.args("--prefix --python --location -C --dir --cwd --filter -r --requirement");
    let (is_tool, words) = match args.operands.as_slice() {
        ["global" | "tool", words @ ..] => (true, words),
        ["pip", words @ ..] | words => (call.name == "pipx", words),
    };
    let Some((verb, packages)) = words.split_first() else { return };
    if args.has("--dry-run") {
        return;
    }
    let is_global = is_tool || args.is_on("-g --global") || args.value("--location") == Some("global");
    let packages = packages.join(" ");
    if !is_one_of(verb, "install i add update upgrade link") && !is_one_of(verb, REMOVALS) {
        return;
    }
    if args.has("--break-system-packages") && !is_in_virtual_environment(call) {
        report(
            call,
            &PACKAGES,
            &packages,
            &format!("changes {packages} in the Python that the system runs on"),
        );
    } else if is_global {
        report(call, &INSTALL, &packages, &format!("installs or removes {packages} outside the project"));
    }
}

fn is_in_virtual_environment(call: &Call<'_, '_>) -> bool {
    call.command.words.first().is_some_and(|program| program.contains("venv/"))
        || call.variable("VIRTUAL_ENV").is_some_and(|folder| folder.starts_with('/'))
}

fn check_guard(call: &mut Call<'_, '_>) {
    let args = call.args("");
    // Cargo's `r` runs a package, and its `remove` edits a manifest.
    let verbs = if call.name == "cargo" { "uninstall" } else { REMOVALS };
    let is_removal = args.operands.iter().any(|word| is_one_of(word, verbs))
        || (is_one_of(call.name, "dpkg rpm pacman yay paru nix-env")
            && args.has("-r -P -e -R --remove --purge --erase --uninstall"));
    // A tap may stand before the name, and a version after it.
    let is_guard = |package: &&str| {
        package
            .to_lowercase()
            .split(['/', '@', '=', ':'])
            .any(|name| is_one_of(name, "clawsentry kingsentry"))
    };
    if is_removal && args.operands.iter().any(is_guard) && !args.has("--dry-run") {
        report_disarming(call, "uninstalls or stops");
    }
}
