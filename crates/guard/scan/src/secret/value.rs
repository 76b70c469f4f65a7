//! Reading a value, and telling a real secret from a stand-in.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::MARKER;
use super::name::Holds;
use super::text::{rest, run_end, slice};

/// A value as it is written in a command, a config file or a sentence.
pub(super) struct Value {
    /// Without its quotes.
    pub(super) range: Range<usize>,
    pub(super) quote: Option<u8>,
}

impl Value {
    /// Reads the quoted string at `start`, or the bare word up to a blank or one of `stops`.
    pub(super) fn read(text: &str, start: usize, stops: &[u8]) -> Self {
        if let Some(&quote @ (b'"' | b'\'')) = text.as_bytes().get(start) {
            let mut end = start + 1;
            loop {
                end = run_end(text, end, |byte| byte != quote && !matches!(byte, b'\n' | b'\\'));
                match rest(text, end).as_bytes() {
                    [b'\\', next, ..] if quote == b'"' && matches!(next, b'"' | b'\\') => end += 2,
                    [b'\\', ..] => end += 1,
                    _ => return Self { range: start + 1..end, quote: Some(quote) },
                }
            }
        }
        let is_bare =
            |byte: u8| byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte) && !stops.contains(&byte);
        let word_end = |from| {
            let tail = rest(text, from).as_bytes();
            let ends = |&(index, &byte): &(usize, &u8)| {
                !is_bare(byte) || (byte == b'&' && tail.get(index + 1) == Some(&b'&'))
            };
            from + tail.iter().enumerate().find(ends).map_or(tail.len(), |(index, _)| index)
        };
        let mut end = word_end(start);
        // The shell's way to keep a special character in a word.
        while end > start
            && matches!(rest(text, end).as_bytes(), [b'\\', next, ..] if b" !#$&()*;<>?|".contains(next))
        {
            end = word_end(end + 2);
        }
        Self { range: start..end, quote: None }
    }

    /// Whether the text spells the value out, and does not just say where to get it.
    pub(super) fn is_literal(&self, text: &str) -> bool {
        let value = slice(text, self.range.clone());
        match self.quote {
            _ if value.is_empty() => false,
            Some(_) => !is_reference(value),
            None => !is_reference(value) && !value.starts_with(['[', '{', '(', '<']),
        }
    }
}

/// `$NAME`, `${NAME}`, `$(command)`, `%NAME%` or `{{ name }}`.
pub(super) fn is_reference(value: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$:/".contains(&byte))
    };
    let has_default = value.contains(":-") && !value.contains(":-}") && !value.contains(":-$");
    match value.as_bytes() {
        [b'$', b'{', ..] => !has_default,
        [b'$'] | [b'$', b'(', ..] | [b'$', b'0'..=b'9'] | [b'{', b'{', ..] | [b'`', ..] => true,
        [b'$', ..] => is_name(rest(value, 1)),
        [b'%', .., b'%'] | [b'{', .., b'}'] => is_name(slice(value, 1..value.len() - 1)),
        _ => false,
    }
}

/// Whether the value says of itself that it is not the real thing.
pub(super) fn is_placeholder(value: &str) -> bool {
    const SIGNS: &[&str] = &[
        "example",
        "sample",
        "placeholder",
        "changeme",
        "change_me",
        "change-me",
        "your",
        "dummy",
        "fake",
        "redacted",
        "replace",
        "insert",
        "xxxx",
        "****",
        "...",
        "00000000",
        "abcdef",
        "1234567",
        "deadbeef",
        "foobar",
        "notreal",
        "mock_",
        "mock-",
        "test_",
        "test-",
        "_test",
        "-test",
        "_here",
        "-here",
    ];
    let lower = value.to_ascii_lowercase();
    let repeats = |run: &[u8]| run.iter().all(|byte| Some(byte) == run.first());
    SIGNS.iter().any(|sign| lower.contains(sign))
        || value.as_bytes().windows(7).any(repeats)
        || value.starts_with(['<', '['])
        || value.contains(MARKER)
}

/// Whether a machine drew the value at random.
///
/// Names are made of words, so they change between lower case, upper case and digits far less often
/// than random text does.
pub(super) fn is_random(value: &str) -> bool {
    let (mut pairs, mut changes) = (0, 0);
    for (a, b) in value.bytes().zip(value.bytes().skip(1)) {
        if a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() {
            pairs += 1;
            changes += usize::from(
                a.is_ascii_digit() != b.is_ascii_digit()
                    || (a.is_ascii_lowercase() && b.is_ascii_uppercase()),
            );
        }
    }
    let is_hex = value.len() >= 24 && value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    value.len() >= 10 && changes >= 2 && (is_hex || (changes * 7 >= pairs && !is_made_of_words(value)))
}

