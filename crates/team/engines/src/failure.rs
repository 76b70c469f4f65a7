//! Tells failures apart, and says what to do about each.

use std::fmt::Display;
use std::io;

use jiff::{Timestamp, Zoned};
use kingsentry_messages::{Message, turn as say};
use kingsentry_protocol::{Engine, Failure, FailureCategory as Category};

use crate::transcript::cut;
use crate::{Environment, adapter, reset_time};

const MAX_DETAIL_CHARACTERS: usize = 1_500;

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
    pub(crate) detail: Message,
    pub(crate) retry_at: Option<Timestamp>,
}

impl Fault {
    pub(crate) fn new(category: Category, detail: &(impl Display + ?Sized)) -> Self {
        let detail = Message::of(detail);
        let retry_at = category
            .is_temporary()
            .then(|| reset_time::in_words(&detail.to_string(), &Zoned::now()))
            .flatten();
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
        Self::new(Category::Guard, &say::prompt_refused(reason))
    }

    pub(crate) fn guard_is_off() -> Self {
        Self::new(Category::Guard, &say::guard_is_off())
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::new(Category::Unknown, &error)
    }
}

/// A failure of `engine` with the steps that may mend it. Secrets and the person's home are masked
/// in `detail`.
pub fn advise(engine: Engine, category: Category, detail: &Message, environment: &Environment) -> Failure {
    let adapter = adapter::of(engine);
    let profile = adapter.host().profile();
    let by_hand = || say::run_by_hand(&engine);
    let log_in = || say::log_in(adapter.login_command());

    let (what, mut actions) = match category {
        Category::MissingEngine => (say::not_found(), vec![say::install(profile.install_command), log_in()]),
        Category::Auth => (say::not_logged_in(), vec![log_in(), say::check_environment()]),
        Category::Quota => (say::no_quota(), vec![say::check_plan(), by_hand()]),
        Category::RateLimit => (say::rate_limited(), vec![say::wait()]),
        Category::Outage => (say::outage(), vec![say::check_network()]),
        Category::Context => (say::context_full(), vec![say::retry_shorter()]),
        Category::Session => (say::session_broken(), vec![say::retry()]),
        Category::Silence => (say::silent(), vec![by_hand(), say::check_login()]),
        Category::Timeout => (say::timed_out(), vec![say::ask_for_less()]),
        Category::Guard => (say::kept_from_running(), Vec::new()),
        Category::InvalidReply => (say::invalid_reply(), vec![say::simplify_schema()]),
        Category::Workspace | Category::Budget | Category::Lost | Category::Unknown => {
            (say::failed(), vec![by_hand(), say::read_logs()])
        }
    };
    actions.push(say::run_doctor());
    let failure =
        Failure { engine: Some(engine), ..Failure::new(category, &say::engine_failure(profile.title, what)) };
    failure
        .advising(actions)
        .with_detail(&Message::in_each(|language| masked(detail.render(language).trim(), environment)))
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
        let failure = advise(
            Engine::Grok,
            Category::Auth,
            &Message::of(&format!("{key} in /home/dev/.grok")),
            &environment,
        );
        assert_eq!(failure.detail.as_deref(), Some("[secret] in ~/.grok"));
        assert_eq!(failure.actions.last().unwrap(), &say::run_doctor().to_string());
    }
}
