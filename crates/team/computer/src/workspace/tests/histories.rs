//! Random histories of a person and an agent in one repository.
//!
//! `HISTORY_SEEDS=100..200` tries other seeds.

use std::env;

use fastrand::Rng;
use kingsentry_testkit::with_secrets;

use super::*;

const SEEDS: &str = "0..4";
const STEPS: usize = 40;
const FILES: [&str; 3] = ["one.txt", "two.txt", "src/three.txt"];
/// Far enough apart that some edits of one file merge, and others conflict.
const LINES: usize = 6;

struct History {
    rig: Rig,
    agent: Folder,
    random: Rng,
    /// Each line that the person has written and never committed.
    private: Vec<String>,
    /// The commits that the person has amended or reset away.
    dropped: Vec<String>,
    key: String,
    merges: usize,
}

#[test]
fn a_branch_holds_the_agents_work_and_merge_does_what_the_diff_shows() {
    let seeds = env::var("HISTORY_SEEDS").unwrap_or_else(|_| SEEDS.into());
    let (first, end) = seeds.split_once("..").unwrap();
    let mut merges = 0;
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        println!("seed {seed}");
        let mut history = History::begin(seed);
        (0..STEPS).for_each(|step| history.step(step));
        history.check_commits();
        merges += history.merges;
    }
    assert!(merges > 0);
}

/// The system's own git is often older than the one on `PATH`.
#[test]
fn so_it_is_with_the_systems_own_git() {
    let version =
        |git: &str| Some(String::from_utf8(Command::new(git).arg("version").output().ok()?.stdout).unwrap());
    let other = version("/usr/bin/git").filter(|other| Some(other) != version("git").as_ref());
    if other.is_none_or(|other| worktree::check_version(&other).is_err()) {
        return println!("SKIPPED: /usr/bin has no other git that is new enough");
    }
    let mut tests = Command::new(env::current_exe().unwrap());
    tests.args(["workspace::tests", "--skip", "systems_own_git"]);
    let run = tests.env("PATH", format!("/usr/bin:{}", env::var("PATH").unwrap())).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stdout));
}

impl History {
    fn begin(seed: u64) -> Self {
        let rig = Rig::new();
        for file in FILES {
            rig.person
                .write(file, &(0..LINES).map(|line| format!("{file} {line}\n")).collect::<Vec<_>>().concat());
        }
        rig.person.commit("files");
        rig.person.git("init -q --bare ../remote");
        let (agent, key) = (Folder(rig.beside("tree")), with_secrets("ghp_{RANDOM36}"));
        let mut history = Self {
            rig,
            agent,
            random: Rng::with_seed(seed),
            private: Vec::new(),
            dropped: Vec::new(),
            key,
            merges: 0,
        };
        for step in STEPS..STEPS + 3 {
            history.person_writes(step);
        }
        history.as_daemon(|rig| drop(rig.agent()));
        history
    }

    fn step(&mut self, step: usize) {
        let choice = self.random.usize(..22);
        println!("{step}: {choice}");
        let (person, agent) = (&self.rig.person, &self.agent);
        match choice {
            0 | 1 => self.person_writes(step),
            2 | 3 => {
                // What is untracked may stay private for long.
                person.git(if self.random.bool() { "commit -qam mine" } else { "commit -qm staged" });
                let committed = person.git("log -p -1");
                self.private.retain(|line| !committed.contains(line));
            }
            4 => drop(person.git("add --all")),
            5 => drop(person.git("stash push --include-untracked")),
            6 => drop(person.git("reset -q --hard")),
            7 if person.git("rev-list --count HEAD") != "2\n" => {
                person.git("revert --no-edit HEAD");
                person.git("revert --abort");
            }
            8..=11 => {
                replace_line(agent, &mut self.random, &format!("work {step}."));
                self.end_turn();
            }
            12 => {
                agent.write(&format!("keys/{step}.js"), &format!("const token = '{}';\n", self.key));
                self.end_turn();
            }
            13 | 14 => self.agent_merges(step),
            15 => self.agent_commits_and_pushes(),
            16 => self.person_regrets(step, "commit -q --amend --allow-empty --only -m amended regretted"),
            17 => self.person_regrets(step, "reset -q --soft HEAD~"),
            _ => self.merges += usize::from(matches!(self.rig.merge(), Ok(Merge::Merged { .. }))),
        }
    }

    fn person_writes(&mut self, step: usize) {
        let line = format!("private {step}.");
        if self.random.usize(..3) == 0 {
            self.rig.person.write(&format!("notes-{step}.txt"), &line);
        } else {
            replace_line(&self.rig.person, &mut self.random, &line);
        }
        self.private.push(line);
    }

    /// The person commits a file, the agent merges it, and the person takes it back with `command`.
    fn person_regrets(&mut self, step: usize, command: &str) {
        let (person, file) = (&self.rig.person, format!("regretted/{step}.txt"));
        person.write(&file, &format!("regretted {step}."));
        person.git(&format!("add {file}"));
        person.git(&format!("commit -qm regretted --only {file}"));
        self.dropped.push(person.git("rev-parse HEAD"));
        self.agent_merges(step);
        self.rig.person.git(&format!("rm -q {file}"));
        self.rig.person.git(command);
    }

    /// The agent resolves a conflict well, badly or not at all.
    fn agent_merges(&mut self, step: usize) {
        self.agent.git("merge main");
        let way = self.random.usize(..6);
        if way >= 2 {
            for file in FILES {
                let text = self.agent.read(file).replace("=======", &format!("resolved {step}."));
                let kept = text.split_inclusive('\n').filter(|line| !line.starts_with(['<', '>']));
                self.agent.write(file, &kept.collect::<String>());
            }
        }
        if way % 2 == 1 {
            self.agent_commits_and_pushes();
        }
        self.end_turn();
    }

    /// The guard would stop it from adding the keys.
    fn agent_commits_and_pushes(&self) {
        self.agent.git("add --all -- . :!keys");
        self.agent.git("commit -qm by-agent");
        self.agent.git("push -q ../remote HEAD");
    }

    fn end_turn(&self) {
        let has_markers = || !self.agent.git("grep -l ^<<<<<<< HEAD").is_empty();
        let had_markers = has_markers();
        self.as_daemon(|rig| drop(rig.end_turn()));
        assert!(had_markers || !has_markers());
    }

    fn as_daemon(&self, act: impl FnOnce(&Rig)) {
        let before = self.rig.person.fingerprint();
        act(&self.rig);
        assert_eq!(self.rig.person.fingerprint(), before);
    }

    /// Only a regretted commit is ever taken off a branch here, so one look at the end sees all others.
    fn check_commits(&self) {
        let person = &self.rig.person;
        let history = person.git("log -p -m --branches") + &person.git("-C ../remote log -p -m --all");
        for secret in self.private.iter().chain([&self.key]) {
            assert!(!history.contains(secret), "{secret} is in a commit");
        }
        let main = person.git("log -p -m main");
        assert!(
            !main.contains("regretted") && self.dropped.iter().all(|commit| !main.contains(commit.trim()))
        );
        assert!(!person.git("log -p -m --first-parent --merges main").contains("<<<<<<<"));
        assert_eq!(person.git("grep -l ^<<<<<<< main"), "");
    }
}

fn replace_line(folder: &Folder, random: &mut Rng, line: &str) {
    let file = random.choice(FILES).unwrap();
    let text = folder.read(file);
    let mut lines: Vec<_> = text.lines().collect();
    let place = random.usize(..lines.len());
    lines[place] = line;
    folder.write(file, &(lines.join("\n") + "\n"));
}
