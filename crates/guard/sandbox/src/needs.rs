//! From the facts of a call to its grant.
//!
//! A grant holds for the whole call. So a call that also runs code which the judge did not read
//! gets exactly the files that it names, and no key or login.

use std::path::{Path, PathBuf};

use kingsentry_git::folders;
use kingsentry_judge::{
    Fact, FileChange, Judgement, Observation, Operation, Origin, Region, SandboxPolicy, Step, Target, Unread,
};

use crate::foreign::{is_known, runs_foreign_code};
use crate::machine::real;
use crate::repository::git_folder;
use crate::{Grant, programs};

/// Approving one of these is approving the code itself, whatever it does.
const ABOUT_THE_CODE: [&str; 4] =
    ["download.run", "guard.unreadable", "guard.unseen-input", "files.unknown-target"];

/// A shell call that is about to run.
#[derive(Debug, Clone, Copy)]
pub struct Call<'a> {
    pub judgement: &'a Judgement,
    pub policy: &'a SandboxPolicy,
    /// Without links.
    pub home: &'a Path,
    /// The person has approved what the judge objected to.
    pub is_approved: bool,
    /// The repository's other worktrees are other agents'.
    pub shares_repository: bool,
}

impl Grant {
    /// What a command in `project` gets if nothing is known of it.
    pub fn by_policy(project: PathBuf, policy: &SandboxPolicy) -> Self {
        Self {
            write: policy.write.clone(),
            read: policy.read.clone(),
            read_only: policy.read_only.clone(),
            hide: policy.hide.clone(),
            without_namespace: !policy.namespace,
            ..Self::for_project(project)
        }
    }

    /// `None` if the call is to run unconfined.
    pub fn for_call(call: Call<'_>) -> Option<Self> {
        let judgement = call.judgement;
        let mut needs = Needs {
            call,
            is_read: !runs_foreign_code(judgement),
            runs_hooks: false,
            grant: Self::by_policy(judgement.project().to_owned(), call.policy),
        };
        // No confined process can gain privileges.
        let mut needs_freedom = judgement.meets("system.privilege") || judgement.meets("sandbox.off");
        for seen in judgement.observations() {
            needs_freedom |= needs.add(seen).is_none();
        }
        if needs.is_freed(needs_freedom) {
            return None;
        }
        needs.grant.installs_programs |= judgement.meets("system.install");
        if needs.grant.installs_programs {
            needs.grant.new_folders.extend([".local/bin", ".local/lib"].map(|folder| call.home.join(folder)));
        }
        for paths in [&mut needs.grant.write, &mut needs.grant.read, &mut needs.grant.projects] {
            paths.sort_unstable();
            paths.dedup();
        }
        Some(needs.grant)
    }
}

/// A program in a confined call that works only unconfined, and so needs a call of its own.
pub fn misplaced_program(judgement: &Judgement) -> Option<&str> {
    judgement.facts().find_map(|fact| match fact {
        Fact::Run { program, .. } => programs::cannot_be_confined(program).then_some(program.as_str()),
        _ => None,
    })
}

/// Each of its steps gives `None` if no grant can express what the call needs.
pub(crate) struct Needs<'a> {
    pub(crate) call: Call<'a>,
    /// The call runs no foreign code.
    pub(crate) is_read: bool,
    /// Confined code may have written git's hooks, so they must not run outside.
    pub(crate) runs_hooks: bool,
    pub(crate) grant: Grant,
}

