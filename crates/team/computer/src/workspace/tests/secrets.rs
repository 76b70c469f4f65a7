//! What the daemon's commits and diffs leave out.

use kingsentry_testkit::with_secrets;

use super::*;

const BODY: &str = "{RANDOM64}\n{RANDOM64}\n{RANDOM64}";

fn private_key(body: &str) -> String {
    let kind = "PRIVATE KEY";
    format!("-----BEGIN {kind}-----\n{body}\n-----END {kind}-----\n")
}

#[test]
fn a_commit_holds_no_secret_and_says_what_it_left_out() {
    let (rig, token) = (Rig::new(), with_secrets("ghp_{RANDOM36}"));
    Folder(rig.guard.state().to_owned()).write("policy.toml", "[paths]\nsecret = [\"payroll\"]\n");
    let agent = rig.agent();
    agent.write(".env.local", "PIN=1234\n");
    agent.write("a.txt", &format!("token = {token}\n"));
    agent.write("payroll/may.csv", "names\n");
    agent.write("server.key", &private_key(&with_secrets(BODY)));
    agent.git("add server.key");
    agent.write(".env.example", "TOKEN=your-token-here\n");

    let secret = [".env.local", "a.txt", "payroll/may.csv", "server.key"];
    let turn = CommitContext { agent: "dev".parse().unwrap(), reply: Some(format!("I used {token}.")) };
    rig.workspace().commit(&rig.guard, Some(&turn)).unwrap();
    assert_eq!(rig.end_turn().unwrap(), secret.map(|path| (path.to_owned(), LeftOutReason::Secret)));
    assert_eq!(rig.diff().left_out.len(), secret.len());
    assert_eq!(rig.changed(), ["Added .env.example"]);
    assert!(!agent.git("log -p").contains(&token) && secret.iter().all(|path| agent.has(path)));
}

#[test]
fn a_key_that_is_committed_already_may_stay_and_move() {
    let (rig, token) = (Rig::new(), with_secrets("ghp_{RANDOM36}"));
    rig.person.write("a.txt", &format!("{token}\n"));
    rig.person.write(".npmrc", "fund=false\n");
    rig.person.commit("A made-up key");
    let agent = rig.agent();
    agent.write("a.txt", &format!("{token}\nmore\n"));
    agent.write("b.txt", &format!("{token}\n"));
    agent.write(".npmrc", "fund=true\n");
    assert_eq!(rig.end_turn().unwrap(), []);
    assert_eq!(rig.diff().files[1].patch.as_deref(), Some("@@ -1 +1,2 @@\n [redacted]\n+more\n"));
}

#[test]
fn ignored_files_stay_out_even_without_the_ignore_file() {
    let rig = Rig::new();
    rig.person.write(".gitignore", "data/\n");
    rig.person.commit("Ignore");
    let agent = rig.agent();
    agent.write("data/customers.csv", "names\n");
    fs::remove_file(agent.0.join(".gitignore")).unwrap();
    assert_eq!(rig.end_turn().unwrap(), [("data/customers.csv".to_owned(), LeftOutReason::Ignored)]);
    assert_eq!(agent.git("ls-tree --name-only HEAD"), "a.txt\nb.txt\n");
}

#[test]
fn a_diff_shows_no_secret() {
    let (rig, body) = (Rig::new(), with_secrets(BODY));
    rig.person.write(".env.old", "PIN=1234\n");
    rig.open(false);
    fs::remove_file(rig.person.0.join(".env.old")).unwrap();
    rig.person.write("deploy.sh", &format!("cat <<END\n{}END\n", private_key(&body)));
    rig.person.write("server.key", "opaque\n");

    let files = rig.diff().files;
    let shown: Vec<_> =
        files.iter().map(|file| (file.path.as_str(), file.is_secret, file.patch.is_some())).collect();
    assert_eq!(shown, [(".env.old", true, false), ("deploy.sh", false, true), ("server.key", true, false)]);
    let patch = files[1].patch.as_ref().unwrap();
    assert!(body.lines().all(|line| !patch.contains(line)), "{patch}");
    assert!(patch.ends_with("\n+END\n") && patch.lines().count() == 8, "{patch}");
}
