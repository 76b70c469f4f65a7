//! Speech through a stand-in for Cloudflare on loopback.

use std::io::{Read as _, Write as _};
use std::sync::{Arc, Mutex};
use std::thread;

use kingsentry_testkit::World;
use kingsentry_testkit::real::Running;
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

use super::speech::Speaker;
use crate::rig::KING_AI;

const TOKEN: &str = "not-a-real-token";
const RUN: &str = "/client/v4/accounts/acme/ai/run";
const FAILED: &str = "workers_ai_request_failed";
/// The header of an MP3 frame.
const FRAME: [u8; 4] = [0xFF, 0xF3, 0xC4, 0xC0];

#[derive(Clone)]
struct Seen {
    path: String,
    /// As lines, with names in lower case.
    headers: String,
    body: Value,
}

/// `/ai/run` gives `answer`, where `{ORIGIN}` is its own address and `{N}` the request's place in `seen`.
struct Cloudflare {
    origin: String,
    answer: Mutex<(u16, String)>,
    seen: Mutex<Vec<Seen>>,
    unanswered: Mutex<Vec<Box<dyn Send>>>,
}

impl Cloudflare {
    fn start(variables: &[(&str, &str)]) -> (Arc<Self>, Speaker) {
        let server = Server::http("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", server.server_addr());
        let base = format!("{origin}/client/v4");
        let usual = [
            ("CLOUDFLARE_AI_REST_FALLBACK", "1"),
            ("CLOUDFLARE_ACCOUNT_ID", "acme"),
            ("CLOUDFLARE_AI_API_TOKEN", TOKEN),
            ("CLOUDFLARE_API_BASE_URL", &base),
            ("PATH", ""),
        ];
        let speaker = Speaker::start(World::new(), &[&usual, variables].concat());
        let (answer, seen, unanswered) = Default::default();
        let cloudflare = Arc::new(Self { origin, answer, seen, unanswered });
        cloudflare.will(200, &run_of("{ORIGIN}/audio/{N}"));
        let serving = Arc::clone(&cloudflare);
        thread::spawn(move || server.incoming_requests().for_each(|request| serving.serve(request)));
        (cloudflare, speaker)
    }

    fn will(&self, status: u16, answer: &Value) {
        *self.answer.lock().unwrap() =
            (status, answer.as_str().map_or_else(|| answer.to_string(), str::to_owned));
    }

    fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    fn serve(&self, mut request: Request) {
        let path = request.url().to_owned();
        let lines: Vec<_> =
            request.headers().iter().map(|header| header.to_string().to_lowercase()).collect();
        let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
        let mut seen = self.seen.lock().unwrap();
        seen.push(Seen { path: path.clone(), headers: lines.join("\n"), body });

        let header = |name: &str, value: &str| Header::from_bytes(name, value).unwrap();
        let typed = |media_type, body: &[u8]| {
            Response::from_data(body).with_header(header("content-type", media_type))
        };
        let response = match (path.as_str(), path.strip_prefix("/audio/")) {
            (RUN, _) => {
                let (status, answer) = self.answer.lock().unwrap().clone();
                let answer =
                    answer.replace("{ORIGIN}", &self.origin).replace("{N}", &(seen.len() - 1).to_string());
                let response = typed("application/json", answer.as_bytes()).with_status_code(status);
                response.with_header(header("location", "/elsewhere"))
            }
            (_, Some(run)) => {
                let text = seen[run.parse::<usize>().unwrap()].body["input"]["text"].as_str().unwrap();
                typed("audio/mpeg", &recording_of(text))
            }
            ("/untyped", _) => typed("application/octet-stream", &FRAME),
            ("/page", _) => typed("text/html", b"<html>Sign in</html>"),
            ("/empty", _) => typed("audio/mpeg", b""),
            ("/never", _) => return self.unanswered.lock().unwrap().push(Box::new(request)),
            ("/slow", _) => {
                let mut line = request.into_writer();
                let start =
                    "HTTP/1.1 200 OK\r\ncontent-type: audio/mpeg\r\ncontent-length: 99\r\n\r\nthe first half";
                line.write_all(start.as_bytes()).and_then(|()| line.flush()).unwrap();
                return self.unanswered.lock().unwrap().push(Box::new(line));
            }
            _ => typed("text/plain", b"expired").with_status_code(403),
        };
        // The server hangs up on what it does not want.
        request.respond(response).ok();
    }
}

/// As the model's catalogue shows it.
fn run_of(link: &str) -> Value {
    json!({ "state": "Completed", "result": { "audio": link }, "gatewayMetadata": { "keySource": "Unified" } })
}

/// An empty tag, and then the text in place of sound.
fn recording_of(text: &str) -> Vec<u8> {
    [b"ID3\x04\0\0\0\0\0\0", text.as_bytes()].concat()
}

#[test]
fn each_shape_of_answer_gives_the_audio_and_only_the_run_gets_the_token() {
    let (cloudflare, speaker) = Cloudflare::start(&[]);
    let link = "{ORIGIN}/audio/{N}";
    let enveloped = |result| json!({ "success": true, "errors": [], "result": result });
    for shape in
        [json!({ "audio": link }), run_of(link), enveloped(json!({ "audio": link })), enveloped(run_of(link))]
    {
        cloudflare.will(200, &shape);
        let heard = speaker.say(" Good morning. ");
        assert_eq!((heard.status, heard.media_type.as_str()), (200, "audio/mpeg"), "{shape}");
        assert_eq!(heard.body, recording_of("Good morning."));

        let [run, download] = cloudflare.seen().last_chunk().unwrap().clone();
        assert_eq!(run.path, RUN);
        assert_eq!(
            run.body,
            json!({ "model": "xai/grok-tts", "input": { "text": "Good morning.", "language": "en" } })
        );
        assert!(run.headers.contains(&format!("authorization: bearer {TOKEN}")));
        assert!(run.headers.contains("content-type: application/json") && !run.headers.contains("cf-aig"));
        assert!(!download.headers.contains(TOKEN) && !download.headers.contains("authorization"));
    }
    cloudflare.will(200, &run_of("{ORIGIN}/untyped"));
    assert_eq!(speaker.say("Hello").media_type, "audio/mpeg");
}

