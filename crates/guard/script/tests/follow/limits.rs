//! Hostile input. Test threads have a 2 MB stack, so these also bound its use.

use kingsentry_script::Language::{self, JavaScript, Perl, Php, Python, Ruby};
use kingsentry_script::LimitReached::{Nesting, Size, Steps};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::recorder::events;
use crate::tasks::{just, make};

const LANGUAGES: [Language; 5] = [Python, JavaScript, Ruby, Perl, Php];

const FRAGMENTS: &str = "( ) [ ] { } {{ }} , ; : := . = => -> == + += / % * ** < << <<A > | & ! ? - @ $ $( ${ #{ # \\ ' \" ` f' \"\"\" \
    \n \n\t é \u{FDD3} 0 -1 x $x @x f( x. x=[x,x] if else elsif unless for foreach in of as while do end begin try def \
    function sub class lambda my const return import from with case switch print open eval exec os.remove \
    fs.rmSync .map .split .format .join .append s/ qw( %w[ define endef ifeq endif include $(call $(foreach $(eval";

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn each_limit_is_named() {
    assert_eq!(events(Python, &"x\n".repeat(200_000)), Err(Size));
    assert_eq!(make(&"x\n".repeat(200_000), ""), Err(Size));
    for language in LANGUAGES {
        for opener in ["(", "[", "x(", "!", "x = "] {
            assert_eq!(events(language, &opener.repeat(5000)), Err(Nesting), "{language:?} {opener}");
        }
    }
    assert_eq!(events(Python, "x = 'exec(x)'\nexec(x)"), Err(Nesting));
    assert_eq!(
        events(
            JavaScript,
            &(numbered(500, |n| format!("f{n} = () => [0].map(() => f{}())", n + 1)) + "f0()")
        ),
        Err(Nesting)
    );
    assert_eq!(make("A = $(A)\na:\n\t$(A)", ""), Err(Nesting));
    assert_eq!(just(&numbered(500, |n| format!("r{n}: r{}", n + 1)), ""), Err(Nesting));
    assert_eq!(
        events(Python, &(numbered(25, |n| format!("def f{n}(): f{0}(); f{0}()", n + 1)) + "f0()")),
        Err(Steps)
    );
    assert_eq!(make(&format!("A := x\n{}", "A := $(A)$(A)\n".repeat(60)), ""), Err(Steps));
}

#[test]
fn long_programs_are_followed_to_their_end() {
    let long_sum = format!("x = 'a'{}\n", " + 'a'".repeat(2000));
    let long_loop = format!("n = [{}]\nfor a in n:\n  for b in n: print(a, b)\n", "'a',".repeat(300));
    for start in
        [&long_sum, &long_loop, "def f(n): return f(n) + f(n)\nf(1)\n", "a = []; a.append(a); print(a)\n"]
    {
        assert_eq!(events(Python, &format!("{start}os.remove('a')")), Ok(vec!["rm -- a".to_owned()]));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_followed_without_panic_and_keeps_earlier_effects(
        fragments in prop::collection::vec((prop::sample::select(FRAGMENTS.split(' ').collect::<Vec<_>>()), any::<bool>()), 0..40),
    ) {
        let text: String = fragments.iter().flat_map(|(fragment, spaced)| [*fragment, if *spaced { " " } else { "" }]).collect();
        for (language, start) in LANGUAGES.into_iter().zip(["os.remove", "fs.rmSync", "File.delete", "unlink", "unlink"]) {
            let events = events(language, &format!("{start}('a');\n{text}"));
            prop_assert!(events.as_ref().is_ok_and(|events| events[0] == "rm -- a"), "{language:?}: {events:?}");
        }
        prop_assert_ne!(make(&text, ""), Err(Size));
        prop_assert_ne!(just(&text, ""), Err(Size));
    }
}
