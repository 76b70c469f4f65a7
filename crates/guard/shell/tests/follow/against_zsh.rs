//! Words and scripts are followed here and run by real zsh, which is only ever asked to print.

use kingsentry_shell::Dialect;
use proptest::prelude::*;
use proptest::sample::select;

use crate::against_bash::{ours_and_theirs, seeded};

/// Without `nonomatch`, zsh stops at a wildcard that matches nothing. The guard reads on.
const PRELUDE: &str = r#"setopt nonomatch
plain=abc; spaced=' x  y '; empty=; wild='*.txt'; file=sub/deep/z.tar.gz; n=3
list=(one 'two words' three); single=(only); set -- first 'second arg'
show() { for word in "$@"; do printf '<%s>' "$word"; done; echo; }
"#;

#[rustfmt::skip]
const TEXT: &[&str] = &["a", "-b", ".txt", "sub/", "?", ",", "é", "'q r'", "''", "'*'", "'(a|b)'", r"\ ", r"\*", r"$'\t\x41'"];
#[rustfmt::skip]
const EXPANSIONS: &[&str] = &[
    "${plain}", "${spaced}", "${empty}", "${unset}", "${wild}", "${2}", "${#plain}", "${#list}", "${list}", "${list[@]}",
    "${list[1]}", "$list[-1]", "$list[2,3]", "${list[$n]}", "$single[1]", "$plain[2]", "${plain[2,-1]}", "${@}", "${*}",
    "${file:h}", "${file:t}", "${file:r}", "${file:e}", "${file:t:r}", "${plain:u}", "${file#*/}", "${file%%.*}",
    "${file//[ae]/_}", "${plain:1}", "${${file:h}:t}", "${(U)plain}", "${(j:,:)list}", "${(s:/:)file}", "${(@)list}",
    "${=list}", "${+plain}", "${+unset}", "${unset:-u v}", "${plain:+set}", "${list%e}", "$(echo one  two)", "$(echo '*')",
];

#[rustfmt::skip]
const SCRIPTS: &[&str] = &[
    // Wildcards
    "show **/*.rs", "show sub/**/*.txt", "show **/a.txt", "show **", "show sub/**", "show ***/*.rs", "show **/",
    "show *.(rs|txt)", "show (a|ab).*", "show sub/(a.txt|none)", "show *(.)", "show *(/)", "show **/*(.D)", "show none*(N)",
    "show ${~wild}", "show $~wild", "noglob show *.txt", "set -f; show *.txt", "setopt GLOB_DOTS; show *",
    "unsetopt glob; show *.txt", "setopt nullglob; show none* x", "found=(*.rs); show $found[1]",
    // Values
    "show $file:t $file:h:t $#list", "show $=spaced", "setopt shwordsplit; show $spaced", "emulate sh; show $spaced $wild",
    "show \"${(@f)$(printf 'a b\\nc')}\"", "show ${(f)\"$(printf 'a b\\nc')\"}", "list+=four; list[1]=uno; show $list",
    "show {1..$n}", "show x=~/a ~/b", "show ${file:A:h}", "set -A all a b; show $all", "f() { show $0 $argv }; f a b",
    "echo a b | read x y; show $y", "echo a b | read -A words; show $words[2]",
    "echo 'a\\tb'; print -r -- 'a\\tb' c; print -l a b; print -n a; print -f '%s.' a b",
    // Syntax
    "for f (a b) show $f", "for f (*.txt) { show $f; show again }", "for f in a b; show $f", "for k v in a 1 b; do show $k $v; done",
    "for f (a b); do show $f; done", "foreach f (a b)\nshow $f\nend", "{ show a }", "{show a}", "{ show a } always { show b }",
    "if [[ -n $plain ]] { show yes } else { show no }", "if [[ -z $plain ]] { show 1 } elif [[ -n $n ]] { show 2 }",
    "if [[ -n $plain ]] show yes", "if [[ -n $plain ]] then show yes; fi", "while [[ $plain = abc ]] { show in; plain=x }",
    "() { show $1 } a", "function { show $2 } a b", "case $plain { abc) show hit;; }", "case b in (a|b) show hit;; esac",
    "nocorrect show a", "true &! show a", "true &| show a", "show a >! /dev/null", "show a >>| /dev/null; show b",
    "show a > /dev/null | cat", "cat <<< a <<< b", "echo a | cat <<< b", "show {} stash@{0} '}'",
];

#[test]
fn scripts_print_what_they_do_in_zsh() {
    let printed =
        SCRIPTS.iter().map(|script| (script, ours_and_theirs(Dialect::Zsh, &format!("{PRELUDE}{script}\n"))));
    let differing: Vec<_> = printed.filter(|(_, (ours, theirs))| ours != theirs).collect();
    assert!(differing.is_empty(), "{differing:#?}");
}

fn word() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        3 => select(TEXT).prop_map(str::to_owned),
        4 => select(EXPANSIONS).prop_map(str::to_owned),
        2 => select(EXPANSIONS).prop_map(|expansion| format!("\"{expansion}\"")),
    ];
    prop::collection::vec(piece, 1..4).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn words_expand_as_in_zsh(words in prop::collection::vec(word(), 1..60)) {
        let script = words.iter().fold(PRELUDE.to_owned(), |script, word| script + "show " + word + "\n");
        let (ours, theirs) = ours_and_theirs(Dialect::Zsh, &script);
        prop_assert_eq!(ours, theirs);
    }
}
