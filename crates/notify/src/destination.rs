//! One address that notifications go to. Its path tells the service, and its options follow a `#`.

use std::fmt;

use kingsentry_messages::{Language, Message, notify as say};
use percent_encoding::percent_decode_str;
use reqwest::Url;
use sha2::{Digest as _, Sha256};

use crate::Kind;
use crate::services::{Service, Telegram};

const OPTIONS: &str = "events, format, lang, secret, user";
const FORMATS: &str = "text, json, slack, feishu";

#[derive(Clone, PartialEq, Eq)]
pub struct Destination {
    /// A secret. For Telegram, the part that comes before a method's name.
    pub(crate) url: String,
    pub(crate) service: Service,
    pub(crate) language: Language,
    pub(crate) kinds: Vec<Kind>,
}

impl Destination {
    /// A chat of the Bot API at `endpoint`.
    pub fn telegram(endpoint: &str, token: &str, chat: &str) -> Self {
        let service = Service::Telegram(Telegram::new(token, chat));
        Self::new(format!("{endpoint}/bot{token}"), service, Language::English)
    }

    fn new(url: String, service: Service, language: Language) -> Self {
        Self { url, service, language, kinds: Kind::ALL.to_vec() }
    }

    /// The error finishes "the address …", and quotes no part of it.
    pub(crate) fn parse(address: &str, language: Language) -> Result<Self, Message> {
        let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.filter(|_| !address.contains(char::is_whitespace)).ok_or_else(say::not_a_url)?;
        let options = url.fragment().unwrap_or_default().to_owned();
        url.set_fragment(None);
        let mut destination = Self::at(url, language)?;
        let mut options: Vec<_> = options
            .split(['&', '#'])
            .filter(|option| !option.is_empty())
            .map(|option| option.split_once('=').unwrap_or((option, "")))
            .map(|(name, value)| (name.to_lowercase(), percent_decode_str(value).decode_utf8_lossy()))
            .collect();
        // The format decides which other options there are.
        options.sort_by_key(|(name, _)| name != "format");
        options.iter().try_for_each(|(name, value)| destination.set(name, value))?;
        Ok(destination)
    }

    /// Goes by the path where it can, so that a relay or a self-hosted Bot API server works too.
    fn at(mut url: Url, language: Language) -> Result<Self, Message> {
        let path = percent_decode_str(url.path()).decode_utf8_lossy().into_owned();
        let service = match path.split('/').skip(1).collect::<Vec<_>>().as_slice() {
            [before @ .., bot, method] if method.eq_ignore_ascii_case("sendMessage") => {
                let token = bot.strip_prefix("bot").filter(|token| token.contains(':'));
                let chat = url.query_pairs().find(|(name, chat)| name == "chat_id" && !chat.is_empty());
                let (token, (_, chat)) = token.zip(chat).ok_or_else(say::not_a_bot)?;
                let telegram = Telegram::new(token, &chat);
                url.set_path(&format!("{}/{bot}", before.join("/")));
                url.set_query(None);
                Service::Telegram(telegram)
            }
            _ if url.host_str() == Some("api.telegram.org") => return Err(say::not_a_bot()),
            [.., "open-apis", "bot", "v2", "hook", _] => Service::Feishu { secret: None },
            ["services", team, bot, _] if team.starts_with('T') && bot.starts_with('B') => Service::Slack,
            _ if url.host_str() == Some("hooks.slack.com") => Service::Slack,
            _ => Service::Text,
        };
        Ok(Self::new(url.into(), service, language))
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), Message> {
        let word = value.to_lowercase();
        match (name, &mut self.service) {
            ("events", _) => {
                let kind = |name: &str| Kind::ALL.into_iter().find(|kind| kind.name() == name);
                let kinds: Option<_> = word.split(',').map(kind).collect();
                self.kinds = kinds.ok_or_else(|| say::bad_option(name, Kind::list(&Kind::ALL)))?;
            }
            ("lang", _) if word.starts_with("en") || word.starts_with("zh") => {
                self.language = Language::of_tag(value);
            }
            ("lang", _) => return Err(say::bad_option(name, "en, zh")),
            ("format", Service::Telegram(_)) => return Err(say::misplaced_option(name, "webhook")),
            ("format", service) => {
                *service = match word.as_str() {
                    "text" => Service::Text,
                    "json" => Service::Json,
                    "slack" => Service::Slack,
                    "feishu" => Service::Feishu { secret: None },
                    _ => return Err(say::bad_option(name, FORMATS)),
                }
            }
            ("secret", Service::Feishu { secret }) => *secret = Some(value.to_owned()),
            ("secret", _) => return Err(say::misplaced_option(name, "Feishu")),
            ("user", Service::Telegram(telegram)) => {
                telegram.user = Some(value.parse().map_err(|_| say::bad_user())?);
            }
            ("user", _) => return Err(say::misplaced_option(name, "Telegram")),
            _ => return Err(say::unknown_option(OPTIONS)),
        }
        Ok(())
    }

