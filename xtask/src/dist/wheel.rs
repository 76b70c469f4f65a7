//! The wheel, for `uv tool install` and `pipx`. It holds no Python: its scripts are the programs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::tree::{open_to_all, write};
use super::{LICENCE, Packing, SUMMARY, VERSION};
use crate::run::Run;

/// Zips the current folder, and adds the list of its files' digests that a wheel must have.
const ZIP: &str = r#"
import base64, hashlib, pathlib, sys, zipfile
wheel, level, record = sys.argv[1:]
lines = []
with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, compresslevel=int(level)) as archive:
    for file in sorted(filter(pathlib.Path.is_file, pathlib.Path().rglob("*"))):
        digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).decode().rstrip("=")
        lines.append(f"{file},sha256={digest},{file.stat().st_size}\n")
        archive.write(file)
    pathlib.Path(record).write_text("".join(lines) + f"{record},,\n")
    archive.write(record)
"#;

pub(super) fn package(packing: &Packing<'_>) -> Result<PathBuf> {
    let (root, name) = (packing.workshop.join("wheel"), format!("kingsentry-{VERSION}"));
    let (about, tag) =
        (root.join(format!("{name}.dist-info")), format!("py3-none-{}", packing.platform.wheel_tag()));
    packing.add_programs(&root.join(format!("{name}.data/scripts")), &about.join("licenses"))?;
    let readme = fs::read_to_string(packing.document("README.md"))?;
    let metadata = format!(
        "Metadata-Version: 2.4
Name: kingsentry
Version: {VERSION}
Summary: {SUMMARY}
License-Expression: {LICENCE}
License-File: LICENSE
License-File: THIRD-PARTY.txt
Description-Content-Type: text/markdown

{readme}"
    );
    write(&about.join("METADATA"), metadata)?;
    write(
        &about.join("WHEEL"),
        format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: {tag}\n"),
    )?;
    open_to_all(&root)?;

    let wheel = packing.out.join(format!("{name}-{tag}.whl"));
    let mut python = Command::new("python3");
    python.args(["-c", ZIP]).arg(&wheel).arg((packing.gzip as u8).to_string());
    python.arg(format!("{name}.dist-info/RECORD")).current_dir(root).run()?;
    Ok(wheel)
}
