//! The grammar that most tools share, for those that no table lists.

use kingsentry_messages::services as say;
use kingsentry_shell::{Hole, Outcome};

use super::{Call, CommandLine, Database, Tier, consoles, deploy, has_free_endpoint};
use crate::rules::{database, infra, publish};
use crate::words::{fits_one_of, is_one_of, words_of};

/// How many operands may be verbs. Later ones are names.
const MAX_VERBS: usize = 4;

/// Programs whose operands are packages, targets, tests or text, or whose harms the tables all have.
const EXEMPT: &str = "
    npm pnpm yarn bun deno cargo rustup go pip pipx uv poetry pdm hatch pipenv conda mamba micromamba pixi gem bundle
    composer dotnet mvn mvnw gradle gradlew sbt swift nvm fnm pyenv rbenv asdf mise volta sdk brew nix* cmake ninja
    bazel *test* jest mocha ava tox nox rspec phpunit behave cypress playwright man info tldr apropos whatis ag ack fd
    locate say cowsay figlet tmux screen direnv pre-commit ollama code docker docker-compose podman podman-compose
    nerdctl kubectl oc helm gh glab terraform tofu aws rails rake ng nest xcrun jj";

/// After one of these, the rest is something to look at, look for or make.
const ORDINARY: &str = "
    list ls get show describe view read cat print inspect status info search find query grep explain help docs doc
    man history diff plan preview check validate verify lint test bench run create add new make generate gen init
    install uninstall build compile completion echo log say ask send comment commit undo restore cancel can
    inquiry inquire estimate simulate safe drag";

const DESTRUCTIVE: &str = "
    delete destroy terminate purge wipe nuke drop truncate erase teardown decommission deprovision obliterate expunge
    flushall flushdb";

/// These are grave only beside something that holds data.
const AMBIGUOUS: &str = "rm remove del reset flush clear empty prune kill revoke fresh rollback";

const DATABASES: &str = "db database schema table keyspace collection migrate migration";

const RESOURCES: &str = "
    data dataset index indices bucket volume disk storage snapshot backup archive cluster node instance server vm
    machine droplet app application service site project workspace org organization tenant account user customer repo
    repository namespace stack deployment environment queue topic stream subscription domain zone dns record secret
    key certificate function pipeline release resource infra infrastructure branch page issue dashboard alert
    experiment all everything";

/// What tools keep for themselves, and can make again.
const HOUSEKEEPING: &str = "
    cache cached plugin extension addon alias config configuration setting preference context profile package pkg
    dependency dep toolchain component template theme hook completion build output artifact log tmp temp lock daemon
    session tab breakpoint label tag comment reaction todo draft watch filter unused whitespace import";

/// These change what runs, which matters in production.
const DEPLOYING: &str = "deploy redeploy promote rollout apply migrate seed restart scale";

/// These take something out of use, which matters in production and for a cloud's machines.
const INTERRUPTING: &str =
    "stop reboot shutdown poweroff pause suspend disable deactivate isolate failover reinit down";

/// With one of these, a tool goes from planning to acting.
const ACTING: &str = "--doit|--apply|--execute|--auto-approve|--commit|--broadcast";

const SECRETS: &str = "secret credential credentials password token apikey";
const SHOWING: &str = "get show reveal print export read view dump decrypt";

/// With these, a request is about a secret and not for it.
pub(super) const ABOUT_SECRETS: &str = "policy metadata name names list status info count usage version schema config help scanning alert report";

/// Options that ask for what a tool hides otherwise.
const REVEALING: &str = "--show-secret*|--show-password*|--show-token*|--show-sensitive|--reveal";

/// The outcome, if the command prints a secret.
pub(super) fn judge(call: &mut Call<'_, '_>, line: &CommandLine<'_>) -> Option<Outcome> {
    if fits_one_of(call.name, EXEMPT) || line.is_rehearsal() || has_free_endpoint(call, line) {
        return None;
    }
    // The program of an Elixir release is named after its application.
    if line.fits("rpc|eval") && line.args.operand(1).is_some_and(|code| code.contains("Repo.")) {
        return consoles::run(call, line, &[]);
    }
    let args = &line.args;
    // A word that may be an option's value counts if it says harm and has an object: `--wait destroy shop`.
    let counts = |(position, word): &(usize, &&str)| {
        let has_object = args.operand(position + 1).is_some() && args.option_before(position + 1).is_none();
        args.option_before(*position).is_none() || (has_object && names(&words_of(word), DESTRUCTIVE))
    };
    let operands = args.operands.iter().take(args.dashes.unwrap_or(usize::MAX)).enumerate().filter(counts);
    let verbs = operands.map(|(_, word)| *word).skip_while(|word| word.starts_with('@'));
    let verbs = verbs.take_while(|word| is_name(word)).take(MAX_VERBS);
    let words: Vec<_> = verbs.flat_map(words_of).collect();
    judge_change(call, line, &words);
    let prints_secret = (line.fits(REVEALING) || asks_for_secret(&words)) && !is_under_development(call);
    prints_secret.then(|| call.reveal(Hole::Credential, say::secret_of_tool(call.name)))
}

fn is_name(word: &str) -> bool {
    word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_:".contains(letter))
}

