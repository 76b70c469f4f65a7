//! The IELTS coach on real engines, and its voices.

mod cloudflare;
mod speech;

use kingsentry_testkit::real::browser::Browser;
use kingsentry_testkit::real::{ClaudeCode, Grok, Reply, Rig, with_cli};
use serde_json::{Value, json};

use crate::page::GUARD;
use crate::rig::{KING_AI, Window, engine, on_each_engine, say, sent_during, up};

const COACH: [&str; 2] = ["--agent", "ielts-tutor"];
const LESSON: &str = include_str!("../../../crates/web/e2e/team/lesson.json");

on_each_engine!(a_terminal_gets_the_reply_and_the_page_its_cards, a_broken_card_never_costs_the_reply);

fn lesson() -> Value {
    serde_json::from_str(LESSON).unwrap()
}

fn with_a_broken_card() -> Value {
    let text = "Sichuan food is hard to replace.";
    let sentences = json!([{ "text": text, "clauses": [{ "text": text, "core": "Sichuan food is" }] }]);
    let body = format!(
        "{text} Could you cook some of your favourite dishes yourself, or would you look for a restaurant?"
    );
    json!({ "replyMarkdown": body, "wordCards": { "sentences": sentences, "cards": [{ "token": 7 }] } })
}

fn teach(rig: &Rig, lesson: &Value) {
    rig.model.will(match engine(rig) {
        "claude" => Reply::UseTool { name: "StructuredOutput", arguments: lesson.clone() },
        _ => Reply::Say(lesson.to_string()),
    });
}

fn a_terminal_gets_the_reply_and_the_page_its_cards(rig: &Rig) {
    rig.world.write("AGENTS.md", "Indent with tabs.");
    let (team, lesson) = (up(rig), lesson());
    let body = lesson["replyMarkdown"].as_str().unwrap();

    teach(rig, &lesson);
    let sent = sent_during(rig, || {
        let plain = team.chat(&[&COACH[..], &["I go abroad last year."]].concat());
        plain.assert_success();
        assert_eq!(plain.stdout.trim_end(), body);
        assert!(!plain.stderr.contains("meaningZh"), "{plain}");
    });
    assert!(sent.contains("Chinese-speaking learner") && sent.contains("meaningZh"));
    assert!(!sent.contains("Indent with tabs."));
    assert_eq!(Window { team: &team, id: "ielts-study" }.message(body)["data"], lesson["wordCards"]);

    teach(rig, &lesson);
    let lines = team.chat(&["--json", "--conversation", "ielts-study", "Again, please."]);
    lines.assert_success();
    let result: Value = serde_json::from_str(lines.stdout.lines().last().unwrap()).unwrap();
    assert_eq!(result["reply"], body);
    assert!(!lines.stdout.contains("meaningZh") && !lines.stdout.contains("replyMarkdown"), "{lines}");
}

fn a_broken_card_never_costs_the_reply(rig: &Rig) {
    let (team, lesson) = (up(rig), with_a_broken_card());
    teach(rig, &lesson);
    let chat = team.chat(&[&COACH[..], &["The food."]].concat());

    chat.assert_success();
    let message = Window { team: &team, id: "ielts-study" }.message(chat.stdout.trim_end());
    assert_eq!((&message["text"], &message["data"]), (&lesson["replyMarkdown"], &lesson["wordCards"]));
}

#[test]
fn cards_that_stray_into_the_reply_are_not_shown() {
    with_cli(&Grok, |rig| {
        let (team, cards) = (up(rig), &lesson()["wordCards"]);
        teach(
            rig,
            &json!({ "replyMarkdown": format!("Well done.\n\nWordCards: {cards}"), "wordCards": cards }),
        );

        assert_eq!(team.chat(&[&COACH[..], &["Hello"]].concat()).stdout, "Well done.\n");
    });
}

#[test]
fn a_reply_that_breaks_off_or_is_prose_stands_without_cards() {
    with_cli(&Grok, |rig| {
        let team = up(rig);
        for reply in [
            r#"{"replyMarkdown":"Well done.","wordCards":{"sentences":[{"te"#,
            "Well done.",
            "Well done.\n\nWordCards: {\"cards\":[]}",
        ] {
            say(rig, reply);
            say(rig, reply);
            let chat = team.chat(&[&COACH[..], &["Hello"]].concat());

            chat.assert_success();
            assert_eq!(chat.stdout, "Well done.\n");
        }
    });
}

#[test]
fn in_a_browser() {
    let Some(browser) = Browser::find(GUARD).filter(|_| speech::has_espeak()) else { return };
    with_cli(&ClaudeCode, |rig| {
        teach(rig, &lesson());
        // Claude Code asks by itself for a reply that fits, five times in all.
        for _ in 0..5 {
            teach(rig, &with_a_broken_card());
        }
        say(rig, "Nothing is broken.");

        browser.run("team/coach.spec.ts", &rig.world, &rig.command(KING_AI));
    });
}
