//! The repository's programs never run, and the person's own settings stay in force.
#![cfg(test)]

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{env, thread};

use kingsentry_git::{Git, GitError, folders};
use kingsentry_testkit::World;

/// Only a file whose time has changed is compared with the index, and so filtered.
fn touch(file: &Path) {
    let file = File::options().append(true).open(file).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_hours(1)).unwrap();
}

fn add_worktree(world: &World) -> PathBuf {
    let worktree = world.outside().join("linked");
    world.git(&["worktree", "add", "--quiet", "--detach", worktree.to_str().unwrap()]);
    worktree
}

/// Git reads the environment of this process, so the rest of the test runs in another.
fn run_again_in(world: &World, checkout: &Path, variables: &[(&str, &str)]) {
    let mut test = world.command(env::current_exe().unwrap());
    test.args(["--exact", thread::current().name().unwrap()]).env("CHECKOUT", checkout);
    let output = test.envs(variables.iter().copied()).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("1 passed"), "{report}");
}

fn given_checkout() -> Option<Git> {
    env::var_os("CHECKOUT").map(|root| Git::open(root.as_ref()).unwrap())
}

#[test]
fn a_repository_s_filter_runs_in_none_of_its_worktrees() {
    let world = World::new();
    let (worktree, canary) = (add_worktree(&world), world.outside().join("canary"));
    world.write(".git/info/attributes", "README.md filter=own\n");
    world.git(&["config", "filter.own.clean", &format!("touch {}; cat", canary.display())]);

    for root in [world.project(), &worktree] {
        touch(&root.join("README.md"));
        let git = Git::open(root).unwrap();
        git.text(&["status"]).unwrap();
        git.text(&["hash-object", "README.md"]).unwrap();
        assert_eq!(git.disabled_filters(), ["own"]);
    }
    assert!(!canary.exists());
    world.git(&["status"]);
    assert!(canary.exists(), "plain git does run it");
}

#[test]
fn the_person_s_filter_runs_in_a_linked_worktree() {
    if let Some(git) = given_checkout() {
        touch(&git.root().join("large.bin"));
        return assert_eq!(git.text(&["status", "--porcelain"]).unwrap(), "");
    }
    let world = World::new();
    let global = world.outside().join("gitconfig");
    fs::write(&global, "[filter \"large\"]\nclean = tr a-z A-Z\nsmudge = tr A-Z a-z\n").unwrap();
    world.write(".git/info/attributes", "*.bin filter=large\n");
    world.write("large.bin", "STORED\n");
    world.git(&["add", "large.bin"]);
    world.git(&["commit", "--quiet", "--message", "Add a large file", "large.bin"]);
    let worktree = add_worktree(&world);
    fs::write(worktree.join("large.bin"), "stored\n").unwrap();
    world.git(&["config", "filter.large.clean", "false"]);

    run_again_in(&world, &worktree, &[("GIT_CONFIG_GLOBAL", global.to_str().unwrap())]);
}

#[test]
fn settings_in_the_environment_hold_unless_they_undo_ours() {
    if let Some(git) = given_checkout() {
        assert_eq!(git.text(&["config", "safe.directory"]).unwrap(), "*");
        return assert_eq!(git.text(&["config", "core.hooksPath"]).unwrap(), "/dev/null");
    }
    let world = World::new();
    let variables = [
        ("GIT_DIR", "/nowhere"),
        ("GIT_CONFIG_COUNT", "2"),
        ("GIT_CONFIG_KEY_0", "safe.directory"),
        ("GIT_CONFIG_VALUE_0", "*"),
        ("GIT_CONFIG_KEY_1", "core.hooksPath"),
        ("GIT_CONFIG_VALUE_1", "hooks"),
    ];
    run_again_in(&world, world.project(), &variables);
}

#[test]
#[cfg(target_os = "linux")]
fn names_are_bytes() {
    let world = World::new();
    let name = Path::new(OsStr::from_bytes(b"\xb2\xe2\xca\xd4"));
    let root = world.outside().join(name);
    fs::create_dir(&root).unwrap();
    fs::write(root.join(name), "text").unwrap();
    assert!(world.command("git").args(["init", "--quiet"]).arg(&root).status().unwrap().success());

    let git = Git::discover(&root).unwrap().unwrap();
    assert_eq!(git.root(), root);
    assert_eq!(git.paths(&["ls-files", "-z", "--others"]).unwrap(), [name]);
}

#[test]
fn a_command_ends_at_the_deadline() {
    let world = World::new();
    let git = Git::open_until(world.project(), Instant::now() + Duration::from_millis(100)).unwrap();
    let error = git.setting("alias.wait", "!sleep 600").text(&["wait"]).unwrap_err();
    assert!(matches!(error, GitError::Io(error) if error.kind() == ErrorKind::TimedOut));
}

/// The key that keeps git from `origin` while the repository has this setting.
fn refusal_with(world: &World, key: &str, value: &str) -> Option<String> {
    world.git(&["config", key, value]);
    let refusal = Git::open(world.project()).unwrap().online("origin").unwrap().err();
    world.git(&["config", "--unset", key]);
    refusal
}