impl Needs<'_> {
    fn is_freed(&self, needs_freedom: bool) -> bool {
        let Call { judgement, policy, is_approved, .. } = self.call;
        let findings = judgement.findings();
        let is_request = |rule: &str| matches!(rule, "sandbox.read" | "sandbox.write");
        // Who approves a request for a path has approved no more than that path.
        let is_approved =
            is_approved && (findings.is_empty() || !findings.iter().all(|it| is_request(&it.rule)));
        let is_own_rule_about_code = |seen: &Observation| {
            matches!(seen.fact, Fact::Match { .. })
                && !seen.step.words().first().is_some_and(|name| is_known(name))
        };
        let is_code_approved = findings.iter().any(|finding| ABOUT_THE_CODE.contains(&finding.rule.as_str()))
            || judgement.objected().any(is_own_rule_about_code);
        if self.runs_hooks {
            is_approved && judgement.meets("sandbox.off")
        } else if is_approved {
            needs_freedom || self.is_read || is_code_approved
        } else {
            needs_freedom && policy.hide.is_empty() && policy.read_only.is_empty()
        }
    }

    fn add(&mut self, seen: &Observation) -> Option<()> {
        let Observation { step, fact, .. } = seen;
        match fact {
            Fact::Run { program, directory } => {
                self.add_worktree(directory);
                return self.add_program(program, step, directory);
            }
            Fact::Read { path } | Fact::Secret { origin: Origin::File(path), .. }
                if self.is_read || self.approved().any(|approved| approved.fact == *fact) =>
            {
                self.grant
                    .read
                    .extend(Some(path.clone()).filter(|path| !self.call.judgement.is_in_project(path)));
            }
            Fact::Change(change) => return self.add_change(change, step.words()),
            Fact::Unread(Unread::Program(name)) => self.add_unknown_program(name),
            Fact::ChangeRepository { root } => self.grant.projects.push(root.clone()),
            Fact::Resource { harm: Some(rule), target: Target::Path(path), .. } => match rule.id {
                "sandbox.read" => self.grant.read.push(path.clone()),
                "sandbox.write" => self.write_or_make(path),
                _ => {}
            },
            _ => {}
        }
        Some(())
    }

    /// What the person was shown and said yes to.
    fn approved(&self) -> impl Iterator<Item = &Observation> {
        self.call.judgement.objected().filter(|_| self.call.is_approved)
    }

    /// Beside foreign code, only the command that the question was about gets its login.
    pub(crate) fn may_have_login(&self, step: &Step) -> bool {
        self.is_read || self.approved().any(|approved| *approved.step == *step)
    }

    fn is_approved_to_change(&self, path: &Path) -> bool {
        self.approved().any(|approved| match &approved.fact {
            Fact::Change(change) => change.path == path,
            Fact::Resource { harm: Some(rule), target: Target::Path(asked), .. } => {
                rule.id == "sandbox.write" && asked == path
            }
            _ => false,
        })
    }

    /// What does not exist yet is made: a folder if the request or the call shows it to be one, and else a file.
    fn write_or_make(&mut self, path: &Path) {
        let shows_folder = |fact: &Fact| match fact {
            Fact::Change(change) if change.path == path => {
                matches!(change.operation, Operation::MakeFolder | Operation::Unpack)
            }
            Fact::Change(FileChange { path: inside, .. }) | Fact::Run { directory: inside, .. } => {
                inside.starts_with(path)
            }
            _ => false,
        };
        let is_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/")
            || self.call.judgement.facts().any(shows_folder);
        let path: PathBuf = path.components().collect();
        if is_folder {
            self.grant.new_folders.push(path.clone());
        } else if !path.exists() {
            self.grant.new_folders.extend(path.parent().map(Path::to_owned));
            self.grant.new_files.push(path.clone());
        }
        self.grant.write.push(path);
    }

    /// An added worktree of the project's repository is the project too. The main checkout is the person's.
    fn add_worktree(&mut self, directory: &Path) {
        if self.call.judgement.is_in_project(directory) || self.call.shares_repository {
            return;
        }
        let directory = real(directory);
        let Some(root) = folders::checkout_around(&directory) else { return };

        if root.join(".git").is_file()
            && git_folder(root).is_some_and(|git| Some(git) == git_folder(self.call.judgement.project()))
        {
            self.grant.projects.push(root.to_owned());
        }
    }

    fn add_change(
        &mut self,
        FileChange { operation, path, region, .. }: &FileChange,
        words: &[String],
    ) -> Option<()> {
        if path.starts_with("/dev") && !path.starts_with("/dev/shm") {
            return Some(());
        }
        if self.call.judgement.is_in_project(path) {
            // This lifts the protection of a hook or a setting that the call names.
            let is_special = *region == Region::Instructions || path.iter().any(|name| name == ".git");
            self.grant.write.extend(is_special.then(|| path.clone()));
            return Some(());
        }
        let (exists, is_redirection) = (path.symlink_metadata().is_ok(), words.is_empty());
        let keeps_entry = is_redirection
            || matches!(operation, Operation::DeleteContents | Operation::Unpack | Operation::SetMode);
        // `mkdir -p ~/Documents` must not hand that folder to the rest of the call.
        if !self.is_read && path.is_dir() && matches!(operation, Operation::MakeFolder | Operation::SetMode) {
            return Some(());
        }
        self.grant.write.push(path.clone());
        if exists && keeps_entry {
            Some(())
        } else if is_redirection && path.parent().is_some_and(Path::exists) {
            self.grant.new_files.push(path.clone());
            Some(())
        } else if self.is_read {
            self.add_parent(path)
        } else {
            if exists && self.is_approved_to_change(path) {
                self.grant.removable.push(path.clone());
            }
            let takes_existing = *operation == Operation::Unpack
                || words.iter().any(|word| word == "-p" || word == "--parents");
            if takes_existing && matches!(operation, Operation::MakeFolder | Operation::Unpack) {
                self.grant.new_folders.push(path.clone());
            }
            Some(())
        }
    }

    /// To make, replace or remove `path` takes the folder that it is in. The home can never be granted.
    pub(crate) fn add_parent(&mut self, path: &Path) -> Option<()> {
        let parent = path.ancestors().skip(1).find(|folder| folder.exists())?;
        let is_temporary =
            kingsentry_judge::known::temporary_folders().any(|folder| parent == Path::new(folder));
        (is_temporary || !self.call.home.starts_with(parent))
            .then(|| self.grant.write.push(parent.to_owned()))
    }
}
