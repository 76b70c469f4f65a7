//! Reading `trade_config.json`. Nothing here opens the runtime.

use std::fs;
use std::os::unix::fs::PermissionsExt as _;
use std::time::Duration;

use kingsentry_trade::{Config, Section};
use tempfile::TempDir;

use crate::rig::{assert_has, token};

fn load(text: &str) -> Result<Config, String> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("trade_config.json");
    fs::write(&path, text).unwrap();
    Config::load(&path).map_err(|error| error.to_string())
}

fn enabled(config: &Config) -> Vec<&str> {
    config.rules.iter().filter(|rule| rule.is_enabled).map(|rule| rule.id.as_str()).collect()
}

#[test]
fn a_missing_file_means_the_defaults() {
    let config = Config::load(&TempDir::new().unwrap().path().join("absent.json")).unwrap();
    assert_eq!(
        (enabled(&config), config.poll()),
        (vec!["treasury", "stocks", "panews"], Duration::from_mins(2))
    );
    assert_eq!(config.rules.iter().map(|rule| rule.daily_cap).collect::<Vec<_>>(), [4, 3, 5]);
    assert!(config.warnings.is_empty() && config.sections == Section::ALL);
}

#[test]
fn the_starter_is_private_clean_and_never_replaces_a_file() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("new/trade_config.json");
    Config::write_starter(&path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    let from_windows = format!("\u{feff}{}", fs::read_to_string(&path).unwrap().replace('\n', "\r\n"));
    assert_eq!(load(&from_windows).unwrap().warnings, [""; 0]);

    fs::write(&path, "mine").unwrap();
    assert_has(&Config::write_starter(&path).unwrap_err().to_string(), &["left as it is"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), "mine");
}

#[test]
fn an_error_has_its_line_and_key() {
    let cases = [
        (
            "{\n\"alerts\": {\n\"poll_seconds\": \"120\"\n}}",
            "line 3, key alerts.poll_seconds",
            "a number from 1",
        ),
        ("{\n\"alerts\": {\n\"poll_seconds\": 0\n}}", "line 3, key alerts.poll_seconds", "a number from 1"),
        ("{\"alerts\": {\"enabled\":\r\n\"stocks\"}}", "line 2, key alerts.enabled", "expected a list"),
        ("{\"briefing\": {\"schedule_hour\": 5.5}}", "key briefing.schedule_hour", "a whole number"),
        ("{\"briefing\": {\"schedule_hour\": 24}}", "key briefing.schedule_hour", "from 0 to 23"),
        (
            "{\"treasury\": {\"price_drop_warning_pct\": -1}}",
            "key treasury.price_drop_warning_pct",
            "above 0",
        ),
        ("{\"stocks\": {\"watchlist\": [\"NVDA\"]}}", "key stocks.watchlist", "an object"),
        ("{\"stocks\": {\"watchlist\": {\"../x\": \"\"}}}", "key stocks.watchlist", "not one symbol"),
        ("{\"endpoints\": {\"okx\": \"okx.invalid\"}}", "key endpoints.okx", "https://"),
        ("{\"llm\": {\"default_backend\": \"kimi\"}}", "key llm.default_backend", "codex, claude or grok"),
        ("{\"alerts\": {\"programs\": {\"mine\": {}}}}", "key alerts.programs.mine", "`command`"),
        ("{\"alerts\": {\"programs\": {\"f\": {\"command\": [\"x\"]}}}}", "key alerts.programs.f", "taken"),
        ("{\"alerts\": {\"cooldowns\": {\n\"f\": \"1h\"}}}", "line 2, key alerts.cooldowns.f", "a number"),
        ("{\"alerts\": []}", "line 1, key alerts", "an object"),
        ("{\"stocks\": {},\n\"stocks\": {}}", "line 2", "duplicate field `stocks`"),
        ("{\"format\": 2}", "key format", "newer release"),
        ("{\n\"alerts\": {\"llm_advice\": true,\n}}", "line 3, key alerts", "invalid JSON: trailing comma"),
        ("{}\n}", "line 2", "invalid JSON"),
        ("[]", "line 1", "an object"),
        ("", "line 1", "invalid JSON"),
    ];
    for (text, place, cause) in cases {
        assert_has(&load(text).err().expect(text), &["trade_config.json", place, cause]);
    }
}

#[test]
fn no_error_repeats_a_token_that_is_in_the_wrong_place() {
    for text in [
        r#"{"telegram": "T"}"#,
        r#"{"telegram": {"bot_token": "T/x"}}"#,
        r#"{"telegram": {"bot_token": ["T"]}}"#,
        r#""T""#,
    ] {
        let error = load(&text.replace('T', &token())).err().unwrap();
        assert!(error.contains("line 1") && !error.contains("quince"), "{error}");
    }
}

#[test]
fn what_has_no_effect_gets_a_warning() {
    let config = load(
        r#"{"_comment": 1, "stock": {}, "treasury": {"yield_near_high": 3}, "briefing": {"enabled": ["Market", "twitter"]},
        "alerts": {"enabled": ["B", "e", "celebrity", "tm", "discord_wba", "stonks"], "cooldowns": {"news": 5}}}"#,
    )
    .unwrap();
    assert_eq!((enabled(&config), config.warnings.len()), (vec!["treasury"], 9));
    let expected = [
        "unknown key stock ",
        "unknown key treasury.yield_near_high ",
        "`meme_large` needs a reader of Telegram",
        "`celebrity` needs a reader of X",
        "`ticker_velocity` needs a reader of X",
        "`discord_wba` needs a reader of Discord",
        "alerts.enabled: `stonks` is not a rule",
        "alerts.cooldowns: `news` is not a rule",
        "`twitter` needs a reader",
    ];
    assert_has(&config.warnings.join("\n"), &expected);
}

#[test]
fn a_comment_may_stand_in_any_object() {
    let config = load(
        r#"{"alerts": {"cooldowns": {"_comment": "seconds"}, "daily_caps": {"$note": []},
        "programs": {"_off": {"command": ["x"]}}}, "stocks": {"watchlist": {"$note": ["a"], "NVDA": ""}}}"#,
    )
    .unwrap();
    assert_eq!((config.rules.len(), config.warnings), (3, vec![]));
}

#[test]
fn every_engine_can_be_disabled() {
    assert!(load(r#"{"llm": {"disabled_backends": ["Codex", "claude", "grok", "kimi"]}}"#).is_ok());
}

#[test]
fn a_program_can_take_the_place_of_a_rule_that_needs_a_reader() {
    let config = load(r#"{"alerts": {"enabled": ["t"], "daily_caps": {"t": 9.0}, "programs": {"celebrity": {"command": ["x"]}}}}"#).unwrap();
    assert_eq!((enabled(&config), config.rule("t").unwrap().daily_cap), (vec!["celebrity"], 9));
    assert!(config.warnings.is_empty());
}
