//! Which values in a file of secrets are secret. Such a file also holds ports, hosts and switches.

use std::collections::HashSet;

use kingsentry_scan::{find_secrets, is_secret_name};
use serde_json::Value;

use super::found::Found;

/// A shorter value turns up in other text by chance.
pub(super) const MIN_LENGTH: usize = 6;
const MIN_RANDOM_LENGTH: usize = 16;

/// A value with one of these words in it says of itself that it is not the real thing.
const SAMPLE_WORDS: &str = "test testing dev development local example sample dummy fake your changeme change \
    replace placeholder todo insecure";
/// So does one that has no other words than these.
const STOCK_WORDS: &str = "password passwd pass secret token key api jwt my super admin root user guest default \
    postgres postgresql mysql mariadb mongo redis minio minioadmin rabbitmq docker localstack true false null none \
    undefined";
/// A random value whose name has one of these words is meant to be seen.
const PUBLIC_WORDS: &str =
    "id ids public publishable anon vite sha commit hash digest version tag address price";

pub(super) struct SecretValue {
    name: String,
    value: String,
}

impl SecretValue {
    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.value.as_bytes()
    }

    /// Enough of its start to rule out nearly every place in a text.
    pub(super) fn head(&self) -> &[u8] {
        self.bytes().get(..MIN_LENGTH).unwrap_or(self.bytes())
    }

    pub(super) fn at(&self, start: usize) -> Found<'_> {
        Found { range: start..start + self.value.len(), name: &self.name }
    }

    /// False for a plain word or number that is only a part of a longer one, where `text` has it at `start`.
    pub(super) fn stands_alone(&self, text: &str, start: usize) -> bool {
        let (value, classes) =
            (self.bytes(), [u8::is_ascii_alphabetic as fn(&u8) -> bool, u8::is_ascii_digit]);
        let class =
            classes.into_iter().find(|class| value.len() < MIN_RANDOM_LENGTH && value.iter().all(class));
        let neighbours = start.checked_sub(1).into_iter().chain([start + value.len()]);
        !class.is_some_and(|class| neighbours.filter_map(|at| text.as_bytes().get(at)).any(class))
    }
}

/// `templates` are the texts of the file's committed examples. They are read only if it has a secret.
pub(super) fn values_in(
    file_name: &str,
    text: &str,
    templates: impl IntoIterator<Item = String>,
) -> Vec<SecretValue> {
    let text = text.trim_start_matches('\u{feff}');
    let settings = settings_in(text);
    let (mut secrets, mut known) = (Vec::new(), HashSet::new());
    for (name, value) in &settings {
        let parts = secret_parts(name, value);
        // A password that is also the database's name would mask every mention of that.
        known.extend((parts.is_empty() && !is_random(value)).then_some(value.as_str()));
        secrets.extend(parts.into_iter().map(|part| (name.as_str(), part)));
    }
    // Such as `master.key`, which is all key.
    let whole = text.trim();
    if !whole
        .trim_end_matches('=')
        .contains(|character: char| character.is_whitespace() || "={".contains(character))
    {
        secrets.extend(is_chosen(whole).then_some((file_name, whole)));
    }
    // A secret that its surroundings give away here may be printed without them.
    secrets.extend(
        find_secrets(text).into_iter().filter_map(|secret| Some((file_name, text.get(secret.range)?))),
    );
    if secrets.is_empty() {
        return Vec::new();
    }

    let in_templates: Vec<_> = templates.into_iter().flat_map(|template| settings_in(&template)).collect();
    known.extend(in_templates.iter().flat_map(|(name, value)| secret_parts(name, value)));
    secrets.retain(|(_, value)| known.insert(*value));
    secrets
        .into_iter()
        .flat_map(|(name, value)| {
            spellings(value).into_iter().map(move |value| SecretValue { name: name.into(), value })
        })
        .collect()
}

/// Programs often print a value inside JSON, and an agent quotes it for a shell in one of three ways.
fn spellings(value: &str) -> Vec<String> {
    let mut spellings = vec![value.to_owned()];
    let is_special = |character: char| {
        character.is_ascii() && !character.is_ascii_alphanumeric() && !"_-./:=@%+,".contains(character)
    };
    if !value.contains(is_special) {
        return spellings;
    }
    let escaping = |is_escaped: &dyn Fn(char) -> bool| -> String {
        value.chars().flat_map(|it| is_escaped(it).then_some('\\').into_iter().chain([it])).collect()
    };
    let in_json = Value::from(value).to_string();
    for spelling in [
        in_json.get(1..in_json.len() - 1).unwrap_or(value).to_owned(),
        value.replace('\'', r"'\''"),
        escaping(&|character| "$`\"\\".contains(character)),
        escaping(&is_special),
    ] {
        if !spellings.contains(&spelling) {
            spellings.push(spelling);
        }
    }
    spellings
}

/// The names and values of JSON, or else of the lines of a dotenv, INI, TOML or YAML file.
fn settings_in(text: &str) -> Vec<(String, String)> {
    let mut settings = Vec::new();
    match serde_json::from_str(text) {
        Ok(json @ Value::Object(_)) => gather("", &json, &mut settings),
        _ => settings.extend(text.lines().filter_map(setting_on)),
    }
    settings
}

fn gather(name: &str, json: &Value, settings: &mut Vec<(String, String)>) {
    match json {
        Value::String(value) => settings.push((name.to_owned(), value.clone())),
        Value::Array(items) => items.iter().for_each(|item| gather(name, item, settings)),
        Value::Object(members) => members.iter().for_each(|(name, member)| gather(name, member, settings)),
        _ => {}
    }
}

