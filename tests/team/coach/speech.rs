//! `POST /gui/tts` on the built server, with the voices of this machine.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt as _;
use std::process::Command;
use std::thread;

use kingsentry_testkit::World;
use kingsentry_testkit::real::{Team, eventually, skip};
use serde_json::{Value, json};

use crate::rig::KING_AI;

pub(super) struct Speaker {
    team: Team,
    world: World,
}

#[derive(Debug)]
pub(super) struct Heard {
    pub(super) status: u16,
    pub(super) media_type: String,
    pub(super) body: Vec<u8>,
}

impl Speaker {
    pub(super) fn start(world: World, variables: &[(&str, &str)]) -> Self {
        let mut command = world.command(KING_AI);
        command.envs(variables.iter().copied());
        Self { team: Team::start(command, &["server"], &world.outside().join("server.log")), world }
    }

    /// With `script` as the only voice, under the name `program`. It runs outside the home.
    fn scripted(program: &str, script: &str, variables: &[(&str, &str)]) -> Self {
        let world = World::new();
        let (folder, path) = (world.outside().to_owned(), world.outside().join(program));
        fs::write(&path, format!("#!/bin/sh\nPATH=/usr/bin:/bin\ncd \"${{0%/*}}\"\n{script}\n")).unwrap();
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
        Self::start(world, &[&[("PATH", folder.to_str().unwrap())], variables].concat())
    }

    pub(super) fn send(&self, token: &str, request: &Value) -> ureq::http::Response<ureq::Body> {
        let post = ureq::post(format!("{}/gui/tts", self.team.url)).config();
        let post = post.http_status_as_error(false).proxy(None).build();
        post.header("authorization", format!("Bearer {token}")).send(request.to_string()).unwrap()
    }

    pub(super) fn begin(&self, request: &Value) -> ureq::http::Response<ureq::Body> {
        self.send(&self.team.token, request)
    }

    pub(super) fn ask(&self, request: &Value) -> Heard {
        let mut response = self.begin(request);
        assert_eq!(response.headers()["cache-control"], "no-store");
        Heard {
            status: response.status().as_u16(),
            media_type: response.headers()["content-type"].to_str().unwrap().to_owned(),
            body: response.body_mut().with_config().limit(u64::MAX).read_to_vec().unwrap(),
        }
    }

    pub(super) fn say(&self, text: &str) -> Heard {
        self.ask(&json!({ "text": text }))
    }

    pub(super) fn file(&self, name: &str) -> String {
        fs::read_to_string(self.world.outside().join(name)).unwrap_or_default()
    }
}

impl Heard {
    #[track_caller]
    pub(super) fn assert_refused(&self, status: u16, code: &str, cause: &str) {
        let refusal: Value = serde_json::from_slice(&self.body).unwrap();
        assert_eq!((self.status, &refusal["error"]), (status, &json!(code)), "{refusal}");
        assert!(refusal["details"].as_str().unwrap().contains(cause), "{refusal}");
    }

    /// How long it is louder than a whisper. The header must state its whole length.
    #[track_caller]
    fn seconds_of_sound(&self) -> f64 {
        const WINDOWS_A_SECOND: u32 = 50;
        assert_eq!((self.status, self.media_type.as_str()), (200, "audio/wav"));
        let (header, samples) = self.body.split_at(44);
        let number = |at: usize| u32::from_le_bytes(header[at..at + 4].try_into().unwrap());
        assert_eq!(number(40) as usize, samples.len());
        let is_loud = |window: &&[u8]| {
            window.as_chunks().0.iter().any(|sample| i16::from_le_bytes(*sample).unsigned_abs() > 1_000)
        };
        let loud = samples.chunks((number(24) / WINDOWS_A_SECOND * 2) as usize).filter(is_loud);
        loud.map(|_| 1.0 / f64::from(WINDOWS_A_SECOND)).sum()
    }
}

/// Without it, the running test is skipped.
pub(super) fn has_espeak() -> bool {
    let is_there = Command::new("espeak-ng").arg("--version").output().is_ok();
    if !is_there {
        skip("it needs espeak-ng on PATH; `cargo xtask test` installs it");
    }
    is_there
}

