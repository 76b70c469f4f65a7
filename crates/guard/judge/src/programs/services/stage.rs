//! Whether a command is aimed at production, at a rehearsal of it, or at something made for tests.

use super::Call;
use super::line::Line;
use crate::analysis::Address;
use crate::words::{is_one_of, words_of};

/// Variables that choose where a tool acts.
const SELECTORS: &str = "
    RAILS_ENV RACK_ENV NODE_ENV APP_ENV MIX_ENV FLASK_ENV ASPNETCORE_ENVIRONMENT DOTNET_ENVIRONMENT ENV ENVIRONMENT
    STAGE DJANGO_SETTINGS_MODULE AWS_PROFILE KUBECONFIG TF_WORKSPACE COMPOSE_PROJECT_NAME COMPOSE_FILE";

const ENDPOINTS: &str =
    "--endpoint-url|--endpoint|--registry|--repository-url|--publish-url|--index|--host|--source|-s";

/// Ordered so that the gravest name on a command line counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Unnamed,
    Test,
    Preview,
    Production,
}

impl Stage {
    /// What a name such as `shop_test` or `db.prod.example.com` says.
    pub(super) fn named_by(name: &str) -> Self {
        let words = words_of(name);
        let has = |list| words.iter().any(|word| is_one_of(word.trim_end_matches(char::is_numeric), list));
        if has("prod production prd") && !has("non pre") {
            Self::Production
        } else if has("staging stage stg preview dev development sandbox qa uat nonprod preprod") {
            Self::Preview
        } else if has("test tests testing testdb unittest pytest e2e ci scratch tmp temp throwaway") {
            Self::Test
        } else {
            Self::Unnamed
        }
    }

    /// What the arguments and the environment say. Sentences, such as a message, say nothing.
    pub(super) fn of(call: &Call<'_, '_>) -> Self {
        let exports = call.command.environment.exports();
        let selected = exports.filter(|(name, _)| is_one_of(name, SELECTORS)).map(|(_, value)| value);
        // In `rails db:reset test`, that word is one more task.
        let is_task = |before: &str, word: &str| {
            word.starts_with("db:") || (word == "test" && !before.starts_with('-'))
        };
        let pairs = std::iter::once("").chain(call.arguments.iter().map(String::as_str)).zip(call.arguments);
        let arguments = pairs
            .filter(|(before, word)| !word.contains(' ') && !is_task(before, word))
            .map(|(_, word)| word.as_str());
        // A folder on the way to a file is not its name: a project may well lie under `/tmp` or `~/dev`.
        let names = arguments.chain(selected).map(|word| match word.rsplit_once('/') {
            Some((_, name)) if word.starts_with('/') || word.contains("=/") => name,
            _ => word,
        });
        names.map(Self::named_by).max().unwrap_or(Self::Unnamed)
    }
}

/// Whether the command names its server, and that is an emulator on this machine or one that the policy releases.
pub(super) fn has_free_endpoint(call: &Call<'_, '_>, line: &Line<'_>) -> bool {
    let exports = call.command.environment.exports();
    let exported = exports
        .filter(|(name, _)| is_one_of(&name.to_ascii_uppercase(), "AWS_ENDPOINT_URL NPM_CONFIG_REGISTRY"));
    let endpoint = line.value(ENDPOINTS).or(exported.map(|(_, value)| value).last());
    endpoint.is_some_and(|endpoint| is_free_host(call, endpoint))
}

pub(super) fn is_free_host(call: &Call<'_, '_>, url: &str) -> bool {
    let address = Address::parse(url);
    !address.host.is_empty() && (address.is_loopback() || call.policy().releases_host(&address.host))
}
