//! One skill, read whole into memory, so that every copy of it is the same.

use std::fs::{self, File};
use std::io::{self, Read as _, Write as _};
use std::os::unix::fs::{OpenOptionsExt as _, PermissionsExt as _};
use std::path::{Path, PathBuf};

use kingsentry_files::private;
use kingsentry_messages::computer as say;
use sha2::{Digest as _, Sha256};

use super::document::{self, DOCUMENT, Document, MAX_NAME_CHARACTERS};
use super::{entries, name_of};

pub(super) const MAX_BYTES: u64 = 25 << 20;
const MAX_ENTRIES: usize = 2000;
const MAX_DEPTH: usize = 16;
/// In each installed skill. It is no part of the skill.
pub(super) const RECEIPT: &str = ".king-ai-skill.json";
const OWNER_MAY_RUN: u32 = 0o100;

#[derive(Debug, thiserror::Error)]
pub(super) enum SkillError {
    #[error("{}", say::skill_too_large(MAX_BYTES >> 20))]
    TooLarge,
    #[error("{}", say::too_many_entries(MAX_ENTRIES))]
    TooMany,
    #[error("{}", say::too_deep(MAX_DEPTH))]
    TooDeep,
    #[error("{}", say::document_elsewhere(DOCUMENT))]
    NoDocument,
    #[error("{}", say::document_not_text(DOCUMENT))]
    NotText,
    #[error("{}", say::name_too_long(MAX_NAME_CHARACTERS))]
    LongName,
    #[error("{}", say::cannot_read(.path.display(), source))]
    Read { path: PathBuf, source: io::Error },
}

#[derive(Debug)]
pub(super) struct Skill {
    /// Its folder's.
    pub(super) name: String,
    /// The name in its front matter, by which engines offer it.
    pub(super) declared_name: String,
    pub(super) description: String,
    pub(super) source: PathBuf,
    pub(super) is_learned: bool,
    pub(super) files: Vec<SkillFile>,
    /// Of the files' paths, executable bits and contents.
    pub(super) sha256: String,
    /// Links that lead out of it or nowhere, and whatever is neither file nor folder.
    pub(super) left_out: Vec<PathBuf>,
}

#[derive(Debug)]
pub(super) struct SkillFile {
    pub(super) path: PathBuf,
    pub(super) is_executable: bool,
    pub(super) bytes: Vec<u8>,
    pub(super) sha256: String,
}

impl Skill {
    pub(super) fn read(folder: &Path) -> Result<Self, SkillError> {
        let name = name_of(folder);
        let source = folder.canonicalize().map_err(unreadable(folder))?;
        let mut reader =
            Reader { root: &source, files: Vec::new(), left_out: Vec::new(), entries: 0, bytes: 0 };
        reader.read_folder(&source, Path::new(""))?;
        let Reader { mut files, left_out, .. } = reader;

        let found = document::find(&source).map(|path| name_of(&path)).unwrap_or_default();
        let file =
            files.iter_mut().find(|file| file.path == Path::new(&found)).ok_or(SkillError::NoDocument)?;
        let text = str::from_utf8(&file.bytes).map_err(|_| SkillError::NotText)?;
        let document = Document::parse(text);
        let declared_name = document.name().unwrap_or_else(|| name.clone());
        if declared_name.chars().count() > MAX_NAME_CHARACTERS {
            return Err(SkillError::LongName);
        }
        let description = document.description();
        *file = SkillFile::new(DOCUMENT.into(), false, document.completed(&name).into());

        let mut hash = Sha256::new();
        for file in &files {
            hash.update(file.path.as_os_str().as_encoded_bytes());
            hash.update([0, file.is_executable.into()]);
            hash.update(&file.sha256);
        }
        Ok(Self {
            name,
            declared_name,
            description,
            source,
            is_learned: false,
            files,
            sha256: format!("{:x}", hash.finalize()),
            left_out,
        })
    }

    pub(super) fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes.len() as u64).sum()
    }

    /// `folder` must be new, so that no link is in the way.
    pub(super) fn copy_to(&self, folder: &Path) -> io::Result<()> {
        self.files.iter().try_for_each(|file| {
            let path = folder.join(&file.path);
            private::create_folder(path.parent().unwrap_or(folder))?;
            let mode = if file.is_executable { 0o700 } else { 0o600 };
            File::options().write(true).create_new(true).mode(mode).open(path)?.write_all(&file.bytes)
        })
    }

    /// Further files, such as those that the skill's own scripts leave, do not count.
    pub(super) fn is_intact_in(&self, folder: &Path) -> bool {
        self.files.iter().all(|file| {
            let path = folder.join(&file.path);
            let looks_alike = path.symlink_metadata().is_ok_and(|copy| {
                copy.is_file()
                    && copy.len() == file.bytes.len() as u64
                    && is_executable(&copy) == file.is_executable
            });
            looks_alike && fs::read(path).is_ok_and(|bytes| bytes == file.bytes)
        })
    }
}

impl SkillFile {
    fn new(path: PathBuf, is_executable: bool, bytes: Vec<u8>) -> Self {
        Self { path, is_executable, sha256: format!("{:x}", Sha256::digest(&bytes)), bytes }
    }
}

struct Reader<'a> {
    root: &'a Path,
    files: Vec<SkillFile>,
    left_out: Vec<PathBuf>,
    entries: usize,
    bytes: u64,
}

impl Reader<'_> {
    /// `folder` is where it really is, and `relative` where the skill shows it.
    fn read_folder(&mut self, folder: &Path, relative: &Path) -> Result<(), SkillError> {
        if relative.iter().count() > MAX_DEPTH {
            return Err(SkillError::TooDeep);
        }
        for entry in entries(folder).map_err(unreadable(folder))? {
            let Some(name) = entry.file_name().filter(|name| *name != ".git" && *name != RECEIPT) else {
                continue;
            };
            self.entries += 1;
            if self.entries > MAX_ENTRIES {
                return Err(SkillError::TooMany);
            }
            // A link to a folder above itself would never end.
            let real = entry.canonicalize().ok();
            match real.filter(|real| real.starts_with(self.root) && !folder.starts_with(real)) {
                Some(real) if real.is_dir() => self.read_folder(&real, &relative.join(name))?,
                Some(real) if real.is_file() => self.read_file(&real, relative.join(name))?,
                _ => self.left_out.push(relative.join(name)),
            }
        }
        Ok(())
    }

    fn read_file(&mut self, real: &Path, relative: PathBuf) -> Result<(), SkillError> {
        let file = File::open(real).map_err(unreadable(real))?;
        let is_executable = is_executable(&file.metadata().map_err(unreadable(real))?);
        let mut bytes = Vec::new();
        file.take(MAX_BYTES - self.bytes + 1).read_to_end(&mut bytes).map_err(unreadable(real))?;
        self.bytes += bytes.len() as u64;
        if self.bytes > MAX_BYTES {
            return Err(SkillError::TooLarge);
        }
        self.files.push(SkillFile::new(relative, is_executable, bytes));
        Ok(())
    }
}

fn is_executable(file: &fs::Metadata) -> bool {
    file.permissions().mode() & OWNER_MAY_RUN != 0
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> SkillError {
    move |source| SkillError::Read { path: path.to_owned(), source }
}
