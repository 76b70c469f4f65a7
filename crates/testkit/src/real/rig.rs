//! One real CLI, its scripted model and a throw-away home, set up for one test.

use std::ffi::OsStr;
use std::process::Command;
use std::{env, thread};

use super::process::PATIENCE;
use super::{ClaudeCode, Cli, Finished, Model, Running, Terminal, isolation};
use crate::World;

/// Whether a CLI that is not installed fails the tests, as it must in CI.
pub fn skips_are_failures() -> bool {
    env::var("CI").is_ok_and(|value| value == "true")
}

/// Runs `scenario` with a [`Rig`] for `cli`, or says loudly that it cannot. See [`isolated`].
pub fn with_cli(cli: &'static dyn Cli, scenario: impl FnOnce(&Rig)) {
    with_clis(cli, &[], scenario);
}

/// Like [`with_cli`], with `others` set up beside `cli` on the same model.
pub fn with_clis(cli: &'static dyn Cli, others: &[&'static dyn Cli], scenario: impl FnOnce(&Rig)) {
    let mut packages = others.iter().chain([&cli]).map(|cli| cli.package());
    if let Some(package) = packages.find(|package| !package.is_installed()) {
        return skip(&format!("{package} is not installed; `cargo xtask test` installs it"));
    }
    isolated(|| scenario(&Rig::beside(cli, others)));
}

/// Says loudly that the running test lacks something, or fails it if [`skips_are_failures`].
pub fn skip(cause: &str) {
    assert!(!skips_are_failures(), "{cause}");
    isolation::announce(&format!("SKIPPED {}: {cause}", thread::current().name().unwrap_or_default()));
}

/// This must be all that the test does: the test is started again in [`isolation`], and only
/// there does the scenario run.
pub fn isolated(scenario: impl FnOnce()) {
    if isolation::is_inside() {
        return scenario();
    }
    let thread = thread::current();
    let test = thread.name().expect("the harness names a test's thread after the test");
    let mut again = isolation::this_program();
    again.args([test, "--exact", "--include-ignored"]);
    let finished = Running::start(&mut again).finish_within(5 * PATIENCE);
    finished.assert_success();
    assert!(finished.stdout.contains(" 1 passed;"), "there is no test called {test}: {finished}");
}

pub struct Rig {
    pub cli: &'static dyn Cli,
    pub model: Model,
    pub world: World,
    all: Vec<&'static dyn Cli>,
}

impl Rig {
    /// For a benchmark, which sees to [`isolation`] itself. A test uses [`with_cli`].
    pub fn new(cli: &'static dyn Cli) -> Self {
        Self::beside(cli, &[])
    }

    fn beside(cli: &'static dyn Cli, others: &[&'static dyn Cli]) -> Self {
        let all = [&[cli], others].concat();
        let (model, world) = (Model::start(), World::new());
        // The home comes with a hook for Claude Code, which Grok would run too.
        world.write(ClaudeCode.settings_file(), "{}");
        for cli in &all {
            world.write(cli.settings_file(), cli.settings(&model.url()));
        }
        Self { cli, model, world, all }
    }

    /// `program` in the project, with the rig's CLIs as the only ones on its `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.world.command(program);
        for cli in &self.all {
            cli.package().put_on_path(&mut command);
            cli.set_environment(&mut command, &self.model.url());
        }
        command
    }

    /// The CLI, with no arguments yet.
    pub fn cli_command(&self) -> Command {
        self.command(self.cli.package().executable())
    }

    /// One headless turn in a new session.
    #[track_caller]
    pub fn prompt(&self, prompt: &str) -> Finished {
        self.turn(prompt, None)
    }

    /// One more headless turn in the session of an `earlier` one.
    #[track_caller]
    pub fn prompt_after(&self, earlier: &Finished, prompt: &str) -> Finished {
        self.turn(prompt, Some(earlier))
    }

    /// Starts a headless turn with a command that came from [`Rig::cli_command`].
    #[track_caller]
    pub fn start(&self, mut command: Command, prompt: &str, earlier: Option<&Finished>) -> Running {
        command.args(self.cli.subcommand());
        if let Some(earlier) = earlier {
            command
                .args(self.cli.resume(earlier).unwrap_or_else(|| panic!("no session to resume: {earlier}")));
        }
        Running::start(command.args(self.cli.headless(prompt)))
    }

    /// The CLI's interactive UI.
    pub fn interactive(&self) -> Terminal {
        self.interactive_with(&[])
    }

    pub fn interactive_with(&self, arguments: &[&str]) -> Terminal {
        Terminal::start(self.cli_command().args(arguments))
    }

    #[track_caller]
    fn turn(&self, prompt: &str, earlier: Option<&Finished>) -> Finished {
        let finished = self.start(self.cli_command(), prompt, earlier).finish();
        assert!(finished.status.is_some(), "{finished}");
        finished
    }
}
