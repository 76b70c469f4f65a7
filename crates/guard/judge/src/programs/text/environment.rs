use kingsentry_messages::secret;
use kingsentry_shell::{Command, Hole, Outcome};

use crate::analysis::Site;
use crate::programs::Call;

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
        return call.reveal(Hole::Secret, secret::in_environment_of(call.site().name()));
    }
    let mut names = call.variable_names();
    names.extend(command.environment.exports().map(|(name, _)| name.to_owned()));
    let line = |name: &String| Some(format!("{name}={}\n", call.variable_of(command, name)?));
    let listing: String = names.iter().filter_map(line).collect();
    Outcome::likely(listing + &call.reveal_environment() + "\n")
}

/// The values of the variables whose names follow one of `signs` in a filter's program.
pub(super) fn named_variables(call: &Call<'_, '_>, program: &str, signs: &[&str]) -> String {
    let rests = signs.iter().flat_map(|sign| program.split(sign).skip(1));
    let names =
        rests.filter_map(|rest| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next());
    names.filter_map(|name| call.variable(name)).map(|value| Hole::derived_from(&value)).collect()
}
