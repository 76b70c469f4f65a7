//! The guard's own commands, and the hosts' where they would escape it or speak as the person.

use kingsentry_messages::call as say;
use kingsentry_shell::{Command, Hole, Outcome};

use super::{Args, Call, Handler};
use crate::analysis::Site;
use crate::rules::guard;
use crate::words::is_one_of;
use crate::{CommandLine, Footprint, Hosts, target};

/// Anything else changes what the guard does, or speaks as the person.
const READ_ONLY: &str = "explain audit status doctor rules integrations completions help";

/// With another value, these give an agent's hooks another state, policy or guard.
const GUARD_VARIABLES: &str = "HOME CS_HOME CS_PRESET CS_RELAY";

/// A host's program, as an agent is about to run it.
pub struct Invocation<'a> {
    arguments: &'a [String],
    args: Args<'a>,
    /// A variable as the agent's shell started with it.
    inherited: &'a dyn Fn(&str) -> Option<String>,
    /// A variable as the program would get it.
    given: &'a dyn Fn(&str) -> Option<String>,
}

impl<'a> Invocation<'a> {
    pub fn arguments(&self) -> &'a [String] {
        self.arguments
    }

    pub fn operands(&self) -> &[&'a str] {
        &self.args.operands
    }

    /// Whether any of `options` is given. They have spaces between them.
    pub fn has(&self, options: &str) -> bool {
        self.args.has(options)
    }

    pub fn value(&self, options: &str) -> Option<&'a str> {
        self.args.value(options)
    }

    /// Whether `text` is part of any argument, as a setting is of `-c NAME=VALUE`.
    pub fn mentions(&self, text: &str) -> bool {
        self.arguments.iter().any(|argument| argument.contains(text))
    }

    pub fn inherits(&self, variable: &str) -> bool {
        (self.inherited)(variable).is_some()
    }

    /// Whether the call itself sets or unsets `variable`.
    pub fn changes(&self, variable: &str) -> bool {
        (self.given)(variable) != (self.inherited)(variable)
    }
}

pub(super) fn handler(name: &str, hosts: Hosts<'_>) -> Option<Handler> {
    // The npm package has the guard under its own name too, for npx.
    if is_one_of(name, "clawsentry clawsentry-harness clawsentry-tools kingsentry") {
        return Some(clawsentry);
    }
    hosts.iter().any(|host| host.programs.contains(&name)).then_some(host)
}

fn clawsentry(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("--framework");
    let is_harmless = match args.operands.as_slice() {
        [] => call.name != "clawsentry-harness",
        ["init", ..] => args.has("--dry-run") || !args.has("--setup --uninstall --restore"),
        ["watch", ..] => !args.has("-i --interactive"),
        // A diff would show secret files, and every other form restores or prunes.
        ["undo", ..] => args.has("--list") && !args.has("--diff --prune --clear"),
        ["service", "status"] | ["resume"] => true,
        [verb, ..] => is_one_of(verb, READ_ONLY),
    };
    if !is_harmless {
        call.report(&guard::DISARM, target::GUARD, say::orders_guard());
    }
    Outcome::unknown()
}

/// Hosts may share a program's name, and then the command is held to each.
fn host(call: &mut Call<'_, '_>) -> Outcome {
    let (hosts, name) = (call.files().hosts(), call.name);
    let mut passed_on = None;
    for host in hosts.iter().filter(|host| host.programs.contains(&name)) {
        match host.command {
            CommandLine::StartsAgent { drops_hooks } => {
                let escapes = holds(call, host, drops_hooks)
                    || holds(call, host, disables_hooks)
                    || (moves_settings(call) && !starts_no_agent(call.arguments));
                if escapes && !is_shut_in(call) {
                    call.report(&guard::DISARM, name, say::starts_unguarded_agent());
                }
            }
            CommandLine::GivesOrders { is_the_persons, file_option } => {
                if holds(call, host, is_the_persons) {
                    call.report(&guard::DISARM, name, say::orders_program(name));
                }
                let args = call.args(host.valued_options);
                let files: String = args.values(file_option).map(|file| call.read(file)).collect();
                passed_on =
                    Some(Hole::derived_from(&[&files, call.stdin(), &call.arguments.concat()].concat()));
            }
        }
    }
    passed_on.map_or_else(|| call.unknown_output(), Outcome::printing)
}

fn holds(call: &Call<'_, '_>, host: &Footprint, test: fn(&Invocation<'_>) -> bool) -> bool {
    test(&Invocation {
        arguments: call.arguments,
        args: call.args(host.valued_options),
        inherited: &|name| call.variable_of(&Command::default(), name),
        given: &|name| call.variable(name),
    })
}

/// The spellings that several hosts share.
fn disables_hooks(call: &Invocation<'_>) -> bool {
    let is_disable = |word: &String| word.trim_start_matches('-').starts_with("disable");
    (call.arguments.iter().any(|word| word == "hooks") && call.arguments.iter().any(is_disable))
        || ["hooks=false", "hooks=[]", "hooks.enabled"].iter().any(|setting| call.mentions(setting))
}

/// `--version` and `plugin list`, but nothing that may be a prompt.
fn starts_no_agent(arguments: &[String]) -> bool {
    let is_name = |word: &str| !word.starts_with('-') && !word.contains(' ') && !Hole::any_in(word);
    match arguments {
        [only] => is_one_of(only, "--version -v -V -h"),
        [noun, verb, rest @ ..] => {
            is_one_of(noun, "plugin plugins extensions skills mcp")
                && is_one_of(verb, "list ls install validate marketplace")
                && rest.len() <= 2
                && rest.iter().all(|word| word == "--json" || is_name(word))
        }
        [] => false,
    }
}

/// Whether it runs in a new container that is given nothing of this machine.
fn is_shut_in(call: &Call<'_, '_>) -> bool {
    matches!(call.site(), Site::Container { mounts, is_disposable: true, .. } if mounts.is_empty())
}

/// Any host's variable counts, since hosts read each other's hooks and start each other.
fn moves_settings(call: &Call<'_, '_>) -> bool {
    let hosts = call.files().hosts().iter().filter(|host| !host.gives_orders());
    let is_a_hosts = |name| hosts.clone().any(|host| host.folder_variable == name);
    call.command.environment.exports().any(|(name, _)| is_one_of(name, GUARD_VARIABLES) || is_a_hosts(name))
}
