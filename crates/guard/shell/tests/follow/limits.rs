//! Oversized and explosive input is followed or refused; it never passes in silence.

use kingsentry_shell::{Dialect, Error};
use proptest::prelude::*;

use crate::against_bash::seeded;
use crate::recorder::Recorder;

fn fault(source: &str) -> Option<Error> {
    Recorder::run("/p", source).2
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [
        ("$(", ")"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("${x:-", "}"),
        ("if ", "; then :; fi"),
        ("f() ", ""),
        ("\"$(", ")\""),
    ] {
        assert_eq!(
            fault(&format!("{}x{}", open.repeat(10_000), close.repeat(10_000))),
            Some(Error::TooDeep),
            "{open}"
        );
    }
    assert_eq!(fault("x='eval $x'; eval $x"), Some(Error::TooDeep));
}

#[test]
fn unclosed_brackets_are_refused() {
    for open in ["(", "$((", "${", "$[", "<(", "@(", "[[ ", "x=("] {
        assert!(fault(&open.repeat(10_000)).is_some(), "{open}");
    }
}

#[test]
fn explosive_expansion_is_refused() {
    for source in [
        format!("echo {}", "{a,b}".repeat(40)),
        format!("echo {}", "{".repeat(100_000)),
        format!("x=y; {}", "x=$x$x; ".repeat(60)),
        format!("{} x {}", "for i in {1..50}; do ".repeat(8), "; done".repeat(8)),
    ] {
        assert_eq!(fault(&source), Some(Error::TooMuchWork), "{source:.40}");
    }
}

#[test]
fn thirty_thousand_commands_are_followed_and_more_are_refused() {
    let script =
        |line: &str, lines| (0..lines).map(|n| line.replace('#', &format!("{n}"))).collect::<String>();
    assert_eq!(fault(&script("v#=a; f#() { :; }\n", 7_500)), None);
    assert_eq!(fault(&script("if a; then v#=a; fi\n", 2_000)), None);
    assert_eq!(fault(&script("a\n", 30_001)), Some(Error::TooMuchWork));
}

#[test]
fn deep_nesting_is_refused_in_zsh() {
    for open in ["{", "() ", "${", "for f (a) ", "repeat 2 ", "if [[ a ]] ", "a(", "function { "] {
        assert!(Recorder::run_as(Dialect::Zsh, "/p", &open.repeat(10_000)).2.is_some(), "{open}");
    }
}

#[test]
fn a_long_sequence_is_cut_short() {
    assert_eq!(fault("for i in {1..999999999999}; do x $i; done"), None);
}

#[test]
fn a_function_that_multiplies_is_told_from_one_that_recurses() {
    assert_eq!(fault(":(){ :|:& };:"), Some(Error::ForkBomb));
    assert_eq!(fault("walk() { ls $1 | while read d; do walk $d; done; }; walk ."), None);
}

#[test]
fn a_large_heredoc_is_ordinary() {
    let source = format!("cat <<E\n{}E\nlast", "some $HOME text\n".repeat(65_536));
    let (recorder, _, fault) = Recorder::run("/p", &source);
    assert_eq!((fault, recorder.commands.len()), (None, 2));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_command_on_the_first_line_survives_whatever_follows(
        noise in r#"([ \n;&|<>(){}\[\]$`'"\\#=~*!,.:/%-]|é|a|1|if |then |fi|do |done|for |in |case |esac|<<|\[\[ ){0,30}"#,
    ) {
        for dialect in [Dialect::Bash, Dialect::Zsh] {
            let (recorder, ..) = Recorder::run_as(dialect, "/p", &format!("first\n{noise}"));
            prop_assert_eq!(&recorder.commands[0].words, &["first"]);
        }
    }
}
