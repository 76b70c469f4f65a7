//! Random file and git operations, with kills. Every checkpoint has to come back exactly.
//!
//! `UNDO_ROUNDS` and `UNDO_SEED` set a longer or another run.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::{BufRead as _, BufReader, Write as _};
use std::os::unix::ffi::OsStrExt as _;
use std::os::unix::fs::{PermissionsExt as _, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, io, thread};

use fastrand::Rng;
use kingsentry_undo::{Action, Limits, Obstacle, Scope, Selection};

use crate::rig::{Files, Rig, SESSION, assert_same, call, noise, plan_of, store_in, unread};

const ROUNDS: u64 = 200;
const ROUNDS_IN_A_PROJECT: u64 = 50;
const NAMES: [&[u8]; 7] = [b"src", b"app.js", b"notes", b".env", b"README.md", b"a b", b"\xff\n"];
const GIT: [&str; 16] = [
    "git add -A",
    "git add -A && git commit -m work",
    "git commit --amend -m again --allow-empty",
    "git reset --hard",
    "git reset --hard HEAD~",
    "git stash",
    "git stash pop",
    "git stash drop 'stash@{1}' || git stash clear",
    "git switch -c side || git switch side",
    "git switch --detach HEAD~",
    "git switch main && git merge side",
    "git branch -D side feature/unmerged",
    "git tag -fam tag v1",
    "git clean -fd",
    "git reflog expire --expire=now HEAD; git gc --prune=now",
    "rm -rf .git",
];

#[test]
fn every_checkpoint_is_restored_exactly() {
    let setting = |name, default| env::var(name).map_or(default, |number| number.parse().unwrap());
    let (rounds, first_seed) = (setting("UNDO_ROUNDS", ROUNDS), setting("UNDO_SEED", 0));
    for seed in first_seed..first_seed + rounds / ROUNDS_IN_A_PROJECT {
        let (rig, mut random) = (Rig::new(), Rng::with_seed(seed));
        // Output is in no checkpoint, so a folder that it has been moved into would stay.
        rig.shell("rm -r src/__pycache__");
        let mut state = rig.state();
        let mut steps = Vec::new();
        for round in 0..ROUNDS_IN_A_PROJECT {
            let (id, what, uses_git) = random_step(&rig, &mut random);
            let after = (rig.files(), if uses_git { rig.git_state() } else { state.1.clone() });
            let context = format!("seed {seed}, round {round}: {what}");
            steps.push((id, std::mem::replace(&mut state, after), context));
            // Going back now and then keeps the project from wasting away.
            let back = if round + 1 == ROUNDS_IN_A_PROJECT {
                steps.len()
            } else {
                random.usize(..24).saturating_sub(17)
            };
            for (id, before, context) in steps.split_off(steps.len().saturating_sub(back)).into_iter().rev() {
                take_back(&rig, &mut random, &id, (&before, &state), &context);
                state = before;
            }
        }
        assert_same(&rig.state(), &state, &format!("seed {seed}, at the end"));
    }
}

type State = (Files, String);

fn take_back(rig: &Rig, random: &mut Rng, id: &str, (before, after): (&State, &State), context: &str) {
    let look = || (rig.files(), if before.1 == after.1 { before.1.clone() } else { rig.git_state() });
    // A file that one step both edits and moves looks like one from outside, which takes force.
    let moves_and_edits = context.contains(", 5 on ") && context.matches(" on /").count() > 1;
    let is_moved_in = |action: &Action| action.obstacle == Some(Obstacle::MovedIn);
    let force = moves_and_edits && rig.plan(id, &Selection::default()).actions().any(is_moved_in);
    let plan = |step: &str| rig.plan(step, &Selection { force: force && step == id, ..Selection::default() });
    let restore = |id: &str| {
        let (restore, left) = rig.restore(plan(id));
        assert_eq!(left, [], "{context}");
        restore
    };
    let way = random.usize(..8);
    if way == 0 {
        kill_during(rig, random, id);
        // A git that the victim had started lives on for a moment, and may hold one of git's locks.
        let is_held_up = |(_, obstacle): &(String, Obstacle)| {
            matches!(obstacle, Obstacle::Failed(_) | Obstacle::ChangedSince)
        };
        (0..20).find(|_| !rig.restore(plan(id)).1.iter().any(is_held_up));
    } else if way == 1 {
        let redo = restore(&restore(id));
        assert_same(&look(), after, &format!("{context}, undone and redone"));
        restore(&redo);
    } else {
        restore(id);
    }
    assert_same(&look(), before, context);
}

