//! `explain`, `rules list`, the program's own description, and commands that find nothing to work on.

use crate::rig::{DISCARD, Rig, assert_mentions};

#[test]
fn a_step_that_comes_too_early_says_what_is_missing() {
    let rig = Rig::new();
    rig.run(&["uninstall"]);
    assert_mentions(&rig.run(&["status"]), &["no coding CLI has the guard's hooks"]);
    assert_mentions(&rig.fail(&["undo"]), &["work/shop; run this in the agent's project"]);
}

#[test]
fn explain_shows_effects_verdict_rule_and_safer_way_and_writes_nothing() {
    let rig = Rig::new();
    let explanation = rig.json(&["explain", DISCARD, "--json"]);
    assert_eq!([&explanation["verdict"], &explanation["decision"]], ["ask", "defer"]);
    let [rule, safer] = ["rule", "safer"].map(|name| explanation[name].as_str().unwrap());
    assert_mentions(&rig.run(&["explain", DISCARD]), &["ask", "src/app.js", rule, safer]);
    assert_eq!(rig.json(&["explain", DISCARD, "--dir", "../other", "--json"])["verdict"], "allow");
    assert_mentions(&rig.fail(&["explain", "ls", "--dir", "absent"]), &["cannot use absent"]);
    assert_eq!(rig.stored(), "");
}

#[test]
fn explain_names_the_risk_in_the_persons_language() {
    let rig = Rig::new();
    for (locale, risk) in [("en_US.UTF-8", "(high risk)"), ("zh_CN.UTF-8", "（高风险）")] {
        let output = rig.command(&["explain", DISCARD]).env("LANG", locale).output().unwrap();
        assert_mentions(&String::from_utf8_lossy(&output.stdout), &[risk]);
    }
}

#[test]
fn explain_judges_a_prompt_without_repeating_its_secret() {
    let rig = Rig::new();
    let token = rig.world.fill("ghp_{RANDOM36}");
    let explanation = rig.run(&["explain", "--prompt", &format!("push with {token}")]);
    assert!(explanation.contains("prompt.secret") && !explanation.contains(&token), "{explanation}");
}

#[test]
fn every_format_lists_every_rule() {
    let rig = Rig::new();
    let rules = rig.json(&["rules", "list", "--format", "json"]);
    let ids: Vec<_> = rules.as_array().unwrap().iter().map(|rule| rule["id"].as_str().unwrap()).collect();
    assert!(ids.contains(&"prompt.secret"), "{ids:?}");
    assert_mentions(&rig.run(&["rules", "list"]), &ids);
    assert_mentions(&rig.run(&["rules", "list", "--format", "markdown"]), &ids);
}

#[test]
fn the_program_gives_its_version_and_completions() {
    let rig = Rig::new();
    assert_eq!(rig.run(&["--version"]), format!("clawsentry {}\n", env!("CARGO_PKG_VERSION")));
    for shell in ["bash", "zsh", "fish"] {
        assert_mentions(&rig.run(&["completions", shell]), &["explain", "framework"]);
    }
}
