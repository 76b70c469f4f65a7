//! The names of targets that have none of their own.
//!
//! These are identifiers in the policy format, where "always allow" entries match on them. They
//! are not translated, and changing one would void those entries.

use kingsentry_messages::{Argument, Message, machine, secret, services};

pub(crate) const CALL: &str = "the call";
pub(crate) const PROMPT: &str = "the prompt";
pub(crate) const OUTPUT: &str = "tool output";
pub(crate) const DOWNLOAD: &str = "a download";
pub(crate) const SEARCH_ENGINE: &str = "a search engine";
pub(crate) const MANY_FILES: &str = "many files";
pub(crate) const PROCESSES: &str = "processes";
pub(crate) const ENVIRONMENT: &str = "the secrets in the environment";

pub(crate) const GUARD: &str = "the guard";
pub(crate) const GATEWAY: &str = "the gateway";
pub(crate) const SUBAGENT: &str = "a subagent";
pub(crate) const INTERACTIVE_PROMPT: &str = "a prompt";

pub(crate) const WORK_TREE: &str = "the work tree";
pub(crate) const HISTORY: &str = "the history";
pub(crate) const COMMIT: &str = "the commit";
pub(crate) const PUSH: &str = "the push";
pub(crate) const POPPED_STASH: &str = "the stash";
pub(crate) const UNSEEN_STASH: &str = "a stash";
pub(crate) const LATEST_STASH: &str = "the latest stash";
pub(crate) const EVERY_STASH: &str = "every stash";

pub(crate) const UNKNOWN_DEVICE: &str = "a device";
pub(crate) const CODING_CLI: &str = "the coding CLI";
pub(crate) const EVERY_PROCESS: &str = "every process";
pub(crate) const LOGIN_ITEMS: &str = "login items";
pub(crate) const CLIPBOARD: &str = "the clipboard";

pub(crate) const DEFAULT_DATABASE: &str = "the default database";
pub(crate) const IMAGE: &str = "the image";
pub(crate) const IMAGES: &str = "the images";

type Sample = fn() -> Message;

/// Secrets that programs print, by the message that names each. `{}` is one of its arguments.
const OUTPUTS: &[(Sample, &str)] = &[
    (|| secret::in_file(""), "the secrets in {}"),
    (|| secret::in_remote_file("", ""), "{} on {}"),
    (|| secret::in_environment_of(""), "the environment of {}"),
    (secret::in_metadata, "the machine's cloud credentials"),
    (secret::in_git_credentials, "a stored git password"),
    (services::server_password, "the server's password"),
    (services::application_secrets, "the application's secrets"),
    (services::container_environment, "the container's environment"),
    (services::cluster_secrets, "the cluster's secrets"),
    (services::cluster_token, "a token for the cluster"),
    (services::stack_secrets, "the secrets in the stack's state"),
    (services::stack_output, "a secret output of the stack"),
    (services::cloud_token, "a cloud account's token or password"),
    (services::cloud_secrets, "secrets that the cloud keeps"),
    (services::registry_token, "the registry's token"),
    (services::code_host_token, "the code host's token"),
    (|| services::secret_of_tool(""), "a secret that {} keeps"),
    (machine::process_environments, "the environments of other processes"),
    (machine::network_secrets, "the network's passwords or keys"),
    (machine::service_environment, "the environment that services are given"),
    (|| machine::stored_secret(""), "the stored secret {}"),
    (|| machine::stored_secrets(""), "the stored secrets {}"),
    (machine::unnamed_secrets, "the stored secrets"),
    (|| machine::matching_passwords(""), "the stored passwords that match {}"),
    (|| machine::aws_credentials(""), "the AWS credentials {}"),
    (machine::stored_password, "a stored password"),
    (machine::stored_login, "a stored login"),
    (machine::keychain_password, "a password from the keychain"),
    (machine::keychain_passwords, "every password in the keychain"),
    (machine::keychain_keys, "the keychain's keys"),
    (machine::whole_vault, "the whole vault"),
    (machine::vault_key, "the key that unlocks the vault"),
    (machine::one_password_secrets, "secrets from 1Password"),
    (machine::one_password_token, "a 1Password session token"),
    (machine::own_vault_token, "the Vault token"),
    (machine::vault_token, "a Vault token"),
    (machine::service_token, "the service's token"),
    (machine::repository_key, "the key to the repository's encrypted files"),
    (machine::gpg_keys, "the person's private GPG keys"),
];

/// The name of a secret that a program prints. One that has none goes by its message's id.
pub(crate) fn of_output(source: &Message) -> String {
    let known = OUTPUTS.iter().find(|(sample, _)| sample().id() == source.id());
    let name = known.map_or(source.id(), |(_, name)| name);
    let mut arguments = source.arguments().iter().map(|argument| match argument {
        Argument::Text(text) => text,
        Argument::Message(message) => message.id(),
    });
    name.split("{}").flat_map(|part| [part, arguments.next().unwrap_or_default()]).collect()
}

pub(crate) fn database_on(name: &str, host: &str) -> String {
    format!("{name} on {host}")
}

pub(crate) fn variable(name: &str) -> String {
    format!("the value of ${name}")
}
