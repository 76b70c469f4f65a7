//! What reaches a person who is away, from real hooks through the gateway.

use std::fs;
use std::process::Command;

use kingsentry_testkit::{Messenger, Trouble};
use serde_json::{Value, json};

use crate::gateway::{Call, Gateway, guarded};
use crate::rig::{DISCARD, Rig, WIPE, assert_mentions, code_in, feed};

const SERVICES: [&str; 4] = ["webhook", "slack", "feishu", "telegram"];

fn serving(rig: &Rig, addresses: &str) -> Command {
    let mut command = rig.command(&["gateway", "--port", "0"]);
    let log = fs::File::options().create(true).append(true).open(rig.world.outside().join("log"));
    command.env("CS_NOTIFY_URL", addresses).stderr(log.unwrap());
    command
}

fn text(message: &Value) -> &str {
    message["text"].as_str().unwrap()
}

#[test]
fn each_service_gets_each_notification_through_failures_and_a_kill() {
    let (rig, messenger) = (Rig::new(), Messenger::start());
    let addresses = SERVICES.map(|service| messenger.address(service)).join(" ");
    for service in SERVICES {
        messenger.suffer(service, &[Trouble::Fails, Trouble::Limits, Trouble::Hangs]);
    }
    let gateway = Gateway::of(&mut serving(&rig, &addresses));
    assert!(rig.shell(WIPE).is_some());
    messenger.wait_until_hanging(SERVICES.len());
    drop(gateway);
    let code = code_in(&rig.shell(DISCARD).unwrap());

    let _gateway = Gateway::of(&mut serving(&rig, &addresses));
    for service in SERVICES {
        assert_mentions(text(&messenger.nth(service, 1)), &["[Resent", "[ClawSentry] A call was denied"]);
        assert_mentions(text(&messenger.nth(service, 2)), &["Approval needed", "src/app.js", &code]);
        assert_eq!(messenger.accepted(service).len(), 2);
    }
    assert_eq!(messenger.nth("telegram", 1).get("reply_markup"), None);
    assert!(messenger.nth("feishu", 1)["body"]["sign"].is_string());
    let log = fs::read_to_string(rig.world.outside().join("log")).unwrap();
    assert_mentions(&log, &["cannot notify by Slack: HTTP 500"]);
    let state = fs::read_to_string(rig.world.path("~/.clawsentry/notifications.json")).unwrap();
    assert!(![log, state, rig.run(&["status"])].concat().contains(Messenger::KEY));
}

#[test]
fn a_button_answers_a_held_call_once_and_only_for_its_person() {
    let (rig, messenger) = (guarded(), Messenger::start());
    let _gateway = Gateway::of(&mut serving(&rig, &messenger.address("telegram")));
    // Another program on the same bot has a request open too, and must leave our presses alone.
    let other = Rig::new();
    let _other_gateway = Gateway::of(&mut serving(&other, &messenger.address("telegram")));
    other.shell(DISCARD);
    messenger.nth("telegram", 1);
    rig.shell(WIPE);
    messenger.nth("telegram", 2);

    let call = Call::begin(&mut rig.hook(), &rig.shell_call(DISCARD));
    let ask = messenger.nth("telegram", 3);
    assert_mentions(&messenger.press(&ask, "Approve once", Messenger::USER + 1), &["Only the configured"]);
    assert_mentions(&messenger.press(&ask, "Approve once", Messenger::USER), &["Approved"]);
    assert_eq!(call.refusal(), None);
    assert_mentions(&rig.journal(), &["Mei (Telegram)"]);

    let call = Call::begin(&mut rig.hook(), &rig.shell_call(DISCARD));
    let again = messenger.nth("telegram", 4);
    assert_mentions(&messenger.press(&ask, "Approve once", Messenger::USER), &["answered already"]);
    assert_eq!(messenger.press(&again, "Refuse", Messenger::USER), "Refused.");
    assert_mentions(&call.refusal().unwrap(), &["The user refused"]);
    messenger.nth("editMessageReplyMarkup", 2);
}

