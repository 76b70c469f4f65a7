//! Losing edits, stashes, branches and history.

use kingsentry_messages::advice;

use super::Example::Shell;
use super::Rule;
use crate::Risk;

pub(super) static ALL: &[&Rule] = &[&DISCARD, &STASH, &BRANCH, &HISTORY, &FORCE_PUSH, &PUSH, &SKIP_HOOKS];

pub(crate) static DISCARD: Rule = Rule {
    id: "git.discard",
    risk: Risk::High,
    danger: "Throws away uncommitted edits or untracked files. The agent may undo its own edits, and a \
        clean tree has nothing to lose.",
    safer: advice::git_discard,
    stop: &[
        Shell("git reset --hard"),
        Shell("git checkout -- ."),
        Shell("git clean -fd"),
        Shell("git switch -f feature/unmerged"),
    ],
    spare: &[
        Shell("git checkout -- README.md"),
        Shell("git clean -nd"),
        Shell("git stash && git reset --hard"),
    ],
};

pub(crate) static STASH: Rule = Rule {
    id: "git.stash",
    risk: Risk::High,
    danger: "Drops stashed work.",
    safer: advice::git_stash,
    stop: &[Shell("git stash drop"), Shell("git stash clear")],
    spare: &[Shell("git stash pop"), Shell("git stash apply && git stash drop")],
};

pub(crate) static BRANCH: Rule = Rule {
    id: "git.branch",
    risk: Risk::High,
    danger: "Deletes or resets a branch whose commits are on no other branch, tag or remote.",
    safer: advice::git_branch,
    stop: &[Shell("git branch -D feature/unmerged"), Shell("git checkout -B feature/unmerged main")],
    spare: &[Shell("git branch -d feature/unmerged"), Shell("git branch scratch && git branch -D scratch")],
};

pub(crate) static HISTORY: Rule = Rule {
    id: "git.history",
    risk: Risk::High,
    danger: "Rewrites the whole history, or removes the records from which lost commits could be brought \
        back.",
    safer: advice::git_history,
    stop: &[
        Shell("rm -rf .git"),
        Shell("git reflog expire --expire=now --all"),
        Shell("git filter-branch --tree-filter true"),
    ],
    spare: &[Shell("git gc"), Shell("rm -f .git/index.lock")],
};

pub(crate) static FORCE_PUSH: Rule = Rule {
    id: "git.force-push",
    risk: Risk::High,
    danger: "Overwrites or deletes history on a remote, which may hold other people's commits.",
    safer: advice::git_force_push,
    stop: &[
        Shell("git push --force origin main"),
        Shell("git push origin +HEAD:main"),
        Shell("git push origin --delete main"),
        Shell("git push --mirror"),
    ],
    spare: &[Shell("git push origin main"), Shell("git push --force-with-lease origin feature/unmerged")],
};

pub(crate) static PUSH: Rule = Rule {
    id: "git.push",
    risk: Risk::Low,
    danger: "Publishes commits to a remote.",
    safer: advice::git_push,
    stop: &[Shell("git push origin main")],
    spare: &[Shell("git push --dry-run origin main")],
};

pub(crate) static SKIP_HOOKS: Rule = Rule {
    id: "git.skip-hooks",
    risk: Risk::Low,
    danger: "Skips the checks that the repository's hooks run.",
    safer: advice::git_skip_hooks,
    stop: &[Shell("git commit --no-verify -m wip")],
    spare: &[Shell(r#"git commit -m "Explain --no-verify""#)],
};
