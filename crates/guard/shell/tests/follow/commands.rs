//! Which commands a script reaches, and where.

use kingsentry_shell::{Error, Hole};

use crate::recorder::Recorder;

/// Each command as its words, after `folder:` when it runs outside the starting one.
fn reached(source: &str) -> Vec<String> {
    let (recorder, _, fault) = Recorder::run("/p", source);
    assert_eq!(fault, None, "{source}");
    let mut lines: Vec<_> = recorder
        .commands
        .iter()
        .map(|command| match &*command.directory {
            "/p" => Hole::display(&command.words.join(" ")),
            elsewhere => Hole::display(&format!("{elsewhere}: {}", command.words.join(" "))),
        })
        .collect();
    lines.dedup();
    lines
}

#[track_caller]
fn assert_reaches(cases: &[(&str, &[&str])]) {
    for (source, expected) in cases {
        assert_eq!(reached(source), *expected, "{source}");
    }
}

#[test]
fn no_construct_hides_a_command() {
    for source in [
        "( ( harm ) )",
        "((harm) )",
        "echo $((harm) )",
        "echo $(( $(harm) + 1 ))",
        "echo $[ `harm` ]",
        "echo ${x:-$(harm)}",
        "echo \"${x:-\"$(harm)\"}\"",
        "echo ${x[$(harm)]} ",
        "x[$(harm)]=1",
        "echo ${HOME/a/$(harm)}",
        "echo ${ harm; }",
        "[[ -n $(harm) ]]",
        "[[ a =~ ^($(harm)|b)$ ]]",
        "echo `echo \\`harm\\``",
        "echo \"$\\\n(harm)\"",
        "ha\\\nrm",
        "h'a'\"r\"\\m",
        "$'\\x68\\141rm'",
        "{harm,}",
        "x=ha; ${x}rm",
        "true <<E\n`harm`\nE",
        "true <<E\n'$(harm)'\nE",
        "true <<E; harm\ntext\nE",
        "true <<A <<'B'\n$(harm)\nA\n$(not)\nB",
        "true <<-E\n\ttext\n\tE\nharm",
        "true <<E\ntext\nE\\\n\nharm",
        "x=$(true <<E\ntext\nE); harm",
        "true > $(harm)",
        "true <(harm)",
        "true > >(harm)",
        "x=(a $(harm))",
        "local x=$(harm)",
        "case $(harm) in *) ;; esac",
        "case a in (a|b) harm;; esac",
        "case a in a) true;& b) harm;; esac",
        "echo $(case a in a) harm;; esac)",
        "for ((i = 0; i < 3; i++)); do harm; done",
        "for x in a; { harm; }",
        "select x in a; do harm; done",
        "until false; do harm; done",
        "if false; then harm; fi",
        "if true; then true; else harm; fi",
        "true || harm",
        "! time -p harm &",
        "coproc name { harm; }",
        "function f { harm; }; f",
        "f() (harm); f",
        "(harm() { :; }); harm",
        "harm() { :; }; unset -f harm; harm",
        "harm() { :; }; command harm",
        "trap 'harm' EXIT; exit",
        "eval 'h''arm'",
        "exec -a name harm",
        "echo harm > s; . s",
        "source <(echo harm)",
        "echo harm | source /dev/stdin",
        "return; harm",
        "break; harm",
        "set -e; { [ -f absent ] && true; }; harm",
        "i=0; ((i++)); [ $i -eq 0 ] || harm",
        "echo a#b; harm",
        "true !(x|$(harm))",
    ] {
        assert!(reached(source).iter().any(|command| command == "harm"), "{source}");
    }
}

#[test]
fn data_is_not_a_command() {
    for source in [
        "echo 'harm' \"harm\" # harm",
        "echo '$(harm)' \\`harm\\` \"\\$(harm)\"",
        "true <<'E'\n$(harm)\nharm\nE",
        "true <<\\E\n`harm`\nE",
        "true <<E\nharm \\$(harm) ${ harm }\nE",
        "x='$(harm)'; echo $x",
        "f() { harm; }",
        "echo \"$(true <<'E'\n13\" :) don't harm\nE\n)\"",
        "echo ${HOME:-$(harm)}",
        "[ -f a.txt ] || harm",
        "case a in b) harm;; a) ;; *) harm;; esac",
        "exit; harm",
    ] {
        assert_eq!(reached(source), [""; 0], "{source}");
    }
}

#[test]
fn a_cd_that_may_fail_is_followed_both_ways() {
    assert_reaches(&[
        ("cd sub; x", &["/p/sub: x"]),
        ("cd absent; x", &["/p/absent: x", "x"]),
        ("cd absent && x", &["/p/absent: x"]),
        ("cd absent || exit; x", &["/p/absent: x"]),
        ("set -e; cd absent; x", &["/p/absent: x"]),
        ("(cd sub); x", &["x"]),
        ("a && cd sub; x", &["a", "x", "/p/sub: x"]),
        ("pushd sub; x; popd; y", &["/p/sub: x", "y"]),
        ("cd sub; cd -; x", &["x"]),
        ("cd \"$(a)\" && x", &["a", "…: x"]),
    ]);
}

#[test]
fn variables_keep_bash_s_scopes() {
    assert_reaches(&[
        ("x $unset/*.none", &["x /*.none"]),
        ("v=1 a; x $v", &["a", "x"]),
        ("v=1; f() { local v=2; x $v $1; }; f 3; x $v", &["x 2 3", "x 1"]),
        ("v=1; echo 2 | read v; x $v", &["x 1"]),
        ("if a; then v=1; else v=2; fi; x $v", &["a", "x 1", "x 2"]),
        ("set -u; x $unset/y", &[]),
        ("x ${unset:?}/y", &[]),
        ("eval \"$(a)\"; x $v ${w:-z}", &["a", "…", "x … z"]),
        ("printf 'a b\\nc d\\n' | while read -r k v; do x $v; done", &["x b", "x d"]),
        ("set -- a b; while [ $# -gt 0 ]; do x $1; shift; done", &["x a", "x b"]),
        ("t=$(cat <<< one); trap 'x $t' EXIT; t=two", &["cat", "x two"]),
    ]);
}

#[test]
fn what_precedes_a_syntax_error_is_reported() {
    let (recorder, _, fault) = Recorder::run("/p", "first\nif second; then");
    assert_eq!(recorder.commands.len(), 1);
    assert_eq!(fault, Some(Error::Syntax { line: 2, expected: "fi" }));
}
