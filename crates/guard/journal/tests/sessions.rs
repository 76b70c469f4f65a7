//! What a session remembers, and whose files are whose.

#![cfg(test)]

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, thread};

use kingsentry_journal::{CallKey, Session, Sessions, UntoldFinding};
use kingsentry_judge::{Authorship as _, Claim, Memory, Risk};
use serde_json::json;
use tempfile::{TempDir, tempdir};

struct Fixture {
    root: TempDir,
    session: Session,
}

impl Fixture {
    fn new() -> Self {
        let root = tempdir().unwrap();
        Self { session: Sessions::new(&root.path().join("state")).session("one"), root }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn claim(&self, call: &CallKey, name: &str) {
        self.session.expect(call, &[Claim(self.path(name))]).unwrap();
    }

    fn agent_writes(&self, claimed: &str, files: &[&str]) {
        self.claim(&call("write"), claimed);
        for file in files {
            self.write(file, "by the agent");
        }
        self.session.settle(&call("write")).unwrap();
    }

    fn is_own(&self, name: &str) -> bool {
        self.session.is_agents_own(&self.path(name))
    }
}

fn call(command: &str) -> CallKey {
    CallKey::new("call_1", &json!({ "command": command }))
}

#[test]
fn a_file_is_the_agents_own_until_someone_changes_it() {
    let fixture = Fixture::new();
    fixture.agent_writes("a.txt", &["a.txt"]);
    assert!(fixture.is_own("a.txt"));
    assert!(!Sessions::new(&fixture.path("state")).session("two").is_agents_own(&fixture.path("a.txt")));
    fixture.write("a.txt", "and by the person");
    assert!(!fixture.is_own("a.txt"));
}

#[test]
fn claims_wait_for_the_result_of_their_own_call() {
    let fixture = Fixture::new();
    fixture.claim(&call("touch a"), "a");
    fixture.write("a", "");
    fixture.session.settle(&call("ls")).unwrap();
    assert!(!fixture.is_own("a"));
    fixture.session.settle(&call("touch a")).unwrap();
    assert!(fixture.is_own("a"));

    fixture.write("a", "by the person");
    fixture.session.settle(&call("touch a")).unwrap();
    assert!(!fixture.is_own("a"), "a result that comes twice stamps once");
}

#[test]
fn a_retry_that_claims_nothing_drops_the_claims_of_a_try_that_never_ran() {
    let fixture = Fixture::new();
    fixture.claim(&call("touch a"), "a");
    fixture.write("a", "by the person");
    fixture.session.expect(&call("touch a"), &[]).unwrap();
    fixture.session.settle(&call("touch a")).unwrap();
    assert!(!fixture.is_own("a"));
}

#[test]
fn a_stamped_folder_vouches_only_for_files_unchanged_since() {
    let fixture = Fixture::new();
    fixture.agent_writes("new", &["new/a", "new/deep/b", "new/deep/c"]);
    fixture.write("new/deep/c", "by the person");
    fixture.write("new/deep/d", "by the person");
    let own = ["new/a", "new/deep/b", "new/deep/c", "new/deep/d", "new/absent", "new"]
        .map(|name| fixture.is_own(name));
    assert_eq!(own, [true, true, false, false, false, false]);
}

#[test]
fn old_files_that_are_moved_or_linked_into_a_stamped_folder_stay_the_persons() {
    let fixture = Fixture::new();
    fixture.write("thesis/one.tex", "years of work");
    fixture.write("photos/one.jpg", "memories");
    thread::sleep(Duration::from_millis(20));
    fixture.agent_writes("new", &["new/a"]);
    fs::rename(fixture.path("thesis"), fixture.path("new/thesis")).unwrap();
    symlink(fixture.path("photos"), fixture.path("new/photos")).unwrap();
    assert!(!fixture.is_own("new/thesis/one.tex"));
    assert!(!fixture.is_own("new/photos/one.jpg"));
}

#[test]
fn parallel_updates_all_count() {
    let fixture = Fixture::new();
    let finding = |text| UntoldFinding { rule: "a.b".into(), risk: Risk::High, text };
    fixture.session.update(|state| state.add_untold(finding("0".into()))).unwrap();
    let count = || {
        fixture.session.update(|state| {
            let told = state.untold().to_vec();
            state.mark_told(&told);
            state.add_untold(finding((told[0].text.parse::<u32>().unwrap() + 1).to_string()));
        })
    };
    thread::scope(|scope| {
        for _ in 0..32 {
            scope.spawn(|| count().unwrap());
        }
    });
    assert_eq!(fixture.session.state().untold(), [finding("32".into())]);
}

#[test]
fn a_session_id_is_never_a_path() {
    let root = tempdir().unwrap();
    let sessions = Sessions::new(&root.path().join("state"));
    let outside = root.path().join("outside").display().to_string();
    for id in ["../../outside", &outside, ".", "a\0b", &"long ".repeat(2000)] {
        assert!(sessions.session(id).state().secret_prompts.is_empty());
        sessions
            .session(id)
            .update(|state| state.secret_prompts.push(serde_json::from_str("\"digest\"").unwrap()))
            .unwrap();
        assert_eq!(sessions.session(id).state().secret_prompts.len(), 1);
    }
    assert_eq!(sessions.all().count(), 5);
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 1);
}

#[test]
fn a_secret_in_a_files_name_is_not_stored_and_the_file_is_still_known() {
    let fixture = Fixture::new();
    let secret = ["ghp", "Zq8mT3vLx0Rb7KpW2nYc5HdJ9sGf4AeU6iOt"].join("_");
    let name = format!("out/{secret}/copy.txt");
    let stored = || {
        let folder = fs::read_dir(fixture.path("state/sessions")).unwrap().next().unwrap().unwrap().path();
        let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
        files.map(|file| fs::read_to_string(file).unwrap()).collect::<String>()
    };
    let notes = json!({ "notes": [{ "path": fixture.path(&name), "mark": "holds_secret" }] });
    let memory: Memory = serde_json::from_value(notes).unwrap();

    fixture.claim(&call("write"), &name);
    fixture.session.update(|state| state.memory = memory.clone()).unwrap();
    // The name is not on the disk yet, and must outlast another change of the state.
    fixture.session.update(|state| state.memory.release()).unwrap();
    assert!(stored().contains("holds_secret") && !stored().contains(&secret), "{}", stored());

    fixture.write(&name, "by the agent");
    fixture.session.settle(&call("write")).unwrap();
    assert!(fixture.is_own(&name));
    assert_eq!(fixture.session.state().memory, memory);
}