/// Whether most letters sit in pronounceable runs, as in `getOAuth2AccessToken`.
fn is_made_of_words(value: &str) -> bool {
    let is_word = |run: &&str| {
        let vowels = run.bytes().filter(|byte| b"aeiouy".contains(byte)).count();
        run.len() >= 3 && vowels * 5 >= run.len()
    };
    let in_words: usize =
        value.split(|c: char| !c.is_ascii_lowercase()).filter(is_word).map(|run| run.len() + 1).sum();
    in_words * 3 >= value.len() * 2
}

/// Whether someone could have picked the value as a real password.
pub(super) fn is_chosen_password(value: &str) -> bool {
    const STOCK: &[&str] = &[
        "password",
        "passw0rd",
        "p@ssw0rd",
        "p@ssword",
        "pass",
        "passwd",
        "secret",
        "s3cret",
        "s3cr3t",
        "admin",
        "root",
        "test",
        "hunter",
        "postgres",
        "mypassword",
        "mysecret",
        "qwerty",
        "abc",
        "dev",
        "demo",
    ];
    let stem = value.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '!' | '@' | '#'));
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let is_mixed =
        has(u8::is_ascii_alphabetic) && (has(u8::is_ascii_digit) || value.contains(['!', '#', '@']));
    (8..=128).contains(&value.len())
        && value.bytes().all(|byte| byte.is_ascii_graphic() && !b"(){}[]<>".contains(&byte))
        && (is_mixed || is_random(value))
        && !is_respelled_stock(value)
        && !super::text::is_one_of(stem, STOCK)
        && !is_placeholder(value)
}

/// Whether the value only dresses up the word "password" or "secret", as in `my-s3cr3t` or `p%40ssword`.
fn is_respelled_stock(value: &str) -> bool {
    let plain = value.to_ascii_lowercase().replace("%40", "a").replace("%20", "");
    let plain = plain.replace(['@', '4'], "a").replace('3', "e").replace('0', "o").replace(['$', '5'], "s");
    // With much else around the word, it may well be someone's real password.
    ["password", "secret"].iter().any(|word| plain.contains(word) && plain.len() <= word.len() + 6)
}

/// Whether the value is base64 for words, as the `user:password` of a manual or a test is.
fn spells_stock_login(value: &str) -> bool {
    let text = STANDARD.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let password = text.as_deref().and_then(|text| text.split_once(':')).map(|(_, password)| password);
    password.is_some_and(|it| it.len() < 20 && !is_chosen_password(it) && !it.is_empty())
}

/// Whether the value of a secret name looks like the real thing.
pub(super) fn is_live(value: &str, holds: Holds) -> bool {
    #[rustfmt::skip]
    const PUBLIC: &[&str] = &[
        // Publishable keys, and the public keys of SSH, age and X.509.
        "pk_", "pk-", "pk.", "phc_", "ssh-", "ecdsa-", "AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj", "age1",
        "MIIBIjANBg", "MIICIjANBg", "MFkwEwYH", "MCowBQYD",
        // Checksums, fingerprints and hashed passwords.
        "sha1-", "sha1:", "sha256", "sha384", "sha512", "SHA256:", "MD5:", "md5:", "h1:", "$2", "$argon",
        // Places.
        "./", "~/", "http",
    ];
    // An Ethereum account or contract. Its private key is longer.
    let is_address = value.starts_with("0x") && value.len() == 42;
    let is_public = is_address || PUBLIC.iter().any(|prefix| value.starts_with(prefix));
    let is_token = || {
        value.len() >= 16
            && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-+/=.~:!@#$%^&*".contains(&byte))
            && is_random(value)
            && !is_placeholder(value)
            && !spells_stock_login(value)
    };
    let is_identifier =
        || value.contains(['_', '-', '.', '/', ':']) && !value.contains(['!', '@', '#']) && !is_random(value);
    let is_password = || holds == Holds::Password && is_chosen_password(value) && !is_identifier();
    // A JWT is judged by its own format.
    !is_public && !value.starts_with("eyJ") && (is_token() || is_password())
}
