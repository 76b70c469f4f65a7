//! Copies of the sets of skills that turns have had, each named after its content.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use kingsentry_files::private;
use kingsentry_protocol::{ActiveSkill, SkillSnapshot};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
use tracing::warn;

use super::skill::Skill;
use super::{discard, entries, name_of};
use crate::stored;

const MANIFEST: &str = "manifest.json";
/// In a folder of their own, so that no skill's name can take the manifest's.
const COPIES: &str = "skills";
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
pub(super) const MAX_KEPT: usize = 100;

/// Enough of a manifest to know it for one of ours.
#[derive(Deserialize)]
struct Heading {
    id: String,
    sha256: String,
}

pub(super) struct Snapshots {
    folder: PathBuf,
}

impl Snapshots {
    pub(super) fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The snapshot of `skills`, which is made only if there is no intact one yet.
    pub(super) fn record(&self, skills: &[Skill]) -> io::Result<SkillSnapshot> {
        let sha256 = hash_of(skills);
        let id = id_of(&sha256);
        let root = self.folder.join(&id);
        let is_intact = || {
            last_use(&root).is_some()
                && skills.iter().all(|skill| skill.is_intact_in(&root.join(COPIES).join(&skill.name)))
        };
        // Another agent's turn may make the same one at the same moment.
        if !is_intact()
            && let Err(error) = self.write(&root, &sha256, skills)
            && !is_intact()
        {
            return Err(io::Error::new(error.kind(), format!("{}: {error}", root.display())));
        }
        File::open(root.join(MANIFEST))?.set_modified(SystemTime::now())?;
        if let Err(error) = self.prune(&root) {
            warn!("old skill snapshots in {} could not be removed: {error}", self.folder.display());
        }
        let skills = skills.iter().map(|skill| ActiveSkill {
            name: skill.name.clone(),
            sha256: skill.sha256.clone(),
            is_learned: skill.is_learned,
        });
        Ok(SkillSnapshot { id, path: root.to_string_lossy().into_owned(), skills: skills.collect() })
    }

    fn write(&self, root: &Path, sha256: &str, skills: &[Skill]) -> io::Result<()> {
        private::create_folder(&self.folder)?;
        let is_damaged = root.symlink_metadata().is_ok();
        let draft = tempfile::tempdir_in(&self.folder)?;
        for skill in skills {
            skill.copy_to(&draft.path().join(COPIES).join(&skill.name))?;
        }
        stored::save(&draft.path().join(MANIFEST), &manifest(root, sha256, skills))
            .map_err(io::Error::other)?;
        if is_damaged {
            // What was done to it is evidence, so it is kept.
            let aside = root.with_extension(format!("altered-{}", Timestamp::now().as_millisecond()));
            fs::rename(root, &aside)?;
            warn!("a skill snapshot had been altered, and is now in {}", aside.display());
        }
        fs::rename(draft.path(), root)
    }

    fn prune(&self, current: &Path) -> io::Result<()> {
        let others = entries(&self.folder)?.into_iter().filter(|root| root != current);
        let mut others: Vec<_> = others.filter_map(|root| Some((Reverse(last_use(&root)?), root))).collect();
        others.sort();
        for (rank, (Reverse(used), root)) in others.into_iter().enumerate() {
            if rank + 1 >= MAX_KEPT || used.elapsed().is_ok_and(|unused| unused > KEPT_FOR) {
                discard(&root, &self.folder)?;
            }
        }
        Ok(())
    }
}

/// `None` for anything but a snapshot that this program made, under the name that it gave it.
fn last_use(root: &Path) -> Option<SystemTime> {
    let manifest = root.join(MANIFEST);
    let Heading { id, sha256 } = stored::load(&manifest).ok()??;
    let is_ours = id == name_of(root) && id == id_of(&sha256) && !root.is_symlink();
    manifest.metadata().ok()?.modified().ok().filter(|_| is_ours)
}

fn id_of(sha256: &str) -> String {
    format!("skills-{sha256:.16}")
}

pub(super) fn hash_of(skills: &[Skill]) -> String {
    let mut hash = Sha256::new();
    for skill in skills {
        for part in
            [skill.name.as_bytes(), skill.source.as_os_str().as_encoded_bytes(), skill.sha256.as_bytes()]
        {
            hash.update(part);
            hash.update([0]);
        }
    }
    format!("{:x}", hash.finalize())
}

fn manifest(root: &Path, sha256: &str, skills: &[Skill]) -> Value {
    let entry = |skill: &Skill| {
        let files = skill.files.iter().map(|file| {
            json!({
                "path": file.path.to_string_lossy(),
                "bytes": file.bytes.len(),
                "executable": file.is_executable,
                "sha256": file.sha256,
            })
        });
        json!({
            "name": skill.name,
            "learned": skill.is_learned,
            "sourceDir": skill.source.to_string_lossy(),
            "snapshotDir": root.join(COPIES).join(&skill.name).to_string_lossy(),
            "sha256": skill.sha256,
            "files": files.collect::<Value>(),
        })
    };
    json!({
        "id": name_of(root),
        "sha256": sha256,
        "createdAt": Timestamp::now(),
        "root": root.to_string_lossy(),
        "manifestPath": root.join(MANIFEST).to_string_lossy(),
        "skills": skills.iter().map(entry).collect::<Value>(),
    })
}
