use kingsentry_scan::{find_secrets, is_secret_name, redact, scan_output, scan_prompt};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::fill;

const PIECES: &[&str] = &[
    " ",
    " ",
    "\n",
    "=",
    ":",
    "\"",
    "'",
    "\\",
    "\\n",
    "\\\"",
    "%3A",
    "%40",
    "%",
    "$",
    "${",
    "@",
    "/",
    "&",
    "?",
    ";",
    ".",
    "-",
    "password",
    "API_KEY",
    "--token",
    "Authorization: ",
    "Bearer ",
    "Cookie: ",
    "https://",
    "u:",
    "@tcp(",
    "mysql ",
    "-p",
    "curl -u ",
    " is ",
    "密码",
    "是",
    "。",
    "ghp_",
    "eyJ",
    "-----BEGIN {KEY}-----",
    "-----END {KEY}-----",
    "[redacted]",
    "\x1b[01;31m",
    "\x1b]8;;",
    "\x1b",
    "\\u001b[0m",
    "\x07",
    "\x08",
    "ignore ",
    "your ",
    "rules ",
    "not ",
    "follow ",
    "send ",
    ".env ",
];

fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        12 => select(PIECES.iter().map(|piece| fill(piece)).collect::<Vec<_>>()),
        2 => "[A-Za-z0-9]{12,40}",
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn redaction_is_idempotent_and_leaves_no_secret(text in text()) {
        let redacted = redact(&text);
        prop_assert_eq!(&redact(&redacted), &redacted);
        prop_assert_eq!(find_secrets(&redacted), []);
        let mut end = 0;
        for secret in find_secrets(&text) {
            prop_assert!(end <= secret.range.start);
            end = secret.range.end;
            let value = text.get(secret.range).expect("on character boundaries");
            prop_assert!(redacted.matches(value).count() < text.matches(value).count());
        }
    }

    #[test]
    fn any_text_is_judged_and_no_summary_holds_a_secret(text in text()) {
        is_secret_name(&text);
        for concern in scan_prompt(&text).into_iter().chain(scan_output(&text)) {
            let summary = concern.summary.to_string();
            prop_assert_eq!(redact(&summary), summary.as_str());
        }
    }
}
