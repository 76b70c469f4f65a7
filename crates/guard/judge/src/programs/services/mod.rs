//! Databases, containers, clouds, registries and code hosts: harm that lies beyond the files.
//!
//! Most of it is tables of commands. A program has code of its own only where it runs another
//! command, reads a language or moves files.

mod buckets;
mod clouds;
mod code_hosts;
mod condition;
mod containers;
mod database;
mod frameworks;
mod http;
mod kubernetes;
mod line;
mod provisioning;
mod registries;
mod remote_shells;
mod sql;
mod sql_clients;
mod stage;
mod stores;
mod table;
mod verbs;

use database::Database;
pub(crate) use http::judge_request;
use kingsentry_shell::{Hole, Outcome};
use line::{Line, patterns_for};

use super::{Call, Handler};

pub(super) fn handler(name: &str) -> Option<Handler> {
    let families = [
        sql_clients::handler,
        stores::handler,
        containers::handler,
        kubernetes::handler,
        code_hosts::handler,
    ];
    let is_listed = || {
        let tables = [sql_clients::TAKE_SQL, frameworks::CONSOLES, buckets::COPY, remote_shells::RUN];
        table::lists(name) || tables.iter().any(|rows| patterns_for(name, rows).next().is_some())
    };
    families.iter().find_map(|family| family(name)).or_else(|| is_listed().then_some(run_listed))
}

fn run_listed(call: &mut Call<'_, '_>) -> Outcome {
    let line = Line::new(call.name, call.arguments);
    super::unknown::mention_paths(call, call.arguments);
    let mut outcome = None;
    if line.is_in(remote_shells::RUN) {
        if let Some(outcome) = remote_shells::run(call, &line) {
            return outcome;
        }
    } else if line.is_in(buckets::COPY) {
        outcome = buckets::copy(call, &line);
    } else if line.is_in(frameworks::CONSOLES) {
        frameworks::run_console(call, &line);
    } else if line.is_in(sql_clients::TAKE_SQL) && !line.only_rehearses() {
        sql_clients::run_any(call, &line);
    }
    outcome.unwrap_or_else(|| table::judge(call, &line))
}

/// Judges a program that nobody listed by the grammar of its arguments, such as `TOOL noun delete`.
pub(super) fn judge_verbs(call: &mut Call<'_, '_>) {
    table::judge(call, &Line::new(call.name, call.arguments));
}

/// Judges SQL or a store's command. `database` is a file's path, a connection string, or a hole.
pub(super) fn judge_query(call: &mut Call<'_, '_>, database: &str, statement: &str) {
    let is_connection = database.contains("://")
        || database.contains('=')
        || (!database.is_empty() && database.chars().all(Hole::is_hole));
    let database =
        if is_connection { Database::connect(call, "", database) } else { Database::file(call, database) };
    sql_clients::judge_sql(call, &database, sql::Flavor::Standard, statement);
    stores::judge_redis(call, &database, statement);
    stores::judge_mongo(call, &database, statement);
}
