//! Links `clawsentry` statically where the C library allows it.
//!
//! It starts once for each tool call, and loading shared libraries would take longer than judging does.
//! Cargo's own switch for this, `crt-static`, holds for every program in a build and is lost on
//! `cargo install`. The programs that listen stay dynamic, so the system's updates reach them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Each library that Rust asks the linker for, and the archives that can stand in for it.
const LIBRARIES: [(&str, &[&str]); 7] = [
    ("c", &["c", "gcc", "gcc_eh"]),
    ("gcc_s", &["gcc", "gcc_eh"]),
    ("dl", &["dl"]),
    ("m", &["m"]),
    ("pthread", &["pthread"]),
    ("rt", &["rt"]),
    ("util", &["util"]),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_native_glibc =
        variable("TARGET").ends_with("-linux-gnu") && variable("TARGET") == variable("HOST");
    if !is_native_glibc || variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return Ok(());
    }
    let scripts: Option<Vec<_>> =
        LIBRARIES.iter().map(|(library, archives)| Some((library, linker_script(archives)?))).collect();
    let Some(scripts) = scripts else { return Ok(()) };

    // The linker looks in this folder first, and reads a text file there as a script.
    let folder = PathBuf::from(variable("OUT_DIR"));
    for (library, script) in scripts {
        fs::write(folder.join(format!("lib{library}.so")), script)?;
    }
    println!("cargo::rustc-link-arg-bin=clawsentry=-L{}", folder.display());
    println!("cargo::rustc-link-arg-bin=clawsentry=-static");
    // Relocating itself would add a third to its page faults. It lives for a millisecond and never listens.
    println!("cargo::rustc-link-arg-bin=clawsentry=-no-pie");
    Ok(())
}

fn linker_script(archives: &[&str]) -> Option<String> {
    let quoted = archives.iter().map(|archive| Some(format!("\"{}\"", find(&format!("lib{archive}.a"))?)));
    Some(format!("GROUP({})\n", quoted.collect::<Option<Vec<_>>>()?.join(" ")))
}

/// Where the C compiler has `file`. Some systems keep the archives in a package of their own.
fn find(file: &str) -> Option<String> {
    let compiler = env::var_os("RUSTC_LINKER").unwrap_or_else(|| "cc".into());
    let output = Command::new(compiler).arg(format!("-print-file-name={file}")).output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?.trim_end().to_owned();
    Path::new(&path).is_absolute().then_some(path)
}