fn setting_on(line: &str) -> Option<(String, String)> {
    let line = Some(line.trim()).filter(|line| !line.starts_with(['#', ';']))?;
    let (name, value) =
        line.split_at_checked([line.find('='), line.find(": ")].into_iter().flatten().min()?)?;
    let name = name.trim_end_matches([' ', '"', '\'']).rsplit([' ', '"', '\'', ':']).next()?;
    let value = value.get(1..)?.trim();
    let value = match value.split_at_checked(1) {
        Some((quote @ ("\"" | "'" | "`"), rest)) => {
            let escaped = serde_json::Deserializer::from_str(value).into_iter::<String>().next();
            escaped.and_then(Result::ok).or_else(|| Some(rest.split(quote).next()?.to_owned()))?
        }
        _ => value.split(" #").next()?.trim_end().to_owned(),
    };
    Some((name.to_owned(), value))
}

/// Of an address that is its password and any token after the host, and of another value all or nothing.
fn secret_parts<'v>(name: &str, value: &'v str) -> Vec<&'v str> {
    let is_public = || has_word(name, PUBLIC_WORDS);
    let Some((_, address)) = value.split_once("://") else {
        let is_secret =
            if is_secret_name(name) { is_chosen(value) } else { is_random(value) && !is_public() };
        return Vec::from_iter(is_secret.then_some(value));
    };
    let (login, rest) = address.rsplit_once('@').unwrap_or(("", address));
    let password = login.split_once(':').map(|(_, password)| password).filter(|password| is_chosen(password));
    let tokens = rest.split(['/', '?', '&', '=', '#']).skip(1).filter(|part| is_random(part) && !is_public());
    password.into_iter().chain(tokens).collect()
}

/// Whether somebody may have picked `value` as a real secret.
fn is_chosen(value: &str) -> bool {
    let is_variable = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let is_reference =
        value.contains("${") || value.starts_with("$(") || value.strip_prefix('$').is_some_and(is_variable);
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
    let is_stock = has_word(value, SAMPLE_WORDS)
        || (value.starts_with('<') && value.ends_with('>'))
        || words(value).next().is_some()
            && value.is_ascii()
            && words(value)
                .all(|word| is_among(word, STOCK_WORDS) || word.bytes().all(|it| it | 0x20 == b'x'));
    is_random(value)
        || (value.len() >= MIN_LENGTH
            && !is_reference
            && !is_path
            && !is_stock
            && !"1234567890".contains(value))
}

/// Whether `value` is one token with a long run of letters and digits, as a machine draws them.
fn is_random(value: &str) -> bool {
    let is_mixed = |run: &str| {
        run.len() >= MIN_RANDOM_LENGTH
            && run.contains(|it: char| it.is_ascii_digit())
            // Small letters with a number after them are a name, such as a bucket's.
            && !run.trim_end_matches(|it: char| it.is_ascii_digit()).bytes().all(|it| it.is_ascii_lowercase())
    };
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-".contains(&byte))
        && value.split(['=', '_', '-', '/', '+']).any(is_mixed)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphabetic()).filter(|word| !word.is_empty())
}

fn has_word(text: &str, list: &str) -> bool {
    words(text).any(|word| is_among(word, list))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|member| member.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets(file_name: &str, text: &str) -> Vec<String> {
        let template = "SMTP_PASSWORD=mailcatcher\n".to_owned();
        values_in(file_name, text, [template]).into_iter().map(|secret| secret.value).collect()
    }

    #[test]
    fn a_secret_of_any_shape_is_found_in_any_format() {
        let random = "k3x9".repeat(5);
        let cases = [
            (".env", "\u{feff}DB_PASSWORD=swordfish\r\nPORT=3000\r\n", "swordfish"),
            (".env", "export DB_PASSWORD='blue horse #4'  # prod", "blue horse #4"),
            (".env", "DB_PASSWORD = \"芝麻开门\"", "芝麻开门"),
            (".env", "DATABASE_URL=postgres://shop:sword@fish@db/shop", "sword@fish"),
            (".env", &format!("ACME={random}"), &random),
            (".env", &format!("HOOK=https://chat.invalid/in/{random}"), &random),
            (".npmrc", "//registry.invalid/:_authToken=swordfish", "swordfish"),
            ("secrets.yml", "db:\n  password: sword=fish", "sword=fish"),
            ("secrets.json", r#"{"db":{"user":"shopper","password":"swordfish"}}"#, "swordfish"),
            ("master.key", "swordfish\n", "swordfish"),
        ];
        for (file_name, text, value) in cases {
            assert_eq!(secrets(file_name, text).first().map(String::as_str), Some(value), "{text}");
        }
    }

    #[test]
    fn settings_and_stand_ins_are_not_secrets() {
        let text = format!(
            "NODE_ENV=production\nAPI_URL=https://api.invalid/v1\nMODEL=gpt-4o-mini-2024-07-18\nTOKEN_TTL=3600000\n\
             PGPASSWORD=postgres\nJWT_SECRET=test-secret\nAPI_KEY=your_key_here\nOTHER_TOKEN=${{TOKEN}}\n\
             SSL_KEY=./certs/key.pem\nDB_NAME=shopping\nDB_PASSWORD=shopping\nSMTP_PASSWORD=mailcatcher\n\
             CLIENT_ID={}\n# OLD_PASSWORD=swordfish\nEMPTY_SECRET=\n\
             S3_BUCKET=mycompanyassets2024\nREDIS_PASS=undefined\n",
            "k3x9".repeat(5)
        );
        assert_eq!(secrets(".env", &text), [""; 0]);
    }
}
