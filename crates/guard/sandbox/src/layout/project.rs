//! A project is writable, except for the files in it that run later and outside the sandbox.

use std::fs;
use std::path::{Path, PathBuf};

use kingsentry_judge::{PROJECT_POLICY, known};

use super::Access;
use super::builder::Builder;
use crate::machine::existing;

impl Builder<'_> {
    pub(super) fn add_project(&mut self, project: &Path) {
        // An agent that was started in the home does not own the home. A store of passwords can be a repository.
        if self.machine.is_home_or_above(project) || known::is_secret_store(project, &self.machine.home) {
            return;
        }
        self.unhide(project);
        self.layout.remove_within(project, |access| access == Access::Read);
        self.layout.set(project, Access::Write);

        let dot_git = project.join(".git");
        let mut protected = Vec::new();
        if let Some(git) = git_folder(&dot_git) {
            protected.push(git.join("hooks"));
            if !self.grant.git.configures {
                protected.push(git.join("config"));
                protected.extend(Some(dot_git.clone()).filter(|file| file.is_file()));
            }
            if git != dot_git {
                self.unhide(&git);
                self.layout.set(&git, Access::Write);
            }
        }
        if !self.grant.git.checks_out {
            protected.push(project.join(PROJECT_POLICY));
            // A file at the top, such as `.env`, serves other programs too.
            let settings =
                self.machine.hosts.iter().flat_map(|host| host.project_settings.split_ascii_whitespace());
            let settings = settings.filter(|file| file.contains('/')).map(|file| project.join(file));
            protected.extend(settings.filter(|file| file.exists()));
        }
        for path in protected.iter().filter_map(|path| existing(path)) {
            if self.layout.access(&path) == Access::Write {
                self.layout.set(&path, Access::Read);
            }
        }
    }
}

/// The folder that holds the repository's objects.
///
/// A confined command can write anything into a `.git` file, so the folder that the file names
/// counts only if that folder points back.
pub(crate) fn git_folder(dot_git: &Path) -> Option<PathBuf> {
    let kind = fs::symlink_metadata(dot_git).ok()?;
    if !kind.is_file() {
        return kind.is_dir().then(|| dot_git.to_owned());
    }
    let project = dot_git.parent()?;
    let named = existing(&project.join(small_file(dot_git)?.strip_prefix("gitdir:")?.trim()))?;
    let leads_to =
        |text: &str, expected: &Path| existing(&named.join(text.trim())).is_some_and(|path| path == expected);
    if let Some(back) = small_file(&named.join("gitdir")) {
        let common = named.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()?;
        return (leads_to(&back, dot_git) && common.join("objects").is_dir()).then(|| common.to_owned());
    }
    // A submodule.
    let config = small_file(&named.join("config"))?;
    let back = config.lines().find_map(|line| line.trim().strip_prefix("worktree = "))?;
    leads_to(back, project).then_some(named)
}

/// A pipe in the file's place would hold the launcher up.
pub(crate) fn small_file(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() < 1 << 20)?;
    fs::read_to_string(path).ok()
}
