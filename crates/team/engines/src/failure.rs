//! Tells failures apart, and says what to do about each.

use std::fmt::Display;
use std::io;

use jiff::{Timestamp, Zoned};
use kingsentry_protocol::{Engine, Failure, FailureCategory as Category};

use crate::transcript::cut;
use crate::{Environment, adapter, reset_time};

const MAX_DETAIL_CHARACTERS: usize = 1_500;
const DOCTOR: &str = "Run `king-ai agent computer --doctor`.";

/// Whole words, in lower case. The first match wins: a spent quota is often a 429 too.
#[rustfmt::skip]
const SIGNS: &[(Category, &[&str])] = &[
    (Category::Context, &[
        "context length", "context window", "context overflow", "prompt is too long", "prompt too long",
        "maximum prompt length", "model token limit", "input exceeds the maximum", "request too large",
    ]),
    (Category::Session, &[
        "no conversation found", "no rollout found", "unknown sessionid", "session not found", "surrogate",
        "body is not valid json",
    ]),
    (Category::Quota, &[
        "quota", "credit balance", "credits", "insufficient balance", "usage limit", "spending limit",
        "spend limit", "billing error", "hit your", "payment required", "402",
    ]),
    (Category::RateLimit, &["rate limit", "rate limited", "too many requests", "overloaded", "429", "503", "529"]),
    (Category::Auth, &[
        "401", "403", "unauthorized", "authentication", "not logged in", "not signed in", "login", "log in",
        "api key", "no model configured",
    ]),
    (Category::Outage, &[
        "500", "502", "504", "server error", "high demand", "connection error", "connection failed",
        "connection refused", "connection reset", "error sending request", "stream disconnected", "request timed out",
    ]),
];

/// A failure as an adapter sees it, before it has advice.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Fault {
    pub(crate) category: Category,
    pub(crate) detail: String,
    pub(crate) retry_at: Option<Timestamp>,
}

impl Fault {
    pub(crate) fn new(category: Category, detail: &(impl Display + ?Sized)) -> Self {
        let detail = detail.to_string();
        let retry_at =
            category.is_temporary().then(|| reset_time::in_words(&detail, &Zoned::now())).flatten();
        Self { category, detail, retry_at }
    }

    /// Goes by the engine's own words.
    pub(crate) fn from_words(message: &str) -> Self {
        let words =
            message.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
        let words = format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase());
        let found =
            SIGNS.iter().find(|(_, signs)| signs.iter().any(|sign| words.contains(&format!(" {sign} "))));
        Self::new(found.map_or(Category::Unknown, |(category, _)| *category), message)
    }

    pub(crate) fn prompt_refused(reason: &str) -> Self {
        Self::new(Category::Guard, &format!("The message was refused before it reached the model. {reason}"))
    }

    pub(crate) fn guard_is_off() -> Self {
        Self::new(Category::Guard, "The engine did not load the guard's hooks. Its settings may forbid them.")
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::new(Category::Unknown, &error)
    }
}

/// A failure of `engine` with the steps that may mend it. Secrets and the person's home are masked
/// in `detail`.
pub fn advise(engine: Engine, category: Category, detail: &str, environment: &Environment) -> Failure {
    let adapter = adapter::of(engine);
    let profile = adapter.host().profile();
    let by_hand = || format!("Run `{engine}` in a terminal and see what it says.");
    let log_in = || format!("Log in with `{}`.", adapter.login_command());
    let step = |text: &str| vec![text.to_owned()];
    let (what, mut actions) = match category {
        Category::MissingEngine => {
            ("was not found on PATH", vec![format!("Install it: `{}`.", profile.install_command), log_in()])
        }
        Category::Auth => (
            "is not logged in, or its login was refused",
            vec![log_in(), "Check that the daemon has the same PATH and HOME as your terminal.".into()],
        ),
        Category::Quota => {
            ("has no quota or credit left", vec!["Check your plan and billing.".into(), by_hand()])
        }
        Category::RateLimit => ("is rate-limited or overloaded", step("Wait a minute, then try again.")),
        Category::Outage => {
            ("got no answer from its provider", step("Check your network and the provider's status page."))
        }
        Category::Context => (
            "was given more than its model can hold",
            step("The session was reset. Try again, with a shorter message if it was long."),
        ),
        Category::Session => ("could not carry on its session", step("The session was reset. Try again.")),
        Category::Silence => {
            ("stopped answering", vec![by_hand(), "Check its login, quota and network.".into()])
        }
        Category::Timeout => ("passed its deadline", step("Ask for less at a time, or raise the limit.")),
        Category::Guard => ("was kept from running, to keep it under the guard", Vec::new()),
        Category::InvalidReply => (
            "gave a reply that does not fit the schema, twice",
            step("Simplify the schema, or change the model."),
        ),
        Category::Workspace | Category::Budget | Category::Lost | Category::Unknown => {
            ("failed", vec![by_hand(), "Read `king-ai agent computer --logs`.".into()])
        }
    };
    actions.push(DOCTOR.into());
    let detail = Some(masked(detail.trim(), environment)).filter(|detail| !detail.is_empty());
    let summary = format!("{} {what}.", profile.title);
    Failure { category, engine: Some(engine), summary, detail, actions, retry_at: None }
}

fn masked(detail: &str, environment: &Environment) -> String {
    let detail = kingsentry_scan::as_displayed(detail).into_owned();
    let mut text = environment.secrets().fold(detail, |text, secret| text.replace(secret, "[secret]"));
    let home = environment.home();
    if home.parent().is_some() {
        text = text.replace(&*home.to_string_lossy(), "~");
    }
    cut(&text, MAX_DETAIL_CHARACTERS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_are_told_apart_by_whole_words() {
        for (message, category) in [
            ("Unauthorized (401) from http://127.0.0.1:4290/v1", Category::Auth),
            ("Not signed in. To authenticate without a browser", Category::Auth),
            ("rate_limit_error: slow down, or see /account/billing", Category::RateLimit),
            ("429 You exceeded your current quota", Category::Quota),
            ("You’ve hit your usage limit.", Category::Quota),
            ("This model's maximum prompt length is 131072", Category::Context),
            ("no rollout found for thread id 1", Category::Session),
            ("error sending request to http://127.0.0.1:40129", Category::Outage),
            ("provider.api_error: 500 Scripted.", Category::Outage),
            ("killed in /tmp/run-5001", Category::Unknown),
        ] {
            assert_eq!(Fault::from_words(message).category, category, "{message}");
        }
    }

    #[test]
    fn a_detail_shows_neither_a_key_nor_the_home() {
        let key = "plain".repeat(3);
        let environment = Environment::from_iter([("HOME", "/home/dev"), ("XAI_API_KEY", &key)]);
        let failure =
            advise(Engine::Grok, Category::Auth, &format!("{key} in /home/dev/.grok"), &environment);
        assert_eq!(failure.detail.as_deref(), Some("[secret] in ~/.grok"));
        assert_eq!(failure.actions.last().unwrap(), DOCTOR);
    }
}
