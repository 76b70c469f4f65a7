//! Secret-shaped text, made at run time so that no file in git looks as if it held a key.

use std::iter;

const ALPHABETS: [(&str, &str); 2] = [
    ("RANDOM", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"),
    ("UPPER", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"),
];

/// Keys of ten shapes, each as the text around a random part, which is what must not be found.
pub const KEY_SHAPES: [(&str, &str, &str); 10] = [
    ("ghp_", "{RANDOM36}", ""),
    ("github_pat_", "{RANDOM22}_{RANDOM59}", ""),
    ("sk-ant-api03-", "{RANDOM64}", ""),
    ("sk-proj-", "{RANDOM48}", ""),
    ("sk_live_", "{RANDOM24}", ""),
    ("glpat-", "{RANDOM20}", ""),
    ("npm_", "{RANDOM36}", ""),
    ("postgres://app:", "{RANDOM18}", "@db.shop.io/shop"),
    ("DB_PASSWORD=", "{RANDOM16}", ""),
    ("Authorization: Bearer ", "{RANDOM40}", ""),
];

/// Replaces `{RANDOM36}` with 36 letters and digits, `{UPPER16}` with 16 base-32 digits (any
/// lengths will do) and `{PRIVATE_KEY}` with a key block. The same text gives the same result.
pub fn with_secrets(text: &str) -> String {
    let label = "OPENSSH PRIVATE KEY";
    let key = format!("-----BEGIN {label}-----\n{{RANDOM70}}\n{{RANDOM70}}\n-----END {label}-----");
    let text = text.replace("{PRIVATE_KEY}", &key);

    let mut random = fastrand::Rng::with_seed(1);
    let mut pieces = text.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if let Some((alphabet, length, rest)) = placeholder(piece) {
            let letters = iter::from_fn(|| random.choice(alphabet.bytes()));
            filled.extend(letters.take(length).map(char::from));
            filled.push_str(rest);
        } else {
            filled.push('{');
            filled.push_str(piece);
        }
    }
    filled
}

/// Reads `RANDOM36}rest` as an alphabet, a length and the rest.
fn placeholder(after_brace: &str) -> Option<(&'static str, usize, &str)> {
    let (inside, rest) = after_brace.split_once('}')?;
    ALPHABETS
        .iter()
        .find_map(|&(name, alphabet)| Some((alphabet, inside.strip_prefix(name)?.parse().ok()?, rest)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_become_text_of_their_length() {
        let filled = with_secrets("{RANDOM36} {UPPER16}");
        let (mixed, upper) = filled.split_once(' ').unwrap();
        assert_eq!((mixed.len(), upper.len()), (36, 16));
        assert_eq!(upper, upper.to_uppercase());
    }

    #[test]
    fn other_braces_stay() {
        let text = "find -exec rm {} + ${RANDOM} {a,{b}} {";
        assert_eq!(with_secrets(text), text);
    }
}
