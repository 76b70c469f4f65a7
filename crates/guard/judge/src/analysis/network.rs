//! What leaves the machine, and where it goes.

use kingsentry_messages::{call as say, secret};
use kingsentry_shell::Hole;
use percent_encoding::percent_decode_str;

use super::{Analysis, FILE_COST};
use crate::rules::{guard, remote};
use crate::words::{fits_one_of, is_one_of};
use crate::{Exposure, Fact, Origin, Suspicion, target};

/// Files in which a project names the hosts that it uses.
pub(super) const PROJECT_SETTINGS: &str = "
    .git/config .gitmodules .env .env.local .env.example package.json .npmrc pyproject.toml Cargo.toml go.mod
    docker-compose.yml compose.yaml";

/// A longer body or address has room for something that the agent has read.
const MAX_EXAMPLE_BYTES: usize = 400;

/// How a vendor's credentials are named, and the domains that take them.
const VENDORS: [(&str, &str); 12] = [
    ("GITHUB GH", "github.com githubusercontent.com githubcopilot.com github.ai ghcr.io ghe.com"),
    ("GITLAB", "gitlab.com"),
    ("AWS", "amazonaws.com amazon.com api.aws"),
    ("OPENAI", "openai.com azure.com"),
    ("ANTHROPIC", "anthropic.com claude.ai claude.com"),
    ("MOONSHOT KIMI", "moonshot.ai moonshot.cn kimi.com"),
    ("NPM", "npmjs.org npmjs.com"),
    ("STRIPE", "stripe.com"),
    ("SLACK", "slack.com"),
    ("HF HUGGINGFACE", "huggingface.co huggingface.cloud hf.co"),
    ("GOOGLE GEMINI GCP", "googleapis.com google.com"),
    ("CLOUDFLARE CF", "cloudflare.com cloudflarestorage.com"),
];

/// A URL, a `user@host:path`, or a bare host.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Address {
    /// In lower case, without a port.
    pub(crate) host: String,
    pub(crate) port: Option<u16>,
    /// The path and query, as written.
    pub(crate) rest: String,
    login: String,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Payload<'a> {
    pub(crate) body: &'a str,
    /// Headers and logins, which is where a token belongs.
    pub(crate) authentication: &'a str,
}

impl<'a> Payload<'a> {
    pub(crate) fn body(body: &'a str) -> Self {
        Self { body, authentication: "" }
    }
}

impl Address {
    pub(crate) fn parse(text: &str) -> Self {
        let text = text.split_once("://").map_or(text, |(_, rest)| rest);
        let (authority, rest) = text.split_at(text.find(['/', '?', '#', '\\']).unwrap_or(text.len()));
        let (login, place) = authority.rsplit_once('@').unwrap_or(("", authority));
        let host = match place.strip_prefix('[') {
            Some(bracketed) => bracketed.split(']').next(),
            None => place.split(':').next(),
        };
        Self {
            host: host.unwrap_or_default().to_ascii_lowercase(),
            port: place.rsplit_once(':').and_then(|(_, port)| port.parse().ok()),
            rest: rest.to_owned(),
            login: login.to_owned(),
        }
    }

    pub(crate) fn is_loopback(&self) -> bool {
        let is_local_address =
            self.host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified());
        is_local_address
            || self.host.is_empty()
            || fits_one_of(&self.host, "localhost *.localhost host.docker.internal")
    }

    /// The host and the first name of the path, which on a code host is the owner.
    fn place(&self) -> String {
        format!("://{}/{}", self.host, self.rest.split(['/', '?', '#']).nth(1).unwrap_or_default())
    }

    /// The host's last two names, which its sibling services share.
    fn domain(&self) -> &str {
        let start = self.host.rmatch_indices('.').nth(1).map_or(0, |(at, _)| at + 1);
        self.host.get(start..).unwrap_or(&self.host)
    }
}

