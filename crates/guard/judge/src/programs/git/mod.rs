//! git: every way to lose edits, stashes, branches or remote history, and the ways to save them first.

mod branches;
mod clean;
mod config;
mod discard;
mod listing;
mod nested;
mod pathspec;
mod push;
mod rewind;
mod saving;
mod shared;
mod staged_secrets;
mod stash;
mod switching;

use std::path::PathBuf;

use kingsentry_messages::{git as say, secret};
use kingsentry_shell::{Hole, Outcome, absolute};

use super::{Args, Call, Handler};
use crate::analysis::{Doubt, Follow, Location, Proof};
use crate::rules::git;
use crate::words::is_one_of;
use crate::{Fact, target};

/// Verbs that change nothing in the repository.
const QUERIES: &str = "
    status log show diff blame annotate grep shortlog whatchanged describe name-rev ls-files ls-tree ls-remote
    rev-parse rev-list cat-file merge-base for-each-ref show-ref show-branch check-ignore check-attr
    check-ref-format count-objects diff-tree diff-index diff-files range-diff cherry archive fsck help version var
    verify-commit verify-tag credential";

/// Further verbs of git's own that lose nothing. No alias can take their place.
const HARMLESS: &str = "
    notes symbolic-ref format-patch bundle hash-object write-tree commit-tree merge-tree repack
    maintenance pack-refs rerere update-index replace";

pub(super) fn handler(name: &str) -> Option<Handler> {
    match name {
        "git" | "hub" => Some(git),
        "hg" | "svn" | "p4" | "sl" => Some(other_version_control),
        "patch" => Some(patch),
        "git-filter-repo" | "bfg" => Some(|call| call.run_with(&["git", "filter-repo"], call.arguments)),
        _ => None,
    }
}

/// The repository that a command acts on.
#[derive(Debug, Clone)]
enum Repository {
    At(PathBuf),
    /// None, one that this call made, or a test's in a temporary folder: nothing can be lost in it.
    Disposable,
    /// On another machine, or behind a path that is not known.
    Unseen,
}

/// One git command. Its call has the verb for a name, and the words after it for arguments.
struct Git<'g, 'c, 'a> {
    call: &'g mut Call<'c, 'a>,
    repository: Repository,
    /// The options before the verb.
    global: &'g Args<'g>,
}

fn git(call: &mut Call<'_, '_>) -> Outcome {
    let (global, words) =
        Args::leading(call.arguments, "-C -c --git-dir --work-tree --namespace --config-env --attr-source");
    let Some((verb, arguments)) = words.split_first() else { return Outcome::unknown() };
    let start = global.values("-C").fold(call.path("."), |base, folder| absolute(&base, folder));
    let setting =
        |option, variable| global.value(option).map(str::to_owned).or_else(|| call.variable(variable));
    // References and stashes are in git's own folder, wherever the work tree is.
    let place = if is_one_of(verb, "branch stash push reflog gc prune update-ref") {
        setting("--git-dir", "GIT_DIR")
    } else {
        None
    };
    let directory = place
        .or_else(|| setting("--work-tree", "GIT_WORK_TREE"))
        .filter(|path| !Hole::any_in(path))
        .map_or_else(|| start.clone(), |path| absolute(&start, &path));
    let command = call.child_in(Some(&directory), &call.command.words);
    let call = &mut call.with(&command, verb, arguments);
    let repository = find_repository(call);
    Git { call, repository, global: &global }.run()
}

/// A diff of the work tree, reversed, takes its edits back.
fn patch(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-p -i -d -o");
    if args.has("-R --reverse") && !args.has("--dry-run") {
        call.run(&["git", "apply", "-R"]);
    }
    super::unknown::run(call)
}

/// Their work trees cannot be looked into, so whatever discards edits is reported.
fn other_version_control(call: &mut Call<'_, '_>) -> Outcome {
    let args =
        call.args(if call.name == "p4" { "-p -u -c -P -H -C -d" } else { "-R --repository -r --rev -m" });
    // Without `-y`, it only says what it would erase.
    if args.operand(0) == Some("obliterate") && args.has("-y") {
        call.report(&git::HISTORY, target::HISTORY, say::obliterates());
    }
    let discards = match args.operand(0) {
        Some("revert" | "purge" | "strip") => {
            !args.has("-n --dry-run") && (call.name == "p4" || !args.has("-p --print"))
        }
        Some("update" | "up" | "checkout" | "cleanup") => args.has("-C --clean --remove-unversioned"),
        _ => false,
    };
    if discards {
        call.report(&git::DISCARD, target::WORK_TREE, say::discards_everything());
    }
    Outcome::unknown()
}

