//! Commands that run code with an application's models loaded.

use kingsentry_messages::services as say;
use kingsentry_shell::Outcome;

use super::source::Source;
use super::{Call, CommandLine, Database};
use crate::programs::table::Effect::{Code, Harmless};
use crate::programs::table::Table;
use crate::rules::database::DESTROY;

pub(super) static TABLE: Table = Table {
    entries: &[
        // It rolls every change back.
        (Harmless, "rails console|c --sandbox|-s"),
        (
            Code(run),
            "
            manage.py|django-admin|flask shell|shell_plus
            rails runner|r|console|c
            artisan tinker
            wp eval
            drush eval|ev|php:eval
            mix run -e|--eval
            mix eval
            elixir -e|--eval|--rpc-eval",
        ),
    ],
    ..Table::EMPTY
};

const WHOLESALE: &str = "
    .objects.all().delete( .drop_all( .query.delete( ::truncate( )->truncate( ::query()->delete(
    ::dropAllTables( .EnsureDeleted .DropTable( .flushall .flushdb .flushAll( .flushDB( .FlushAll( .FlushDB(";

/// Calls that change some rows, which is everyday work except in production.
const PARTIAL: &str = "
    .delete( .delete_all .delete_by .destroy .update_all .update( .update!( .update_column ->delete( ->update(
    ->forceDelete( .ExecuteDelete .DeleteMany( .deleteMany(";

/// What stands before the name of one of the framework's own commands, where code calls it.
const COMMAND_CALLS: [&str; 3] = ["Artisan::call(", "call_command(", "Rake::Task["];

#[expect(clippy::unnecessary_wraps, reason = "every handler in a table has this type")]
pub(super) fn run(call: &mut Call<'_, '_>, line: &CommandLine<'_>, files: &[&str]) -> Option<Outcome> {
    let mut scripts: Vec<_> = line.args.texts().chain([call.stdin()]).map(str::to_owned).collect();
    let is_file = |name: &&&str| !name.contains(' ') && call.exists(name);
    if let Some(file) = files.iter().find(is_file) {
        scripts.push(call.read(file));
    }
    for command in scripts.iter().flat_map(|script| called_commands(script)) {
        let options = call.arguments.iter().map(String::as_str).filter(|word| word.starts_with("--env"));
        call.run(&[call.name].into_iter().chain(command.split(' ')).chain(options).collect::<Vec<_>>());
    }
    judge_code(call, &Database::of_tool(call, line), &Source::read(&scripts.join(";\n")));
    Some(call.unknown_output())
}

/// Judges what code does to `database` through SQL or an object mapper.
pub(super) fn judge_code(call: &mut Call<'_, '_>, database: &Database, source: &Source) {
    source.judge_sql(call, database);
    if source.has_any(WHOLESALE) || clears_model(&source.bare) {
        database.lose(call, &DESTROY, say::clears_model());
    } else if changes_rows(&source.bare) && database.is_production(call) {
        database.lose(call, &DESTROY, say::changes_model_rows());
    }
}

fn changes_rows(code: &str) -> bool {
    // `destroyed?` only asks.
    let is_called = |method| code.split(method).skip(1).any(|after: &str| !after.starts_with("ed"));
    PARTIAL.split_ascii_whitespace().any(is_called)
}

fn called_commands(script: &str) -> impl Iterator<Item = &str> {
    let arguments = COMMAND_CALLS.iter().flat_map(|start| script.split(start).skip(1));
    arguments.filter_map(|text| text.trim_start().strip_prefix(['\'', '"'])?.split(['\'', '"']).next())
}

/// `Order.delete_all`, as opposed to `Order.where(…).delete_all` or `user.orders.delete_all`.
fn clears_model(code: &str) -> bool {
    let is_model = |before: &str, after: &str| {
        let receiver = before.trim_end_matches(".all").trim_end_matches(".unscoped");
        match receiver.rsplit(|character: char| !character.is_alphanumeric()).next() {
            // Ecto takes the model, or a query, as an argument.
            Some("Repo") => {
                let argument = after.trim_start_matches('(').split([')', ',']).next().unwrap_or_default();
                argument.starts_with(char::is_uppercase) && !argument.contains(['(', '|'])
            }
            name => name.is_some_and(|name| name.contains(char::is_uppercase)),
        }
    };
    let is_called = |method: &str| {
        let around = |at| code.get(..at).zip(code.get(at + method.len()..));
        code.match_indices(method)
            .filter_map(|(at, _)| around(at))
            .any(|(before, after)| is_model(before, after))
    };
    [".delete_all", ".destroy_all", ".update_all"].into_iter().any(is_called)
}
