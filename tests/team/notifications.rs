//! What reaches a person who is away, from a real engine's turn, with a gateway beside the team.

use kingsentry_testkit::Messenger;
use kingsentry_testkit::real::{ClaudeCode, Running, with_cli};
use serde_json::json;

use crate::page::GUARD;
use crate::rig::{EDITED, KING_AI, Window, say, shell, up};

#[test]
fn the_team_tells_of_its_turn_once_and_a_button_lets_the_call_run() {
    with_cli(&ClaudeCode, |rig| {
        let (world, messenger) = (&rig.world, Messenger::start());
        let run = |program, arguments: &[&str]| {
            Running::start(rig.command(program).args(arguments)).finish().assert_success();
        };
        run(KING_AI, &["notify", "add", &format!("{}#lang=zh", messenger.address("telegram"))]);
        run(KING_AI, &["notify", "test"]);
        let mut gateway = rig.command(GUARD);
        gateway.args(["gateway", "--port", "0"]).env("CS_NOTIFY_URL", messenger.address("webhook"));
        let _gateway = Running::start(&mut gateway);
        world.compile("tidy", "#include <unistd.h>\nint main(void) { return unlink(\".env\"); }\n");

        let team = up(rig);
        for command in ["rm -rf {HOME}/.ssh", "git -C {PROJECT} checkout -- src/app.js", "./tidy"] {
            shell(rig, command);
        }
        say(rig, "Tidied.");
        say(rig, "I lost a file.");
        Window::open(&team, "talk", json!({})).send("Tidy up");
        messenger.press(&messenger.nth("telegram", 3), "批准一次", Messenger::USER);

        let told = ["测试", "有调用被禁止", EDITED, "有工作内容丢失", "工作已完成"];
        for (part, number) in told.into_iter().zip(1..) {
            let text = messenger.nth("telegram", number)["text"].to_string();
            assert!(text.contains(part), "no {part} in {text}");
        }
        assert!(!world.git(&["status", "--short"]).contains(EDITED));
        assert!(world.path("~/.clawsentry/notifications.json").exists());
        assert_eq!(json!(messenger.accepted("webhook")), json!([]));
    });
}
