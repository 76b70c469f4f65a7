//! Which voice the environment asks for.

use std::env;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};

use crate::cloudflare::Service;
use crate::local::Program;
use crate::script::is_name;
use crate::{SettingsError, Source, USUAL_PATIENCE, Voice};

const SWITCH: &str = "CLOUDFLARE_AI_REST_FALLBACK";
const ACCOUNT: &str = "CLOUDFLARE_ACCOUNT_ID";
pub(crate) const TOKEN: &str = "CLOUDFLARE_AI_API_TOKEN";
const GATEWAY: &str = "CLOUDFLARE_AI_GATEWAY_ID";
pub(crate) const BASE_URL: &str = "CLOUDFLARE_API_BASE_URL";
pub(crate) const PIPER_MODEL: &str = "KING_AI_PIPER_MODEL";
pub(crate) const TIMEOUT: &str = "KING_AI_TTS_TIMEOUT_MS";

const USUAL_BASE: &str = "https://api.cloudflare.com/client/v4";
const GATEWAY_HEADER: &str = "cf-aig-gateway-id";

impl Voice {
    /// Cloudflare if it is switched on, or else the best program on `PATH`, or else none.
    pub fn from_environment() -> Result<Self, SettingsError> {
        Self::from_variables(|name| env::var(name).ok())
    }

    /// As [`Voice::from_environment`], with `variable` in place of the process's.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Result<Self, SettingsError> {
        let text =
            |name: &str| variable(name).map(|value| value.trim().to_owned()).filter(|text| !text.is_empty());
        let patience = match text(TIMEOUT) {
            None => USUAL_PATIENCE,
            Some(value) => match value.parse() {
                Ok(milliseconds @ 1..) => Duration::from_millis(milliseconds),
                _ => return Err(SettingsError::BadTimeout(value)),
            },
        };
        let source = match cloudflare(&text, patience)? {
            Some(service) => Some(Source::Cloudflare(service)),
            None => Program::find(&text("PATH").unwrap_or_default(), text(PIPER_MODEL).map(PathBuf::from))?
                .map(Source::Local),
        };
        Ok(Self { source, patience, ..Self::default() })
    }
}

fn cloudflare(
    text: &impl Fn(&str) -> Option<String>,
    patience: Duration,
) -> Result<Option<Service>, SettingsError> {
    let is_for_chat = |value: String| value.to_lowercase().contains("/compat/chat/completions");
    if let Some(name) = [BASE_URL, GATEWAY].into_iter().find(|name| text(name).is_some_and(is_for_chat)) {
        return Err(SettingsError::ChatAddress(name));
    }
    let (account, token) = match (text(SWITCH).as_deref(), text(ACCOUNT), text(TOKEN)) {
        (Some("1"), Some(account), Some(token)) => (account, token),
        (None | Some("0"), ..) => return Ok(None),
        _ => {
            tracing::warn!(
                "speech stays on this machine: Cloudflare needs {SWITCH}=1, {ACCOUNT} and {TOKEN}"
            );
            return Ok(None);
        }
    };
    if !is_name(&account) {
        return Err(SettingsError::BadValue(ACCOUNT));
    }

    let header = |name, value: &str| HeaderValue::from_str(value).map_err(|_| SettingsError::BadValue(name));
    let mut bearer = header(TOKEN, &format!("Bearer {token}"))?;
    bearer.set_sensitive(true);
    let mut headers = HeaderMap::from_iter([(AUTHORIZATION, bearer)]);
    if let Some(gateway) = text(GATEWAY) {
        headers.insert(GATEWAY_HEADER, header(GATEWAY, &gateway)?);
    }

    let address = run_address(text(BASE_URL).as_deref().unwrap_or(USUAL_BASE), &account)?;
    let is_local = is_local(&address);
    if address.scheme() != "https" && !is_local {
        return Err(SettingsError::Unencrypted);
    }
    Ok(Some(Service::new(address, headers, is_local, patience)?))
}

fn run_address(base: &str, account: &str) -> Result<Url, SettingsError> {
    let path = format!("/accounts/{account}/ai/run");
    let is_plain = |address: &Url| {
        matches!(address.scheme(), "http" | "https")
            && !address.authority().contains('@')
            && address.path().strip_suffix(&path).is_some_and(|base| !base.contains("/accounts/"))
    };
    let address = Url::parse(&format!("{}{path}", base.trim_end_matches('/')));
    address.ok().filter(is_plain).ok_or(SettingsError::BadBase)
}

fn is_local(address: &Url) -> bool {
    let host = address.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|host: IpAddr| host.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRET: &str = "hush-hush";
    const ON: [(&str, &str); 3] = [(SWITCH, "1"), (ACCOUNT, "acme"), (TOKEN, SECRET)];

    /// A later variable replaces an earlier one.
    fn voice(variables: &[&[(&str, &str)]]) -> Result<Voice, SettingsError> {
        let variables = variables.concat();
        Voice::from_variables(|wanted| {
            variables.iter().rfind(|(name, _)| *name == wanted).map(|(_, value)| (*value).to_owned())
        })
    }

    #[test]
    fn cloudflare_needs_the_switch_the_account_and_the_token() {
        let on = voice(&[&ON, &[(SWITCH, "1\r\n")]]).unwrap();
        assert!(matches!(on.source, Some(Source::Cloudflare(_))));
        assert!(!format!("{on:?}").contains(SECRET));

        for change in [(SWITCH, ""), (SWITCH, "0"), (SWITCH, "true"), (ACCOUNT, " "), (TOKEN, "")] {
            assert!(voice(&[&ON, &[change]]).unwrap().source.is_none(), "{change:?}");
        }
    }

    #[test]
    fn the_base_reaches_up_to_the_version() {
        for base in [USUAL_BASE, "https://api.cloudflare.com/client/v4/"] {
            let address = run_address(base, "acme").unwrap();
            assert_eq!(address.as_str(), "https://api.cloudflare.com/client/v4/accounts/acme/ai/run");
        }
    }

    #[test]
    fn a_setting_that_cannot_work_is_refused_by_name() {
        let chat = "https://gateway.example/v1/acme/default/compat/chat/completions/";
        for (name, value, reason) in [
            (BASE_URL, chat, "only chat completions"),
            (GATEWAY, chat, "only chat completions"),
            (BASE_URL, "api.example/client/v4", "up to and including"),
            (BASE_URL, "https://api.example/client/v4?key=1", "up to and including"),
            (BASE_URL, "https://me:hush-hush@api.example/client/v4", "up to and including"),
            (BASE_URL, "https://api.example/client/v4/accounts/acme/ai/run", "up to and including"),
            (BASE_URL, "http://api.example/client/v4", "must use https"),
            (ACCOUNT, "../other", "holds a character"),
            (TOKEN, "hush-hush\nmore", "holds a character"),
            (TIMEOUT, "0", "above 0"),
        ] {
            let refusal = voice(&[&ON, &[(name, value)]]).unwrap_err().to_string();
            assert!(refusal.starts_with(name) && refusal.contains(reason), "{value}: {refusal}");
            assert!(!refusal.contains(SECRET));
        }
        assert!(matches!(voice(&[&[(BASE_URL, chat)]]), Err(SettingsError::ChatAddress(BASE_URL))));
    }
}
