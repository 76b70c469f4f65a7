//! Databases, containers, clouds, registries and code hosts: harm that lies beyond the files.
//!
//! Most of it is tables of commands. A program has code of its own only where it runs another
//! command, reads a language or moves files.

mod buckets;
mod clouds;
mod code_hosts;
mod condition;
mod consoles;
mod container_run;
mod containers;
mod creation;
mod data_stores;
mod database;
mod frameworks;
mod http;
mod kubernetes;
mod new_code;
mod platforms;
mod production;
mod provisioning;
mod registries;
mod remote_shells;
mod sdks;
mod source;
mod sql;
mod sql_clients;
mod tier;
mod tools;
mod verbs;

pub(super) use database::Database;
pub(super) use http::judge_request;
use kingsentry_shell::{Hole, Outcome};
pub(super) use production::check_production;
pub(super) use sdks::judge_service_call;
pub(super) use tier::{Tier, change_production, deploy, has_free_endpoint};
pub(super) use tools::{drives_interface, fetches_secret, is_dry_run, judge_tool, production_named};

use super::table::{CommandLine, Tables};
use super::{Call, Handler, either};

pub(super) static TABLES: Tables = Tables::new(&[
    &remote_shells::TABLE,
    &buckets::TABLE,
    &consoles::TABLE,
    &sql_clients::TABLE,
    &frameworks::TABLE,
    &data_stores::TABLE,
    &containers::TABLE,
    &kubernetes::TABLE,
    &provisioning::TABLE,
    &code_hosts::TABLE,
    &registries::TABLE,
    &clouds::TABLE,
    &platforms::TABLE,
]);

pub(super) fn handler(name: &str) -> Option<Handler> {
    let families = [
        sql_clients::handler,
        data_stores::handler,
        containers::handler,
        kubernetes::handler,
        code_hosts::handler,
    ];
    families.iter().find_map(|family| family(name)).or_else(|| TABLES.lists(name).then_some(run_listed))
}

fn run_listed(call: &mut Call<'_, '_>) -> Outcome {
    super::unknown::mention_paths(call, call.arguments);
    judge_verbs(call)
}

/// Judges a program by its rows, or if none fits, by the grammar of its arguments: `TOOL noun delete`.
pub(super) fn judge_verbs(call: &mut Call<'_, '_>) -> Outcome {
    judge(call, &TABLES.read(call.name, call.arguments))
}

fn judge(call: &mut Call<'_, '_>, line: &CommandLine<'_>) -> Outcome {
    if creation::deletes_own(call, line) {
        return call.unknown_output();
    }
    let outcome = TABLES.judge(call, line).or_else(|| verbs::judge(call, line));
    outcome.unwrap_or_else(|| call.unknown_output())
}

/// What a command prints that was judged in each of several readings.
fn any_of(outcomes: impl Iterator<Item = Outcome>) -> Outcome {
    either(outcomes).unwrap_or_else(Outcome::unknown)
}

/// Judges SQL or a store's command. `database` is a file's path, a connection string, or a hole.
pub(super) fn judge_query(call: &mut Call<'_, '_>, database: &str, statement: &str) {
    let is_connection = database.contains("://")
        || database.contains('=')
        || (!database.is_empty() && database.chars().all(Hole::is_hole));
    let database =
        if is_connection { Database::connect(call, "", database) } else { Database::file(call, database) };
    sql_clients::judge_sql(call, &database, sql::Flavor::Standard, statement);
    data_stores::judge_redis(call, &database, statement);
    data_stores::judge_mongo(call, &database, statement);
}