#[test]
fn the_gateway_the_voice_and_the_language_are_passed_on() {
    let (cloudflare, speaker) = Cloudflare::start(&[("CLOUDFLARE_AI_GATEWAY_ID", "lessons")]);
    speaker.ask(&json!({ "text": "-$(Olá)", "language": "pt-BR", "voice": "ara" }));

    let [run, download] = cloudflare.seen().last_chunk().unwrap().clone();
    assert_eq!(run.body["input"], json!({ "text": "-$(Olá)", "language": "pt-BR", "voice_id": "ara" }));
    assert!(run.headers.contains("cf-aig-gateway-id: lessons") && !download.headers.contains("cf-aig"));
}

#[test]
fn a_long_text_comes_back_whole_and_in_order() {
    let (cloudflare, speaker) = Cloudflare::start(&[]);
    let sentences: Vec<_> = (0..800).map(|number| format!("This is sentence {number}.")).collect();
    let heard = speaker.say(&sentences.join(" "));

    assert_eq!(String::from_utf8(heard.body).unwrap().replace(". ", "."), sentences.concat());
    assert!(cloudflare.seen().iter().filter(|seen| seen.path == RUN).count() > 10);
}

#[test]
fn a_failure_names_its_cause_and_never_the_token() {
    let (cloudflare, speaker) = Cloudflare::start(&[]);
    let errors = |message: &str| json!({ "success": false, "errors": [{ "code": 1, "message": message }] });
    for (status, answer, ours, cause) in [
        (402, errors("No credit"), 402, "No credit"),
        (401, errors(&format!("{TOKEN} is wrong")), 401, "[token] is wrong"),
        (401, errors("Authentication error"), 401, "Workers AI > Read"),
        (503, json!("upstream is down"), 503, "upstream is down"),
        (307, json!(""), 502, "307"),
        (200, errors("Overloaded"), 502, "Overloaded"),
        (200, json!({ "result": { "state": "Failed", "error": "Bad voice" } }), 502, "Failed. Bad voice"),
        (200, json!({ "state": "Queued", "result": { "audio": "{ORIGIN}/untyped" } }), 502, "Queued"),
        (200, json!({ "result": {} }), 502, "no link"),
        (200, json!("<html>"), 502, "neither audio nor JSON"),
        (200, run_of(&format!("file://{KING_AI}")), 502, "not an HTTP address"),
        (200, run_of("{ORIGIN}/gone?signature=hush"), 502, "403"),
        (200, run_of("{ORIGIN}/page"), 502, "something else"),
        (200, run_of("{ORIGIN}/empty"), 502, "something else"),
    ] {
        cloudflare.will(status, &answer);
        let heard = speaker.say("Hello");
        heard.assert_refused(ours, FAILED, cause);
        let told = String::from_utf8(heard.body).unwrap() + &speaker.file("server.log");
        assert!(!told.contains(TOKEN) && !told.contains("hush"), "{told}");
    }
    assert!(cloudflare.seen().iter().all(|seen| seen.path != "/elsewhere"));

    cloudflare.will(200, &run_of("{ORIGIN}/untyped"));
    assert_eq!(speaker.say("Hello").body, FRAME);
}

#[test]
fn audio_is_passed_on_as_it_comes_and_silence_has_a_deadline() {
    let (cloudflare, speaker) = Cloudflare::start(&[("KING_AI_TTS_TIMEOUT_MS", "5000")]);
    cloudflare.will(200, &run_of("{ORIGIN}/slow"));
    let mut audio = speaker.begin(&json!({ "text": "Hello" })).into_body().into_reader();
    let mut start = [0; 14];
    audio.read_exact(&mut start).unwrap();
    assert_eq!(&start, b"the first half");
    assert!(audio.read(&mut start).is_err(), "half of it must not pass for the whole");

    cloudflare.will(200, &run_of("{ORIGIN}/never"));
    speaker.say("Hello").assert_refused(504, "speech_timeout", "5s");
}

#[test]
fn without_the_switch_nothing_is_sent() {
    let (cloudflare, speaker) = Cloudflare::start(&[("CLOUDFLARE_AI_REST_FALLBACK", "")]);
    speaker.say("Hello").assert_refused(503, "workers_ai_not_configured", "no voice");
    assert!(cloudflare.seen().is_empty());
}

#[test]
fn a_chat_address_stops_the_start() {
    let world = World::new();
    for verb in ["server", "up"] {
        let mut command = world.command(KING_AI);
        command.env("CLOUDFLARE_API_BASE_URL", "http://127.0.0.1/v1/acme/default/compat/chat/completions");
        let ending = Running::start(command.args([verb, "--port", "0"])).finish();

        assert!(ending.status.is_some_and(|status| !status.success()), "{ending}");
        assert!(ending.stderr.contains("only chat completions"), "{ending}");
    }
}
