//! The machine's Chromium, and the Playwright that drives it.

use std::env;
use std::path::{Path, PathBuf};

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