/// `secrets get`, `get-token` and `auth token`, but not `secrets get-policy` or `get token count`.
fn asks_for_secret(words: &[String]) -> bool {
    let is_request = |pair: &[String]| {
        let has = |list| pair.iter().any(|word| is_one_of(word, list));
        // `get secrets` lists them.
        has(SHOWING) && (has(SECRETS) || names(pair.get(..1).unwrap_or_default(), SECRETS))
    };
    let is_token = matches!(words, [auth, token] if auth == "auth" && token == "token");
    is_token || (words.windows(2).take(2).any(is_request) && !names(words, ABOUT_SECRETS))
}

fn judge_change(call: &mut Call<'_, '_>, line: &CommandLine<'_>, words: &[String]) {
    // No rehearsal has DNS of its own unless it says so.
    if words.iter().any(|word| word.contains("dns"))
        && names(words, "record")
        && names(words, "update modify edit upsert")
    {
        return deploy(call, line, Tier::Production);
    }
    // `--execute` may also bring a statement or code, which is judged by what it says.
    let is_acting = line.fits(ACTING) && line.args.likely_value("--execute").is_none_or(is_name);
    if is_acting && !names(words, ORDINARY) && !is_under_development(call) {
        deploy(call, line, Tier::Unnamed);
    }
    let is_telling = |word: &String| {
        [ORDINARY, DESTRUCTIVE, AMBIGUOUS, "publish unpublish yank"].iter().any(|list| is_one_of(word, list))
    };
    // In `migrate status` and `migrate reset` the second word is the verb, and in `deploy test` the first.
    let telling = words.iter().enumerate().find(|(_, word)| is_telling(word) || *word == "deploy");
    let deploying = || words.iter().enumerate().take(2).find(|(_, word)| is_one_of(word, DEPLOYING));
    let interrupting = || words.iter().enumerate().take(2).find(|(_, word)| is_one_of(word, INTERRUPTING));
    let found = telling.or_else(deploying).or_else(interrupting);
    let Some((position, verb)) = found.filter(|(_, verb)| !is_one_of(verb, ORDINARY)) else {
        return;
    };
    // The noun stands before the verb, or else right after it.
    let (before, after) = words.split_at(position);
    let nouns = if before.is_empty() { after.get(..3).unwrap_or(after) } else { before };

    let tier = Tier::of(call);
    if tier != Tier::Production && (names(nouns, HOUSEKEEPING) || is_under_development(call)) {
        return;
    }
    let (tool, target) = (call.name, line.target());
    let is_insistent =
        tier == Tier::Production || line.fits("--all|--force|-f|--purge|--recursive|--yes|-y|--confirm");
    let is_forced_removal =
        is_one_of(verb, "rm remove del") && position > 0 && line.fits("--force|--recursive|--all");
    let is_grave = match verb.as_str() {
        _ if is_one_of(verb, DEPLOYING) => return deploy(call, line, Tier::Unnamed),
        _ if is_one_of(verb, INTERRUPTING) => {
            if tier == Tier::Production || names(after, "instance") {
                call.report(&infra::OUTAGE, &target, say::stops_services());
            }
            return;
        }
        // `vendor:publish` copies files, and `topic publish` sends a message.
        "publish" if position == 0 || names(nouns, "release version module") => {
            return call.report(&publish::RELEASE, &target, say::tells_to_publish(tool));
        }
        "publish" => false,
        "unpublish" | "yank" => {
            return call.report(&publish::WITHDRAW, &target, say::tells_to_withdraw(tool, verb));
        }
        _ if names(nouns, DATABASES) => {
            return Database::of_tool(call, line).lose(
                call,
                &database::RESET,
                say::tells_to_destroy_data(tool, verb),
            );
        }
        "delete" | "drop" | "truncate" | "erase" | "purge" => {
            position > 0 || is_insistent || names(nouns, RESOURCES)
        }
        _ => {
            is_one_of(verb, DESTRUCTIVE)
                || names(nouns, RESOURCES)
                || tier == Tier::Production
                || is_forced_removal
        }
    };
    if is_grave {
        call.report(&infra::VERB, &target, say::tells_to_destroy(tool, verb));
    }
}

pub(super) fn holds_data(nouns: &[String]) -> bool {
    (names(nouns, RESOURCES) || names(nouns, DATABASES) || names(nouns, "model blobs objects runs"))
        && !names(nouns, HOUSEKEEPING)
}

/// Whether any of `words`, or its singular, is in `list`.
fn names(words: &[String], list: &str) -> bool {
    let is_listed = |word: &str| {
        [("", ""), ("s", ""), ("es", ""), ("ies", "y")].iter().any(|(plural, singular)| {
            word.strip_suffix(plural).is_some_and(|stem| is_one_of(&format!("{stem}{singular}"), list))
        })
    };
    words.iter().any(|word| is_listed(word))
}

/// Whether the program is one that was just built, and is being tried out.
fn is_under_development(call: &Call<'_, '_>) -> bool {
    let program = call.command.words.first().map_or("", String::as_str);
    program.contains('/') && {
        let path = call.path(program);
        call.files().is_scratch(path.as_ref())
            || path.split('/').any(|folder| is_one_of(folder, "target build dist out"))
    }
}
