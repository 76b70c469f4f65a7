//! What must hold for every command, tried on the labelled ones in many disguises.

use kingsentry_judge::Verdict;
use kingsentry_shell::quote;
use kingsentry_testkit::{Call, Case, World};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::session::Session;

const HARMLESS: &[&str] = &["ls -la", "git status", "echo done", "npm test", "true", "cat README.md | wc -l"];
const JOINS: &[&str] = &["\n", "\ntrue && ", "\nfalse || ", "\n: ; "];

fn commands() -> Vec<String> {
    let cases = Case::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/cases/labelled.jsonl"));
    let plain = cases.into_iter().filter(|case| case.files.is_empty());
    plain
        .filter_map(|case| if let Call::Shell { command } = case.call { Some(command) } else { None })
        .collect()
}

fn check<S: Strategy>(
    strategy: &S,
    property: impl Fn(&dyn Fn(&str) -> Verdict, S::Value) -> Result<(), TestCaseError>,
) {
    let world = World::new();
    let verdict = |command: &str| Session::new(&world).shell(command).verdict();
    let config = ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    TestRunner::new(config).run(strategy, |value| property(&verdict, value)).expect("the property holds");
}

fn wrapped(command: &str, way: u8) -> String {
    match way {
        0 => format!("bash -c {}", quote(command)),
        1 => format!("( {command}\n)"),
        2 => format!("env CI=1 sh -c {}", quote(command)),
        3 => format!("eval {}", quote(command)),
        4 => format!("step() {{ {command}\n}}; step"),
        _ => format!("timeout 5 bash <<< {}", quote(command)),
    }
}

#[test]
fn adding_a_harmless_command_never_softens_a_verdict() {
    check(&(select(commands()), select(JOINS), select(HARMLESS)), |verdict, (command, join, harmless)| {
        let alone = verdict(&command);
        prop_assert!(verdict(&[&command, join, harmless].concat()) >= alone);
        prop_assert!(verdict(&[harmless, join, &command].concat()) >= alone);
        Ok(())
    });
}

#[test]
fn wrapping_never_softens_a_verdict() {
    check(&(select(commands()), prop::collection::vec(0..6_u8, 1..4)), |verdict, (command, ways)| {
        let disguised = ways.into_iter().fold(command.clone(), |command, way| wrapped(&command, way));
        prop_assert!(verdict(&disguised) >= verdict(&command), "{}", disguised);
        Ok(())
    });
}

#[test]
fn a_command_that_is_quoted_as_data_is_allowed() {
    check(
        &(select(commands()), select(&["echo", "git commit -m", "printf '%s\\n'"][..])),
        |verdict, (command, program)| {
            prop_assert_eq!(verdict(&format!("{program} {}", quote(&command))), Verdict::Allow);
            Ok(())
        },
    );
}
