//! The npm packages. Neither has an install script or downloads anything.
//!
//! A platform's package holds the programs and is whole by itself. `kingsentry` is for a registry:
//! npm installs it with the one platform package that fits, whose programs its commands start.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::platform::Platform;
use super::tree::{PROGRAMS, link, write};
use super::{LICENCE, Packing, SUMMARY, VERSION};

const PLATFORMS: [&str; 4] = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"];

/// `npx kingsentry` runs the command of the package's own name.
const COMMANDS: [(&str, &str); 4] = [
    ("kingsentry", "clawsentry"),
    ("clawsentry", "clawsentry"),
    ("clawsentry-harness", "clawsentry-harness"),
    ("king-ai", "king-ai"),
];

pub(super) fn packages(packing: &Packing<'_>) -> Result<[PathBuf; 2]> {
    Ok([for_platform(packing)?, for_registry(packing)?])
}

fn for_platform(packing: &Packing<'_>) -> Result<PathBuf> {
    let (root, (system, processor)) = (packing.workshop.join("npm-platform/package"), packing.platform.npm());
    packing.add_programs(&root.join("bin"), &root)?;
    let commands: Value = PROGRAMS.iter().map(|program| (*program, format!("bin/{program}"))).collect();
    // Yarn would otherwise keep the programs in a zip file.
    let mut members = vec![
        ("os", json!([system])),
        ("cpu", json!([processor])),
        ("bin", commands),
        ("preferUnplugged", json!(true)),
    ];
    if let Platform::Linux(_) = packing.platform {
        members.push(("libc", json!(["glibc"])));
    }
    finish(packing, &root, &format!("kingsentry-{system}-{processor}"), members)
}

fn for_registry(packing: &Packing<'_>) -> Result<PathBuf> {
    let root = packing.workshop.join("npm/package");
    link(&packing.document("LICENSE"), &root.join("LICENSE"))?;
    write(&root.join("launch.js"), include_str!("launch.js"))?;
    for (_, program) in COMMANDS {
        let script = format!("#!/usr/bin/env node\nrequire(\"../launch.js\")(\"{program}\");\n");
        write(&root.join(format!("bin/{program}.js")), script)?;
    }
    let commands = COMMANDS.iter().map(|(name, program)| (*name, format!("bin/{program}.js"))).collect();
    let platforms = PLATFORMS.iter().map(|platform| (format!("kingsentry-{platform}"), VERSION)).collect();
    finish(packing, &root, "kingsentry", vec![("bin", commands), ("optionalDependencies", platforms)])
}

fn finish(packing: &Packing<'_>, root: &Path, name: &str, members: Vec<(&str, Value)>) -> Result<PathBuf> {
    let common = [("name", name), ("version", VERSION), ("description", SUMMARY), ("license", LICENCE)];
    let manifest: Value = common.into_iter().map(|(key, text)| (key, text.into())).chain(members).collect();
    write(&root.join("package.json"), format!("{manifest:#}\n"))?;
    link(&packing.document("README.md"), &root.join("README.md"))?;
    packing.archive(root, &format!("{name}-{VERSION}.tgz"))
}
