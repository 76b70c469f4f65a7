//! Looking changes nothing, and runs nothing that the repository names.
#![cfg(test)]

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use kingsentry_judge::{FileState, Kept, Probe, Scope, Tips};
use kingsentry_probe::SystemProbe;
use kingsentry_testkit::World;

const SCOPES: [Scope; 4] = [Scope::Tracked, Scope::Untracked, Scope::Others, Scope::Everything];

#[test]
fn no_program_from_the_repository_s_config_runs() {
    let world = World::new();
    let canary = world.outside().join("canary");
    let program = format!("touch {}; cat", canary.display());
    world.write(".git/info/attributes", "* filter=a.b\n");
    world.write("more.config", format!("[filter \"a.b\"]\nclean = \"{program}\"\nrequired = true\n"));
    world.git(&["config", "include.path", "../more.config"]);
    world.git(&["config", "core.fsmonitor", &program]);
    // Only a file whose time has changed is compared, and so filtered.
    let touched = fs::File::options().append(true).open(world.path("README.md")).unwrap();
    touched.set_modified(SystemTime::now() - Duration::from_hours(1)).unwrap();
    let index = fs::read(world.path(".git/index")).unwrap();

    let probe = SystemProbe::start();
    for scope in SCOPES {
        assert!(probe.changes(world.project(), &[PathBuf::new()], scope).is_some(), "{scope:?}");
    }
    assert!(probe.tracked_files(world.project(), "".as_ref()).is_some());

    assert!(!canary.exists());
    assert_eq!(fs::read(world.path(".git/index")).unwrap(), index);
    world.git(&["status"]);
    assert!(canary.exists(), "plain git does run it");
}

#[test]
fn each_scope_finds_its_states() {
    let world = World::new();
    let found = SCOPES.map(|scope| {
        let paths = ["src/app.js", "notes", ".env", "README.md"].map(PathBuf::from);
        let changes = SystemProbe::start().changes(world.project(), &paths, scope).unwrap();
        changes.into_iter().map(|change| change.state).collect::<Vec<_>>()
    });
    let (edited, untracked, ignored) = (FileState::Edited, FileState::Untracked, FileState::Ignored);
    assert_eq!(
        found,
        [vec![edited], vec![untracked], vec![untracked, ignored], vec![edited, untracked, ignored]]
    );
}

#[test]
fn a_revision_cannot_be_an_option() {
    let world = World::new();
    let option = format!("--output={}", world.path("written").display());
    let probe = SystemProbe::start();
    assert_eq!(probe.commits_only_in(world.project(), &Tips::Revision(&option), Kept::Remotes), None);
    assert_eq!(
        probe.commits_only_in(
            world.project(),
            &Tips::AllBranches,
            Kept::Others { also: Some(&option), except: &[] }
        ),
        None
    );
    assert_eq!(probe.files_only_in(world.project(), &option), None);
    assert!(!world.path("written").exists());
}

#[test]
fn a_pipe_is_not_opened() {
    let world = World::new();
    assert!(world.command("mkfifo").arg("pipe").status().unwrap().success());
    assert_eq!(SystemProbe::start().read(&world.path("pipe"), 100), None);
}
