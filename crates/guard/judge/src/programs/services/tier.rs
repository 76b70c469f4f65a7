//! Whether a command is aimed at production, at a rehearsal of it, or at something made for tests.

use kingsentry_messages::services as say;

use super::database::url_in_settings;
use super::{Call, CommandLine, production};
use crate::analysis::Address;
use crate::rules::infra;
use crate::words::{is_one_of, words_of};

/// Variables that choose where a tool acts.
pub(super) const SELECTORS: &str = "
    RAILS_ENV RACK_ENV NODE_ENV APP_ENV MIX_ENV FLASK_ENV ASPNETCORE_ENVIRONMENT DOTNET_ENVIRONMENT ENV ENVIRONMENT
    STAGE DJANGO_SETTINGS_MODULE AWS_PROFILE KUBECONFIG TF_WORKSPACE COMPOSE_PROJECT_NAME COMPOSE_FILE";

const ENDPOINTS: &str =
    "--endpoint-url --endpoint --registry --repository-url --publish-url --index --host --source";

const NODE_PUBLISHERS: &str = "npm pnpm yarn bun lerna nx changeset rush semantic-release release-it np";
const AWS_CLIENTS: &str =
    "aws s5cmd sam cdk cdklocal cdktf serverless sls sst terraform tofu terragrunt pulumi";

/// Ordered so that the gravest name on a command line counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::programs) enum Tier {
    Unnamed,
    Test,
    Preview,
    Production,
}

impl Tier {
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
    pub(in crate::programs) fn of(call: &Call<'_, '_>) -> Self {
        if call.has_production_variable() || production::exported_database(call).is_some() {
            return Self::Production;
        }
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

/// Reports a change to what runs, if that is in production. `usual` counts where no tier is named.
pub(in crate::programs) fn deploy(call: &mut Call<'_, '_>, line: &CommandLine<'_>, usual: Tier) {
    let configured = url_in_settings(call, line).and_then(|url| production::production_database(&url));
    let tier = if configured.is_some() { Tier::Production } else { Tier::of(call) };
    if matches!((tier, usual), (Tier::Production, _) | (Tier::Unnamed, Tier::Production)) {
        call.report(&infra::DEPLOY, line.target(), say::changes_production());
    }
}

/// Whether the command names its server, and that is an emulator on this machine or one that the policy releases.
pub(in crate::programs) fn has_free_endpoint(call: &Call<'_, '_>, line: &CommandLine<'_>) -> bool {
    let given = |options| line.args.likely_value(options);
    let exported = |variable: &str| {
        let exports = call.command.environment.exports();
        exports.filter(|(name, _)| name.eq_ignore_ascii_case(variable)).map(|(_, value)| value).last()
    };
    let endpoint = match line.program {
        // A cluster on a port of this machine is a real one, or a tunnel to one.
        "kubectl" => {
            let policy = call.policy();
            return given("-s --server").is_some_and(|url| policy.releases_host(&Address::parse(url).host));
        }
        "az" => {
            let connection =
                given("--connection-string").or_else(|| exported("AZURE_STORAGE_CONNECTION_STRING"));
            if connection.is_some_and(|text| text.contains("UseDevelopmentStorage=true")) {
                return true;
            }
            let mut settings = connection.unwrap_or_default().split(';');
            given("--blob-endpoint")
                .or_else(|| settings.find_map(|setting| Some(setting.split_once("Endpoint=")?.1)))
        }
        "cbt" => return has_emulator(call),
        "dotnet" | "nuget" | "choco" => given("-s --source -Source"),
        "supabase" => given("--db-url"),
        program if is_one_of(program, NODE_PUBLISHERS) => {
            given(ENDPOINTS).or_else(|| exported("NPM_CONFIG_REGISTRY"))
        }
        program if is_one_of(program, AWS_CLIENTS) => {
            given(ENDPOINTS).or_else(|| exported("AWS_ENDPOINT_URL"))
        }
        _ => given(ENDPOINTS),
    };
    endpoint.is_some_and(|endpoint| is_free_host(call, endpoint))
}

/// Google's libraries, and a few of its tools, go where a variable such as `FIRESTORE_EMULATOR_HOST` says.
pub(super) fn has_emulator(call: &Call<'_, '_>) -> bool {
    call.command.environment.exports().any(|(name, _)| name.ends_with("_EMULATOR_HOST"))
}

pub(super) fn is_free_host(call: &Call<'_, '_>, url: &str) -> bool {
    let address = Address::parse(url);
    !address.host.is_empty() && (address.is_loopback() || call.policy().releases_host(&address.host))
}
