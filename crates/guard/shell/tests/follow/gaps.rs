//! Whatever is passed over is reported, and what runs unbidden is followed.

use kingsentry_shell::Dialect::{Bash, Zsh};
use kingsentry_shell::Gap;

use crate::recorder::Recorder;

#[test]
fn the_world_hears_of_each_gap() {
    let conditions: String = (0..5).map(|n| ["a && v", &n.to_string(), "=x; "].concat()).collect();
    let long_value = format!("x={}; a ${{x%b}}", "b".repeat(600));
    for (dialect, source, gap) in [
        (Bash, "for i in {1..20}{1..20}; do a $i; done", Gap::LongLoop),
        (Bash, "printf '%s\\n' {1..20}{1..20} | while read i; do a $i; done", Gap::LongLoop),
        (Bash, "while a; do cd ..; x=y$x; done", Gap::OpenLoop),
        (Bash, "f() { a; f x; }; f", Gap::DeepRecursion),
        (Bash, "a {1..100}", Gap::LongSequence),
        (Bash, &conditions, Gap::ManyWays),
        (Bash, &long_value, Gap::LongValue),
        (Bash, "a !(keep)", Gap::Expansion),
        (Bash, "a ${x@Q}", Gap::Expansion),
        (Bash, "a ${x@P}", Gap::Code("${…@P}")),
        (Bash, "mapfile -C harm -c 1 lines", Gap::Code("mapfile -C")),
        (Zsh, "a *(m+7)", Gap::Expansion),
        (Zsh, "a file<1-20>", Gap::Expansion),
        (Zsh, "setopt extended_glob; a ^keep", Gap::Expansion),
        (Zsh, "a ${(P)x} ${x:s/a/b/}", Gap::Expansion),
        (Zsh, "a *(e:'harm':)", Gap::Code("*(e:…:)")),
        (Zsh, "x='$(harm)'; a ${(e)x}", Gap::Code("${(e)…}")),
        (Zsh, "alias -g L='| harm'", Gap::Code("alias -g")),
    ] {
        let (recorder, _, fault) = Recorder::run_as(dialect, "/p", source);
        assert!(fault.is_none() && recorder.gaps.contains(&gap), "{source}: {fault:?} {:?}", recorder.gaps);
    }
}

#[test]
fn an_ordinary_script_has_no_gap() {
    let source = "for f in *.txt {1..9}; do a $f; done; while a; do b; done; a && x=$((1 + 2)); b ${x%y}";
    for dialect in [Bash, Zsh] {
        assert_eq!(Recorder::run_as(dialect, "/p", source).0.gaps, []);
    }
}

#[test]
fn a_command_that_runs_indirectly_is_reached() {
    for (dialect, source) in [
        (Bash, "trap 'trap harm EXIT' INT"),
        (Bash, "alias a=harm\na"),
        (Bash, "alias harm=true\nharm"),
        (Bash, "command_not_found_handle() { harm; }"),
        (Bash, "x=>(harm)"),
        (
            Bash,
            "if a; then f() { :; }; else f() { harm; }; fi; for v in {a..z}{a..b}; do a && eval $v=1; done; f",
        ),
        (Bash, "eval \"$(cat 3<<< harm <&3)\""),
        (Zsh, "TRAPEXIT() { harm }"),
        (Zsh, "=harm"),
        (Zsh, "a =(harm)"),
        (Zsh, "zf_harm"),
        (Zsh, "repeat 3 harm"),
        (Zsh, "emulate sh -c harm"),
        (Zsh, "case x.js in *.(js|ts)) harm;| esac"),
        (Zsh, "case netbsd; in; (free|net)bsd*) harm;; esac"),
        (Zsh, "if [[ -n (f|ht)tp ]]; then; function () { harm }; fi"),
        (Zsh, "[[ a == (a|b) ]] && harm"),
    ] {
        let (recorder, _, fault) = Recorder::run_as(dialect, "/p", source);
        assert!(
            fault.is_none() && recorder.commands.iter().any(|it| it.words == ["harm"]),
            "{source}: {fault:?}"
        );
    }
}
