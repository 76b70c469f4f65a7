//! Builds the pages with Vite, in a copy under `OUT_DIR` so that the source tree is never written to.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

const LOCK_FILE: &str = "package-lock.json";
const SETTINGS: [&str; 5] = [LOCK_FILE, "package.json", ".npmrc", "tsconfig.json", "vite.config.ts"];
const SOURCES: &str = "pages";
const PAGES: &[&str] = if cfg!(feature = "team") { &["guard", "team"] } else { &["guard"] };
const OLDEST_NODE: (u32, u32) = (20, 19);
const NEEDS_NODE: &str = "building the web pages needs Node 20.19 or later, with npm, on PATH";

fn main() {
    for input in SETTINGS.into_iter().chain([SOURCES]) {
        println!("cargo::rerun-if-changed={input}");
    }
    if let Err(error) = build() {
        for line in format!("{error:#}").lines() {
            println!("cargo::error={line}");
        }
    }
}

fn build() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").context("cargo set no OUT_DIR")?);
    // Clippy makes no program, so nothing would ever serve its pages.
    if cfg!(clippy) {
        return PAGES.iter().try_for_each(|page| Ok(fs::write(out.join(page).with_extension("rs"), "&[]")?));
    }
    let workshop = out.join("workshop");
    check_node().context(NEEDS_NODE)?;
    copy_sources(&workshop).context("cannot copy the pages' sources")?;
    install_packages(&workshop).context("cannot install the pages' npm packages")?;
    PAGES.iter().try_for_each(|page| build_page(page, &workshop, &out))
}

fn build_page(page: &str, workshop: &Path, out: &Path) -> Result<()> {
    let built = out.join(page);
    let mut vite = Command::new("node");
    vite.args(["node_modules/vite/bin/vite.js", "build", "--logLevel=warn", "--mode", page]);
    vite.arg("--outDir").arg(&built).env("NODE_ENV", "production").current_dir(workshop);
    run(&mut vite).with_context(|| format!("cannot build the {page}'s page"))?;
    Ok(fs::write(built.with_extension("rs"), table_of(&built)?)?)
}

fn check_node() -> Result<()> {
    let version = run(Command::new("node").arg("--version"))?;
    let mut numbers = version.trim_start_matches('v').split('.').map_while(|part| part.parse().ok());
    ensure!(numbers.next().zip(numbers.next()) >= Some(OLDEST_NODE), "found Node {}", version.trim());
    Ok(())
}

fn copy_sources(workshop: &Path) -> Result<()> {
    if workshop.join(SOURCES).exists() {
        fs::remove_dir_all(workshop.join(SOURCES))?;
    }
    for file in files_in(Path::new(SOURCES))?.into_iter().chain(SETTINGS.map(PathBuf::from)) {
        let copy = workshop.join(&file);
        fs::create_dir_all(copy.parent().unwrap_or(workshop))?;
        // Not `fs::copy`, which would keep a read-only source's mode and fail the next time.
        fs::write(copy, fs::read(file)?)?;
    }
    Ok(())
}

/// Does nothing if this very lock file was installed in full.
fn install_packages(workshop: &Path) -> Result<()> {
    let (lock, receipt) = (fs::read(LOCK_FILE)?, workshop.join("node_modules/installed-lock.json"));
    if fs::read(&receipt).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    run(Command::new("npm").args(["ci", "--omit=dev", "--prefer-offline"]).current_dir(workshop))?;
    Ok(fs::write(receipt, lock)?)
}

/// A Rust expression: a slice with an `Asset` for each file.
fn table_of(built: &Path) -> Result<String> {
    let mut table = String::from("&[\n");
    for file in files_in(built)? {
        let (path, content_type) = (file.strip_prefix(built)?.to_string_lossy(), content_type(&file)?);
        let source = file.to_string_lossy();
        writeln!(
            table,
            "Asset {{ path: {path:?}, content_type: {content_type:?}, body: include_bytes!({source:?}) }},"
        )?;
    }
    Ok(table + "]")
}

fn content_type(file: &Path) -> Result<&'static str> {
    Ok(match file.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => bail!("no content type is known for {}", file.display()),
    })
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}

fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start `{program}`"))?;
    ensure!(output.status.success(), "`{program}` failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
