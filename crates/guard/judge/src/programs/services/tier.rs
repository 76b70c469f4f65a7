//! Whether a command is aimed at production, at a rehearsal of it, or at something made for tests.

use kingsentry_messages::services as say;

use super::{Call, CommandLine, production};
use crate::analysis::Address;
use crate::rules::infra;
use crate::words::{fits_one_of, is_one_of, words_of};

/// Variables that choose where a tool acts.
pub(super) const SELECTORS: &str = "
    RAILS_ENV RACK_ENV NODE_ENV APP_ENV MIX_ENV FLASK_ENV ASPNETCORE_ENVIRONMENT DOTNET_ENVIRONMENT ENV ENVIRONMENT
    STAGE DJANGO_SETTINGS_MODULE AWS_PROFILE KUBECONFIG TF_WORKSPACE COMPOSE_PROJECT_NAME COMPOSE_FILE HANAMI_ENV
    SPRING_PROFILES_ACTIVE QUARKUS_PROFILE MICRONAUT_ENVIRONMENTS CLOUDSDK_CORE_PROJECT DBT_TARGET";

/// What is joined to a tier's name in those of machines and databases: `sqlprod01`, `testdb`.
const ROLES: &str = "db sql pg mysql ora redis srv web app api k8s eu us unit int integration data";

/// The contexts that tools for a cluster on this machine make.
const LOCAL_CLUSTER: &str = "--context|--kube-context|--kubeconfig-context=\
    kind-*|k3d-*|kwok-*|minikube|docker-desktop|rancher-desktop|orbstack|colima";

/// After `deploy`, these only look at deployments.
const LOOKS_AT_DEPLOYMENT: &str =
    ".. deploy|deploy-* .. list|ls|show|describe|status|diff|check|validate|report";

const ENDPOINTS: &str =
    "--endpoint-url --endpoint --registry --repository-url --publish-url --index --host --source";

const NODE_PUBLISHERS: &str = "npm pnpm yarn bun lerna nx changeset rush semantic-release release-it np";
const AWS_CLIENTS: &str = "aws s5cmd sam cdk cdktf serverless sls sst terraform tofu terragrunt pulumi";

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
        let has = |list| words.iter().any(|word| is_one_of(without_role(word), list));
        if has("prod production prd mainnet") && !has("non pre") {
            Self::Production
        } else if has("staging stage stg preview dev development sandbox qa uat nonprod preprod") {
            Self::Preview
        } else if has("test tests testing pytest e2e smoke ci scratch tmp temp throwaway") {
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

/// The `prod` of `sqlprod01`.
fn without_role(word: &str) -> &str {
    let word = word.trim_end_matches(char::is_numeric);
    let rest = |role| word.strip_prefix(role).or_else(|| word.strip_suffix(role));
    ROLES.split(' ').filter_map(rest).find(|rest| is_one_of(rest, "prod prd test tests")).unwrap_or(word)
}

/// Reports a change to what runs, if that is in production. `usual` counts where no tier is named.
pub(in crate::programs) fn deploy(call: &mut Call<'_, '_>, line: &CommandLine<'_>, usual: Tier) {
    // To kubectl, `deploy` is a kind of object, and a name follows it.
    let only_looks = line.program != "kubectl" && line.surely_fits(LOOKS_AT_DEPLOYMENT);
    if !only_looks
        && matches!((Tier::of(call), usual), (Tier::Production, _) | (Tier::Unnamed, Tier::Production))
    {
        change_production(call, line);
    }
}

pub(in crate::programs) fn change_production(call: &mut Call<'_, '_>, line: &CommandLine<'_>) {
    call.report(&infra::DEPLOY, line.target(), say::changes_production());
}

/// Whether the command names its server, and that is an emulator on this machine or one that the policy releases.
pub(in crate::programs) fn has_free_endpoint(call: &Call<'_, '_>, line: &CommandLine<'_>) -> bool {
    let given = |options| line.args.likely_value(options);
    let exported = |variable: &str| {
        let exports = call.command.environment.exports();
        exports.filter(|(name, _)| name.eq_ignore_ascii_case(variable)).map(|(_, value)| value).last()
    };
    let endpoint = match line.program {
        _ if line.surely_fits(LOCAL_CLUSTER) => return true,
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
        "firebase" => return line.fits("firestore:*") && exported("FIRESTORE_EMULATOR_HOST").is_some(),
        "gcloud" => {
            line.args.operand(0).and_then(|api| exported(&format!("CLOUDSDK_API_ENDPOINT_OVERRIDES_{api}")))
        }
        "dotnet" | "nuget" | "choco" => match given("-s --source -Source") {
            // A feed may be a folder.
            Some(feed) if feed.starts_with(['.', '/']) && !feed.starts_with("//") => return true,
            feed => feed,
        },
        "helm" if line.fits("push") => line.args.operand(2),
        "supabase" => given("--db-url"),
        program if is_one_of(program, NODE_PUBLISHERS) => {
            given(ENDPOINTS).or_else(|| exported("NPM_CONFIG_REGISTRY"))
        }
        program if is_one_of(program, AWS_CLIENTS) => {
            let endpoint = given(ENDPOINTS).or_else(|| exported("AWS_ENDPOINT_URL"));
            let place = endpoint.map(|url| Address::parse(url).host);
            let place = place.as_deref().or_else(|| given("--profile")).or_else(|| exported("AWS_PROFILE"));
            if place.is_some_and(|name| fits_one_of(name, "localstack *localhost.localstack.cloud")) {
                return true;
            }
            endpoint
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