fn find_repository(call: &Call<'_, '_>) -> Repository {
    let files = call.files();
    let folder = match files.locate(&call.command.directory, Follow::Links) {
        Location::Here(folder) => folder,
        Location::Nowhere => return Repository::Disposable,
        Location::Uncertain(path) if files.is_scratch(path.as_ref()) => return Repository::Disposable,
        Location::Away(_) | Location::Uncertain(_) => return Repository::Unseen,
    };
    let is_real = |root: &PathBuf| files.is_somebodys_repository(root);
    files.repository_of(&folder.real).filter(is_real).map_or(Repository::Disposable, Repository::At)
}

impl Git<'_, '_, '_> {
    fn run(&mut self) -> Outcome {
        if let Some(root) = self.root().filter(|_| !self.only_looks()) {
            self.call.note_fact(Fact::ChangeRepository { root });
        }
        match self.call.name {
            "checkout" | "switch" => self.checkout(),
            "restore" => self.restore(),
            "reset" => self.reset(),
            "clean" => self.clean(),
            "sparse-checkout" => self.sparse_checkout(),
            "rm" => self.remove(),
            "read-tree" | "checkout-index" | "apply" => self.rarer_discards(),
            "submodule" => self.submodule(),
            "worktree" => self.worktree(),
            "add" | "stage" => self.add(),
            "commit" => self.commit(),
            "stash" => self.stash(),
            "init" | "clone" => self.create(),
            "mv" => return self.move_file(),
            "branch" => return self.branch(),
            "tag" => self.tag(),
            "update-ref" => self.update_reference(),
            "fetch" | "pull" => self.fetch(),
            "merge" | "rebase" | "cherry-pick" | "revert" | "am" => self.combine(),
            "reflog" | "gc" | "prune" | "filter-branch" | "filter-repo" => self.history(),
            "push" => self.push(),
            "config" => self.config(),
            "remote" => self.remote(),
            "bisect" => self.run_inner_commands(),
            "credential" => return self.call.reveal(Hole::Credential, secret::in_git_credentials()),
            "show" | "cat-file" | "diff" | "archive" | "ls-files" | "rev-parse" | "grep" => {
                return self.print();
            }
            verb if is_one_of(verb, QUERIES) || is_one_of(verb, HARMLESS) => {}
            _ => return self.alias(),
        }
        Outcome::unknown()
    }

    fn only_looks(&self) -> bool {
        let args = self.call.args("--contains --points-at --sort --format -f --file");
        let is_listing = args.has("-l --list --get --get-all --get-regexp --merged --no-merged");
        match (self.call.name, args.operands.as_slice()) {
            ("branch", []) => !args.has("-u --set-upstream-to --unset-upstream"),
            ("config", [_]) => !args.has("--unset --unset-all --remove-section"),
            ("tag" | "remote" | "reflog", [])
            | (
                "stash" | "worktree" | "remote" | "reflog" | "config",
                ["list" | "show" | "get" | "get-url", ..],
            )
            | ("submodule", [] | ["status", ..]) => true,
            ("branch" | "tag" | "config", _) => is_listing,
            (verb, _) => is_one_of(verb, QUERIES),
        }
    }

    fn root(&self) -> Option<PathBuf> {
        if let Repository::At(root) = &self.repository { Some(root.clone()) } else { None }
    }

    /// The root, if this pass makes listings.
    fn root_to_list(&mut self) -> Option<PathBuf> {
        let root = self.root()?;
        self.call.listings().are_made().then_some(root)
    }

    fn proof(&self, doubt: Doubt) -> Proof {
        Proof::new(self.call.files(), doubt)
    }

    /// Whether git's own folder has any of `names`, which mark what it is in the middle of.
    fn is_amid(&self, names: &str) -> bool {
        let folder = self.root().map(|root| self.call.files().git_folder(&root));
        folder
            .is_some_and(|folder| names.split(' ').any(|name| self.call.files().existed(&folder.join(name))))
    }

    fn history(&mut self) {
        let args = self.call.args("");
        let expires_all = |option| matches!(args.value(option), Some("now" | "all" | "0"));
        let effect = match (self.call.name, args.operand(0)) {
            _ if matches!(self.repository, Repository::Disposable) || args.has("-n --dry-run --analyze") => {
                return;
            }
            ("filter-branch" | "filter-repo", _) => say::rewrites_history(),
            ("reflog", Some("delete" | "drop")) => say::deletes_reflog(),
            ("reflog", Some("expire")) if expires_all("--expire") || expires_all("--expire-unreachable") => {
                say::deletes_reflog()
            }
            ("gc", _) if expires_all("--prune") => say::prunes(),
            ("prune", _) => say::prunes(),
            _ => return,
        };
        self.call.report(&git::HISTORY, target::HISTORY, effect);
    }

    fn run_inner_commands(&mut self) {
        let args = self.call.args("-x --exec --onto -s -X");
        for text in args.values("-x --exec") {
            self.call.run_shell(text);
        }
        if let [verb, command @ ..] = self.call.arguments
            && verb == "run"
        {
            self.call.run(command);
        }
    }
}
