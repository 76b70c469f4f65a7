//! Set-up and removal on generated config files.

use fastrand::Rng;
use kingsentry_hosts::Host;

use crate::HOSTS;
use crate::config::Folder;

const GAPS: &[&str] = &["", "", " ", "\n", "\n  ", " \n\t", "\n\n", " // a, ] comment \n", "/* 注释 } */"];
const SETTINGS: &[&str] =
    &[r#""theme":"dark""#, r#""ratio" : 1.50e3"#, r#""text": "// \"hooks\": {,""#, r#""a":{"hooks":[]}"#];
const EVENTS: &[&str] = &["PreToolUse", "BeforeTool", "SessionStart", "Stop", "Other"];
const GROUPS: &[&str] =
    &[r#"{"matcher":"x","hooks":[{"type":"command","command":"mine"}]}"#, r#"{ "hooks": [] }"#];
const TOML: &[&str] = &[
    "\n",
    "# [hooks.state]\n",
    "[features] # why\nplugins = false\n",
    "[hooks.state]\n",
    "[hooks.state.'/other:stop:0:0']\ntrusted_hash = 'x'\n",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn some<'a>(rng: &mut Rng, choices: &[&'a str]) -> Vec<&'a str> {
    let mut chosen = choices.to_vec();
    rng.shuffle(&mut chosen);
    chosen.truncate(rng.usize(..=choices.len()));
    chosen
}

fn container(rng: &mut Rng, [open, close]: [&str; 2], members: &[impl AsRef<str>]) -> String {
    let mut text = open.to_owned();
    for (index, member) in members.iter().enumerate() {
        let has_comma = index + 1 < members.len() || rng.u8(..8) == 0;
        text.extend([pick(rng, GAPS), member.as_ref(), pick(rng, GAPS), if has_comma { "," } else { "" }]);
    }
    text + pick(rng, GAPS) + close
}

fn json(rng: &mut Rng) -> String {
    let mut members: Vec<_> = some(rng, SETTINGS).into_iter().map(str::to_owned).collect();
    if rng.u8(..3) > 0 {
        let names = some(rng, EVENTS);
        let event = |name| {
            let groups = some(rng, GROUPS);
            format!("\"{name}\": {}", container(rng, ["[", "]"], &groups))
        };
        let events: Vec<_> = names.into_iter().map(event).collect();
        members.insert(
            rng.usize(..=members.len()),
            format!("\"hooks\":{}", container(rng, ["{", "}"], &events)),
        );
    }
    let root = if rng.u8(..12) == 0 { String::new() } else { container(rng, ["{", "}"], &members) };
    [pick(rng, GAPS), &root, pick(rng, GAPS)].concat()
}

fn as_saved(rng: &mut Rng, text: &str) -> String {
    let endings = [&["\n"][..], &["\r\n"], &["\n", "\r\n"]][rng.usize(..3)];
    let mark = pick(rng, &["", "", "\u{feff}"]).to_owned();
    let text =
        text.split_inclusive('\n').fold(mark, |all, line| all + &line.replace('\n', pick(rng, endings)));
    if rng.u8(..4) == 0 { text.trim_end_matches(['\r', '\n']).to_owned() } else { text }
}

#[test]
fn uninstall_gives_back_the_same_bytes() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let host = HOSTS[rng.usize(..HOSTS.len())];
        let [original, settings] = [json(rng), some(rng, TOML).concat()].map(|text| as_saved(rng, &text));
        let context = format!("seed {seed}, {host}: {original:?} {settings:?}");
        let folder = Folder::with(host, &original);
        folder.write_settings(&settings);

        folder.install("/bin/clawsentry");

        assert_eq!(folder.config().installed().unwrap().gaps, [""; 0], "{context}");
        assert_eq!(folder.settings().contains("sha256:"), host == Host::Codex, "{context}");
        if original.contains("\r\n") && !original.replace("\r\n", "").contains('\n') {
            assert!(!folder.text().replace("\r\n", "").contains('\n'), "{context}");
        }
        assert!(
            folder.install("/bin/clawsentry").iter().all(kingsentry_hosts::Change::is_empty),
            "{context}"
        );
        if rng.bool() {
            folder.install("/it's \"new\"/clawsentry");
        }
        folder.uninstall();
        assert_eq!((folder.text(), folder.settings()), (original, settings), "{context}");
    }
}
