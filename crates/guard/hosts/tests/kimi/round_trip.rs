//! Set-up and removal on generated config files.

use fastrand::Rng;
use kingsentry_hosts::Host;

use crate::config::{THEIR_HOOK, config, install, launcher, uninstall};

const FILLER: &[&str] = &["\n", "\n\n", "  \n", "# a comment\n", "# [[hooks]]\n", "\t# 注释\n"];
const SETTINGS: &[&str] = &[
    "theme = 'dark' # why\n",
    "text = \"\"\"\n[[hooks]]\n\n\"\"\"\n",
    "ratio = nan\n",
    "day = 2025-01-02\n",
];
const TABLES: &[&str] = &["[providers.p]\napi_key = \"dummy\"\n", "  [mcp]\n  hooks = []\n", "[empty]\n"];
const INLINE_ARRAYS: &[&str] = &[
    "hooks = []\n",
    "hooks=[ ] # none\n",
    "\"hooks\" = [\n]\n",
    "hooks = [ # mine\n]\n",
    "hooks = [{ event = 'Stop', command = 'a]' }]\n",
    "hooks = [\n\n  { event = 'Stop', command = 'a' }, # first\n  { event = 'Stop', command = 'b' }\n]\n",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn generate(rng: &mut Rng) -> String {
    let (mut settings, mut tables) = (SETTINGS.to_vec(), TABLES.to_vec());
    if rng.bool() {
        settings.push(pick(rng, INLINE_ARRAYS));
    } else {
        tables.extend([THEIR_HOOK, "[[ hooks ]]\ncommand = '''\nx\n'''\nevent = 'Stop'\n"]);
    }
    rng.shuffle(&mut settings);
    rng.shuffle(&mut tables);
    settings.truncate(rng.usize(..=settings.len()));
    tables.truncate(rng.usize(..=tables.len()));

    let mut text = pick(rng, &["", "", "\u{feff}"]).to_owned();
    for piece in settings.into_iter().chain(tables).chain([""]) {
        text.extend([if rng.bool() { pick(rng, FILLER) } else { "" }, piece]);
    }
    let endings = [&["\n"][..], &["\r\n"], &["\n", "\r\n"]][rng.usize(..3)];
    let text: String =
        text.split_inclusive('\n').map(|line| line.replace('\n', pick(rng, endings))).collect();
    if rng.u8(..4) == 0 { text.trim_end_matches(['\r', '\n']).to_owned() } else { text }
}

#[test]
fn uninstall_gives_back_the_same_bytes() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let host = if rng.bool() { Host::KimiCli } else { Host::KimiCode };
        let original = generate(rng);
        let guarded = install(host, &original);
        let context = format!("seed {seed}: {original:?}");

        let installed = config(host, &guarded).installed().unwrap();
        assert_eq!((installed.commands.len(), installed.gaps.len()), (13, 0), "{context}");
        if original.contains("\r\n") && !original.replace("\r\n", "").contains('\n') {
            assert!(!guarded.replace("\r\n", "").contains('\n'), "{context}");
        }
        assert_eq!(install(host, &guarded), guarded, "{context}");
        assert_eq!(uninstall(host, &guarded), original, "{context}");

        let moved = config(host, &guarded).install(&launcher("/it's \"new\"/clawsentry")).unwrap();
        assert_eq!(uninstall(host, &moved[0].after.clone().unwrap()), original, "{context}");
    }
}
