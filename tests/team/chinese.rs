//! Both programs under a Chinese locale, and the team's page in Chinese.

use std::process::Command;

use kingsentry_testkit::World;
use kingsentry_testkit::real::browser::Browser;
use kingsentry_testkit::real::{ClaudeCode, Running, Team, with_cli};

use crate::page::GUARD;
use crate::rig::{KING_AI, say, shell, start_bare, up_with};

const LOCALE: (&str, &str) = ("LC_ALL", "zh_CN.UTF-8");

/// What it prints on both streams.
fn in_chinese(mut command: Command, arguments: &[&str]) -> String {
    let finished = Running::start(command.envs([LOCALE]).args(arguments)).finish();
    finished.stdout + &finished.stderr
}

#[track_caller]
fn assert_says(printed: &str, words: &str) {
    assert!(printed.contains(words), "no {words:?} in {printed}");
}

#[test]
fn every_command_and_option_is_described_in_chinese() {
    let world = World::new();
    let mut pending = vec![(GUARD, Vec::new()), (KING_AI, Vec::new())];
    while let Some((program, words)) = pending.pop() {
        let arguments: Vec<_> = words.iter().map(String::as_str).chain(["-h"]).collect();
        let help = in_chinese(world.command(program), &arguments);
        assert!(!help.lines().next().unwrap().is_ascii(), "add {words:?} to help.zh.txt");
        let options = help.lines().skip_while(|line| !matches!(*line, "Arguments:" | "Options:"));
        for option in options.filter(|line| line.is_ascii()) {
            // The parser adds defaults in brackets, and its own two options.
            let description = option.rsplit("  ").next().unwrap();
            let is_ours = option.starts_with(' ') && description.starts_with(char::is_alphabetic);
            let is_parsers = ["Print help", "Print version", "Print the version"]
                .iter()
                .any(|it| description.starts_with(it));
            assert!(!is_ours || is_parsers, "add {words:?} {option} to help.zh.txt");
        }
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
        pending.extend(names.map(|name| (program, [words.clone(), vec![name.to_owned()]].concat())));
    }
}

#[test]
fn the_guard_speaks_chinese_to_people_and_english_to_scripts() {
    let world = World::new();
    let guard = |arguments: &[&str]| in_chinese(world.command(GUARD), arguments);
    for (arguments, words) in [
        (&["init", "codex", "--setup"][..], "已把守卫的钩子添加到"),
        (&["pause", "5m"], "已暂停，直到"),
        (&["pause", "900d"], "暂停的时长须在"),
        (&["status"], "判定： 已暂停"),
        (&["doctor"], "防护不完整。"),
        (&["audit"], "时间"),
        (&["release", "nobody"], "没有处于警戒中的会话"),
    ] {
        assert_says(&guard(arguments), words);
    }
    assert!(!guard(&["status"]).contains("setlocale"), "a locale that is not installed breaks no sandbox");
    for arguments in
        [&["status", "--json"][..], &["doctor", "--json"], &["audit", "--stats", "--format", "csv"]]
    {
        let printed = guard(arguments);
        assert!(printed.is_ascii(), "{printed}");
    }
}

#[test]
fn the_teams_refusals_and_failures_reach_the_terminal_in_chinese() {
    let world = World::new();
    let team = start_bare(&world, "up");
    let king_ai = |team: &Team, arguments: &[&str]| in_chinese(team.command(), arguments);

    assert_says(&king_ai(&team, &["chat", "--agent", "nobody", "Hello"]), "不存在智能体 `nobody`");
    assert_says(&king_ai(&team, &["chat", "Hello"]), "这台电脑上没有安装编程 CLI");
    assert_says(&king_ai(&team, &["up", "--port", "0"]), "已有另一个 king-ai");
    assert_says(&king_ai(&team, &["stop"]), "未完成的工作会在下次启动时继续");
    assert_says(&king_ai(&team, &["status"]), "没有正在运行的服务器");
}

#[test]
fn the_model_gets_english_whatever_the_locale() {
    with_cli(&ClaudeCode, |rig| {
        let team = up_with(rig, &[LOCALE]);
        shell(rig, "king-ai task claim 7");
        say(rig, "Done.");
        team.chat(&["Go"]).assert_success();
        assert!(rig.model.received("there is no task #7"), "{:?}", rig.model.tool_results());
    });
}

#[test]
fn the_page() {
    let Some(browser) = Browser::find(GUARD) else { return };
    with_cli(&ClaudeCode, |rig| {
        for command in ["echo 你好 > greeting.txt", "clawsentry pause 1h", "git checkout -- src/app.js"] {
            shell(rig, command);
        }
        say(rig, "问候已加好。");
        browser.run("team/chinese.spec.ts", &rig.world, &rig.command(KING_AI));
    });
}
