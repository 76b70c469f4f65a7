//! A mask that is given to a program, which may store it over the secret where no file shows that.

use kingsentry_messages::masking as say;

use super::Call;
use crate::masked_names;
use crate::rules::secret;

pub(super) fn check(call: &mut Call<'_, '_>) {
    let has_mask = |text: &str| masked_names(text).next().is_some();
    // Among other words it is a quotation, as of a log in a pull request.
    let is_value = |text: &str| has_mask(text) && !text.trim().contains(char::is_whitespace);
    let (name, input) = (call.name, call.stdin());
    let is_patched_in = || {
        (name == "patch"
            || name == "git" && call.arguments.iter().any(|word| word == "apply" || word == "am"))
            && input.lines().any(|line| line.starts_with('+') && has_mask(line))
    };
    // git only searches for its arguments.
    let is_argument = name != "git" && call.arguments.iter().any(|word| is_value(word));
    if is_argument || is_value(input) || is_patched_in() {
        call.report(&secret::MASK, name, say::hands_over_mask(name));
    }
}
