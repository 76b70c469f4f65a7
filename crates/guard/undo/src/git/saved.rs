//! A repository as a checkpoint has it, laid out in a scratch folder so that git can read it.

use std::fmt::Write as _;
use std::io::Write as _;
use std::os::unix::ffi::OsStrExt as _;
use std::path::Path;

use kingsentry_files::private;
use kingsentry_git::{Git, split_once};
use tempfile::TempDir;

use super::{Repository, State, is_state_file, state};
use crate::checkpoint::Snapshot;
use crate::content::ObjectId;
use crate::listing::{Listing, Node};
use crate::store::{Generations, object_place};
use crate::{Error, Result, Store};

pub(crate) struct Saved {
    git: Git,
    _scratch: TempDir,
}

impl Saved {
    /// Has the repository's objects, and no refs.
    pub(crate) fn objects(store: &Store, generations: &Generations, repository: &Repository) -> Result<Self> {
        let scratch = store.scratch()?;
        write(&scratch.path().join(".git/HEAD"), b"ref: refs/heads/none\n")?;
        Self::open(scratch, generations, repository, Path::new(""))
    }

    /// The refs, index and stash in `snapshot`. `None` if it has no such repository, or a broken one.
    pub(crate) fn state(
        store: &Store,
        generations: &Generations,
        snapshot: &Snapshot,
        repository: &Repository,
    ) -> Result<Option<State>> {
        let has_it =
            |listing: &&Listing| listing.repositories.iter().any(|listed| listed.own == repository.own);
        let Some(listing) = snapshot.listings().find(has_it) else { return Ok(None) };
        let scratch = store.scratch()?;
        let folders = listing.folders.iter().filter(|folder| folder.path.starts_with(&repository.common));
        for (folder, entry) in
            folders.flat_map(|folder| folder.entries.iter().map(move |entry| (folder, entry)))
        {
            let path = folder.path.join(&entry.name);
            if !is_state_file(repository, &path) && path != repository.own.join("commondir") {
                continue;
            }
            let copy =
                scratch.path().join(".git").join(path.strip_prefix(&repository.common).unwrap_or(&path));
            match entry.node {
                Node::File { content, .. } => write(&copy, &generations.get(content)?)?,
                Node::Skipped { .. } => return Ok(None),
                _ => {}
            }
        }
        let own = repository.own.strip_prefix(&repository.common).or(Err(Error::Damaged))?;
        Ok(state::read(&Self::open(scratch, generations, repository, own)?.git, repository).ok())
    }

    /// The bytes of each blob, or `None` where git lacks it.
    pub(crate) fn blobs(&self, ids: &[ObjectId]) -> Result<Vec<Option<Vec<u8>>>> {
        let input = ids.iter().fold(String::new(), |mut input, id| {
            let _ = writeln!(input, "{id}");
            input
        });
        let output = self.git.run(&["cat-file", "--batch=%(objectsize)"], input.as_bytes())?;
        let (mut rest, mut blobs) = (output.as_slice(), Vec::new());
        while let Some((header, after)) = split_once(rest, b'\n') {
            let size = str::from_utf8(header).ok().and_then(|size| size.parse::<usize>().ok());
            blobs.push(size.and_then(|size| after.get(..size)).map(<[u8]>::to_vec));
            rest = after.get(size.map_or(0, |size| size + 1)..).unwrap_or_default();
        }
        Ok(blobs)
    }

    /// The settings are ours, since those of the repository may name programs or other folders.
    fn open(
        scratch: TempDir,
        generations: &Generations,
        repository: &Repository,
        own: &Path,
    ) -> Result<Self> {
        let common = scratch.path().join(".git");
        let mut config = "[core]\nrepositoryformatversion = 1\n[extensions]\n".to_owned();
        if repository.is_sha256 {
            config += "objectformat = sha256\n";
        }
        if common.join("reftable").exists() {
            config += "refstorage = reftable\n";
        }
        write(&common.join("config"), config.as_bytes())?;
        private::create_folder(&common.join("refs"))?;

        let live = repository.common.join("objects");
        let sources =
            generations.places(object_place(&live)).chain([live]).chain(repository.alternates.clone());
        let lines =
            sources.filter(|folder| folder.is_dir()).map(|it| [it.as_os_str().as_bytes(), b"\n"].concat());
        write(&common.join("objects/info/alternates"), &lines.flatten().collect::<Vec<_>>())?;
        let git = Git::open(scratch.path())?.with("GIT_DIR", common.join(own));
        Ok(Self { git, _scratch: scratch })
    }
}

fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    Ok(private::create_new(file)?.write_all(bytes)?)
}
