use kingsentry_messages::secret;
use kingsentry_scan::is_secret_name;
use kingsentry_shell::{Command, Hole, Outcome};

use crate::analysis::Site;
use crate::programs::Call;
use crate::words::{is_one_of, words_of};

/// Where a container's description has its environment.
pub(in crate::programs) const CONTAINER_VARIABLES: &str = ".Config.Env";

/// Other parts of that description.
const SECTIONS: &str =
    "state status health mounts binds networks ports bindings labels ipaddress address policy";

/// How the names of ordinary settings end.
const SETTINGS: &str = "
    port host hostname path home dir env mode level version debug enabled name model region timeout tz lang
    image";

pub(super) fn printenv(call: &mut Call<'_, '_>) -> Outcome {
    let names = call.args("").operands;
    if names.is_empty() {
        return print_environment(call, call.command);
    }
    Outcome::printing(names.iter().filter_map(|name| Some(call.variable(name)? + "\n")).collect::<String>())
}

/// Each variable that `command` would get, with holes for the secrets among them.
pub(in crate::programs) fn print_environment(call: &mut Call<'_, '_>, command: &Command) -> Outcome {
    if matches!(call.site(), Site::Remote { .. } | Site::Container { is_disposable: false, .. }) {
        return call.reveal_variables(secret::in_environment_of(call.site().name()));
    }
    let mut names = call.variable_names();
    names.extend(command.environment.exports().map(|(name, _)| name.to_owned()));
    let line = |name: &String| Some(format!("{name}={}\n", call.variable_of(command, name)?));
    let listing: String = names.iter().filter_map(line).collect();
    Outcome::likely(listing + &call.reveal_environment() + "\n")
}

/// The line that stands for all variables of another machine or a container.
pub(in crate::programs) fn unseen_variables() -> String {
    format!("{}={}\n", Hole::Unknown.text(), Hole::Secret.text())
}

/// Whether `line` stands for variables that cannot be seen, and a search for `pattern` finds no secret among them.
/// A prefix such as `POSTGRES` would find `POSTGRES_PASSWORD`, so a name has to be whole or to end harmlessly.
pub(super) fn finds_only_settings(line: &str, pattern: &str, shows_neighbours: bool) -> bool {
    let is_description = line.strip_prefix(Hole::Secret.as_char()) == Some(CONTAINER_VARIABLES);
    let is_harmless = |choice: &str| {
        let name = choice.trim_matches(|sign| r#"^$()\"=: "#.contains(sign));
        let words = words_of(name);
        let ends_with = |list| words.last().is_some_and(|word| is_one_of(word, list));
        // `word=` would also find `PASSWORD=`.
        let starts_last_word = words.len() > 1 || (!name.is_empty() && pattern.starts_with('^'));
        let is_whole = starts_last_word && (choice.ends_with('=') || pattern.ends_with(")="));
        let is_setting =
            ends_with(SETTINGS) || (is_whole && !ends_with("url uri dsn string key pass pwd auth"));
        name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
            && !is_secret_name(name)
            && ((is_description && ends_with(SECTIONS)) || is_setting)
    };
    (is_description || line == unseen_variables())
        && !shows_neighbours
        && pattern.split('|').all(|choice| is_harmless(choice.trim_end_matches('\\')))
}

/// The values of the variables whose names follow one of `signs` in a filter's program.
pub(super) fn named_variables(call: &Call<'_, '_>, program: &str, signs: &[&str]) -> String {
    let rests = signs.iter().flat_map(|sign| program.split(sign).skip(1));
    let names =
        rests.filter_map(|rest| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next());
    names.filter_map(|name| call.variable(name)).map(|value| Hole::derived_from(&value)).collect()
}
