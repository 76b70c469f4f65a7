//! Removes a worktree and its branch once they are merged or discarded, and brings them back. Nothing is lost:
//! a discarded branch lives on under a hidden ref, and files that no commit has are moved aside.

use std::path::{Path, PathBuf};
use std::{fs, io};

use kingsentry_files::private;
use kingsentry_git::{Git, GitError};
use kingsentry_messages::{Language, review as say};
use kingsentry_pipeline::Home as GuardHome;
use kingsentry_protocol::CleanUp;
use serde::{Deserialize, Serialize};

use super::taken_in::TakenIn;
use super::worktree::{check_out, counterpart, unused};
use super::{Repository, Workspace, WorkspaceError, Worktree, repository_of, submodules, tip_of};
use crate::home::real_path;

const DISCARDED: &str = "refs/king-ai/discarded";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "as", rename_all = "snake_case")]
pub(super) enum PutAway {
    Merged,
    Discarded {
        /// The branch's last commit.
        tip: String,
        leftovers: Option<Leftovers>,
    },
}

/// The files of a removed worktree that no commit has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Leftovers {
    folder: PathBuf,
    files: Vec<PathBuf>,
}

impl Workspace {
    /// Call it once the branch's work has arrived.
    pub(crate) fn clean_up(&mut self, language: Language) -> CleanUp {
        self.put_away(|_, _| PutAway::Merged).unwrap_or_else(|error| kept(&error, language))
    }

    pub(crate) fn discard(&mut self, guard: &GuardHome, language: Language) -> CleanUp {
        // What cannot be committed is moved aside instead.
        self.commit(guard, None).ok();
        self.put_away(|tip, leftovers| PutAway::Discarded { tip, leftovers })
            .unwrap_or_else(|error| kept(&error, language))
    }

    fn put_away(
        &mut self,
        how: impl FnOnce(String, Option<Leftovers>) -> PutAway,
    ) -> Result<CleanUp, WorkspaceError> {
        let origin = repository_of(self.origin())?;
        let worktree = self.worktree().ok_or(WorkspaceError::InPlace)?.clone().following_rename(&origin)?;
        let Some(tip) = worktree.tip(&origin)? else { return Ok(CleanUp::Removed { leftovers: None }) };
        let (repository, checkout) = (Repository(origin.clone()), worktree.checkout());
        let checkouts = repository.checkouts()?;
        if let Some(other) = checkouts.iter().find(|it| it.branch == checkout.branch && **it != checkout) {
            return Err(WorkspaceError::Refused(say::branch_in_use(&other.branch, other.path.display())));
        }
        let mut leftovers = None;
        if checkout.path.exists() {
            if !checkouts.contains(&checkout) {
                return Err(WorkspaceError::Refused(say::off_branch(&checkout.branch)));
            }
            let mut files = repository.irreplaceable(&checkout)?;
            files.retain(|file| !worktree.can_be_made_again(file));
            leftovers = Leftovers::move_from(&checkout.path, &files)?;
        }
        if let Err(error) = repository.remove(&checkout) {
            leftovers.map(|leftovers| leftovers.move_back(&checkout.path)).transpose()?;
            return Err(error.into());
        }
        let folder = leftovers.as_ref().map(|leftovers| leftovers.folder.to_string_lossy().into_owned());
        let put_away = how(tip.clone(), leftovers);
        if put_away != PutAway::Merged {
            origin.text(&["update-ref", &worktree.discarded_ref(&tip), &tip])?;
        }
        self.update_worktree(|stored| *stored = Worktree { put_away: Some(put_away), ..worktree })?;
        origin.text(&["branch", "--quiet", "-D", &checkout.branch])?;
        Ok(CleanUp::Removed { leftovers: folder })
    }