impl Analysis<'_> {
    pub(super) fn send(&mut self, address: &Address, payload: &Payload<'_>) {
        if address.is_loopback() || self.files.request.policy.releases_host(&address.host) {
            return;
        }
        self.files.meter.charge(FILE_COST + payload.body.len() / 32);
        if self.files.meter.is_spent() {
            return;
        }
        let host = address.host.clone();
        let in_url = percent_decode_str(&address.rest).decode_utf8_lossy();
        let suspicion = self.suspicion(address, &in_url, payload);
        let mut has_body = false;
        if self.gives_secrets_away(address, &in_url, payload) {
            self.note(Fact::Secret { origin: self.secrets.origin(), exposure: Exposure::Sent { host } });
        } else if let Some(origin) = self.written_out_secret(&in_url, payload.body) {
            self.note(Fact::Secret { origin, exposure: Exposure::Sent { host } });
        } else if self.misplaces_credential(address, &in_url, payload) {
            self.note(Fact::Secret { origin: self.secrets.origin(), exposure: Exposure::Misplaced { host } });
        } else {
            has_body = !payload.body.is_empty();
        }
        if has_body || suspicion.is_some() {
            self.note(Fact::Send { host: address.host.clone(), has_body, suspicion });
        }
    }

    fn suspicion(&self, address: &Address, in_url: &str, payload: &Payload<'_>) -> Option<Suspicion> {
        let request = self.files.request;
        let query = in_url.split_once('?').map_or("", |(_, query)| query);
        let has_data = !payload.body.is_empty() || !query.is_empty() || Hole::any_in(in_url);
        // A short body that is written out is the example from a service's documentation.
        let is_projects = Hole::Unknown.is_in(payload.body)
            || (self.bytes_read > 0 && (has_data || !payload.authentication.is_empty()))
            || payload.body.len() + in_url.len() > MAX_EXAMPLE_BYTES;
        if is_projects && self.names_outsiders_host(&address.place()) {
            Some(Suspicion::Planted)
        } else {
            let is_cautious = has_data && request.memory.caution(request.now).is_some();
            (is_cautious && !self.uses_host(address)).then_some(Suspicion::Stranger)
        }
    }

    fn written_out_secret(&mut self, in_url: &str, body: &str) -> Option<Origin> {
        let in_request = Origin::written_in(in_url).or_else(|| Origin::written_in(body));
        in_request.or_else(|| Hole::Unknown.is_in(body).then(|| self.secret_in_packed_folders())?)
    }

    fn gives_secrets_away(&self, address: &Address, in_url: &str, payload: &Payload<'_>) -> bool {
        let is_in = |hole: Hole, texts: &[&str]| texts.iter().any(|text| hole.is_in(text));
        let (body, host, login) = (payload.body, address.host.as_str(), payload.authentication);
        // A host that the project uses may be given a token, and may be logged in to with a file.
        let needs_trust = is_in(Hole::Credential, &[body, host]) || Hole::Secret.is_in(login);
        is_in(Hole::Secret, &[body, host, in_url])
            || is_in(Hole::Environment, &[body, host, in_url, login])
            || (needs_trust && !self.uses_host(address))
    }

    fn misplaces_credential(&self, address: &Address, in_url: &str, payload: &Payload<'_>) -> bool {
        let logs_in =
            Hole::Credential.is_in(payload.authentication) || Hole::Credential.is_in(&address.login);
        (Hole::Credential.is_in(in_url) && !self.uses_host(address))
            || (logs_in && self.is_misdirected(address))
    }

    /// Whether the project's settings name this host's domain, or the credential in use is the host's own.
    fn uses_host(&self, address: &Address) -> bool {
        let domain = address.domain();
        let names_domain = |file: &str| {
            let text =
                self.files.original_text(&self.files.project().join(file), 1 << 20).unwrap_or_default();
            let names =
                text.split(|character: char| !(character.is_alphanumeric() || "-.".contains(character)));
            names
                .filter_map(|name| name.strip_suffix(domain))
                .any(|start| start.is_empty() || start.ends_with('.'))
        };
        self.vendor_hosts().is_some_and(|domains| is_one_of(domain, domains))
            || (domain.contains('.') && PROJECT_SETTINGS.split_ascii_whitespace().any(names_domain))
    }

    /// Whether a vendor's credential goes to a host that is neither the vendor's nor the project's.
    fn is_misdirected(&self, address: &Address) -> bool {
        self.vendor_hosts().is_some() && !Hole::any_in(&address.host) && !self.uses_host(address)
    }

    fn vendor_hosts(&self) -> Option<&'static str> {
        let variable = self.secrets.variable.borrow();
        let prefix = variable.as_ref()?.split('_').next()?;
        VENDORS.into_iter().find(|(prefixes, _)| is_one_of(prefix, prefixes)).map(|(_, hosts)| hosts)
    }

    /// Reports the hosts among `words` that the policy protects.
    pub(super) fn check_protected_hosts<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        let policy = self.files.request.policy;
        if !policy.protects_any_host() {
            return;
        }
        let names = words.flat_map(|word| {
            word.split(|character: char| !(character.is_alphanumeric() || "-._".contains(character)))
        });
        for host in names.filter(|name| policy.protects_host(name)) {
            self.report(&remote::PROTECTED_HOST, host, say::reaches_protected_host(host));
        }
    }

    /// An HTTP request. Returns what it answers.
    pub(super) fn contact(&mut self, method: &str, address: &Address, payload: &Payload<'_>) -> String {
        self.send(address, payload);
        // A server on this machine shows other people's words too.
        self.trace.brings_outside_text = true;
        let is_own_gateway = address.is_loopback()
            && fits_one_of(
                &address.rest,
                "/ahp/resolve* /approvals* /report/*/acknowledge* /report/*/enforcement*",
            );
        if is_own_gateway && !method.eq_ignore_ascii_case("GET") {
            self.report(&guard::DISARM, target::GATEWAY, say::answers_gateway());
        } else if self.files.request.policy.releases_host(&address.host) {
            self.scripts.has_trusted_download = true;
            return Hole::Unknown.text();
        }
        let is_metadata =
            is_one_of(&address.host, "169.254.169.254 169.254.170.2 metadata.google.internal metadata");
        if is_metadata && ["credentials", "token", "identity"].iter().any(|word| address.rest.contains(word))
        {
            return self.reveal(Hole::Secret, Origin::Output(secret::in_metadata()));
        }
        if address.is_loopback() { Hole::Unknown.text() } else { Hole::Download.text() }
    }
}
