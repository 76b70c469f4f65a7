//! Hostile input. Test threads have a 2 MB stack, so these also bound its use.

use kingsentry_script::Cause::{self, Nesting, Size, Steps, Syntax};
use kingsentry_script::Gap;
use kingsentry_script::Language::{self, JavaScript, Perl, Php, Python, Ruby};
use kingsentry_shell::MAX_SOURCE_BYTES;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::recorder::run;
use crate::tasks::{just, make, task};

const LANGUAGES: [Language; 5] = [Python, JavaScript, Ruby, Perl, Php];

const FRAGMENTS: &str = "( ) [ ] { } {{ }} , ; : := . = => -> == + += / % * ** < << <<A > | & ! ? - @ $ $( ${ #{ # \\ ' \" ` f' \"\"\" \
    \n \n\t é \u{FDD3} 0 -1 x $x @x f( x. x=[x,x] if else elsif unless for foreach in of as while do end begin try def \
    function sub class lambda my const return import from with case switch print open eval exec os.remove \
    fs.rmSync .map .split .format .join .append s/ qw( %w[ define endef ifeq endif include $(call $(foreach $(eval";

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn causes((_, gaps): (String, Vec<Gap>)) -> Vec<Cause> {
    let mut causes: Vec<_> = gaps.into_iter().map(|gap| gap.cause).filter(Cause::is_unreadable).collect();
    causes.dedup();
    causes
}

#[test]
fn each_limit_is_named() {
    let huge = " ".repeat(MAX_SOURCE_BYTES + 1);
    assert_eq!(causes(run(Python, &huge)), [Size]);
    assert_eq!(causes(make(&huge, "")), [Size]);
    for language in LANGUAGES {
        for (opener, closer) in [("(", ")"), ("[", "]"), ("x(", ")"), ("-", ""), ("x = ", "")] {
            let source = format!("{}y{}", format!("{opener} ").repeat(5000), closer.repeat(5000));
            assert_eq!(causes(run(language, &source)), [Nesting], "{language:?} {opener}");
        }
    }
    assert_eq!(causes(run(Python, &format!("[x {}]", "for x in y ".repeat(5000)))), [Nesting]);
    assert_eq!(causes(run(Python, "x = 'exec(x)'\nexec(x)")), [Nesting]);
    let calls = numbered(500, |n| format!("f{n} = () => [0].map(() => f{}())", n + 1));
    assert_eq!(causes(run(JavaScript, &(calls + "f0()"))), [Nesting]);
    assert_eq!(causes(make("A = $(A)\na:\n\t$(A)", "")), [Nesting]);
    assert_eq!(causes(just(&numbered(500, |n| format!("r{n}: r{}", n + 1)), "")), [Nesting]);
    assert_eq!(causes(task("tasks: {a: [{task: a, vars: {N: '{{.N}}1'}}]}", "a")), [Nesting]);
    let calls = numbered(25, |n| format!("def f{n}(): f{0}(); f{0}()", n + 1));
    assert_eq!(causes(run(Python, &(calls + "f0()"))), [Steps]);
    assert_eq!(causes(make(&format!("A := x\n{}", "A := $(A)$(A)\n".repeat(60)), "")), [Steps]);
}

#[test]
fn yaml_cannot_grow_or_nest_without_end() {
    let aliases = numbered(40, |n| format!("a{}: &a{0} [*a{n}, *a{n}]", n + 1));
    for source in [format!("a0: &a0 x\n{aliases}"), "[".repeat(50_000), "- ".repeat(50_000)] {
        assert_eq!(causes(task(&source, "")), [Syntax]);
    }
}

#[test]
fn long_programs_are_followed_to_their_end() {
    let long_sum = format!("x = 'a'{}\n", " + 'a'".repeat(2000));
    let long_loop = format!("n = [{}]\nfor a in n:\n  for b in n: print(a, b)\n", "'a',".repeat(300));
    let comments = format!("x = 1\n{}", "# padding\n".repeat(40_000));
    for start in [
        &long_sum,
        &long_loop,
        &comments,
        "def f(n): return f(n) + f(n)\nf(1)\n",
        "a = []; a.append(a); print(a)\n",
    ] {
        let outcome = run(Python, &format!("{start}os.remove('a')"));
        assert_eq!((outcome.0.clone(), causes(outcome)), ("rm -- a".to_owned(), vec![]), "{start:.40}");
    }
    for start in ["if (x) {} else ", "x ? 1 : ", "x.then(y) || "] {
        assert_eq!(
            run(JavaScript, &format!("{}fs.rmSync('a')", start.repeat(1000))),
            ("rm -- a".to_owned(), vec![])
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_followed_without_panic_and_hides_nothing_in_silence(
        fragments in prop::collection::vec((prop::sample::select(FRAGMENTS.split(' ').collect::<Vec<_>>()), any::<bool>()), 0..40),
    ) {
        let text: String = fragments.iter().flat_map(|(fragment, spaced)| [*fragment, if *spaced { " " } else { "" }]).collect();
        for (language, start) in LANGUAGES.into_iter().zip(["os.remove", "fs.rmSync", "File.delete", "unlink", "unlink"]) {
            // A syntax error may swallow what stands before it, but never in silence.
            let (events, gaps) = run(language, &format!("{start}('a');\n{text}"));
            prop_assert!(events.starts_with("rm -- a") || gaps.iter().any(|gap| gap.cause.is_unreadable()), "{language:?}");
        }
        for runner in [make, just, task] {
            prop_assert!(!causes(runner(&text, "")).contains(&Size));
        }
    }
}
