//! What differs between the coding CLIs, one module each.

mod kimi_cli;
mod kimi_code;
mod kimi_settings;

use std::process::Command;

pub use kimi_cli::KimiCli;
pub use kimi_code::KimiCode;

use super::{Finished, Package, Reply};

/// Every CLI that `cargo xtask test` installs.
pub const ALL_CLIS: &[&dyn Cli] = &[&KimiCli, &KimiCode];

pub trait Cli: Sync {
    /// Its name in `clawsentry init`.
    fn framework(&self) -> &'static str;

    fn package(&self) -> Package;

    /// Where it keeps the user's settings, starting with `~/`.
    fn settings_file(&self) -> &'static str;

    /// Settings as a user might have them, with no guard, for the scripted model at `model_url`.
    fn settings(&self, model_url: &str) -> String;

    /// Sets the variables that keep it off the network, and any that lead it to `model_url`.
    fn set_environment(&self, command: &mut Command, model_url: &str);

    /// Arguments for one turn with no UI and the CLI's own approvals off.
    fn headless<'a>(&self, prompt: &'a str) -> Vec<&'a str>;

    /// Arguments that, added to [`Cli::headless`], carry on the session of an `earlier` run.
    fn resume(&self, earlier: &Finished) -> Option<Vec<String>>;

    /// How its model runs a shell command.
    fn shell(&self, command: &str) -> Reply;

    /// How its model writes a file.
    fn write(&self, path: &str, content: &str) -> Reply;

    /// The hook events of a headless turn with one successful tool call.
    fn events_of_a_turn(&self) -> &'static [&'static str];
}
