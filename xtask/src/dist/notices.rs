//! The licences of the crates and npm packages in the programs, which a copy of them must carry.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use kingsentry_testkit::real::browser::web_folder;
use serde::Deserialize;

use crate::run::{Run, cargo};
use crate::web;

const C_LIBRARY: &str = "The GNU C Library

`clawsentry` is linked statically with it. It is under the GNU Lesser General Public License, version 2.1
or later; the licence and the source are at https://www.gnu.org/software/libc/. To use another version of
the library, build KingSentry from its source on a system that has that version.";

struct Library {
    name: String,
    licence: Option<String>,
    folder: PathBuf,
}

/// Each text once, under the libraries that have it.
pub(super) fn of_everything_built_in() -> Result<String> {
    let mut users: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for Library { name, licence, folder } in crates()?.into_iter().chain(npm_packages()?) {
        let mut texts = licence_files(&folder).with_context(|| format!("cannot read {name}"))?;
        if texts.is_empty() {
            texts.push(format!("Licence: {}", licence.with_context(|| format!("{name} has no licence"))?));
        }
        for text in texts {
            users.entry(text).or_default().push(name.clone());
        }
    }
    let mut notices = String::from("KingSentry's programs contain these libraries.\n");
    for (text, names) in users {
        write!(notices, "\n{}\n{}\n\n{text}\n", "=".repeat(80), names.join(", "))?;
    }
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        write!(notices, "\n{}\n{C_LIBRARY}\n", "=".repeat(80))?;
    }
    Ok(notices)
}

fn licence_files(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let (entry, starts) = (entry?, ["licen", "copying", "notice"]);
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if starts.iter().any(|start| name.starts_with(start)) && entry.path().is_file() {
            texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).trim().to_owned());
        }
    }
    Ok(texts)
}

fn crates() -> Result<Vec<Library>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    #[derive(Deserialize)]
    struct Package {
        name: String,
        version: String,
        license: Option<String>,
        source: Option<String>,
        manifest_path: PathBuf,
    }
    let linked = cargo(&["tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none"]).read()?;
    let linked: BTreeSet<_> = linked.lines().collect();
    let all = cargo(&["metadata", "--locked", "--format-version=1", "--filter-platform", &super::host()?])
        .read()?;
    let others =
        serde_json::from_str::<Metadata>(&all)?.packages.into_iter().filter(|each| each.source.is_some());
    let libraries = others.map(|package| Library {
        name: format!("{} v{}", package.name, package.version),
        licence: package.license,
        folder: package.manifest_path.with_file_name(""),
    });
    Ok(libraries.filter(|library| linked.contains(library.name.as_str())).collect())
}

fn npm_packages() -> Result<Vec<Library>> {
    #[derive(Deserialize)]
    struct Lock {
        packages: BTreeMap<String, Package>,
    }
    #[derive(Deserialize)]
    struct Package {
        license: Option<String>,
        #[serde(default)]
        dev: bool,
        /// Native parts of the bundler.
        #[serde(default)]
        optional: bool,
    }
    web::install_packages()?;
    let lock: Lock = serde_json::from_slice(&fs::read(web_folder().join("package-lock.json"))?)?;
    let shipped = lock.packages.into_iter().filter(|(_, package)| !package.dev && !package.optional);
    let libraries = shipped.filter_map(|(path, package)| {
        let name = path.rsplit_once("node_modules/")?.1.to_owned();
        Some(Library { name, licence: package.license, folder: web_folder().join(path) })
    });
    Ok(libraries.collect())
}