#[test]
fn a_repository_may_choose_a_login_but_no_program_or_route_to_a_remote() {
    let world = World::new();
    world.git(&["config", "remote.origin.url", "https://forge.example/me/shop.git"]);
    for (key, value, is_refused) in [
        ("credential.helper", "osxkeychain", false),
        ("credential.helper", "", false),
        ("core.sshcommand", "ssh -i ~/.ssh/work -o IdentitiesOnly=yes", false),
        ("credential.helper", "!./helper", true),
        ("credential.https://forge.example.helper", "/tmp/helper", true),
        ("core.sshcommand", "ssh -o ProxyCommand=./proxy", true),
        ("core.sshcommand", "ssh -i $(./key)", true),
        ("core.askpass", "ask", true),
        ("remote.origin.receivepack", "./receive", true),
        ("http.postbuffer", "524288000", false),
        ("http.proxy", "", false),
        ("http.sslverify", "True", false),
        ("http.https://forge.example/.extraheader", "AUTHORIZATION: basic e30=", false),
        ("http.proxy", "http://other.example:3128", true),
        ("remote.origin.proxy", "http://other.example:3128", true),
        ("remote.unused.proxy", "http://other.example:3128", false),
        ("lfs.url", "https://forge.example/me/assets.git/info/lfs", false),
        ("lfs.pushurl", "https://other.example/lfs", true),
        ("remote.origin.lfsurl", "https://other.example#@forge.example/lfs", true),
        ("http.sslverify", "", true),
        ("http.https://forge.example.sslverify", "false", true),
        ("http.sslcainfo", "ca.pem", true),
        ("http.curloptresolve", "forge.example:443:192.0.2.1", true),
        ("http.extraheader", "Host: other.example", true),
        ("url.git@forge.example:.pushinsteadof", "https://forge.example/", false),
        ("url.https://work@forge.example.insteadof", "https://forge.example", false),
        ("url.https://mirror.example/.insteadof", "https://unused.example/", false),
        ("url.https://other.example/.insteadof", "https://forge.example/", true),
        ("url.https://forge.example/other/.pushinsteadof", "https://forge.example/me/", true),
        ("url.http://.insteadof", "https://", true),
        ("url.https://other.example#@.insteadof", "https://", true),
        ("url./tmp/.pushinsteadof", "https://", true),
    ] {
        assert_eq!(refusal_with(&world, key, value).as_deref(), is_refused.then_some(key), "{value}");
    }
}

#[test]
fn a_worktree_s_folders_are_found_as_git_finds_them() {
    let world = World::new();
    let worktree = add_worktree(&world);
    let common = world.path(".git").canonicalize().unwrap();
    let pointer = fs::read_to_string(worktree.join(".git")).unwrap();

    for ending in ["\n", "\r\n", ""] {
        fs::write(worktree.join(".git"), pointer.trim_end().to_owned() + ending).unwrap();
        let own = folders::own(&worktree).unwrap();
        assert_eq!(own, Git::open(&worktree).unwrap().path(&["rev-parse", "--absolute-git-dir"]).unwrap());
        assert_eq!(folders::common(&own).unwrap(), common);
        assert_eq!(folders::of_linked_worktree(&worktree).unwrap(), common);
    }
    assert_eq!(folders::of_linked_worktree(world.project()), None);
}

#[test]
fn a_folder_cannot_make_itself_a_worktree_of_another_repository() {
    let world = World::new();
    let (worktree, claimant) = (add_worktree(&world), world.outside().join("claimant"));
    let (marker, own) = (claimant.join(".git"), claimant.join("worktrees/own"));
    fs::create_dir_all(&own).unwrap();
    fs::write(own.join("gitdir"), "../../.git\n").unwrap();
    fs::write(own.join("commondir"), world.path(".git").to_str().unwrap()).unwrap();

    fs::write(&marker, "gitdir: worktrees/own\n").unwrap();
    assert_eq!(folders::of_linked_worktree(&claimant), None);
    fs::copy(worktree.join(".git"), &marker).unwrap();
    assert_eq!(folders::of_linked_worktree(&claimant), None);
    fs::remove_file(&marker).unwrap();
    std::os::unix::fs::symlink(worktree.join(".git"), &marker).unwrap();
    assert_eq!(folders::of_linked_worktree(&claimant), None);
}

#[test]
fn a_name_in_another_encoding_hides_no_setting() {
    let world = World::new();
    let file = world.outside().join("config");
    fs::write(&file, b"[user]\nname = Ren\xe9\n[core]\nhooksPath = hooks\n").unwrap();
    assert!(folders::read_text(&file).unwrap().contains("hooksPath"));
}

#[test]
fn a_proxy_is_no_obstacle_where_nothing_goes_through_it() {
    let world = World::new();
    let refusal = || refusal_with(&world, "http.proxy", "http://other.example:3128");
    world.git(&["config", "remote.origin.url", "git@forge.example:me/shop.git"]);
    assert_eq!(refusal(), None);

    world.git(&["config", "remote.origin.pushurl", "https://forge.example/me/shop.git"]);
    assert!(refusal().is_some());
    world.git(&["config", "--unset", "remote.origin.pushurl"]);
    fs::create_dir_all(world.project().join(".git/lfs/objects/4d")).unwrap();
    assert!(refusal().is_some());
}
