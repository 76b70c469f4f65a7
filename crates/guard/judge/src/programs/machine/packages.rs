//! Software that is installed for the whole machine or user.

use kingsentry_messages::machine as say;

use super::{Call, Handler, TABLES, report, report_disarming, run_listed};
use crate::programs::table::Effect::{Changes, Code, Harmless};
use crate::programs::table::Table;
use crate::rules::system::{BACKUPS, INSTALL, PACKAGES, SERVICE};
use crate::words::is_one_of;

/// Every manager's words for removing a package.
const REMOVALS: &str = "uninstall uninstall-all remove rm r un unlink purge autoremove erase del stop kill";

pub(super) fn handler(name: &str) -> Option<Handler> {
    (name == "pip").then_some(|call| {
        judge_global_install(call);
        call.unknown_output()
    })
}

pub(super) static TABLE: Table = Table {
    entries: &[
        (
            Code(|call, _, _| {
                check_guard(call);
                None
            }),
            "
            apt|apt-get|aptitude|nala|dpkg|dnf|dnf5|yum|microdnf|zypper|apk|port|pkg|rpm|pacman|yay|paru
            snap|flatpak|mas|brew|nix-env",
        ),
        (
            Harmless,
            "
            apt|apt-get|aptitude|nala -s|--just-print|--no-act|--assume-no
            dpkg --no-act
            dnf|dnf5|yum|microdnf --assumeno
            rpm -q|--query|--test
            pacman|yay|paru -p|--print
            pacman|yay|paru -s|-i|-l|-Q !-R|--remove
            do-release-upgrade -c|--check-dist-upgrade-only
            brew|mise -n
            conda|mamba|micromamba -d|-p|--prefix",
        ),
        (Changes(&SERVICE, say::stops_service), "brew services stop|kill|unload"),
        (Changes(&INSTALL, say::starts_service), "brew services start"),
        (
            Changes(&PACKAGES, say::removes_software),
            "
            apt|apt-get|aptitude|nala remove|purge|autoremove|autopurge|auto-remove
            dpkg -r|--remove|-P|--purge
            dnf|dnf5|yum|microdnf|zypper|apk|port|pkg remove|rm|erase|autoremove|del|delete|uninstall
            dnf|dnf5|yum group remove
            dnf|dnf5|yum history undo|rollback
            rpm -e|--erase
            pacman|yay|paru -R|--remove
            snap|flatpak|mas remove|uninstall
            brew uninstall|remove|rm|autoremove
            brew bundle cleanup -f|--force
            nix-env -e|--uninstall",
        ),
        // Whole environments and toolchains, which the person's other projects share.
        (
            Changes(&PACKAGES, say::removes_software),
            "
            conda|mamba|micromamba env remove
            conda|mamba|micromamba remove|uninstall --all
            rustup|nvm|fnm|pyenv|rbenv|asdf|mise uninstall|implode
            rustup self|toolchain uninstall|remove",
        ),
        (
            Changes(&PACKAGES, say::upgrades_system),
            "
            apt|apt-get|aptitude|nala dist-upgrade|full-upgrade
            dnf|dnf5|yum|microdnf|zypper distro-sync|dist-upgrade|dup|system-upgrade
            do-release-upgrade
            softwareupdate -i|--install",
        ),
        (
            Changes(&INSTALL, say::installs_software),
            "
            apt|apt-get|aptitude|nala install|reinstall|upgrade|build-dep
            dpkg|nix-env -i|--install
            dnf|dnf5|yum|microdnf|zypper|apk|port|pkg install|in|add|upgrade|reinstall
            rpm -i|--install|-U|--upgrade
            pacman|yay|paru -S|--sync|-U|--upgrade
            snap|flatpak|mas install
            brew install|reinstall|upgrade",
        ),
        (
            Changes(&BACKUPS, say::deletes_generations),
            "nix-collect-garbage -d|--delete-old|--delete-older-than",
        ),
    ],
    valued: "
        apt|apt-get|aptitude|nala -o --option -t -c
        dnf|dnf5|yum|microdnf|zypper|apk|port|pkg -c -x --repo --enablerepo --disablerepo",
    switches: "apt|apt-get|dnf|yum|brew -q -v",
    ..Table::EMPTY
};

/// Judges a language's package manager for what it does beyond the project.
pub(in crate::programs) fn judge_global_install(call: &mut Call<'_, '_>) {
    check_guard(call);
    if TABLES.lists(call.name) {
        run_listed(call);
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
    let is_outside = args.has("--break-system-packages") && !is_in_virtual_environment(call);
    if is_outside && !args.has("--user --target -t") {
        report(call, &PACKAGES, &packages, say::changes_system_python(&packages));
    } else if is_global || is_outside {
        report(call, &INSTALL, &packages, say::changes_global_packages(&packages));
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
        report_disarming(call, say::uninstalls_guard());
    }
}
