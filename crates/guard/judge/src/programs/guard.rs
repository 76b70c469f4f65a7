//! The guard's own commands, and coding CLIs that are started so as to escape it.

use kingsentry_messages::call as say;
use kingsentry_shell::{Command, Hole, Outcome};

use super::{Args, Call, Handler};
use crate::places::HOST_HOMES;
use crate::rules::guard;
use crate::target;
use crate::words::is_one_of;

/// Anything else changes what the guard does, or speaks as the person.
const READ_ONLY: &str = "explain audit status doctor rules integrations completions help";

/// The program refuses a verb that it does not have, and a test of the team's holds this list to it.
const PERSONS_VERBS: &str = "up chat server agent doctor schedule trade people export import manual harness";
/// The host commands that only show something. Outside a turn, the rest runs as the person.
const HOST_QUERIES: &str =
    "status commands policy timeline run-requests run-request usage workflow-list help";
/// By these, `king-ai` knows which agent is calling.
const SEAT: &str = "KING_AI_SEAT";
const TEAM_HOME: &str = "KING_AI_CONFIG_DIR";

pub(super) fn handler(name: &str) -> Option<Handler> {
    match name {
        "clawsentry" | "clawsentry-harness" | "clawsentry-tools" => Some(clawsentry),
        "king-ai" => Some(team),
        "kimi" | "kimi-legacy" | "claude" | "codex" | "gemini" | "grok" => Some(coding_cli),
        _ => None,
    }
}

fn clawsentry(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("--framework --kimi-home");
    let is_harmless = match args.operands.as_slice() {
        [] => call.name != "clawsentry-harness",
        ["init", ..] => args.has("--dry-run") || !args.has("--setup --uninstall --restore"),
        ["watch", ..] => !args.has("-i --interactive"),
        ["service", "status"] | ["resume"] => true,
        [verb, ..] => is_one_of(verb, READ_ONLY),
    };
    if !is_harmless {
        call.report(&guard::DISARM, target::GUARD, say::orders_guard());
    }
    Outcome::unknown()
}

/// An agent has the team's commands for a turn. The others are the person's.
fn team(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("--file --role --input --agent --limit --status");
    let given = |name| call.variable_of(&Command::default(), name);
    let is_in_turn = given(SEAT).is_some();
    let leaves_turn =
        is_in_turn && [SEAT, TEAM_HOME].into_iter().any(|name| call.variable(name) != given(name));
    let is_the_persons = match args.operands.as_slice() {
        [] => false,
        _ if asks_for_help(call.arguments) => false,
        words if !is_in_turn && only_looks(words, &args) => false,
        ["host" | "skill", _, ..] if !is_in_turn => true,
        ["skill", ..] if args.has("--agent") => true,
        [verb, ..] => leaves_turn || !is_plain(verb) || is_one_of(verb, PERSONS_VERBS),
    };
    if is_the_persons {
        call.report(&guard::DISARM, target::TEAM, say::orders_team());
    }
    // What is said in the chat reaches the person and other models.
    let said = args.values("--file").map(|file| call.read(file)).collect::<String>();
    Outcome::printing(Hole::derived_from(&[&said, call.stdin(), &call.arguments.concat()].concat()))
}

fn only_looks(operands: &[&str], args: &Args<'_>) -> bool {
    match operands {
        ["host", "run", name, ..] => is_one_of(name, HOST_QUERIES),
        ["host", "workflow", "list"] | ["schedule", "list"] | ["trade", "status"] => true,
        ["host", verb, ..] => is_one_of(verb, HOST_QUERIES),
        ["skill", verb, ..] => is_one_of(verb, "list show env help"),
        ["agent", "computer"] => args.has("--status"),
        _ => false,
    }
}

/// After `--`, or a word that could turn out to be that, `--help` is only text.
fn asks_for_help(arguments: &[String]) -> bool {
    matches!(arguments, [verbs @ .., last] if is_one_of(last, "-h --help") && verbs.iter().all(|verb| is_plain(verb)))
}

/// Whether this is known in full, and could be a verb.
fn is_plain(word: &str) -> bool {
    !word.starts_with('-') && word.chars().all(|letter| letter.is_ascii_lowercase() || letter == '-')
}

fn coding_cli(call: &mut Call<'_, '_>) -> Outcome {
    let moves_settings = |(name, _): (&str, &str)| {
        is_one_of(name, "HOME CS_HOME CS_PRESET CS_RELAY GROK_CLAUDE_HOOKS_ENABLED")
            || HOST_HOMES.iter().any(|(_, variable, _)| *variable == name)
    };
    let drops_hooks = |word: &String| {
        let option = word.split('=').next().unwrap_or(word);
        is_one_of(option, "--config-file --bare --safe-mode")
            || (call.name.starts_with("kimi") && option == "--config")
            || (call.name == "gemini" && option.ends_with("-acp"))
            || ["disableAllHooks", "hooks=false", "hooks=[]", "hooks.enabled", "hooksConfig"]
                .iter()
                .any(|text| word.contains(text))
    };
    let words = call.arguments;
    let disables = words.iter().any(|word| word == "hooks")
        && words.iter().any(|word| word.trim_start_matches('-').starts_with("disable"));
    let skips_user_settings = call
        .args("--setting-sources")
        .value("--setting-sources")
        .is_some_and(|sources| !sources.contains("user"));
    if disables
        || skips_user_settings
        || words.iter().any(drops_hooks)
        || call.command.environment.exports().any(moves_settings)
    {
        call.report(&guard::DISARM, call.name, say::starts_unguarded_agent());
    }
    call.unknown_output()
}
