//! What a repository's files say that git will run and write. Starting git to ask would slow every call.

use std::path::{Path, PathBuf};

use kingsentry_git::folders;

use crate::machine::{entries, existing, real};

pub(crate) struct Repository {
    root: PathBuf,
    git: PathBuf,
}

impl Repository {
    pub(crate) fn around(directory: &Path) -> Option<Self> {
        let directory = real(directory);
        let root = folders::checkout_around(&directory)?;
        Some(Self { root: root.to_owned(), git: git_folder(root)? })
    }

    /// A file that the repository's configuration includes may name hooks too.
    pub(crate) fn may_have_hooks(&self, home: &Path) -> bool {
        entries(&self.git.join("hooks")).any(|(hook, _)| hook.extension().is_none())
            || ["hookspath", "[include", "worktreeconfig"]
                .iter()
                .any(|key| says(&self.git.join("config"), key))
            || persons_configs(home).iter().any(|file| says(file, "hookspath"))
    }

    /// Whether a setting has git write an upstream where no option asks for one.
    pub(crate) fn sets_upstreams(&self, home: &Path) -> bool {
        says(&self.git.join("config"), "autosetup")
            || persons_configs(home).iter().any(|file| says(file, "autosetup"))
    }

    /// Whether `name` may stand for a remote's branch. One that is not here yet may be about to be fetched.
    pub(crate) fn may_be_remote_branch(&self, name: &str) -> bool {
        let is_packed =
            || says(&self.git.join("packed-refs"), &format!(" refs/heads/{}\n", name.to_ascii_lowercase()));
        !(name.starts_with("HEAD")
            || self.git.join("refs/heads").join(name).is_file()
            || self.root.join(name).exists()
            || is_packed())
    }

    /// The git folders on this machine that a push to `remote` writes. It is a name or a path; `None` is any remote.
    pub(crate) fn local_remotes(&self, remote: Option<&str>, home: &Path) -> Vec<PathBuf> {
        let config = folders::read_text(&self.git.join("config")).unwrap_or_default();
        let (mut urls, mut is_wanted) = (Vec::from_iter(remote), false);
        for line in config.lines().map(str::trim) {
            if line.starts_with('[') {
                let name = line.strip_prefix("[remote \"").and_then(|rest| rest.split('"').next());
                is_wanted = name.is_some() && (remote.is_none() || name == remote);
            } else if let Some((key, url)) = line.split_once('=')
                && is_wanted
                && matches!(key.trim(), "url" | "pushurl")
            {
                urls.push(url.trim().trim_matches('"'));
            }
        }
        let git_folder_at = |url: &str| {
            let path = url.strip_prefix("file://").unwrap_or(url);
            let path = path.strip_prefix("~/").map_or_else(|| self.root.join(path), |rest| home.join(rest));
            let is_git = |folder: &PathBuf| folder.join("HEAD").is_file() && folder.join("objects").is_dir();
            existing(&[path.join(".git"), path].into_iter().find(is_git)?)
        };
        urls.into_iter().filter_map(git_folder_at).filter(|git| *git != self.git).collect()
    }
}

/// The folder that holds the objects of the checkout at `root`.
///
/// A confined command can write anything into a `.git` file, so the folder that the file names
/// counts only if that folder points back.
pub(crate) fn git_folder(root: &Path) -> Option<PathBuf> {
    let marker = root.join(".git");
    let kind = marker.symlink_metadata().ok()?;
    if kind.is_file() {
        folders::of_linked_worktree(root).or_else(|| of_submodule(root))
    } else {
        kind.is_dir().then_some(marker)
    }
}

fn of_submodule(root: &Path) -> Option<PathBuf> {
    let own = folders::own(root)?;
    let config = folders::read_text(&own.join("config"))?;
    let back = config.lines().find_map(|line| line.trim().strip_prefix("worktree = "))?;
    (existing(&own.join(back))? == root).then_some(own)
}

/// Only a hint: a setting in an included file is missed, and the agent is then told how to ask.
pub(crate) fn signs_commits(project: &Path, home: &Path) -> bool {
    let mut files =
        persons_configs(home).into_iter().chain(git_folder(project).map(|git| git.join("config")));
    files.any(|file| says(&file, "gpgsign") || says(&file, "signingkey"))
}

fn persons_configs(home: &Path) -> [PathBuf; 2] {
    [".gitconfig", ".config/git/config"].map(|file| home.join(file))
}

/// `key` is in lower case.
fn says(file: &Path, key: &str) -> bool {
    folders::read_text(file).is_some_and(|text| text.to_ascii_lowercase().contains(key))
}