    /// Makes a worktree that was put away, or removed by hand, usable again. Its set-up command waits for the next turn.
    pub(crate) fn reopen(&mut self, copy: &[String]) -> Result<(), WorkspaceError> {
        let (origin, folder) = (repository_of(self.origin())?, self.origin().to_owned());
        let worktree = self.worktree().ok_or(WorkspaceError::InPlace)?.clone().following_rename(&origin)?;
        let worktree = match worktree {
            _ if worktree.put_away.is_some() => worktree.bring_back(&origin, &folder)?,
            _ if worktree.git().is_none() => worktree.restore(&origin, &folder, &mut drop)?,
            _ => worktree,
        };
        fs::create_dir_all(&worktree.folder)?;
        submodules::fill(&Git::open(&worktree.root)?, origin.root(), &mut drop)?;
        self.update_worktree(|stored| *stored = worktree)?;
        self.copy_in(copy, &mut drop)
    }
}

impl Worktree {
    /// A discarded one comes back as it was, and a merged one starts from the person's last commit. It
    /// keeps its path if it can, since some engines cannot resume a session elsewhere.
    pub(super) fn bring_back(mut self, origin: &Git, folder: &Path) -> Result<Self, WorkspaceError> {
        let (start, leftovers) = match self.put_away.take() {
            Some(PutAway::Discarded { tip, leftovers }) => (tip, leftovers),
            Some(PutAway::Merged) | None => {
                self.base = self.target_tip(origin)?.unwrap_or(self.base);
                (self.taken_in, self.start) = (TakenIn::default(), None);
                (self.is_foreign, self.after) = (false, None);
                self.set_up_files.clear();
                (self.base.clone(), None)
            }
        };
        let own = unused(origin, &self.root, &self.branch)?;
        check_out(origin, &own.path, &["--no-track", "-b", &own.branch], &start)?;
        leftovers.map(|leftovers| leftovers.move_back(&own.path)).transpose()?;
        origin.text(&["update-ref", "-d", &self.discarded_ref(&start)])?;
        let folder = counterpart(origin, folder, &own.path);
        Ok(Self { root: own.path, folder, branch: own.branch, is_set_up: false, ..self })
    }

    pub(super) fn target_tip(&self, origin: &Git) -> Result<Option<String>, GitError> {
        self.target_in(origin)?.map_or_else(|| origin.head_commit(), |target| tip_of(origin, &target))
    }

    /// Another conversation may come to have a branch of the same name.
    fn discarded_ref(&self, tip: &str) -> String {
        format!("{DISCARDED}/{}-{tip:.12}", self.branch.trim_start_matches(super::BRANCHES))
    }
}

impl Leftovers {
    /// They go beside the worktree, which is on the same disk.
    fn move_from(root: &Path, files: &[PathBuf]) -> io::Result<Option<Self>> {
        let numbered = |number| PathBuf::from(format!("{}.leftovers-{number}", root.display()));
        let folder = (1..u32::MAX).map(numbered).find(|folder| !folder.exists()).unwrap_or_default();
        let files = move_all(files, root, &folder)?;
        Ok((!files.is_empty()).then_some(Self { folder, files }))
    }

    fn move_back(self, root: &Path) -> io::Result<()> {
        for file in move_all(&self.files, &self.folder, root)? {
            // This removes only empty folders.
            let mut above = file.ancestors().skip(1);
            above.try_for_each(|folder| fs::remove_dir(self.folder.join(folder))).ok();
        }
        Ok(())
    }
}

/// Returns those that were there to move.
fn move_all(files: &[PathBuf], from: &Path, to: &Path) -> io::Result<Vec<PathBuf>> {
    let is_reached_directly = |path: &Path| path.parent().is_some_and(|folder| real_path(folder) == folder);
    let mut moved = Vec::new();
    for file in files.iter().map(|file| file.components().collect::<PathBuf>()) {
        let (source, target) = (from.join(&file), to.join(&file));
        if source.symlink_metadata().is_ok() && is_reached_directly(&source) && is_reached_directly(&target) {
            target.parent().map(private::create_folder).transpose()?;
            fs::rename(source, target)?;
            moved.push(file);
        }
    }
    Ok(moved)
}

fn kept(error: &WorkspaceError, language: Language) -> CleanUp {
    CleanUp::Kept { reason: error.render(language) }
}
