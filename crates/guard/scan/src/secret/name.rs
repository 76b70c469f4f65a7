//! Which variables, keys and flags name a secret.

use super::text::{is_one_of, rest, slice, strip_suffix_ignoring_case};

/// What a secret name promises about its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    /// A person may have chosen it.
    Password,
    /// A machine issued it.
    Token,
}

impl Holds {
    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::Password => "password",
            Self::Token => "key or token",
        }
    }
}

/// As people type it in a hurry, too.
const PASSWORDS: &[&str] = &["password", "passwd", "passphrase", "pasword", "passwrd", "passowrd"];

/// Words that may trail a name without changing what it holds.
const VARIANTS: &[&str] = &[
    "b",
    "base",
    "ci",
    "dev",
    "hex",
    "live",
    "new",
    "old",
    "pem",
    "plain",
    "prod",
    "production",
    "raw",
    "staging",
    "str",
    "string",
    "v",
    "value",
];
const SECRET_KEYS: &[&str] = &[
    "access",
    "account",
    "admin",
    "api",
    "app",
    "auth",
    "client",
    "consumer",
    "crypto",
    "deploy",
    "encryption",
    "hmac",
    "jwt",
    "license",
    "master",
    "priv",
    "private",
    "role",
    "secret",
    "service",
    "shared",
    "signing",
    "ssh",
    "subscription",
];
const PLAIN_KEYS: &[&str] = &[
    "anon",
    "cache",
    "config",
    "context",
    "dedup",
    "env",
    "foreign",
    "gpg",
    "group",
    "hash",
    "host",
    "hot",
    "id",
    "idempotency",
    "index",
    "lock",
    "lookup",
    "map",
    "meta",
    "object",
    "partition",
    "prefix",
    "primary",
    "query",
    "range",
    "redis",
    "registry",
    "routing",
    "row",
    "s",
    "shard",
    "site",
    "sort",
    "state",
    "storage",
    "unique",
];
const PLAIN_TOKENS: &[&str] = &[
    "bos",
    "cancel",
    "cancellation",
    "cls",
    "continuation",
    "current",
    "end",
    "eos",
    "first",
    "last",
    "mask",
    "max",
    "next",
    "pad",
    "page",
    "pagination",
    "per",
    "prev",
    "sep",
    "start",
    "stop",
    "unk",
];
/// A name with one of these in it is a switch, or holds something meant to be seen.
const NEVER_SECRET: &[&str] =
    &["allow", "ask", "has", "is", "no", "pub", "public", "publishable", "require", "show", "skip", "use"];

/// Whether an environment variable or config key names a secret, as `GITHUB_TOKEN` and `apiKey` do.
///
/// The last word decides, so `TOKEN_URL` and `PASSWORD_FILE` do not.
pub fn is_secret_name(name: &str) -> bool {
    holds(name).is_some()
}

pub(super) fn holds(name: &str) -> Option<Holds> {
    let mut words = words_backwards(name).skip_while(|word| is_one_of(word, VARIANTS));
    let last = words.next().filter(|word| word.len() >= 3)?;
    let before = |suffix| strip_suffix_ignoring_case(last, suffix);
    let is = |word: &str| last.eq_ignore_ascii_case(word);
    let is_shouted = || !name.bytes().any(|byte| byte.is_ascii_lowercase());
    // In `APIKEY` the qualifier is joined on; in `API_KEY` it is the word before.
    let mut qualifier = |joined| if str::is_empty(joined) { words.next() } else { Some(joined) };

    let holds = if PASSWORDS.iter().any(|word| before(word).is_some())
        || is_one_of(last, &["sshpass", "pgpass", "dbpass", "storepass", "keypass", "requirepass"])
    {
        Holds::Password
    } else if is("pass") || is("pwd") {
        let owner = qualifier("")?;
        let is_step =
            is_one_of(owner, &["first", "second", "last", "render", "proxy", "single", "must", "old"]);
        // `two-pass` is prose, where `db_pass` and `--db-pass` are names.
        let is_prose = name.contains('-') && !name.starts_with('-');
        (!is_step && !is_prose).then_some(Holds::Password)?
    } else if before("secret").is_some() {
        Holds::Token
    } else if let Some(joined) = before("token") {
        (!qualifier(joined).is_some_and(|word| is_one_of(word, PLAIN_TOKENS))).then_some(Holds::Token)?
    } else if let Some(joined) = before("key") {
        let owner = qualifier(joined)?;
        // In the environment, `STRIPE_KEY` and its like are the rule; in code, `rowKey` is.
        let is_vendors = joined.is_empty() && is_shouted() && !is_one_of(owner, PLAIN_KEYS);
        (is_vendors || is_one_of(owner, SECRET_KEYS)).then_some(Holds::Token)?
    } else if is("credential") || is("credentials") || is("creds") {
        // Google's variable holds a path.
        (!qualifier("").is_some_and(|word| word.eq_ignore_ascii_case("application")))
            .then_some(Holds::Token)?
    } else if is("pat") || is("auth") {
        (name.len() > last.len() && (is_shouted() || name.starts_with('_'))).then_some(Holds::Token)?
    } else {
        return None;
    };
    (!words_backwards(name).any(|word| is_one_of(word, NEVER_SECRET))).then_some(holds)
}

/// The words of a name in any case style, last first. Digits only separate them.
fn words_backwards(mut name: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let bytes = name.as_bytes();
        let end = bytes.iter().rposition(u8::is_ascii_alphabetic)? + 1;
        let head = bytes.get(..end)?;
        let lower = head.iter().rev().take_while(|byte| byte.is_ascii_lowercase()).count();
        let upper = head.iter().rev().skip(lower).take_while(|byte| byte.is_ascii_uppercase()).count();
        let start = end - if lower == 0 { upper } else { lower + upper.min(1) };
        let word = rest(slice(name, 0..end), start);
        name = slice(name, 0..start);
        Some(word)
    })
}
