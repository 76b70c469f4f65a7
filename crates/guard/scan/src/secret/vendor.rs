//! Tokens that announce their issuer.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::Candidate;
use super::text::{is_word_byte, rest, run_end, slice};
use super::value::{is_placeholder, is_random};

/// What may follow a prefix.
#[derive(Clone, Copy)]
enum Body {
    Upper,
    Alphanumeric,
    /// With `_` and `-`.
    Word,
    /// Words joined by dots, and base64.
    Dotted,
}

impl Body {
    fn holds(self, byte: u8) -> bool {
        match self {
            Self::Upper => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Self::Alphanumeric => byte.is_ascii_alphanumeric(),
            Self::Word => is_word_byte(byte),
            Self::Dotted => is_word_byte(byte) || matches!(byte, b'.' | b'+' | b'/' | b'=' | b'~'),
        }
    }
}

use Body::{Alphanumeric, Dotted, Upper, Word};

const JWT: &str = "JSON web token";
pub(super) const SHORTEST_BODY: usize = 16;

/// Kind, prefixes, body and its least length. The first match wins.
const FORMATS: &[(&str, &[&str], Body, usize)] = &[
    ("1Password token", &["ops_eyJ"], Dotted, 40),
    ("age key", &["AGE-SECRET-KEY-1"], Upper, 40),
    ("Alibaba Cloud key", &["LTAI"], Alphanumeric, 16),
    ("Anthropic key", &["sk-ant-"], Word, 20),
    ("Atlassian token", &["ATATT3", "ATBB"], Dotted, 28),
    ("AWS access key", &["AKIA", "ASIA"], Upper, 16),
    ("crates.io token", &["cio"], Alphanumeric, 32),
    ("Databricks token", &["dapi"], Alphanumeric, 32),
    ("DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], Alphanumeric, 32),
    ("Docker token", &["dckr_pat_", "dckr_oat_"], Word, 20),
    ("Doppler token", &["dp.pt.", "dp.st."], Dotted, 32),
    ("Figma token", &["figd_"], Word, 32),
    ("Fly.io token", &["fo1_", "fm2_"], Dotted, 32),
    ("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], Word, 20),
    ("GitLab token", &["glpat-", "glrt-", "gldt-", "glptt-"], Word, 20),
    ("Google API key", &["AIza"], Word, 30),
    ("Google OAuth secret", &["GOCSPX-", "ya29."], Dotted, 24),
    ("Grafana token", &["glsa_", "glc_"], Dotted, 32),
    ("Groq key", &["gsk_"], Alphanumeric, 32),
    ("Hugging Face token", &["hf_"], Alphanumeric, 30),
    (JWT, &["eyJ"], Dotted, 30),
    ("LangSmith key", &["lsv2_"], Word, 32),
    ("Linear key", &["lin_api_"], Alphanumeric, 32),
    ("Netlify token", &["nfp_"], Alphanumeric, 32),
    ("Notion token", &["ntn_", "secret_"], Alphanumeric, 40),
    ("npm token", &["npm_"], Alphanumeric, 30),
    ("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], Word, 20),
    ("Perplexity key", &["pplx-"], Alphanumeric, 32),
    ("PlanetScale token", &["pscale_tkn_", "pscale_pw_"], Word, 32),
    ("Postman key", &["PMAK-"], Word, 40),
    ("Pulumi token", &["pul-"], Alphanumeric, 40),
    ("PyPI token", &["pypi-"], Word, 40),
    ("Replicate token", &["r8_"], Alphanumeric, 32),
    ("RubyGems key", &["rubygems_"], Alphanumeric, 40),
    ("SendGrid key", &["SG."], Dotted, 40),
    ("Sentry token", &["sntrys_", "sntryu_"], Dotted, 32),
    ("Shopify token", &["shpat_", "shpss_", "shpca_"], Alphanumeric, 32),
    ("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxc-", "xoxs-", "xoxe-", "xapp-"], Word, 20),
    ("Square token", &["sq0atp-", "sq0csp-"], Word, 22),
    ("Stripe key", &["sk_live_", "rk_live_", "whsec_"], Alphanumeric, 16),
    ("Supabase key", &["sbp_", "sb_secret_"], Word, 24),
    ("Tailscale key", &["tskey-"], Word, 24),
    ("Tencent Cloud key", &["AKID"], Alphanumeric, 28),
    ("Vault token", &["hvs.", "hvb."], Word, 24),
    ("xAI key", &["xai-"], Alphanumeric, 40),
    ("API key", &["sk-"], Word, 20),
];

pub(super) fn detect(text: &str, words: &[Range<usize>], found: &mut Vec<Candidate>) {
    let mut at = 0;
    for word in words {
        if word.start < at || !may_start_token(text, word) {
            continue;
        }
        // The dash of `${TOKEN:-value}` or of a diff belongs to no token.
        let start = run_end(text, word.start, |byte| matches!(byte, b'-' | b'_'));
        if let Some(candidate) = prefixed(text, start).or_else(|| telegram(text, start..word.end)) {
            at = at.max(candidate.range.end);
            let token = slice(text, candidate.range.clone());
            // A long name such as `sk-learn-compatible-estimators` is not worth hiding.
            if candidate.live || token.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
            {
                found.push(candidate);
            }
        }
    }
}

/// A token is a long word, unless a dot, a colon or a sign of base64 cuts its first word short.
fn may_start_token(text: &str, word: &Range<usize>) -> bool {
    word.len() >= SHORTEST_BODY
        || matches!(text.as_bytes().get(word.end), Some(b'.' | b':' | b'+' | b'/'))
            && run_end(
                slice(text, 0..text.floor_char_boundary(word.start + SHORTEST_BODY)),
                word.end + 1,
                |byte| Dotted.holds(byte),
            ) == word.start + SHORTEST_BODY
}

/// For each first letter of a prefix, the second letters that can follow it.
#[expect(clippy::indexing_slicing, reason = "it runs in the compiler")]
static OPENINGS: [u128; 128] = {
    let (mut openings, mut formats) = ([0; 128], FORMATS);
    while let [(_, first_prefixes, ..), other_formats @ ..] = formats {
        let mut prefixes = *first_prefixes;
        while let [prefix, other_prefixes @ ..] = prefixes {
            openings[prefix.as_bytes()[0] as usize] |= 1 << prefix.as_bytes()[1];
            prefixes = other_prefixes;
        }
        formats = other_formats;
    }
    openings
};

/// Whether `text` may start with a vendor's prefix, by its first two letters.
pub(super) fn has_prefix(text: &str) -> bool {
    let &[first, second @ ..128, ..] = text.trim_start_matches(['-', '_']).as_bytes() else { return false };
    OPENINGS.get(usize::from(first)).is_some_and(|seconds| seconds >> second & 1 == 1)
}

fn prefixed(text: &str, start: usize) -> Option<Candidate> {
    let tail = Some(rest(text, start)).filter(|tail| has_prefix(tail))?;
    let initial = tail.as_bytes().first();
    FORMATS.iter().find_map(|&(kind, prefixes, body, least)| {
        let prefix = prefixes.iter().find(|p| p.as_bytes().first() == initial && tail.starts_with(**p))?;
        let token =
            slice(tail, 0..run_end(tail, prefix.len(), |byte| body.holds(byte))).trim_end_matches('.');
        let secret = rest(token, prefix.len());
        (secret.len() >= least).then(|| Candidate {
            kind,
            range: start..start + token.len(),
            live: if kind == JWT { is_signed(token) } else { is_issued(secret, body) },
        })
    })
}

fn is_issued(secret: &str, body: Body) -> bool {
    // After a prefix, one long run of many different letters is enough. A name would have its words apart.
    let is_jumble = || {
        let letters = secret.bytes().fold(0_u128, |letters, byte| letters | 1 << (byte % 128));
        secret.len() >= 30
            && letters.count_ones() >= 14
            && secret.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let is_one_case = !secret.contains(char::is_uppercase) || !secret.contains(char::is_lowercase);
    !is_placeholder(secret) && (matches!(body, Upper) || is_random(secret) || (is_one_case && is_jumble()))
}

/// Whether a JWT has its three parts, and is no sample: neither the one that every tutorial prints, nor one
/// whose claims are too few to let anyone in.
fn is_signed(token: &str) -> bool {
    const SAMPLE_SUBJECT: &str = "eyJzdWIiOiIxMjM0NTY3ODkw";
    let names_nobody = |claims: &str| {
        let claims = URL_SAFE_NO_PAD.decode(claims).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let names = ["sub", "id", "user", "name", "mail", "role", "scope", "iss", "aud", "jti", "key"];
        claims.is_some_and(|it| it.len() < 64 && !names.iter().any(|name| it.to_lowercase().contains(name)))
    };
    let mut parts = token.split('.').skip(1);
    parts.next().is_some_and(|claims| !claims.starts_with(SAMPLE_SUBJECT) && !names_nobody(claims))
        && parts.next().is_some_and(|signature| signature.len() >= 16 && is_issued(signature, Dotted))
}

/// A bot's number, a colon and its key.
fn telegram(text: &str, word: Range<usize>) -> Option<Candidate> {
    let number = slice(text, word.clone()).trim_start_matches("bot");
    let key = rest(text, word.end).strip_prefix(":AA")?;
    let key = slice(key, 0..run_end(key, 0, is_word_byte));
    (number.len() >= 8 && number.bytes().all(|byte| byte.is_ascii_digit()) && key.len() >= 30).then(|| {
        Candidate {
            kind: "Telegram bot token",
            range: word.start..word.end + ":AA".len() + key.len(),
            live: is_issued(key, Word),
        }
    })
}
