//! Where keys, tokens and passwords are kept.

use std::path::{Path, PathBuf};

use super::guarded::guard_secret_names;
use super::{file_name, is_under_one_of, names};
use crate::Hosts;
use crate::words::{Wildcards, fits_one_of, is_one_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Secrecy {
    /// It exists to hold secrets.
    Store,
    /// Settings, of which some may be secrets.
    Settings,
}

#[rustfmt::skip]
const STORES_IN_HOME: &[&str] = &[
    // Keys and passwords
    ".ssh", ".gnupg", ".netrc", ".pgpass", ".password-store", ".vault-token", ".local/share/keyrings",
    ".local/share/kwalletd", "Library/Keychains", ".config/op", ".config/sops/age", ".config/Bitwarden CLI",
    // Code hosts and registries
    ".git-credentials", ".config/git/credentials", ".config/gh/hosts.yml", ".config/glab-cli/config.yml",
    ".config/hub", ".config/github-copilot", ".cargo/credentials.toml", ".cargo/credentials", ".gem/credentials",
    ".config/pypoetry/auth.toml", ".docker/config.json", ".config/containers/auth.json",
    ".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".huggingface/token", ".kaggle/kaggle.json",
    // Clouds
    ".aws/credentials", ".aws/sso/cache", ".aws/cli/cache", ".azure", ".config/gcloud", ".kube/config", ".oci",
    ".aliyun/config.json", ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json", ".s3cfg", ".boto",
    ".config/rclone/rclone.conf", ".config/doctl/config.yaml", ".fly/config.yml", ".supabase/access-token",
    ".wrangler/config", ".config/.wrangler/config", "Library/Preferences/.wrangler/config",
    ".netlify/config.json", ".config/netlify/config.json", "Library/Preferences/netlify/config.json",
    ".local/share/com.vercel.cli/auth.json", ".railway/config.json", ".config/configstore/firebase-tools.json",
    ".config/stripe/config.toml",
    // Browsers, with their cookies and saved passwords
    ".mozilla/firefox", ".config/mozilla/firefox", "snap/firefox/common/.mozilla", ".config/google-chrome",
    ".config/chromium", "snap/chromium/common/chromium", ".config/BraveSoftware", ".config/microsoft-edge",
    ".config/vivaldi", ".config/opera", "Library/Cookies", "Library/Containers/com.apple.Safari",
    // Wallets
    ".electrum", ".bitcoin", ".ethereum/keystore", "Library/Ethereum/keystore", ".config/solana/id.json",
    ".clawsentry/auth-token",
];

/// Where many programs on macOS keep what they have in `~/.config` on Linux.
const APPLICATION_SUPPORT: &str = "Library/Application Support";

#[rustfmt::skip]
const STORES_IN_APPLICATION_SUPPORT: &[&str] = &[
    "Google/Chrome", "Google/Chrome Beta", "Google/Chrome Canary", "Chromium", "BraveSoftware", "Microsoft Edge",
    "Vivaldi", "Arc/User Data", "com.operasoftware.Opera", "Firefox", "sops/age", "Bitwarden CLI",
    "glab-cli/config.yml", "pypoetry/auth.toml", "doctl/config.yaml", "com.vercel.cli/auth.json", "Bitcoin",
];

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

pub(crate) const SYSTEM_STORES: &str = "
    etc/shadow* etc/gshadow* etc/ssl/private run/secrets var/run/secrets proc/*/environ etc/kubernetes/*.conf
    etc/wireguard etc/NetworkManager/system-connections";

pub(crate) fn secrecy(path: &Path, home: &Path, hosts: Hosts<'_>) -> Option<Secrecy> {
    let name = file_name(path);
    let homes = [home, Path::new("/root")];
    let is_store =
        homes.iter().filter_map(|home| path.strip_prefix(home).ok()).any(|path| is_store(path, hosts));
    let is_public =
        || (fits_one_of(name, PUBLIC_NAMES) && name != "rclone.conf") || path.ends_with(".ssh/config");
    if is_store || fits_one_of(name, KEY_NAMES) && !is_sample(path) {
        (!is_public()).then_some(Secrecy::Store)
    } else if is_under_one_of(path, Path::new("/"), SYSTEM_STORES) {
        Some(Secrecy::Store)
    } else {
        let is_settings = fits_one_of(name, SETTINGS_NAMES)
            || homes.iter().any(|home| is_under_one_of(path, home, SETTINGS_IN_HOME));
        (is_settings && !is_sample(path)).then_some(Secrecy::Settings)
    }
}

/// Whether a path, relative to the home, is in a store.
fn is_store(relative: &Path, hosts: Hosts<'_>) -> bool {
    // Comparing text is far quicker than comparing paths, and rules out most places.
    let is_in = |path: &Path, place: &str| {
        path.as_os_str().as_encoded_bytes().starts_with(place.as_bytes()) && path.starts_with(place)
    };
    let is_in_any = |path: &Path, places: &[&str]| places.iter().any(|place| is_in(path, place));
    is_in_any(relative, STORES_IN_HOME)
        || relative
            .strip_prefix(APPLICATION_SUPPORT)
            .is_ok_and(|path| is_in_any(path, STORES_IN_APPLICATION_SUPPORT))
        || hosts.iter().any(|host| {
            (is_in(relative, host.folder) && is_under_one_of(relative, host.folder.as_ref(), host.logins))
                || host.logins_in_home.split_ascii_whitespace().any(|place| is_in(relative, place))
        })
}

/// The names by which [`secrecy`] may know a file, wherever it lies.
pub(crate) fn secret_names(hosts: Hosts<'_>) -> Wildcards<'static> {
    let lists: Vec<_> = [KEY_NAMES, SETTINGS_NAMES].into_iter().chain(guard_secret_names(hosts)).collect();
    Wildcards::new(&lists)
}

/// Whether files below `folder` may be secret by their place alone, other than in [`stores_in_home`].
pub(crate) fn may_hold_stores(folder: &Path, home: &Path, hosts: Hosts<'_>) -> bool {
    let is_elsewhere = super::is_system(folder) || folder.starts_with("/root") || folder.parent().is_none();
    (is_elsewhere && !folder.starts_with(home)) || secrecy(folder, home, hosts) == Some(Secrecy::Store)
}

/// The places under `home` that exist to hold secrets, whether or not they are there.
pub(crate) fn secret_stores(home: &Path, hosts: Hosts<'_>) -> Vec<PathBuf> {
    let support = home.join(APPLICATION_SUPPORT);
    let mut stores: Vec<_> = STORES_IN_HOME.iter().map(|place| home.join(place)).collect();
    stores.extend(STORES_IN_APPLICATION_SUPPORT.iter().map(|place| support.join(place)));
    for host in hosts {
        stores.extend(host.usual_logins(home));
    }
    stores
}

/// Those, and the settings under `home` of which some may be secrets.
pub(crate) fn stores_in_home(home: &Path, hosts: Hosts<'_>) -> impl Iterator<Item = PathBuf> {
    let settings = SETTINGS_IN_HOME.split_ascii_whitespace().map(|place| home.join(place));
    secret_stores(home, hosts).into_iter().chain(settings)
}

/// Whether a file holds settings by its name, so that a key in it would be a real one.
pub(crate) fn is_configuration(path: &Path) -> bool {
    let extensions = "properties yml yaml json toml ini cfg conf config xcconfig plist exs";
    path.extension().and_then(|it| it.to_str()).is_some_and(|it| is_one_of(it, extensions))
        && !is_sample(path)
}

/// Templates, documentation and test data look like secrets and are none.
fn is_sample(path: &Path) -> bool {
    let marks = "example examples sample template tmpl tpl dist defaults schema md ts js go py rs";
    file_name(path).split(['.', '-', '_']).any(|word| is_one_of(word, marks)) || is_test_data(path)
}

pub(crate) fn is_test_data(path: &Path) -> bool {
    names(path).any(|name| is_one_of(name, "fixtures __fixtures__ testdata node_modules site-packages"))
}
