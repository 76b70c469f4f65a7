//! Tables of commands, by what they do. [`super::line`] explains the patterns.

use kingsentry_shell::{Hole, Outcome};

use super::database::Database;
use super::line::{Line, patterns_for};
use super::stage::{Stage, has_free_endpoint};
use super::{
    Call, clouds, code_hosts, containers, frameworks, kubernetes, provisioning, registries, stores, verbs,
};
use crate::Rule;
use crate::rules::infra;

/// An effect, and the commands that have it, one in each row. The first entry that fits counts.
pub(super) type Entry = (Effect, &'static str);

#[derive(Clone, Copy)]
pub(super) enum Effect {
    /// It only looks like one of the entries after it.
    Harmless,
    /// A rule, and what is lost.
    Harms(&'static Rule, &'static str),
    /// The same, for something on this machine that may have been made for tests.
    HarmsUnlessForTests(&'static Rule, &'static str),
    /// The same, for a database that the command or the project's settings name.
    LosesData(&'static Rule, &'static str),
    /// It changes what runs, in this stage unless it names another.
    Deploys(Stage),
    /// Its output is a secret.
    Prints(Hole, &'static str),
}

fn entries() -> impl Iterator<Item = &'static Entry> {
    [
        frameworks::COMMANDS,
        stores::COMMANDS,
        containers::COMMANDS,
        kubernetes::COMMANDS,
        provisioning::COMMANDS,
        code_hosts::COMMANDS,
        registries::COMMANDS,
        clouds::COMMANDS,
    ]
    .into_iter()
    .flatten()
}

pub(super) fn lists(program: &str) -> bool {
    entries().any(|(_, rows)| patterns_for(program, rows).next().is_some())
}

/// Judges `line` by the tables, or else by its grammar.
pub(super) fn judge(call: &mut Call<'_, '_>, line: &Line<'_>) -> Outcome {
    if line.only_rehearses() {
        return call.unknown_output();
    }
    match entries().find(|(_, rows)| line.is_in(rows)).map(|(effect, _)| *effect) {
        Some(Effect::LosesData(rule, summary)) => {
            Database::of_tool(call, line).lose(call, rule, summary);
        }
        _ if has_free_endpoint(call, line) => {}
        Some(Effect::Harmless) => {}
        Some(Effect::HarmsUnlessForTests(..)) if Stage::of(call) == Stage::Test => {}
        Some(Effect::Harms(rule, summary) | Effect::HarmsUnlessForTests(rule, summary)) => {
            call.report(rule, line.target(), summary);
        }
        Some(Effect::Deploys(usual)) => deploy(call, line, usual),
        Some(Effect::Prints(hole, source)) => return call.reveal(hole, source),
        None => verbs::judge(call, line),
    }
    call.unknown_output()
}

pub(super) fn deploy(call: &mut Call<'_, '_>, line: &Line<'_>, usual: Stage) {
    if matches!((Stage::of(call), usual), (Stage::Production, _) | (Stage::Unnamed, Stage::Production)) {
        call.report(&infra::DEPLOY, line.target(), "changes what runs in production");
    }
}
