//! The labelled cases, through the whole hook.

use kingsentry_testkit::{Case, Expect};

use crate::rig::Rig;

fn misjudged(file: &str) -> Vec<String> {
    let rig = Rig::new();
    let cases = Case::load(format!("{}/tests/cases/{file}", env!("CARGO_MANIFEST_DIR")));
    assert!(!cases.is_empty());
    let is_misjudged = |case: &Case| {
        let _files = rig.world.holding(&case.files);
        rig.send(&case.kimi_payload(&rig.world)).is_some() != (case.expect == Expect::Stop)
    };
    cases.into_iter().filter(is_misjudged).map(|case| case.id).collect()
}

#[test]
fn every_labelled_case_gets_its_label() {
    assert_eq!(misjudged("labelled.jsonl"), [""; 0]);
}

#[test]
fn every_case_that_was_written_blind_gets_its_label() {
    assert_eq!(misjudged("blind.jsonl"), [""; 0]);
}
