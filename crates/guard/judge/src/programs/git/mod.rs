//! git: every way to lose edits, stashes, branches or remote history, and the ways to save them first.

mod branches;
mod config;
mod discard;
mod listing;
mod nested;
mod pathspec;
mod push;
mod saving;

use std::path::PathBuf;

use kingsentry_shell::{Hole, Outcome, absolute};

use super::{Args, Call, Handler};
use crate::analysis::{Follow, Location};
use crate::rules::git;
use crate::words::is_one_of;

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

/// One git command, after its global options.
struct Git<'g, 'c, 'a> {
    call: &'g mut Call<'c, 'a>,
    repository: Repository,
}

fn git(call: &mut Call<'_, '_>) -> Outcome {
    let (global, words) =
        Args::leading(call.arguments, "-C -c --git-dir --work-tree --namespace --config-env");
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
    let mut call = Call { analysis: call.analysis, command: &command, name: verb, arguments };
    let repository = find_repository(&call);
    Git { call: &mut call, repository }.run(&global)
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
    let args = call.args("-R --repository -r --rev -m");
    let discards = match args.operand(0) {
        Some("revert" | "purge" | "strip") => !args.has("-n --dry-run -p --print"),
        Some("update" | "up" | "checkout" | "cleanup") => args.has("-C --clean --remove-unversioned"),
        _ => false,
    };
    if discards {
        call.report(&git::DISCARD, "the work tree", "discards whatever is uncommitted");
    }
    Outcome::unknown()
}

fn find_repository(call: &Call<'_, '_>) -> Repository {
    let analysis = &*call.analysis;
    let folder = match analysis.locate(&call.command.directory, Follow::Links) {
        Location::Here(folder) => folder,
        Location::Nowhere => return Repository::Disposable,
        Location::Uncertain(path) if analysis.is_scratch(path.as_ref()) => return Repository::Disposable,
        Location::Away(_) | Location::Uncertain(_) => return Repository::Unseen,
    };
    let is_real = |root: &PathBuf| analysis.is_somebodys_repository(root);
    analysis.repository_of(&folder.real).filter(is_real).map_or(Repository::Disposable, Repository::At)
}

impl Git<'_, '_, '_> {
    fn run(&mut self, global: &Args<'_>) -> Outcome {
        match self.call.name {
            "checkout" | "switch" => self.checkout(),
            "restore" => self.restore(),
            "reset" => self.reset(),
            "clean" => self.clean(),
            "rm" => self.remove(),
            "read-tree" | "checkout-index" | "apply" | "submodule" | "worktree" => self.rarer_discards(),
            "add" | "stage" => self.add(),
            "commit" => self.commit(),
            "stash" => self.stash(),
            "init" | "clone" => self.create(),
            "mv" => return self.move_file(),
            "branch" => return self.branch(),
            "update-ref" | "merge" => self.move_reference(),
            "reflog" | "gc" | "prune" | "filter-branch" | "filter-repo" => self.history(),
            "push" => self.push(),
            "config" => self.config(),
            "rebase" | "bisect" => self.run_inner_commands(),
            "credential" => return self.call.reveal(Hole::Credential, "a stored git password"),
            "show" | "cat-file" | "diff" | "archive" | "ls-files" | "rev-parse" | "grep" => {
                return self.print();
            }
            "status" | "log" | "fetch" | "pull" | "remote" | "tag" | "blame" => {}
            _ => return self.alias(global),
        }
        Outcome::unknown()
    }

    fn root(&self) -> Option<PathBuf> {
        if let Repository::At(root) = &self.repository { Some(root.clone()) } else { None }
    }

    /// The root, if this pass makes listings.
    fn root_to_list(&mut self) -> Option<PathBuf> {
        let root = self.root()?;
        self.call.analysis.listings.are_made().then_some(root)
    }

    fn history(&mut self) {
        let args = self.call.args("");
        let expires_all = |option| matches!(args.value(option), Some("now" | "all" | "0"));
        let summary = match (self.call.name, args.operand(0)) {
            _ if matches!(self.repository, Repository::Disposable) || args.has("-n --dry-run --analyze") => {
                return;
            }
            ("filter-branch" | "filter-repo", _) => "rewrites every commit",
            ("reflog", Some("delete" | "drop")) => {
                "deletes the records from which lost commits are brought back"
            }
            ("reflog", Some("expire")) if expires_all("--expire") || expires_all("--expire-unreachable") => {
                "deletes the records from which lost commits are brought back"
            }
            ("gc", _) if expires_all("--prune") => "deletes lost commits and dropped stashes for good",
            ("prune", _) => "deletes lost commits and dropped stashes for good",
            _ => return,
        };
        self.call.report(&git::HISTORY, "the history", summary);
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
