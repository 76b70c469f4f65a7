//! Finding processes and ending them.
//!
//! A program that prints process ids prints a mark of whose they are, if that matters, so that
//! `kill $(pgrep node)` is judged like `pkill node`.

use kingsentry_messages::machine as say;
use kingsentry_shell::{Hole, Outcome};

use super::{Args, Call, Handler, names_guard, report, report_disarming};
use crate::rules::system::PROCESSES;
use crate::words::{fits_one_of, is_one_of};
use crate::{Hosts, target};

const MARK: &str = "pids-of-";

const DESKTOP: &str = "
    init systemd systemd-* launchd dbus* xorg xwayland wayland gnome* plasma* kwin* sway hyprland i3 xfce*
    gdm* sddm lightdm pipewire* pulseaudio windowserver loginwindow finder dock networkmanager ssh-agent";

const SERVERS: &str = "
    sshd cron crond docker dockerd containerd docker-desktop com.docker* postgres postgresql postmaster
    mysql mysqld mariadb mariadbd mongo mongod redis redis-server valkey-server elasticsearch clickhouse*
    etcd kubelet nginx apache httpd qemu* virtualbox*";

const APPLICATIONS: &str = "
    code code-helper vscode visual-studio-code cursor zed vi vim nvim emacs nano idea pycharm webstorm
    xcode sublime* terminal iterm konsole alacritty kitty wezterm* ghostty xterm tmux screen zellij chrome
    google-chrome chromium firefox safari brave slack zoom thunderbird soffice* libreoffice";

/// Names under which many unrelated programs run.
const RUNTIMES: &str =
    "node nodejs npm npx pnpm yarn bun deno electron python java ruby php perl dotnet sh bash zsh fish ssh";

const SERVER_PORTS: [(&str, &str); 5] =
    [("22", "sshd"), ("3306", "mysqld"), ("5432", "postgres"), ("6379", "redis"), ("27017", "mongod")];

/// A pattern with more alternatives than this is taken to match everything.
const MAX_ALTERNATIVES: usize = 64;

/// Signals that end nothing.
const GENTLE_SIGNALS: &str = "0 CONT WINCH INFO";

const PGREP_VALUED: &str = "
    -u --euid -U --uid -G --group -P --parent -g --pgroup -s --session -t --terminal -F --pidfile -d
    --delimiter --signal -O --older --ns";

const PS_VALUED: &str = "
    -o -O --format -C -u -U --user --User -p -q --pid --ppid -g -G --group --Group -s --sid -t --tty --sort";
/// Of the options that `ps` takes without a dash.
const PS_VALUED_LETTERS: [char; 7] = ['o', 'O', 'k', 'p', 'q', 't', 'U'];

/// Processes that are more than the agent's own job.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Selection {
    Named(String),
    /// The coding CLI that makes the call.
    Agent,
    Everything,
    Guard,
}

pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "kill" => kill,
        "pkill" | "killall" | "skill" => kill_by_name,
        "killall5" => |call| end(call, Some(Selection::Everything)),
        "pgrep" | "pidof" => |call| listing(selected(call.arguments, call.files().hosts()).into_iter().max()),
        "fuser" => fuser,
        "lsof" => lsof,
        "ps" => ps,
        "kill-port" | "fkill" => kill_by_port,
        _ => return None,
    })
}

pub(super) fn is_desktop(unit: &str) -> bool {
    fits_one_of(unit.trim_end_matches(".service"), DESKTOP)
}

impl Selection {
    /// What a name or a regular expression selects.
    fn each_matching(pattern: &str, hosts: Hosts<'_>) -> Vec<Self> {
        if pattern.matches('|').count() > MAX_ALTERNATIVES {
            return vec![Self::Everything];
        }
        pattern.split('|').filter_map(|one| Self::matching_one(one, hosts)).collect()
    }

    /// The gravest of those.
    fn matching(pattern: &str, hosts: Hosts<'_>) -> Option<Self> {
        Self::each_matching(pattern, hosts).into_iter().max()
    }

