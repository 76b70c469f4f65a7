//! A project is writable, except for the files in it that run later and outside the sandbox.

use std::path::Path;

use kingsentry_judge::{PROJECT_POLICY, known};

use super::Access;
use super::builder::Builder;
use crate::machine::existing;
use crate::repository::git_folder;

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
        if let Some(git) = git_folder(project) {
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
