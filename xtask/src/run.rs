//! Running other programs, with errors that say which one failed.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub(crate) fn checkout() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// The cargo that started this program, in the checkout.
pub(crate) fn cargo(arguments: &[&str]) -> Command {
    let mut command = as_typed(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(arguments).current_dir(checkout());
    command
}

/// Without what cargo has told this program about itself. Some build scripts watch those variables, and
/// would be built again at every change between `cargo xtask` and plain `cargo`.
pub(crate) fn as_typed(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
            command.env_remove(name);
        }
    }
    command
}

/// Builds the product's programs, and says in which folder they are.
pub(crate) fn build_programs(profile: &str) -> Result<PathBuf> {
    build_programs_with(profile, &[])
}

/// As [`build_programs`], with more `variables` for cargo.
pub(crate) fn build_programs_with(profile: &str, variables: &[(String, OsString)]) -> Result<PathBuf> {
    let mut command =
        cargo(&["build", "--locked", "--package", "kingsentry", "--bins", "--profile", profile]);
    let built = first_program(command.envs(variables.iter().cloned()))?;
    built.parent().map(Path::to_owned).context("a program is in no folder")
}

/// Builds the programs that `arguments` name, and says where the first is.
pub(crate) fn build(arguments: &[&str]) -> Result<PathBuf> {
    first_program(cargo(&["build"]).args(arguments))
}

fn first_program(cargo: &mut Command) -> Result<PathBuf> {
    let first = artifacts(cargo)?.into_iter().next();
    first.map(|built| built.executable).context("cargo named no program that it built")
}

/// A program that cargo has built.
pub(crate) struct Artifact {
    pub(crate) name: String,
    pub(crate) executable: PathBuf,
    pub(crate) source: PathBuf,
    /// The folder of its package.
    pub(crate) package: PathBuf,
    pub(crate) is_test: bool,
}

/// Runs a command of cargo's that builds, and lists the programs that it has made.
pub(crate) fn artifacts(cargo: &mut Command) -> Result<Vec<Artifact>> {
    let messages = cargo.arg("--message-format=json-render-diagnostics").read()?;
    let mut built = Vec::new();
    for line in messages.lines() {
        let message: Value = serde_json::from_str(line)?;
        let text = |pointer| message.pointer(pointer).and_then(Value::as_str);
        let Some(executable) = text("/executable") else { continue };
        let field =
            |pointer| text(pointer).with_context(|| format!("cargo gave no {pointer} for {executable}"));
        built.push(Artifact {
            name: field("/target/name")?.into(),
            executable: executable.into(),
            source: field("/target/src_path")?.into(),
            package: Path::new(field("/manifest_path")?).with_file_name(""),
            is_test: message.pointer("/profile/test") == Some(&Value::Bool(true)),
        });
    }
    Ok(built)
}

pub(crate) trait Run {
    /// Runs the command, which must succeed.
    fn run(&mut self) -> Result<()>;

    /// Runs the command, which must succeed, and returns its standard output.
    fn read(&mut self) -> Result<String>;

    /// Runs the command silently and says whether it succeeded.
    fn works(&mut self) -> bool;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        self.stdout(Stdio::inherit()).read().map(drop)
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output();
        let output = output.with_context(|| format!("cannot start `{}`", self.get_program().display()))?;
        ensure!(output.status.success(), "`{}` failed ({})", command_line(self), output.status);
        Ok(String::from_utf8(output.stdout)?)
    }

    fn works(&mut self) -> bool {
        self.output().is_ok_and(|output| output.status.success())
    }
}

fn command_line(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