fn with_espeak(scenario: impl FnOnce(&Speaker)) {
    if has_espeak() {
        scenario(&Speaker::start(World::new(), &[]));
    }
}

#[test]
fn espeak_speaks_a_long_text_whole() {
    with_espeak(|speaker| {
        let sentence = "Living abroad broadens your horizons. ";
        let one = speaker.say(sentence).seconds_of_sound();
        assert!((1.0..5.0).contains(&one), "{one}");

        let repeats = speaker.say(&sentence.repeat(100)).seconds_of_sound() / one;
        assert!((95.0..105.0).contains(&repeats), "{repeats}");
    });
}

#[test]
fn flags_shell_syntax_and_commands_are_only_spoken() {
    with_espeak(|speaker| {
        let made = speaker.world.outside().join("made");
        let path = made.display();
        for text in [
            "--version".to_owned(),
            format!("-w {path} hello"),
            format!("$(touch {path}); `touch {path}` > {path}"),
            "\0\u{1}0A [[_ _ and all of this is heard".to_owned(),
        ] {
            assert!(speaker.say(&text).seconds_of_sound() > 0.3, "{text}");
        }
        assert!(!made.exists());
        let unknown = speaker.ask(&json!({ "text": "Hello", "language": "xx" }));
        unknown.assert_refused(502, "local_voice_failed", "voice does not exist");
    });
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let speaker = Speaker::start(World::new(), &[("PATH", "")]);
    assert_eq!(speaker.send("a-stranger", &json!({ "text": "Hello" })).status(), 401);
    for empty in [json!({}), json!({ "text": null }), json!({ "text": " \n" })] {
        speaker.ask(&empty).assert_refused(400, "text_required", "empty");
    }
    assert_eq!(speaker.ask(&json!({ "text": 7 })).status, 400);
    speaker.ask(&json!({ "text": "Hi", "language": "-w" })).assert_refused(400, "invalid_name", "language");
    speaker.say(&"a".repeat(20_001)).assert_refused(413, "text_too_long", "20000");
    speaker.say("Hello").assert_refused(503, "workers_ai_not_configured", "espeak-ng");
}

#[test]
fn local_voices_get_the_text_on_their_input_and_never_the_token() {
    let script = r#"echo "$@$CLOUDFLARE_AI_API_TOKEN" > arguments; cat > text
        for sound; do :; done; printf 'RIFF%60s' > "$sound""#;
    let piper = format!("--model {KING_AI} --output_file");
    for (program, model, flags) in [("espeak-ng", "", "--stdin"), ("piper", KING_AI, piper.as_str())] {
        let variables = [("KING_AI_PIPER_MODEL", model), ("CLOUDFLARE_AI_API_TOKEN", "dummy")];
        let speaker = Speaker::scripted(program, script, &variables);

        assert_eq!(speaker.say("-o [[volm 0]]").body.len(), 64);
        let arguments = speaker.file("arguments");
        assert!(arguments.starts_with(flags) && arguments.ends_with(".wav\n"), "{arguments}");
        assert_eq!(speaker.file("text"), "-o ((volm 0))\n");
    }
}

#[test]
fn a_voice_that_hangs_is_ended() {
    let speaker = Speaker::scripted(
        "espeak-ng",
        "echo $$ > pid; exec sleep 600",
        &[("KING_AI_TTS_TIMEOUT_MS", "3000")],
    );
    speaker.say("Hello").assert_refused(504, "speech_timeout", "3s");

    let pid = nix::unistd::Pid::from_raw(speaker.file("pid").trim().parse().unwrap());
    assert!(eventually(|| nix::sys::signal::kill(pid, None).is_err()));
}

#[test]
fn only_four_texts_are_spoken_at_once() {
    let script = "echo >> started; until [ -e go ]; do sleep 0.1; done";
    let speaker = Speaker::scripted("espeak-ng", script, &[("KING_AI_TTS_TIMEOUT_MS", "300000")]);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| speaker.say("Hello").assert_refused(502, "local_voice_failed", "no audio"));
        }
        assert!(eventually(|| speaker.file("started").len() == 4));
        let fifth = speaker.say("Hello");
        fs::write(speaker.world.outside().join("go"), "").unwrap();
        fifth.assert_refused(429, "speech_busy", "4 texts");
    });
}
