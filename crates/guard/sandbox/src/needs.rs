//! From the facts of a call to its grant.
//!
//! A grant holds for the whole call. So a call that also runs code which the judge did not read
//! gets exactly the files that it names, and no key or login.

use std::path::{Path, PathBuf};

use kingsentry_judge::{
    Fact, FileChange, Judgement, Observation, Operation, Origin, Region, SandboxPolicy, Unread,
};

use crate::layout::git_folder;
use crate::logins::LOGINS;
use crate::machine::real;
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
        let is_read = !runs_foreign_code(judgement);
        let is_code_approved = || {
            judgement.findings().iter().any(|finding| ABOUT_THE_CODE.contains(&finding.rule.as_str()))
                || judgement.facts().any(|fact| matches!(fact, Fact::Match { .. }))
        };
        // No confined process can gain privileges.
        let must_be_free = judgement.meets("sandbox.off") || judgement.meets("system.privilege");
        if must_be_free || call.is_approved && (is_read || is_code_approved()) {
            return None;
        }
        let mut needs =
            Needs { call, is_read, grant: Self::by_policy(judgement.project().to_owned(), call.policy) };
        judgement.observations().iter().try_for_each(|seen| needs.add(seen))?;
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

/// Whether the call runs code that the judge did not read, other than installed programs that we know.
pub fn runs_foreign_code(judgement: &Judgement) -> bool {
    let is_known =
        |name: &str| programs::cannot_be_confined(name) || LOGINS.iter().any(|login| login.is_used_by(name));
    judgement.observations().iter().any(|Observation { step, fact, .. }| match fact {
        // A file in the project can have any name.
        Fact::Run { program, .. } => {
            (program == "git" || is_known(program)) && !programs::is_installed(step.words())
        }
        Fact::Unread(Unread::Program(name)) => !is_known(name),
        Fact::Unread(Unread::Text { .. } | Unread::Computed) => true,
        _ => false,
    })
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
    pub(crate) grant: Grant,
}

impl Needs<'_> {
    fn add(&mut self, Observation { step, fact, .. }: &Observation) -> Option<()> {
        match fact {
            Fact::Run { program, directory } => {
                self.add_worktree(directory);
                return self.add_program(program, step.words(), directory);
            }
            Fact::Read { path } | Fact::Secret { origin: Origin::File(path), .. }
                if self.may_have_secrets() =>
            {
                self.grant.read.extend(Some(path.clone()).filter(|path| !self.is_in_project(path)));
            }
            Fact::Change(change) => return self.add_change(change, step.words()),
            Fact::Unread(Unread::Program(name)) => self.add_unknown_program(name),
            Fact::ChangeRepository { root } => self.grant.projects.push(root.clone()),
            Fact::Resource { harm: Some(rule), target: kingsentry_judge::Target::Path(path), .. } => {
                match rule.id {
                    "sandbox.read" => self.grant.read.push(path.clone()),
                    "sandbox.write" => self.grant.write_or_make(path),
                    _ => {}
                }
            }
            _ => {}
        }
        Some(())
    }

    pub(crate) fn may_have_secrets(&self) -> bool {
        self.is_read || self.call.is_approved
    }

    fn is_in_project(&self, path: &Path) -> bool {
        let project = self.call.judgement.project();
        path.starts_with(project) && !self.call.home.starts_with(project)
    }

    /// An added worktree of the project's repository is the project too. The main checkout is the person's.
    fn add_worktree(&mut self, directory: &Path) {
        if self.is_in_project(directory) || self.call.shares_repository {
            return;
        }
        let directory = real(directory);
        let Some(root) = directory.ancestors().find(|folder| folder.join(".git").exists()) else { return };
        let git_of = |root: &Path| git_folder(&root.join(".git"));
        if root.join(".git").is_file()
            && git_of(root).is_some_and(|git| Some(git) == git_of(self.call.judgement.project()))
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
        if self.is_in_project(path) {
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

impl Grant {
    /// What does not exist yet is made: a file if its name has an extension, and else a folder.
    pub fn write_or_make(&mut self, path: &Path) {
        if !path.exists() {
            if path.extension().is_some() { &mut self.new_files } else { &mut self.new_folders }
                .push(path.to_owned());
        }
        self.write.push(path.to_owned());
    }
}