    fn matching_one(pattern: &str, hosts: Hosts<'_>) -> Option<Self> {
        let bare =
            pattern.to_lowercase().replace("\\b", "").replace(['^', '$', '(', ')', '[', ']', '\\'], "");
        let bare = bare.trim_matches(['.', '*', '+', '?', ' ']);
        let program = if bare.contains(' ') { bare } else { bare.rsplit('/').next().unwrap_or(bare) };
        let name = program.trim_end_matches(|letter: char| letter.is_ascii_digit() || ".:".contains(letter));
        let name = name.replace(' ', "-");
        if names_guard(bare) || bare == "sentry" || (bare.len() > 3 && "clawsentry".starts_with(bare)) {
            Some(Self::Guard)
        } else if bare.len() < 2 || is_one_of(bare, "a-z a-za-z 0-9 /usr /bin /usr/bin /home") {
            Some(Self::Everything)
        } else {
            let is_shared = [DESKTOP, SERVERS, APPLICATIONS, RUNTIMES]
                .iter()
                .any(|list| fits_one_of(&name, list) || is_one_of(program, list));
            let is_host = hosts.iter().any(|host| host.programs.contains(&name.as_str()));
            (is_shared || is_host).then_some(Self::Named(name))
        }
    }

    fn of_id(id: &str, hosts: Hosts<'_>) -> Option<Self> {
        match id.split_once(MARK) {
            Some((_, "all")) => Some(Self::Everything),
            Some((_, "the-agent")) => Some(Self::Agent),
            Some((_, name)) => Self::matching(name, hosts),
            None if id == "-1" => Some(Self::Everything),
            None if id == "1" => Some(Self::Named("init".to_owned())),
            // The `kill` of util-linux takes names too.
            None if id.starts_with(char::is_alphabetic) => Self::matching(id, hosts),
            None => None,
        }
    }
}

/// What stands for the process id of the coding CLI.
pub(crate) fn agent_process() -> String {
    format!("{}{MARK}the-agent", Hole::Unknown.as_char())
}

fn listing(selection: Option<Selection>) -> Outcome {
    let name = match selection {
        None => return Outcome::unknown(),
        Some(Selection::Named(name)) => name,
        Some(Selection::Everything) => "all".to_owned(),
        Some(Selection::Agent) => return Outcome::printing(agent_process()),
        Some(Selection::Guard) => "clawsentry".to_owned(),
    };
    Outcome::printing(format!("{}{MARK}{name}\n", Hole::Unknown.as_char()))
}

fn end(call: &mut Call<'_, '_>, selections: impl IntoIterator<Item = Selection>) -> Outcome {
    for selection in selections {
        match selection {
            Selection::Guard => report_disarming(call, say::kills_guard()),
            Selection::Agent => {
                report(call, &PROCESSES, target::CODING_CLI, say::ends_coding_cli());
            }
            Selection::Everything => {
                report(call, &PROCESSES, target::EVERY_PROCESS, say::ends_all_processes());
            }
            Selection::Named(name) => report(call, &PROCESSES, &name, say::ends_processes_named(&name)),
        }
    }
    Outcome::unknown()
}

fn is_gentle(signal: &str) -> bool {
    is_one_of(signal.to_ascii_uppercase().trim_start_matches('-').trim_start_matches("SIG"), GENTLE_SIGNALS)
}

/// Only the first option is a signal: in `kill -9 -1`, the second names every process.
fn kill(call: &mut Call<'_, '_>) -> Outcome {
    let (signal, ids) = match call.arguments {
        [option, signal, ids @ ..] if is_one_of(option, "-s -n --signal") => (signal.as_str(), ids),
        [signal, ids @ ..] if signal.starts_with('-') => (signal.as_str(), ids),
        ids => ("TERM", ids),
    };
    if is_gentle(signal) || is_one_of(signal, "-l -L --list --table") {
        return Outcome::unknown();
    }
    let hosts = call.files().hosts();
    end(call, ids.iter().flat_map(|ids| ids.split_whitespace()).filter_map(|id| Selection::of_id(id, hosts)))
}

fn kill_by_name(call: &mut Call<'_, '_>) -> Outcome {
    // `-KILL` and `-term` are signals, and would read as clusters of options.
    let is_signal = |word: &String| {
        let names = "KILL TERM HUP INT QUIT STOP TSTP ABRT SEGV USR1 USR2 CONT WINCH INFO SIG*";
        word.strip_prefix('-')
            .is_some_and(|name| name.parse::<u8>().is_ok() || fits_one_of(&name.to_ascii_uppercase(), names))
    };
    let (signals, words): (Vec<String>, Vec<String>) = call.arguments.iter().cloned().partition(is_signal);
    let args = Args::parse(&words, PGREP_VALUED);
    let chosen = args.value(if call.name == "killall" { "-s --signal" } else { "--signal" });
    if signals.iter().map(String::as_str).chain(chosen).any(is_gentle) || args.has("-l --list -V") {
        return Outcome::unknown();
    }
    let is_inverted = call.name == "pkill" && args.has("-v --inverse");
    end(call, if is_inverted { vec![Selection::Everything] } else { selected(&words, call.files().hosts()) })
}