    /// The service's name, which is all of an address that may be shown.
    pub fn name(&self) -> &'static str {
        self.service.name()
    }

    /// Whether what is sent to one would arrive at the other too.
    pub(crate) fn is_same_place(&self, other: &Self) -> bool {
        self.url == other.url && self.chat() == other.chat()
    }

    pub(crate) fn bot(&self) -> Option<&Telegram> {
        if let Service::Telegram(telegram) = &self.service { Some(telegram) } else { None }
    }

    pub(crate) fn chat(&self) -> &str {
        self.bot().map_or("", |bot| &bot.chat)
    }

    /// Changes with anything that could end a refusal. Telegram's is stored in the ledgers of market alerts.
    pub(crate) fn digest(&self) -> String {
        let identity = match &self.service {
            Service::Telegram(Telegram { token, chat, .. }) => format!("{token} {chat}"),
            Service::Feishu { secret: Some(secret) } => format!("{} {secret}", self.url),
            service => format!("{} {}", self.url, service.name()),
        };
        format!("{:.16x}", Sha256::digest(identity))
    }

    /// For the words of a service, which may quote the key at the end of its address.
    pub(crate) fn without_key(&self, text: &str) -> String {
        // A shorter one is no real key, and would be found in ordinary words.
        let key = self.url.rsplit(['/', ':']).next().filter(|key| key.len() >= 6);
        key.map_or_else(|| text.to_owned(), |key| text.replace(key, "[token]"))
    }
}

impl fmt::Debug for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(address: &str) -> Result<Destination, String> {
        Destination::parse(address, Language::English).map_err(|error| error.to_string())
    }

    #[test]
    fn an_address_tells_its_service() {
        for (address, name) in [
            ("https://ntfy.sh/topic?priority=5", "webhook"),
            ("https://example.com/services/billing/bots/7", "webhook"),
            ("https://hooks.slack.com/services/T1/B2/x", "Slack"),
            ("https://chat.example.com/hooks/x#Format=Slack", "Slack"),
            ("https://open.larksuite.com/open-apis/bot/v2/hook/x", "Feishu"),
            ("https://example.com/relay#secret=a+b&format=feishu", "Feishu"),
            ("https://api.telegram.org/bot1%3Ax/sendmessage?chat_id=@news", "Telegram"),
        ] {
            assert_eq!(parse(address).unwrap().name(), name, "{address}");
        }
    }

    #[test]
    fn only_a_named_user_or_a_private_chats_own_may_press_a_button() {
        let user = |rest: &str| {
            let destination =
                parse(&format!("http://localhost/api/bot1:x/sendMessage?chat_id={rest}")).unwrap();
            assert_eq!(destination.url, "http://localhost/api/bot1:x");
            destination.bot().unwrap().user
        };
        assert_eq!(["42", "-42", "@news", "-42#user=7"].map(user), [Some(42), None, None, Some(7)]);
    }

    #[test]
    fn a_mistake_is_named_and_the_address_is_not() {
        for (address, cause) in [
            ("ntfy.sh/quince", "not an http"),
            ("https://a.example/quince https://b.example/", "not an http"),
            ("https://api.telegram.org/bot1:quince", "chat_id=ID"),
            ("https://api.telegram.org/bot1:quince/sendMessage?chat_id=", "chat_id=ID"),
            ("https://ntfy.sh/a#quince", "unknown option"),
            ("https://ntfy.sh/a#secret=quince", "only Feishu"),
            ("https://ntfy.sh/a#events=loss,quince", "approval, denial"),
        ] {
            let error = parse(address).unwrap_err();
            assert!(error.contains(cause) && !error.contains("quince"), "{address}: {error}");
        }
    }
}
