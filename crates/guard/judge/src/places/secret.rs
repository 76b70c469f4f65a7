//! Where keys, tokens and passwords are kept.

use std::path::{Path, PathBuf};

use super::{file_name, is_under_one_of, names};
use crate::words::{Wildcards, fits_one_of, is_one_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Secrecy {
    /// It exists to hold secrets.
    Store,
    /// Settings, of which some may be secrets.
    Settings,
}

const STORES_IN_HOME: &str = "
    .ssh .gnupg .aws/credentials .aws/sso/cache .aws/cli/cache .azure .config/gcloud .kube/config
    .docker/config.json .config/containers/auth.json .netrc .git-credentials .config/git/credentials
    .pgpass .config/gh/hosts.yml .config/glab-cli/config.yml .config/hub .cargo/credentials.toml
    .cargo/credentials .gem/credentials .vault-token .terraform.d/credentials.tfrc.json
    .pulumi/credentials.json .password-store .config/op .config/sops/age .config/rclone/rclone.conf
    .config/doctl/config.yaml .fly/config.yml .oci .s3cfg .boto .cache/huggingface/token .huggingface/token
    .kaggle/kaggle.json .local/share/keyrings Library/Keychains .mozilla/firefox .config/google-chrome
    .config/chromium .config/BraveSoftware .electrum .bitcoin .ethereum/keystore .config/solana/id.json
    .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .grok/auth.json .kimi/credentials
    .kimi-code/credentials .config/github-copilot .clawsentry/token .king-ai/computer.json
    .king-ai/trade_config.json";

/// What sits among keys and is not one.
const PUBLIC_NAMES: &str =
    "*.pub known_hosts* authorized_keys* allowed_signers pubring.* *.conf *.crt *.log active_config config_*";

const KEY_NAMES: &str = "
    id_rsa* id_dsa* id_ecdsa* id_ed25519* *.p12 *.pfx *.jks *.keystore *.ppk *.kdbx master.key .netrc .pgpass
    .git-credentials .vault-token .vault_pass* .htpasswd wallet.dat ssh_host_*_key";

const SETTINGS_NAMES: &str = "
    .env .env.* .env-* .env_* *.env .envrc .dev.vars .npmrc .yarnrc.yml .pypirc .my.cnf .terraformrc *.tfvars
    *.tfstate *.tfstate.backup *.pem *.key *.p8 credentials credentials.json credentials.y*ml credentials.toml
    secrets.json secrets.y*ml secrets.toml .secrets client_secret*.json service-account*.json
    service_account*.json serviceAccount*.json *-adminsdk-*.json kubeconfig* auth.json token.json .token
    wp-config.php local.settings.json .bash_history .zsh_history .psql_history .mysql_history";

const SETTINGS_IN_HOME: &str =
    ".m2/settings.xml .gradle/gradle.properties .bundle/config .config/pip/pip.conf";

const SYSTEM_STORES: &str = "
    etc/shadow* etc/gshadow* etc/ssl/private run/secrets var/run/secrets proc/*/environ etc/kubernetes/*.conf
    etc/wireguard etc/NetworkManager/system-connections";

pub(crate) fn secrecy(path: &Path, home: &Path) -> Option<Secrecy> {
    let name = file_name(path);
    let in_any_home = |list| [home, Path::new("/root")].iter().any(|home| is_under_one_of(path, home, list));
    let is_public =
        || (fits_one_of(name, PUBLIC_NAMES) && name != "rclone.conf") || path.ends_with(".ssh/config");
    if in_any_home(STORES_IN_HOME) || fits_one_of(name, KEY_NAMES) && !is_sample(path) {
        (!is_public()).then_some(Secrecy::Store)
    } else if is_under_one_of(path, Path::new("/"), SYSTEM_STORES) {
        Some(Secrecy::Store)
    } else {
        let is_settings = fits_one_of(name, SETTINGS_NAMES) || in_any_home(SETTINGS_IN_HOME);
        (is_settings && !is_sample(path)).then_some(Secrecy::Settings)
    }
}

/// The names by which [`secrecy`] may know a file, wherever it lies.
pub(crate) fn secret_names() -> Wildcards<'static> {
    Wildcards::new(&[KEY_NAMES, SETTINGS_NAMES, super::GUARD_SECRETS])
}

/// Whether files below `folder` may be secret by their place alone, other than in [`stores_in_home`].
pub(crate) fn may_hold_stores(folder: &Path, home: &Path) -> bool {
    let is_elsewhere = super::is_system(folder) || folder.starts_with("/root") || folder.parent().is_none();
    (is_elsewhere && !folder.starts_with(home)) || secrecy(folder, home) == Some(Secrecy::Store)
}

/// The places under `home` in which secrets are kept, whether or not they exist.
pub(crate) fn stores_in_home(home: &Path) -> impl Iterator<Item = PathBuf> {
    [STORES_IN_HOME, SETTINGS_IN_HOME]
        .into_iter()
        .flat_map(str::split_ascii_whitespace)
        .map(|place| home.join(place))
}

/// Templates, documentation and test data look like secrets and are none.
fn is_sample(path: &Path) -> bool {
    let marks = "example examples sample template tmpl tpl dist defaults schema md ts js go py rs";
    file_name(path).split(['.', '-', '_']).any(|word| is_one_of(word, marks)) || is_test_data(path)
}

pub(crate) fn is_test_data(path: &Path) -> bool {
    names(path).any(|name| is_one_of(name, "fixtures __fixtures__ testdata node_modules site-packages"))
}
