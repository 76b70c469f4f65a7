//! A server, a daemon and the line between them, and the ways in which each is struck.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use std::{fs, thread};

use fastrand::Rng;
use kingsentry_testkit::real::{Rig, Running, Team, eventually};
use serde_json::{Value, json};

use super::processes::{MARK, Process};
use super::proxy::{Line, Proxy};
use super::{CONVERSATIONS, STRAY, WORK};
use crate::rig::{KING_AI, items, start_bare};

#[derive(Debug, Clone, Copy)]
pub(super) enum Fault {
    Engine,
    Computer,
    Server,
    Line(Line),
    /// The computer is killed while it has a result that the server has not.
    Blackout,
}

/// What the faults have hit.
#[derive(Debug, Default)]
pub(super) struct Toll {
    pub(super) engines: usize,
    pub(super) computers: usize,
    pub(super) servers_in_mid_turn: usize,
    /// Those that were out of their engines' process groups when a daemon was killed.
    pub(super) strays: usize,
    /// The runs that had no result yet when their daemon was killed.
    pub(super) interrupted: BTreeSet<String>,
    /// The replies that were on the disk of a killed daemon, by run.
    pub(super) unsent: BTreeMap<String, Value>,
}

pub(super) struct Storm<'a> {
    rig: &'a Rig,
    pub(super) proxy: Proxy,
    pub(super) toll: Toll,
    server: Option<Team>,
    daemon: Option<Running>,
}

impl<'a> Storm<'a> {
    pub(super) fn gather(rig: &'a Rig) -> Self {
        let mut storm =
            Self { rig, proxy: Proxy::start(), toll: Toll::default(), server: None, daemon: None };
        storm.start_server();
        let (offer, url) = (storm.server().call("computers/offer", &json!({})), storm.proxy.url.clone());
        storm.start_daemon(&["--pair", offer["code"].as_str().unwrap(), "--server", &url]);
        storm
    }

    pub(super) fn server(&self) -> &Team {
        self.server.as_ref().unwrap()
    }

    pub(super) fn timeline(&self, conversation: &str) -> Value {
        self.server().call("messages/list", &json!({ "conversation": conversation, "limit": 200 }))
    }

    pub(super) fn runs(&self) -> Vec<Value> {
        CONVERSATIONS.iter().flat_map(|(id, ..)| items(&self.timeline(id)["runs"]).to_vec()).collect()
    }

    /// The running daemon's, or the last one's until another has started.
    pub(super) fn processes(&self) -> Vec<Process> {
        Process::marked(&self.mark())
    }

    /// Waits until some agent is running a tool.
    pub(super) fn aim(&self) -> Process {
        let mut tool = None;
        let is_found = eventually(|| {
            tool = self.processes().into_iter().find(|process| process.command.trim() == WORK);
            tool.is_some()
        });
        assert!(is_found, "no agent went to work: {:#?}\n{}", self.runs(), self.log());
        tool.unwrap()
    }

    /// Strikes, and puts things right again a while later.
    pub(super) fn strike(&mut self, fault: Fault, target: Option<&Process>, random: &mut Rng) {
        let downtime = Duration::from_millis(random.u64(200..1500));
        match fault {
            Fault::Engine => {
                let daemon = self.daemon.as_ref().unwrap().process_id();
                let mut engines = self.processes();
                engines.retain(|process| process.parent == daemon && process.is_an_agents());
                random.shuffle(&mut engines);
                engines.retain(|engine| target.is_none_or(|tool| engine.is_beside(tool)));
                let most = if target.is_some() { usize::MAX } else { 1 };
                self.toll.engines += engines.iter().take(most).filter(|engine| engine.kill()).count();
            }
            Fault::Computer => self.replace_daemon(downtime),
            Fault::Server => {
                self.toll.servers_in_mid_turn += usize::from(!self.running().is_empty());
                self.server = None;
                thread::sleep(downtime);
                self.start_server();
            }
            Fault::Line(line) => {
                self.proxy.set(line);
                thread::sleep(downtime);
                self.proxy.set(Line::Open);
            }
            Fault::Blackout => {
                self.proxy.set(Line::Cut);
                if target.is_some() {
                    assert!(eventually(|| !self.outbox("json").is_empty()), "{}", self.log());
                } else {
                    thread::sleep(downtime);
                }
                self.replace_daemon(downtime);
            }
        }
    }

    /// The results in the daemon's outbox, by the ending of their files.
    pub(super) fn outbox(&self, ending: &str) -> Vec<Value> {
        let entries = fs::read_dir(self.rig.world.path("~/.king-ai/outbox")).into_iter().flatten().flatten();
        let files = entries
            .map(|entry| entry.path())
            .filter(|file| file.extension().is_some_and(|end| end == ending));
        let unsent = files.filter_map(|file| serde_json::from_slice::<Value>(&fs::read(file).ok()?).ok());
        unsent.map(|unsent| unsent["finish"].clone()).collect()
    }

    pub(super) fn log(&self) -> String {
        self.rig.world.read("~/.king-ai/daemon.log")
    }

    fn running(&self) -> Vec<String> {
        let running = self.runs().into_iter().filter(|run| run["state"] == "running");
        running.map(|run| run["id"].as_str().unwrap().to_owned()).collect()
    }

    fn replace_daemon(&mut self, downtime: Duration) {
        self.toll.strays += self.processes().iter().filter(|process| process.command.trim() == STRAY).count();
        self.daemon = None;
        let finished =
            self.outbox("json").into_iter().filter(|finish| finish["outcome"]["type"] == "completed");
        let unsent = finished
            .map(|finish| (finish["run"].as_str().unwrap().to_owned(), finish["outcome"]["text"].clone()));
        self.toll.unsent.extend(unsent);
        self.toll.interrupted.extend(self.running());
        self.proxy.set(Line::Open);
        thread::sleep(downtime);

        let earlier = self.mark();
        self.toll.computers += 1;
        self.start_daemon(&[]);
        let left = Process::marked(&earlier);
        assert!(left.is_empty(), "the new daemon left these of the old: {left:#?}");
    }

    fn start_server(&mut self) {
        let server = start_bare(&self.rig.world, "server");
        self.proxy.lead_to(&server.url);
        self.server = Some(server);
    }

    fn start_daemon(&mut self, arguments: &[&str]) {
        let mut command = self.rig.command(KING_AI);
        let daemon =
            Running::start(command.args(["agent", "computer"]).args(arguments).env(MARK, self.mark()));
        assert!(
            eventually(|| daemon.stdout().contains("Engine:")),
            "{}",
            daemon.finish_within(Duration::ZERO)
        );
        self.daemon = Some(daemon);
    }

    fn mark(&self) -> String {
        format!("{}/{}", self.rig.world.outside().display(), self.toll.computers)
    }
}
