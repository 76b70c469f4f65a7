//! The machine's Chromium, and the Playwright that drives it.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use super::{Running, skip};
use crate::World;

const NAMES: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];

pub fn chromium() -> Option<PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).collect();
    NAMES
        .iter()
        .flat_map(|name| folders.iter().map(move |folder| folder.join(name)))
        .find(|path| path.is_file())
}

/// The pages' sources, with their tools and their browser tests.
pub fn web_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("web")
}

/// Playwright's command, if the pages' npm packages are installed.
pub fn playwright() -> Option<PathBuf> {
    Some(web_folder().join("node_modules/.bin/playwright")).filter(|path| path.exists())
}

/// Names a folder for the pictures that some specs take.
const SCREENSHOTS: &str = "KINGSENTRY_SCREENSHOTS";

/// Runs the Playwright files of `crates/web/e2e`.
#[derive(Debug)]
pub struct Browser {
    chromium: PathBuf,
    playwright: PathBuf,
    guard: PathBuf,
}

impl Browser {
    /// `guard` is the built `clawsentry`. Without a browser, the running test is skipped.
    pub fn find(guard: impl Into<PathBuf>) -> Option<Self> {
        let found = chromium().zip(playwright());
        if found.is_none() {
            skip("it needs Chromium on PATH and Playwright; `cargo xtask test` installs them");
        }
        found.map(|(chromium, playwright)| Self { chromium, playwright, guard: guard.into() })
    }

    /// The spec may start `turn`, and gives its environment to every program that it starts.
    pub fn run(&self, spec: &str, world: &World, turn: &Command) {
        let environment: BTreeMap<_, _> =
            turn.get_envs().filter_map(|(name, value)| Some((name.to_str()?, value?.to_str()?))).collect();
        let words: Vec<_> =
            [turn.get_program()].into_iter().chain(turn.get_args()).map(OsStr::to_str).collect();
        let setting = json!({
            "chromium": self.chromium,
            "guard": self.guard,
            "project": world.project(),
            "scratch": world.outside(),
            "environment": environment,
            "turn": words,
        });
        let mut playwright = world.command(&self.playwright);
        playwright.args(["test", spec]).current_dir(web_folder());
        playwright.env("KINGSENTRY_SETTING", setting.to_string());
        playwright.envs(env::var_os(SCREENSHOTS).map(|folder| (SCREENSHOTS, folder)));
        Running::start(&mut playwright).finish_within(Duration::from_mins(8)).assert_success();
    }
}
