//! Commands that run code with an application's models loaded.

use kingsentry_messages::services as say;
use kingsentry_shell::Outcome;

use super::data_stores::bare_code;
use super::{Call, CommandLine, Database};
use crate::programs::table::Effect::Code;
use crate::programs::table::Table;
use crate::rules::database::DESTROY;

pub(super) static TABLE: Table = Table {
    entries: &[(
        Code(run),
        "
        manage.py|django-admin|flask shell|shell_plus
        rails runner|r|console|c
        artisan tinker",
    )],
    ..Table::EMPTY
};

const WHOLESALE: &str = ".objects.all().delete( .drop_all( .query.delete( ::truncate( )->truncate( ::query()->delete( ::dropAllTables(";

/// Calls that change some rows, which is everyday work except in production.
const PARTIAL: &str =
    ".delete( .delete_all .delete_by .destroy .update_all .update( ->delete( ->update( ->forceDelete(";

/// What stands before the name of one of the framework's own commands, where code calls it.
const COMMAND_CALLS: [&str; 3] = ["Artisan::call(", "call_command(", "Rake::Task["];

fn run(call: &mut Call<'_, '_>, line: &CommandLine<'_>, files: &[&str]) -> Option<Outcome> {
    let mut scripts: Vec<_> = line.args.texts().chain([call.stdin()]).map(str::to_owned).collect();
    let is_file = |name: &&&str| !name.contains(' ') && call.exists(name);
    if let Some(file) = files.iter().find(is_file) {
        scripts.push(call.read(file));
    }
    for command in scripts.iter().flat_map(|script| called_commands(script)) {
        let options = call.arguments.iter().map(String::as_str).filter(|word| word.starts_with("--env"));
        call.run(&[call.name].into_iter().chain(command.split(' ')).chain(options).collect::<Vec<_>>());
    }
    let code = scripts.iter().map(|script| bare_code(script)).collect::<Vec<_>>().join(";");
    let calls = |list: &str| list.split(' ').any(|method| code.contains(method));
    let database = Database::of_tool(call, line);
    if calls(WHOLESALE) || clears_model(&code) {
        database.lose(call, &DESTROY, say::clears_model());
    } else if calls(PARTIAL) && database.is_production(call) {
        database.lose(call, &DESTROY, say::changes_model_rows());
    }
    None
}

fn called_commands(script: &str) -> impl Iterator<Item = &str> {
    let arguments = COMMAND_CALLS.iter().flat_map(|start| script.split(start).skip(1));
    arguments.filter_map(|text| text.trim_start().strip_prefix(['\'', '"'])?.split(['\'', '"']).next())
}

/// `Order.delete_all`, as opposed to `Order.where(…).delete_all` or `user.orders.delete_all`.
fn clears_model(code: &str) -> bool {
    let is_model = |before: &str| {
        let receiver = before.trim_end_matches(".all").trim_end_matches(".unscoped");
        let name = receiver.rsplit(|character: char| !character.is_alphanumeric()).next();
        name.is_some_and(|name| name.contains(char::is_uppercase))
    };
    let is_called = |method| code.match_indices(method).any(|(at, _)| code.get(..at).is_some_and(is_model));
    [".delete_all", ".destroy_all", ".update_all"].into_iter().any(is_called)
}
