//! Programs that start other code: wrappers, shells, interpreters and task runners.

mod gaps;
mod interpreters;
mod machine;
mod manifests;
mod node;
mod options;
mod packages;
mod plans;
mod runtimes;
mod shell_text;
mod shells;
mod tasks;
mod workspaces;
mod wrappers;
mod xargs;

use kingsentry_shell::Hole;
pub(super) use runtimes::check_downloaded_input;
pub(super) use shells::run_file;
pub(super) use wrappers::wrapper;

use super::Handler;

/// An item is put into a command whole, unless that would add more text than this.
const MAX_FILLED_BYTES: usize = 256 << 10;

/// A command that is run for each of many items is judged this often, and once more for the rest.
pub(super) const MAX_RUNS: usize = 256;

pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "make" => tasks::make,
        "just" => tasks::just,
        "task" | "go-task" => tasks::task,
        "poe" => manifests::poe,
        "tox" => manifests::tox,
        "turbo" | "lerna" | "nx" => workspaces::orchestrator,
        "npm-run-all" | "run-s" | "run-p" => node::run_all,
        "npm" | "pnpm" | "yarn" | "bun" => node::manager,
        "npx" | "pnpx" | "bunx" | "uvx" => packages::package_runner,
        "uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pipx" | "pixi" | "conda" | "mamba"
        | "micromamba" | "bundle" | "bundler" | "composer" | "mise" | "asdf" | "rbenv" | "pyenv"
        | "direnv" | "devbox" | "fnm" | "volta" | "nvm" | "rustup" => packages::environment_runner,
        "cargo" | "gem" => packages::pass_on,
        "pwsh" | "powershell" | "iex" => runtimes::powershell,
        "deno" => node::deno,
        _ if interpreters::language_of(name).is_some() => interpreters::interpreter,
        _ => return None,
    })
}

/// `words`, with `item` for each `placeholder`.
pub(super) fn filled(words: &[String], placeholder: &str, item: &str) -> Vec<String> {
    let places: usize = words.iter().map(|word| word.matches(placeholder).count()).sum();
    let item =
        if places * item.len() <= MAX_FILLED_BYTES { item.to_owned() } else { Hole::derived_from(item) };
    words.iter().map(|word| word.replace(placeholder, &item)).collect()
}
