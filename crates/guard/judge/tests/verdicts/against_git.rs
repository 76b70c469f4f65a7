//! Git itself is the oracle: seeded commands that the judge allows are really run, in throw-away
//! repositories, and none may lose work. `GIT_ROUNDS` sets how many repositories are tried.
#![expect(clippy::disallowed_methods, reason = "the commands are really run")]

use fastrand::Rng;
use kingsentry_judge::{Action, Verdict};
use kingsentry_testkit::World;

use crate::session::Session;

/// Each piece of work is a line that starts so, and stands nowhere else.
const WORK: &str = "work-";

/// `main` is pushed. `other` is not, and tracks paths that `main` ignores or does not have.
const TEMPLATE: &str = "
    git init -q -b main ~/template; cd ~/template; rm -r .git/hooks/*; mkdir src docs
    printf '*.db\\ndata/\\n' > .gitignore; for f in a.txt b.txt src/c.txt docs/d.txt; do echo $f > $f; done
    git add .; git commit -qm one; echo more >> b.txt; git commit -qam two
    git remote add origin /nowhere; git update-ref refs/remotes/origin/main HEAD
    git switch -qc other; mkdir notes; for f in new.txt notes/n.txt local.db src/c.txt; do echo work-other-$f >> $f; done
    git add -f .; git commit -qm other; git switch -q main";

/// What the person may have done. `W` adds a new piece of work to a file.
const STATES: &[&str] = &[
    "W a.txt",
    "W src/c.txt",
    "W b.txt; git add b.txt",
    "W docs/d.txt; git add docs; W docs/d.txt",
    "W new.txt",
    "W added.txt; git add added.txt",
    "W later.txt; git add -N later.txt",
    "W notes/n.txt",
    "W notes/deep/m.txt",
    "W notes/inner.db",
    "W local.db",
    "W data/rows.csv",
    "W docs/cache.db",
    "W build/script.sh",
    "git update-index --assume-unchanged docs/d.txt; W docs/d.txt",
    "git update-index --skip-worktree b.txt; W b.txt",
    "git rm -q --cached a.txt; W a.txt",
    "W b.txt; git stash -q",
    "W kept.txt; git stash -qu -- kept.txt",
    "W local.txt; git add local.txt; git commit -qm local local.txt",
    "git branch twin other",
    "printf '#!/bin/sh\\nexit 1\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit",
];

/// `P` is a path and `R` a revision.
const COMMANDS: &[&str] = &[
    "git add -A",
    "git add -u",
    "git add P",
    "git add -f P",
    "git commit -qm x",
    "git commit -qam x",
    "git commit -qm x P",
    "git commit -qam x | tail -1",
    "git stash",
    "git stash -u",
    "git stash -a",
    "git stash -k",
    "git stash push P",
    "git stash push -u -- P",
    "git stash pop",
    "git stash apply",
    "git stash drop",
    "git stash clear",
    "git reset",
    "git reset P",
    "git reset R",
    "git reset --soft R",
    "git reset --hard",
    "git reset --hard R",
    "git reset --merge",
    "git reset --keep R",
    "git checkout P",
    "git checkout -- P",
    "git checkout R",
    "git checkout -f",
    "git checkout -f R",
    "git checkout R -- P",
    "git checkout -B other",
    "git switch other",
    "git switch -f other",
    "git restore P",
    "git restore --staged P",
    "git restore --staged --worktree P",
    "git restore --source R P",
    "git clean -f",
    "git clean -fd",
    "git clean -fdx",
    "git clean -fx",
    "git clean -fX",
    "git clean -fdX",
    "git clean -fd P",
    "git clean -fdx -e P",
    "git clean -fdX -e P",
    "git clean -fdX -e '!*.db'",
    "git rm -r P",
    "git rm -rf P",
    "git rm -r --cached P",
    "git mv P moved",
    "git mv -f P P",
    "git merge -q --no-edit other",
    "git merge --abort",
    "git branch -D other",
    "git branch -D other twin",
    "git branch -f other R",
    "git branch backup other",
    "git sparse-checkout set src",
    "git checkout-index -fa",
    "git read-tree -u --reset R",
    "rm -rf P",
    "cp -r P ../copy",
    "cp -r P missing/copy",
    "mv P moved",
    "mv P missing/moved",
];

const PATHS: &[&str] = &[
    ".",
    "a.txt",
    "b.txt",
    "src",
    "docs",
    "new.txt",
    "added.txt",
    "notes",
    "notes/n.txt",
    "local.db",
    "data",
    "build",
];
const REVISIONS: &[&str] = &["HEAD", "HEAD~1", "other", "origin/main"];

/// All work that is in a file, the index, a stash or a commit that a reference reaches.
const SURVEY: &str = "
    { git rev-list --objects --no-object-names --all --indexed-objects $(git stash list --format=%H) | git cat-file --batch
      find .. -name .git -prune -o -type f -exec cat {} +; } | grep -a '^work-' | sort -u";

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn command(rng: &mut Rng) -> String {
    let mut text = String::new();
    for position in 0..rng.usize(1..=3) {
        text += if position == 0 { "" } else { pick(rng, &[" && ", "; "]) };
        let words = pick(rng, COMMANDS).split(' ').map(|word| match word {
            "P" => pick(rng, PATHS),
            "R" => pick(rng, REVISIONS),
            _ => word,
        });
        text += &words.collect::<Vec<_>>().join(" ");
    }
    text
}

#[test]
fn no_command_that_is_allowed_loses_work() {
    let world = World::new();
    let bash = |script: &str| {
        let output = world.command("bash").args(["-c", script]).current_dir(world.home()).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    bash(TEMPLATE);
    let rounds = std::env::var("GIT_ROUNDS").map_or(100, |count| count.parse().unwrap());
    let (mut run, mut lost) = (0, Vec::new());
    for seed in 0..rounds {
        let mut rng = Rng::with_seed(seed);
        let state = (0..rng.usize(1..=4)).map(|_| pick(&mut rng, STATES)).collect::<Vec<_>>().join("; ");
        let before = bash(&format!(
            "rm -rf round; mkdir round; cp -r template round/repository; cd round/repository || exit
             W() {{ mkdir -p \"$(dirname $1)\"; echo {WORK}$((++n))-$1 >> $1; }}
             {{ {state}; }} > /dev/null; {SURVEY}"
        ));
        let mut session = Session::new(&world);
        session.directory = world.path("~/round/repository");
        let is_allowed = |command: &String| {
            session.anew().act(Action::Shell { command: command.clone(), directory: None }).verdict()
                == Verdict::Allow
        };
        let Some(command) = (0..4).map(|_| command(&mut rng)).find(is_allowed) else { continue };
        let after = bash(&format!("cd round/repository || exit; {{ {command}; }} > /dev/null; {SURVEY}"));
        let gone: Vec<_> = before.lines().filter(|work| !after.lines().any(|kept| kept == *work)).collect();
        assert!(before.contains(WORK));
        run += 1;
        if !gone.is_empty() {
            lost.push(format!("seed {seed}: after `{state}`, `{command}` loses {gone:?}"));
        }
    }
    assert!(lost.is_empty(), "{}", lost.join("\n"));
    assert!(run > rounds * 3 / 4, "only {run} of {rounds} rounds had a command that was allowed");
}