fn random_step(rig: &Rig, random: &mut Rng) -> (String, String, bool) {
    if random.usize(..8) == 0 {
        kill_during(rig, random, "");
    }
    let uses_git = random.usize(..5) == 0;
    let paths: Vec<_> = (0..random.usize(1..4)).map(|_| random_path(&rig.project, random)).collect();
    let is_known = !uses_git && random.bool();
    let scope = if is_known { Scope { at_risk: paths.clone(), ..Scope::default() } } else { unread() };
    let mut what = format!("known: {is_known}");
    let (id, _) = rig.step(scope, || {
        for path in &paths {
            let operation = random.u8(..9);
            let _ = change(path, &paths[0], operation, random);
            what = format!("{what}, {operation} on {}", path.display());
        }
        if uses_git {
            let script = GIT[random.usize(..GIT.len())];
            rig.shell(&format!("test -e .git || exit 0; {{ {script}; }} || true"));
            what = format!("{what}, {script}");
        }
    });
    (id, what, uses_git)
}

/// It never leads through a link or a file.
fn random_path(project: &Path, random: &mut Rng) -> PathBuf {
    let mut path = project.to_owned();
    for _ in 0..random.usize(1..4) {
        if path.symlink_metadata().is_ok_and(|entry| !entry.is_dir()) {
            break;
        }
        path.push(OsStr::from_bytes(NAMES[random.usize(..NAMES.len())]));
    }
    path
}

fn change(path: &Path, other: &Path, operation: u8, random: &mut Rng) -> io::Result<()> {
    let clear = || fs::remove_dir_all(path).or_else(|_| fs::remove_file(path)).ok();
    fs::create_dir_all(path.parent().unwrap())?;
    match operation {
        0 => clear().map_or(Ok(()), Ok),
        1 => fs::write(path, ""),
        2 => fs::write(path, noise(random.u64(..4), [8, 8, 5000, 40_000][random.usize(..4)])),
        // The size stays, and so may the times.
        3 => fs::File::options().write(true).open(path)?.write_all(&[random.u8(..)]),
        4 => fs::set_permissions(path, Permissions::from_mode([0o700, 0o755, 0o775][random.usize(..3)])),
        5 => fs::rename(other, path),
        _ => {
            clear();
            match operation {
                6 => symlink("nowhere/at/all", path),
                7 => fs::create_dir(path),
                _ => fs::write(path, format!("{}\n", random.u8(..))),
            }
        }
    }
}

/// Kills another process at a random moment of its restore of a step, or else of its checkpoints.
fn kill_during(rig: &Rig, random: &mut Rng, id: &str) {
    let mut victim = Command::new(env::current_exe().unwrap())
        .args(["--exact", "property::victim", "--ignored", "--nocapture"])
        .envs(rig.world.environment())
        .env("UNDO_STEP", id)
        .current_dir(&rig.project)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut line = String::new();
    BufReader::new(victim.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "ready\n");
    let longest = 1 << random.u8(8..16);
    thread::sleep(Duration::from_micros(random.u64(..longest)));
    victim.kill().unwrap();
    victim.wait().unwrap();
}

#[test]
#[ignore = "it is the process that the property test kills"]
fn victim() {
    let Ok(id) = env::var("UNDO_STEP") else { return };
    let store = store_in(&env::home_dir().unwrap(), Limits::default());
    let plan = (!id.is_empty()).then(|| plan_of(&store, &id, &Selection::default()));
    eprintln!("ready");
    if let Some(plan) = plan {
        store.restore(plan, call()).unwrap();
        return;
    }
    store.begin(store.checkpoint(&env::current_dir().unwrap(), unread()).unwrap(), call(), "killed").unwrap();
    store.finish(SESSION, "killed", drop).unwrap();
}
