//! A project with a store beside it, and a look at the project that does not use the crate.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt as _;
use std::os::unix::fs::PermissionsExt as _;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use kingsentry_testkit::World;
use kingsentry_undo::{Call, Limits, Loss, Obstacle, Plan, Scope, Selection, Store};

pub(crate) const SESSION: &str = "session";
/// The sample project's output.
const OUTPUT: [&str; 7] = ["node_modules", "dist", "target", ".venv", "coverage", "__pycache__", "debug.log"];

pub(crate) struct Rig {
    pub(crate) world: World,
    pub(crate) store: Store,
    pub(crate) project: PathBuf,
}

/// Each path's kind and mode, and its bytes.
pub(crate) type Files = BTreeMap<PathBuf, (u32, Vec<u8>)>;

pub(crate) fn call() -> Call {
    Call {
        id: format!("{:024x}", fastrand::u64(..)),
        time: Timestamp::now(),
        host: "test".to_owned(),
        session: SESSION.to_owned(),
        turn: None,
        subject: "a program".to_owned(),
    }
}

pub(crate) fn unread() -> Scope {
    Scope { is_unread: true, ..Scope::default() }
}

pub(crate) fn store_in(home: &Path, limits: Limits) -> Store {
    Store::new(&home.join(".clawsentry"), home, limits)
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::with(Limits::default())
    }

    pub(crate) fn with(limits: Limits) -> Self {
        let world = World::new();
        Self { store: store_in(world.home(), limits), project: world.project().to_owned(), world }
    }

    pub(crate) fn shell(&self, script: &str) {
        let output =
            self.world.command("sh").current_dir(&self.project).args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    }

    /// Makes a step of `work`, and returns its id and the loss that was noticed.
    pub(crate) fn step(&self, scope: Scope, work: impl FnOnce()) -> (String, Option<Loss>) {
        let (call, mut loss) = (call(), None);
        let id = call.id.clone();
        self.store.begin(self.store.checkpoint(&self.project, scope).unwrap(), call, &id).unwrap();
        work();
        self.store.finish(SESSION, &id, |found| loss = Some(found)).unwrap();
        (id, loss)
    }

    /// Runs `script` as code that was not read.
    pub(crate) fn run(&self, script: &str) -> String {
        self.step(unread(), || self.shell(script)).0
    }

    pub(crate) fn plan(&self, id: &str, selection: &Selection) -> Plan {
        plan_of(&self.store, id, selection)
    }

    /// Returns the id of the restore, and what was left alone.
    pub(crate) fn restore(&self, plan: Plan) -> (String, Vec<(String, Obstacle)>) {
        let restored = self.store.restore(plan, call()).unwrap();
        let left = restored
            .plan
            .actions()
            .filter_map(|it| Some((it.subject(&self.project).to_string(), it.obstacle.clone()?)));
        (restored.call.id, left.collect())
    }

    /// Takes a step back, all of it.
    pub(crate) fn undo(&self, id: &str) -> String {
        let (id, left) = self.restore(self.plan(id, &Selection::default()));
        assert_eq!(left, []);
        id
    }

    /// Everything but output and git's own folders.
    pub(crate) fn files(&self) -> Files {
        files_in(&self.project, &[&OUTPUT[..], &[".git"]].concat())
    }

    /// The refs, the stash and the index, and whether all their objects are there.
    pub(crate) fn git_state(&self) -> String {
        let script = "test -e .git || exit 0; git symbolic-ref -q HEAD || git rev-parse HEAD; git for-each-ref
            git stash list --format='%H %gs'; git ls-files --stage; git rev-list --objects --all --indexed-objects --quiet";
        let output =
            self.world.command("sh").current_dir(&self.project).args(["-c", script]).output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
    }

    pub(crate) fn state(&self) -> (Files, String) {
        (self.files(), self.git_state())
    }

    /// Checks that `script` changes something, that undo takes it back, and that this can be undone.
    pub(crate) fn round_trip(&self, script: &str) {
        let before = self.state();
        let id = self.run(script);
        let after = self.state();
        assert!(before != after, "{script} changed nothing");
        let restore = self.undo(&id);
        assert_same(&self.state(), &before, script);
        let again = self.undo(&restore);
        assert_same(&self.state(), &after, &format!("the undo of {script}"));
        self.undo(&again);
    }
}

pub(crate) fn plan_of(store: &Store, id: &str, selection: &Selection) -> Plan {
    let mut history = store.history().unwrap();
    history.narrow(|step| step.call().id == id).unwrap();
    store.plan(&history.find(id), selection).unwrap()
}

pub(crate) fn assert_same(found: &(Files, String), wanted: &(Files, String), context: &str) {
    let paths = found.0.keys().chain(wanted.0.keys());
    let differing: Vec<_> = paths.filter(|path| found.0.get(*path) != wanted.0.get(*path)).collect();
    assert!(differing.is_empty(), "{context}: {differing:?} differ");
    assert_eq!(found.1, wanted.1, "{context}");
}

pub(crate) fn files_in(root: &Path, left_out: &[&str]) -> Files {
    let (mut files, mut paths) = (Files::new(), vec![root.to_owned()]);
    while let Some(path) = paths.pop() {
        let Ok(entry) = path.symlink_metadata() else { continue };
        let mut bytes = Vec::new();
        if entry.is_dir() {
            let inner = fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path());
            paths.extend(inner.filter(|path| !left_out.iter().any(|name| path.ends_with(name))));
        } else if entry.is_symlink() {
            bytes = fs::read_link(&path).unwrap().into_os_string().into_vec();
        } else if entry.is_file() {
            bytes = fs::read(&path).unwrap();
        }
        files.insert(path, (entry.permissions().mode(), bytes));
    }
    files
}

pub(crate) fn noise(seed: u64, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}