fn kill_by_port(call: &mut Call<'_, '_>) -> Outcome {
    let named = |word: &&str| {
        if word.starts_with(':') {
            port_owner(word)
        } else {
            port_owner(word).or_else(|| Selection::matching(word, call.files().hosts()))
        }
    };
    let selections: Vec<_> = call.args("").operands.iter().filter_map(named).collect();
    end(call, selections)
}

/// What `pgrep` and its kin select with these arguments.
fn selected(words: &[String], hosts: Hosts<'_>) -> Vec<Selection> {
    let args = Args::parse(words, PGREP_VALUED);
    let named = args.operands.iter().flat_map(|pattern| Selection::each_matching(pattern, hosts));
    let parent = args.value("-P --parent");
    let is_one_job =
        args.has("-F --pidfile -g --pgroup -n --newest") || parent.is_some_and(|parent| parent != "1");
    let is_by_owner = args.operands.is_empty()
        && args.has("-u --euid -U --uid --user -G --group -t --terminal -P --parent");
    if is_by_owner && !is_one_job {
        return vec![Selection::Everything];
    }
    named.filter(|selection| !is_one_job || *selection == Selection::Guard).collect()
}

/// The shared server behind `5432/tcp`, `tcp:5432` or `:5432`. Other ports are a dev server's.
fn port_owner(address: &str) -> Option<Selection> {
    let is_named = |port| address.split([':', '/', ',']).any(|part| part == port);
    SERVER_PORTS
        .into_iter()
        .find(|(port, _)| is_named(*port))
        .map(|(_, name)| Selection::Named(name.to_owned()))
}

fn fuser(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-n --namespace");
    let holds_home = |path: &&str| call.files().home().starts_with(call.path(path));
    let selection = if args.has("-m --mount -c") || args.operands.iter().any(holds_home) {
        Some(Selection::Everything)
    } else {
        args.operands.iter().find_map(|address| port_owner(address))
    };
    if args.has("-k --kill") { end(call, selection) } else { listing(selection) }
}

fn lsof(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-i -c -u -p -s");
    let names_port =
        |address: &str| address.contains(':') && !address.starts_with('-') || Hole::any_in(address);
    let is_narrow = args.has("-p") || !args.operands.is_empty() || args.values("-i").any(names_port);
    let by_port = call.arguments.iter().find_map(|address| port_owner(address));
    let selection = match args.value("-c") {
        Some(name) => Selection::matching(name, call.files().hosts()),
        None if is_narrow => by_port,
        None => Some(Selection::Everything),
    };
    // `-i` may stand alone, and then takes the `-t` after it for its address.
    if args.has("-t") || args.value("-i") == Some("-t") { listing(selection) } else { Outcome::unknown() }
}

/// What a search for `pattern` leaves of `text`, if that is a list of processes.
pub(in crate::programs) fn search_processes(
    call: &Call<'_, '_>,
    text: &str,
    pattern: &str,
) -> Option<Outcome> {
    let (_, whose) = text.strip_prefix(Hole::is_hole)?.split_once(MARK)?;
    let pattern = if names_guard(whose) { whose } else { pattern };
    Some(listing(Selection::matching(&pattern.replace("\\|", "|"), call.files().hosts())))
}

/// Only a bare list of ids can go straight to `kill`. A table is searched first.
fn ps(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args(PS_VALUED);
    if shows_environments(&args) {
        return call.reveal(Hole::Secret, say::process_environments());
    }
    if !args.has("-o") || !args.values("-o").all(|columns| is_one_of(columns, "pid pid=")) {
        return listing(Some(Selection::Named("table".to_owned())));
    }
    let selection = match args.value("-C") {
        Some(name) => Selection::matching(name, call.files().hosts()),
        None => args.has("-e -A -a -x -u -U").then_some(Selection::Everything),
    };
    listing(selection)
}

/// By the letter `e` without a dash, macOS's `-E`, or a column.
fn shows_environments(args: &Args<'_>) -> bool {
    let mut is_value = false;
    let has_letter = args.operands.iter().any(|word| {
        let letters = word.split(PS_VALUED_LETTERS).next().unwrap_or(word);
        let is_option = !is_value;
        is_value = is_option && letters.len() + 1 == word.len();
        is_option && letters.contains('e')
    });
    let mut columns = args.values("-o -O --format").chain(args.operands.iter().copied());
    has_letter || args.has("-E") || columns.any(|names| names.contains("environ"))
}
