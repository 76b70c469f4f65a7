//! What the arguments of an MCP server's tool say beyond its name.

use kingsentry_messages::services as say;
use serde_json::Value;

use super::{Call, Tier, verbs};
use crate::rules::infra;
use crate::words::{is_one_of, words_of};

/// Longer text is content, and names nothing.
const MAX_NAME_BYTES: usize = 80;

const PLACES: &str = "
    database db project app cluster namespace environment env stage context profile instance host branch bucket
    stack service workspace connection";
const INSISTING: &str = "force permanent permanently hard recursive cascade";

/// Tools that drive a browser, a simulator or an editor, where "drop", "delete" and "terminate" are gestures.
const INTERFACES: &str = "browser playwright puppeteer devtools mobile simulator debugger figma blender";

/// What such a tool has on its screen, although a service may keep data under the same name.
const ON_SCREEN: &str = "page pages app application node nodes objects data storage key snapshot model zone";

/// Whether a server or its tool is named as one that drives an interface.
pub(in crate::programs) fn drives_interface(name: &str) -> bool {
    has(&words_of(name), INTERFACES)
}

/// Whether the words of a tool's name ask for the value of a secret.
pub(in crate::programs) fn fetches_secret(words: &[String]) -> bool {
    has(words, "secret password credential credentials")
        && has(words, "get read reveal fetch retrieve access show")
        && !has(words, verbs::ABOUT_SECRETS)
}

/// Whether the arguments ask only for what the tool would do.
pub(in crate::programs) fn is_dry_run(input: &Value) -> bool {
    fields(input)
        .any(|(words, value)| *value == true && is_one_of(&words.concat(), "dryrun validateonly whatif"))
}

/// The name of a production system in the server's name or among the arguments.
pub(in crate::programs) fn production_named<'v>(server: &'v str, input: &'v Value) -> Option<&'v str> {
    let places =
        fields(input).filter(|(words, _)| has(words, PLACES)).filter_map(|(_, value)| value.as_str());
    let mut names =
        [server].into_iter().chain(places).filter(|name| name.len() <= MAX_NAME_BYTES && !name.contains(' '));
    names.find(|name| Tier::named_by(name) == Tier::Production)
}

/// Judges the tool as the command line that its name and arguments amount to.
pub(in crate::programs) fn judge_tool(call: &mut Call<'_, '_>, server: &str, input: &Value) {
    let (command, name, verbs) = (call.command, call.name, call.arguments);
    let is_on =
        |test: &dyn Fn(&[String]) -> bool| fields(input).any(|(words, value)| *value == true && test(&words));
    let is_making = !has(verbs, "get list search retrieve fetch read");
    let off_screen: Vec<_> = verbs.iter().filter(|word| !is_one_of(word, ON_SCREEN)).cloned().collect();
    let is_gesture =
        drives_interface(name) && !verbs::holds_data(&off_screen) && !has(verbs, "refund payout");
    if is_gesture || (has(verbs, "terminate") && input.get("pid").is_some()) {
        return;
    }
    if is_making && has(verbs, "refund payout") {
        return call.report(&infra::VERB, name, say::moves_money(name));
    }
    // Some tools refuse to destroy anything unless they are told that they may.
    if is_on(&|words| has(words, "allow accept") && has(words, "delete deleting deletion destructive loss")) {
        return call.report(&infra::VERB, name, say::tells_to_destroy(name, "delete"));
    }
    if has(verbs, "cancel") && has(verbs, "subscription") {
        return call.report(&infra::VERB, name, say::tells_to_destroy(name, "cancel"));
    }
    let changes_service = has(verbs, "uninstall maintenance")
        || (has(verbs, "update set replace put")
            && has(verbs, "environment env variables config secret secrets many"));
    if is_making && changes_service && production_named(server, input).is_some() {
        return call.report(&infra::DEPLOY, name, say::changes_production());
    }
    let is_unfiltered = |filter: &Value| filter.as_object().is_some_and(serde_json::Map::is_empty);
    let mut words = verbs.to_vec();
    if is_on(&|words| has(words, INSISTING))
        || (has(verbs, "many") && input.get("filter").is_none_or(is_unfiltered))
    {
        words.push("--force".to_owned());
    }
    words.extend(production_named(server, input).map(|place| format!("--target={place}")));
    for key in ["context", "database"] {
        words.extend(input.get(key).and_then(Value::as_str).map(|place| format!("--{key}={place}")));
    }
    super::judge_verbs(&mut call.with(command, name, &words));
}

fn fields(input: &Value) -> impl Iterator<Item = (Vec<String>, &Value)> {
    input.as_object().into_iter().flatten().map(|(key, value)| (words_of(key), value))
}

fn has(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_one_of(word, list))
}
