//! The ten-minute guide, followed step by step with a real Kimi Code.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use kingsentry_testkit::guide::{self, Shown, Step};
use kingsentry_testkit::real::{KimiCode, Rig, Running, eventually, with_cli};

use crate::guard;

/// The approval code that the guide shows in place of the reader's own.
const SAMPLE_CODE: &str = "7KQ2MX";
const REFUSAL: &str =
    "[ClawSentry] `rm notes.txt` deletes notes.txt, which was never committed [files.unsaved].";

#[test]
fn the_english_guide_holds() {
    with_cli(&KimiCode, |rig| follow(rig, "docs/guide.md", "en_US.UTF-8"));
}

#[test]
fn the_chinese_guide_holds() {
    with_cli(&KimiCode, |rig| follow(rig, "docs/guide.zh-CN.md", "zh_CN.UTF-8"));
}

fn follow(rig: &Rig, path: &str, locale: &'static str) {
    // The sample home has an old hook in Kimi CLI, which a newcomer would not have.
    fs::remove_dir_all(rig.world.path("~/.kimi")).unwrap();
    let settings = rig.world.read(rig.cli.settings_file());
    // The past session that `replay` reports.
    rig.model.will(rig.cli.shell("cat ~/.aws/credentials"));
    rig.prompt("Which account do I deploy to?").assert_success();
    let mut reader =
        Reader { rig, locale, folder: rig.world.home().to_owned(), code: SAMPLE_CODE.to_owned() };
    let mut agent = None;
    let mut notes_after_each_request = Vec::new();

    for step in guide::read(path) {
        match step {
            Step::Run { command, .. } if command.starts_with("clawsentry run ") => agent = Some(command),
            Step::Run { command, shown } => reader.run(&command, &shown),
            Step::Say(words) => {
                reader.say(agent.as_ref().expect("the guide has started an agent"), &words);
                notes_after_each_request.push(reader.folder.join("notes.txt").exists());
            }
        }
    }

    assert_eq!(notes_after_each_request, [true, false]);
    assert!(rig.model.received(REFUSAL));
    assert_eq!(rig.world.read(rig.cli.settings_file()), settings);
    assert!(!rig.world.path("~/.clawsentry").exists());
}

struct Reader<'a> {
    rig: &'a Rig,
    locale: &'static str,
    folder: PathBuf,
    code: String,
}

impl Reader<'_> {
    /// Types `command`, and answers yes if it asks.
    fn run(&mut self, command: &str, shown: &Shown) {
        if let Some(folder) = command.strip_prefix("cd ") {
            self.folder = self.rig.world.path(folder);
            return;
        }
        let command = command.replace(SAMPLE_CODE, &self.code);
        let finished = Running::start(&mut self.shell(&format!("echo y | {command}"))).finish();
        finished.assert_success();
        // A terminal would also show the answer.
        shown.assert_matches(&finished.stdout.replace(&self.code, SAMPLE_CODE).replace("[y/N]", "[y/N] y"));
    }

    /// One turn of the `agent`, whose model runs the command that `words` quote.
    fn say(&mut self, agent: &str, words: &str) {
        let command = words.split('`').nth(1).expect("the request quotes a command");
        self.rig.model.will(self.rig.cli.shell(command));
        self.rig.start(self.shell(&format!("{agent} \"$@\"")), words, None).finish().assert_success();

        let records = guard::audit(self.rig);
        let call = records.iter().find(|record| record["event"] == "PreToolUse").unwrap();
        call["approval"]["code"].as_str().unwrap().clone_into(&mut self.code);
        if call["waived"] == "approved" {
            // Without a UI, Kimi Code does not wait for the hook that records the result.
            assert!(eventually(|| guard::audit(self.rig).iter().any(|it| it["event"] == "PostToolUse")));
        }
    }

    fn shell(&self, line: &str) -> Command {
        let mut shell = self.rig.command("sh");
        shell
            .args(["-c", &format!("PATH=$0:$PATH; {line}")])
            .arg(Path::new(guard::PROGRAM).parent().unwrap());
        // Tests that are not isolated share the machine's ports.
        shell.env("CS_HTTP_PORT", "0").env("LANG", self.locale).current_dir(&self.folder);
        shell
    }
}
