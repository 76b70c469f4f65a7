//! Calls of a hosted service's own library.

use kingsentry_messages::services as say;
use kingsentry_script::ServiceCall;
use kingsentry_shell::Hole;

use super::tier::{has_emulator, is_free_host};
use super::verbs::holds_data;
use super::{Call, Tier};
use crate::rules::infra;
use crate::words::{is_one_of, words_of};

const DESTRUCTIVE: &str = "delete del destroy drop remove terminate purge recreate cancel";

pub(in crate::programs) fn judge_service_call(call: &mut Call<'_, '_>, service: &ServiceCall<'_>) {
    let ServiceCall { library, endpoint, receiver, method, subject } = *service;
    let words = words_of(method);
    let Some((verb, object)) = words.split_first().filter(|(verb, _)| is_one_of(verb, DESTRUCTIVE)) else {
        return;
    };
    // In `bucket.delete()` the receiver says what goes.
    let is_grave = if object.is_empty() { holds_data(&words_of(receiver)) } else { holds_data(object) };
    let tier = Tier::named_by(endpoint).max(Tier::named_by(subject));
    let is_near = endpoint == ":memory:" || endpoint.starts_with(['.', '/']) || is_free_host(call, endpoint);
    if is_grave && tier != Tier::Test && !is_near && !has_emulator(call) {
        let named =
            [library, method, subject].into_iter().filter(|word| !word.is_empty() && !Hole::any_in(word));
        call.report(&infra::VERB, named.collect::<Vec<_>>().join(" "), say::tells_to_destroy(library, verb));
    }
}
