//! `king-ai` at work in a [`Rig`], and the calls that its page would make.

use std::io::{BufRead as _, BufReader};
use std::os::unix::process::CommandExt as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::process::Group;
use super::{Finished, Running, eventually};

/// A running `king-ai up` or `king-ai server`. Dropping it kills its process group.
#[derive(Debug)]
pub struct Team {
    process: Group,
    /// The command that started it, as a pattern for others.
    pattern: Command,
    log: PathBuf,
    /// The login link, as it was printed.
    pub link: String,
    pub url: String,
    pub token: String,
}

impl Team {
    /// Runs `king_ai` with `arguments` on a free port, and waits for its link. Its log is added to `log`.
    #[track_caller]
    pub fn start(mut king_ai: Command, arguments: &[&str], log: &Path) -> Self {
        let pattern = copy(&king_ai);
        let errors = fs::File::options().append(true).create(true).open(log).expect("the log can be made");
        king_ai.args(arguments).args(["--port", "0"]).process_group(0);
        king_ai.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors);
        let mut process = Group(king_ai.spawn().expect("king-ai is built"));
        let mut lines =
            BufReader::new(process.0.stdout.take().expect("it is piped")).lines().map_while(Result::ok);
        let link =
            lines.find_map(|line| line.split(' ').find(|word| word.contains("?token=")).map(str::to_owned));
        let link = link.unwrap_or_else(|| panic!("king-ai printed no link: {:?}", fs::read_to_string(log)));
        thread::spawn(move || lines.count());
        let (url, token) = link.split_once("/?token=").expect("the link leads to the root");
        Self { process, pattern, log: log.to_owned(), url: url.to_owned(), token: token.to_owned(), link }
    }

    pub fn process_id(&self) -> u32 {
        self.process.0.id()
    }

    /// Another `king-ai`, in the same home and with no arguments yet.
    pub fn command(&self) -> Command {
        copy(&self.pattern)
    }

    pub fn chat(&self, arguments: &[&str]) -> Finished {
        Running::start(self.command().arg("chat").args(arguments)).finish()
    }

    /// `POST /api/PATH` as the person. Any status but 200 gives the refusal.
    pub fn try_call(&self, path: &str, body: &Value) -> Result<Value, String> {
        self.post(path, "application/json", body.to_string().as_bytes())
    }

    #[track_caller]
    pub fn call(&self, path: &str, body: &Value) -> Value {
        self.try_call(path, body).unwrap_or_else(|refusal| panic!("{path}: {refusal}"))
    }

    pub fn post(&self, path: &str, media_type: &str, body: &[u8]) -> Result<Value, String> {
        let request = ureq::post(format!("{}/api/{path}", self.url))
            .config()
            .http_status_as_error(false)
            .proxy(None)
            .build();
        let request = request.header("authorization", format!("Bearer {}", self.token));
        let mut response = request.content_type(media_type).send(body).map_err(|error| error.to_string())?;
        let text = response.body_mut().read_to_string().map_err(|error| error.to_string())?;
        serde_json::from_str(&text).ok().filter(|_| response.status() == 200).ok_or(text)
    }

    /// Waits until `find` finds something in the conversation's timeline.
    #[track_caller]
    pub fn wait_for<T>(&self, conversation: &str, find: impl Fn(&Value) -> Option<T>) -> T {
        let (mut timeline, mut found) = (Value::Null, None);
        let _ = eventually(|| {
            timeline = self.call("messages/list", &json!({ "conversation": conversation }));
            found = find(&timeline);
            found.is_some()
        });
        found.unwrap_or_else(|| panic!("it never came: {timeline:#}\n{:?}", fs::read_to_string(&self.log)))
    }

    /// Asks it to end, as a service manager would, and waits until it has.
    #[track_caller]
    pub fn stop(mut self) {
        kill_process(Pid::from_child(&self.process.0), Signal::TERM).expect("it is our child");
        assert!(eventually(|| self.process.status().is_some()), "king-ai did not end");
        assert!(
            self.process.status().is_some_and(|status| status.success()),
            "{:?}",
            fs::read_to_string(&self.log)
        );
    }
}

fn copy(command: &Command) -> Command {
    let mut copy = Command::new(command.get_program());
    copy.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    copy.current_dir(command.get_current_dir().expect("a world's command has a folder"));
    copy
}
