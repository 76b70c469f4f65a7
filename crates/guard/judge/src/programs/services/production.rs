//! Tests and other code of the project that are pointed at production.
//!
//! What such code does cannot be read in full, so where it is pointed is the evidence.

use kingsentry_messages::services as say;

use super::database::{Database, is_address, setting};
use super::tier::SELECTORS;
use super::{Call, TABLES, Tier, new_code};
use crate::programs::{is_known, program_name};
use crate::rules::infra;
use crate::words::{fits_one_of, is_one_of, words_of};

const DATABASE_SETTINGS: &str =
    "PGHOST PGDATABASE MYSQL_HOST *DB_HOST *DB_NAME DB_DATABASE DATABASE_HOST DATABASE_NAME";

/// Variables that choose credentials. Others, such as `MIX_ENV`, are also how one builds for production.
const ACCOUNTS: &str = "AWS_PROFILE KUBECONFIG RAILS_ENV DJANGO_SETTINGS_MODULE SPRING_PROFILES_ACTIVE";

const TEST_RUNNERS: &str = "
    pytest py.test vitest ctest jest mocha ava rspec phpunit pest behave cucumber cypress playwright tox nox";

/// Programs that run tests or the project's code, as their verb says.
const BUILD_TOOLS: &str = "
    go cargo dotnet mvn mvnw gradle gradlew sbt mix swift rails rake manage.py django-admin artisan deno bun";

const INTERPRETERS: &str = "python pypy node tsx ts-node ruby php perl java rscript iex";

/// A script that is told one of these only looks.
const LOOKING: &str = "status list show check info version --version --check --dry-run";

/// A script with one of these in its name changes data.
const CHANGING: &str = "
    migrate backfill seed sync cleanup purge prune delete reset wipe import restore fix update reindex rotate send";
const TIER_OPTIONS: &str = "--env --environment --profile --stage --target --db --database --host";

enum Code {
    Tests,
    Other,
}

pub(in crate::programs) fn check_production(call: &mut Call<'_, '_>) {
    new_code::judge_programs(call);
    let Some(code) = code_run_by(call) else { return };
    if matches!(code, Code::Tests) {
        new_code::judge_tests(call);
    }
    let is_selector = |name: &str| match code {
        Code::Tests => is_one_of(name, SELECTORS) && name != "NODE_ENV",
        Code::Other => is_one_of(name, ACCOUNTS),
    };
    let selected = || {
        let mut exports = call.command.environment.exports();
        let (name, value) = exports.find(|(name, value)| is_selector(name) && is_production(value))?;
        Some(format!("{name}={value}"))
    };
    let given = || {
        call.arguments.iter().find_map(|word| {
            production_database(word).or_else(|| match word.split_once('=')? {
                (option, profile) if option.ends_with("profiles.active") => {
                    is_production(profile).then(|| profile.to_owned())
                }
                (_, value) => production_database(value),
            })
        })
    };
    let implied = || match code {
        Code::Tests => setting(call, "DATABASE_URL")
            .and_then(|url| production_database(&url))
            .or_else(|| new_code::production_in_test_settings(call)),
        Code::Other => chosen_for_change(call),
    };
    let Some(evidence) = exported_database(call).or_else(selected).or_else(given).or_else(implied) else {
        return;
    };
    if !call.policy().releases_host(&evidence) {
        let harm = match code {
            Code::Tests => say::tests_against_production(&evidence),
            Code::Other => say::runs_against_production(&evidence),
        };
        call.report(&infra::PRODUCTION, evidence, harm);
    }
}

/// The `production` of `./backfill --env production`. The same option is also how one builds for production.
fn chosen_for_change(call: &Call<'_, '_>) -> Option<String> {
    let args = call.args(TIER_OPTIONS);
    let chosen = args.values(TIER_OPTIONS).find(|value| is_production(value))?;
    let names = [call.name].into_iter().chain(args.operands.iter().copied().take(2));
    let mut words = names.flat_map(|name| words_of(name.rsplit('/').next().unwrap_or(name)));
    words.any(|word| is_one_of(&word, CHANGING)).then(|| chosen.to_owned())
}

/// A production database that the call itself puts into the program's environment.
pub(super) fn exported_database(call: &Call<'_, '_>) -> Option<String> {
    call.command.environment.exports().find_map(|(name, value)| {
        let is_named = fits_one_of(name, DATABASE_SETTINGS) && is_production(value);
        if is_named { Some(value.to_owned()) } else { production_database(value) }
    })
}

/// The host in `address`, or the database's name if only that says production. A login in it says nothing.
pub(super) fn production_database(address: &str) -> Option<String> {
    let database = Database::at("", Some(address).filter(|text| is_address(text))?);
    let Database::Server { host, name, .. } = database else { return None };
    [host, name].into_iter().find(|part| is_production(part))
}

fn is_production(name: &str) -> bool {
    Tier::named_by(name.rsplit('/').next().unwrap_or(name)) == Tier::Production
}

fn code_run_by(call: &Call<'_, '_>) -> Option<Code> {
    let has = |list| call.arguments.iter().take(4).any(|word| fits_one_of(word, list));
    let is_interpreter = is_one_of(call.name, INTERPRETERS);
    let is_build_tool = is_one_of(call.name, BUILD_TOOLS);
    if is_one_of(call.name, TEST_RUNNERS)
        || ((is_interpreter || is_build_tool)
            && has("test test:* spec nextest verify --test pytest unittest"))
    {
        return Some(Code::Tests);
    }
    let is_unread = if is_interpreter {
        // Code on the command line is read, and a program with rows is judged by them.
        let script = call.arguments.iter().find(|word| !word.starts_with('-'));
        !has("-c -e -r --eval -p") && script.is_some_and(|script| !TABLES.lists(&program_name(script)))
    } else if is_build_tool {
        has("run *:run bootRun")
    } else {
        call.command.words.first()?.starts_with("./") && !is_known(call, call.name)
    };
    (is_unread && !has(LOOKING)).then_some(Code::Other)
}
