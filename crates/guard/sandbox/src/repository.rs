//! What a repository's files say that git will run and write. Starting git to ask would slow every call.

use std::path::{Path, PathBuf};

use crate::layout::{git_folder, small_file};
use crate::machine::{entries, existing, real};

pub(crate) struct Repository {
    root: PathBuf,
    git: PathBuf,
}

impl Repository {
    pub(crate) fn around(directory: &Path) -> Option<Self> {
        let directory = real(directory);
        let root = directory.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Self { root: root.to_owned(), git: git_folder(&root.join(".git"))? })
    }

    /// A file that the repository's configuration includes may name hooks too.
    pub(crate) fn may_have_hooks(&self, home: &Path) -> bool {
        entries(&self.git.join("hooks")).any(|(hook, _)| hook.extension().is_none())
            || ["hookspath", "[include", "worktreeconfig"]
                .iter()
                .any(|key| says(&self.git.join("config"), key))
            || [".gitconfig", ".config/git/config"].iter().any(|file| says(&home.join(file), "hookspath"))
    }

    /// Whether a setting has git write an upstream where no option asks for one.
    pub(crate) fn sets_upstreams(&self, home: &Path) -> bool {
        [self.git.join("config"), home.join(".gitconfig"), home.join(".config/git/config")]
            .iter()
            .any(|file| says(file, "autosetup"))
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
        let config = small_file(&self.git.join("config")).unwrap_or_default();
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

/// `key` is in lower case.
fn says(file: &Path, key: &str) -> bool {
    small_file(file).is_some_and(|text| text.to_ascii_lowercase().contains(key))
}
