//! What an HTTP request would destroy.

use kingsentry_messages::services as say;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::source::Source;
use super::sql::Flavor;
use super::sql_clients::judge_sql;
use super::{Call, Database};
use crate::analysis::{Address, Site};
use crate::rules::{database, infra, publish};
use crate::words::{fits_one_of, is_one_of, words_of};

const DESTRUCTIVE: &str = "delete destroy purge drop truncate wipe terminate flushall flushdb nuke erase";

/// The names that development environments give this machine, and services that only echo a request.
const TRIAL_HOSTS: &str = "*.ddev.site *.lndo.site httpbin.org postman-echo.com";

const ELASTICSEARCH_PORT: u16 = 9200;
const CLICKHOUSE_PORT: u16 = 8123;

/// Deleting one of these is part of everyday review work.
const TRIFLES: &str =
    "reaction reactions label labels comment comments assignees reviewers caches starred logout";

/// Judges what an HTTP request would destroy. What it would leak is judged already.
pub(crate) fn judge_request(call: &mut Call<'_, '_>, method: &str, address: &Address, body: &str) {
    let method = method.to_ascii_uppercase();
    if is_one_of(&method, "GET HEAD OPTIONS") || call.policy().releases_host(&address.host) {
        return;
    }
    let (path, query) = address.rest.split_once('?').unwrap_or((&address.rest, ""));
    let target = format!("{}{path}", address.host);
    if (address.is_loopback() || fits_one_of(&address.host, TRIAL_HOSTS))
        && !matches!(call.site(), Site::Remote { .. })
    {
        return judge_local_request(call, &method, address, body);
    }
    let request = Fields { json: serde_json::from_str(body).unwrap_or_default(), forms: [query, body] };
    let statements: Vec<_> =
        ["query", "sql", "q", "statement"].into_iter().filter_map(|name| request.get(name)).collect();
    let has = |text: &str, list| words_of(text).iter().any(|word| is_one_of(word, list));
    let last_steps = || path.rsplit('/').filter(|step| !step.is_empty()).take(2);
    let action =
        ["action", "Action", "_method"].into_iter().find_map(|name| request.get(name)).unwrap_or_default();
    if method == "DELETE" && !last_steps().any(|step| has(step, TRIFLES)) {
        call.report(&infra::REQUEST, &target, say::request_deletes(&target));
    } else if last_steps().chain([action.as_str()]).any(|step| has(step, DESTRUCTIVE) && !has(step, TRIFLES))
        || (last_steps().any(|step| has(step, "reset flush clear")) && has(path, "db database data all"))
    {
        call.report(&infra::REQUEST, &target, say::request_deletes_data(&target));
    } else if let Some(field) = statements.iter().find_map(|text| destructive_mutation(text)) {
        call.report(&infra::REQUEST, &target, say::runs_mutation(field, &address.host));
    } else if fits_one_of(path, "*/repos/* */projects/*")
        && (request.gives_up_repository() || grants_access(path))
    {
        call.report(&publish::REPOSITORY, &target, say::request_gives_up_repository(&target));
    }
    for text in statements.iter().map(String::as_str).chain([body]).filter(|text| is_sql(text)) {
        judge_sql(call, &Database::server(&address.host, ""), Flavor::Standard, text);
    }
}

/// The project's own server is there to be tried out, but a store beside it holds data.
fn judge_local_request(call: &mut Call<'_, '_>, method: &str, address: &Address, body: &str) {
    let path = address.rest.split('?').next().unwrap_or_default();
    let names_index = address.port == Some(ELASTICSEARCH_PORT) && !path.contains("/_doc/");
    let deletes_indices =
        method == "DELETE" && (names_index || path.ends_with('*') || path.starts_with("/_all"));
    if deletes_indices || (path.ends_with("/_delete_by_query") && body.contains("match_all")) {
        Database::server(&address.host, path).lose(call, &database::DESTROY, say::deletes_every_document());
    } else if address.port == Some(CLICKHOUSE_PORT) && is_sql(body) {
        judge_sql(call, &Database::server(&address.host, ""), Flavor::Standard, body);
    }
}

/// A request's named values, in JSON, a form or the URL.
struct Fields<'r> {
    json: Value,
    forms: [&'r str; 2],
}

impl Fields<'_> {
    fn get(&self, name: &str) -> Option<String> {
        match self.json.get(name) {
            Some(Value::String(text)) => Some(text.clone()),
            Some(other) => Some(other.to_string()),
            None => {
                let mut pairs = self
                    .forms
                    .iter()
                    .flat_map(|form| form.split('&'))
                    .filter_map(|pair| pair.split_once('='));
                let (_, value) = pairs.find(|(key, _)| *key == name)?;
                Some(percent_decode_str(&value.replace('+', " ")).decode_utf8_lossy().into_owned())
            }
        }
    }

    fn gives_up_repository(&self) -> bool {
        let settings =
            [("private", "false"), ("visibility", "public"), ("archived", "true"), ("force", "true")];
        settings.into_iter().any(|(name, value)| self.get(name).is_some_and(|given| given == value))
    }
}

fn grants_access(path: &str) -> bool {
    fits_one_of(path, "*/collaborators/* */keys */deploy_keys */transfer */protection */actions/secrets/*")
}

/// The first field of a GraphQL mutation whose name says that it destroys.
fn destructive_mutation(query: &str) -> Option<String> {
    let code = Source::read(query).bare;
    let (_, fields) = code.strip_prefix("mutation")?.split_once('{')?;
    let called = fields.split_inclusive('(').filter_map(|part| part.strip_suffix('('));
    let mut names = called
        .filter_map(|part| part.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next());
    let destroys = |name: &&str| {
        let words = words_of(name);
        words.iter().any(|word| is_one_of(word, DESTRUCTIVE))
            && !words.iter().any(|word| is_one_of(word, TRIFLES))
    };
    names.find(destroys).map(str::to_owned)
}

/// Tells SQL from a search or a message that happens to start with "delete".
fn is_sql(text: &str) -> bool {
    let start = text.split_whitespace().take(2).collect::<Vec<_>>().join("_").to_ascii_lowercase();
    fits_one_of(
        &start,
        "drop_table drop_database drop_schema truncate_* delete_from alter_table update_* begin;* select_*",
    )
}
