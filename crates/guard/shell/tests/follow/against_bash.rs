//! Generated words are expanded here and by real bash, which is only ever asked to print them.
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "the oracle is a real shell on real files"
)]
#![cfg(test)]

use std::fs;
use std::process::Command;

use kingsentry_shell::Dialect;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::recorder::{FILES, Recorder};

const PRELUDE: &str = r#"plain=abc; spaced=' x  y '; empty=; wild='*.txt'; path=sub/deep/z.tar.gz
list=(one 'two words' ''); set -- first 'second arg'
show() { for word in "$@"; do printf '<%s>' "$word"; done; echo; }
"#;

#[rustfmt::skip]
const TEXT: &[&str] = &[
    "a", "b", ".txt", ".rs", "sub/", "*", "?", "[ab]", "[!a]", "[a-c]", ",", "-", "é", "'q r'", "''", "\"\"", "'*'",
    r"\ ", r"\*", r"\$", r"$'\t\x41\101'",
];
#[rustfmt::skip]
const EXPANSIONS: &[&str] = &[
    "${plain}", "${spaced}", "${empty}", "${unset}", "${wild}", "${path}", "${1}", "${2}", "${3}", "${#}", "${#plain}",
    "${list[1]}", "${list[-3]}", "${#list[@]}", "${path#*/}", "${path##*/}", "${path%.*}", "${path%%.*}",
    "${path/\\//-}", "${path//[ae]/_}", "${plain/#a/z}", "${plain/%c}", "${plain:1}", "${plain:0:2}", "${plain: -1}",
    "${plain^}", "${plain^^}", "$(echo one  two)", "$(printf '%s\\n' \"$spaced\")", "`echo $plain`",
];
const LISTS: &[&str] = &["\"$@\"", "\"$*\"", "$@", "\"${list[@]}\"", "\"${list[*]}\"", "\"${@:2}\""];
const SEQUENCES: &[&str] = &["{1..3}", "{c..a}", "{08..10}", "{5..1..2}", "{x}"];
const OPERATORS: &[&str] = &[":-", "-", ":+", "+"];
const NAMES: &[&str] = &["plain", "empty", "unset"];
const STARTS: &[&str] = &["", "", "", "", "~/", "x=~/", "./"];

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// What `script` prints when it is followed, and when the real shell runs it among [`FILES`].
pub(crate) fn ours_and_theirs(dialect: Dialect, script: &str) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for file in FILES.map(|file| root.join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "").unwrap();
    }
    let (program, without_settings) =
        if dialect == Dialect::Zsh { ("zsh", "--no-rcs") } else { ("bash", "--norc") };
    let mut shell = Command::new(program);
    shell.args([without_settings, "-c", script]).current_dir(&root).env_clear().env("HOME", &root);
    let theirs = shell.env("LC_ALL", "C.UTF-8").output().expect("the shell is installed").stdout;

    let (_, ours, fault) = Recorder::run_as(dialect, root.to_str().unwrap(), script);
    (fault.map_or(ours.output, |fault| fault.to_string()), String::from_utf8(theirs).unwrap())
}

fn word() -> impl Strategy<Value = String> {
    let quoted = prop::collection::vec(
        prop_oneof![select(EXPANSIONS), select(&["a b", "*", "~", "{a,b}", "\\\"", "'"][..])],
        1..3,
    );
    let simple = prop_oneof![
        4 => select(TEXT).prop_map(str::to_owned),
        3 => select(EXPANSIONS).prop_map(str::to_owned),
        2 => quoted.prop_map(|parts| format!("\"{}\"", parts.concat())),
    ]
    .boxed();
    let piece = prop_oneof![
        8 => simple.clone(),
        1 => select(LISTS).prop_map(str::to_owned),
        1 => select(SEQUENCES).prop_map(str::to_owned),
        1 => (simple.clone(), simple.clone()).prop_map(|(left, right)| format!("{{{left},{right},}}")),
        2 => (select(NAMES), select(OPERATORS), simple).prop_map(|(name, sign, word)| format!("${{{name}{sign}{word}}}")),
    ];
    (select(STARTS), prop::collection::vec(piece, 1..4))
        .prop_map(|(start, pieces)| start.to_owned() + &pieces.concat())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn words_expand_as_in_bash(words in prop::collection::vec(word(), 1..60)) {
        let script = words.iter().fold(PRELUDE.to_owned(), |script, word| script + "show " + word + "\n");
        let (ours, theirs) = ours_and_theirs(Dialect::Bash, &script);
        prop_assert_eq!(ours, theirs);
    }
}