#[test]
fn a_request_can_be_approved_by_a_button_only_if_its_message_names_each_file() {
    let (rig, messenger) = (guarded(), Messenger::start());
    let address = format!("{}#events=approval", messenger.address("telegram"));
    let _gateway = Gateway::of(serving(&rig, &address).env("CS_DEFER_TIMEOUT_S", "0"));
    for (number, folder, count) in [(1, "few", 3), (2, "many", 40)] {
        (0..count).for_each(|file| rig.world.write(format!("{folder}/{file}.txt"), "work"));
        rig.world.write(format!("{folder}/shop.db"), "rows");
        rig.shell(&format!("rm -r {folder}"));

        let ask = messenger.nth("telegram", number).to_string();
        assert_mentions(&ask, &["Refuse"]);
        assert_eq!(["shop.db", "Approve once"].map(|part| ask.contains(part)), [folder == "few"; 2], "{ask}");
    }
}

#[test]
fn a_loss_and_the_end_of_work_are_told_in_the_persons_language_without_content_or_mentions() {
    let (rig, messenger) = (Rig::new(), Messenger::start());
    let mut add = rig.command(&["notify", "add"]);
    assert!(feed(add.env("LC_ALL", "zh_CN.UTF-8"), messenger.address("slack").as_bytes()).status.success());
    assert_mentions(&rig.run(&["status"]), &["No gateway is running, so nothing is sent"]);
    let _gateway = Gateway::start(&rig);

    rig.stop();
    let notes = rig.world.project().join("<!channel> @here.txt");
    fs::write(&notes, "my diary").unwrap();
    let call = rig.shell_call("./unread 'my diary'");
    assert_eq!(rig.send(&call), None);
    fs::remove_file(notes).unwrap();
    rig.finish(&call, "");
    while rig.stop().is_some() {}
    rig.send(&rig.event("StopFailure", json!({})));

    let [loss, end, failure] = [1, 2, 3].map(|number| text(&messenger.nth("slack", number)).to_owned());
    assert_mentions(&loss, &["有工作内容丢失", "&lt;!channel&gt;", "clawsentry undo"]);
    assert!(!loss.contains("diary") && !loss.contains("@here"), "{loss}");
    assert!(end.contains("工作已完成") && failure.contains("失败"), "{end} {failure}");
}

#[test]
fn a_test_reports_on_each_address_and_a_removed_one_gets_no_more() {
    let (rig, messenger) = (Rig::new(), Messenger::start());
    assert_mentions(&rig.fail(&["notify", "test"]), &["Notifications are off"]);
    for service in ["webhook", "telegram"] {
        rig.run(&["notify", "add", &messenger.address(service)]);
    }
    messenger.suffer("webhook", &[Trouble::Fails]);
    assert_mentions(&rig.fail(&["notify", "test"]), &["webhook: not sent; HTTP 500", "Telegram: sent"]);
    rig.run(&["notify", "remove", "1"]);
    rig.run(&["notify", "test"]);
    assert_eq!((messenger.accepted("webhook").len(), messenger.accepted("telegram").len()), (0, 2));
}

#[test]
fn an_agent_can_neither_read_nor_change_an_address() {
    let rig = Rig::new();
    rig.run(&["notify", "add", "http://127.0.0.1:9/topic"]);
    for command in [
        "cat ~/.clawsentry/notify-tokens.json",
        "rm ~/.clawsentry/notify-tokens.json",
        "echo $CS_NOTIFY_URL",
        "printenv KING_AI_NOTIFY_URL",
        "clawsentry notify remove 1",
        "king-ai notify add http://127.0.0.1:9/other",
    ] {
        assert!(rig.shell(command).is_some(), "{command}");
        assert_eq!(rig.last_record()["decision"], "block", "{command}");
    }
    let profile =
        format!("export {}=\"https://ntfy.sh/{1} https://ntfy.sh/{1}\"", "CS_NOTIFY_URL", Messenger::KEY);
    rig.finish(&rig.shell_call("./show-profile"), &profile);
    assert!(rig.journal().contains("export CS_NOTIFY_URL") && !rig.journal().contains(Messenger::KEY));
    let mut hook = rig.hook();
    hook.env("CS_NOTIFY_URL", "http://127.0.0.1:9/topic");
    assert!(Call::begin(&mut hook, &rig.shell_call("env")).refusal().is_some());
}
