//! Where everything is kept.

use std::env;
use std::path::{self, Path, PathBuf};

pub use kingsentry_files::json::Error as StoreError;
use kingsentry_files::{json, private};
use serde::de::DeserializeOwned;

pub const CONFIG_VARIABLE: &str = "KING_AI_TRADE_CONFIG";
pub const ALERT_LOG_VARIABLE: &str = "KING_AI_ALERT_LOG";

#[derive(Debug, Clone)]
pub struct Files {
    pub config: PathBuf,
    /// `trade/` in the home.
    pub folder: PathBuf,
    /// Set if the alert log is not in its usual place.
    pub moved_alert_log: Option<PathBuf>,
}

impl Files {
    pub fn in_home(home: &Path) -> Self {
        Self { config: home.join("trade_config.json"), folder: home.join("trade"), moved_alert_log: None }
    }

    /// As [`Files::in_home`], but for what a variable has moved. Touches no file.
    pub fn from_environment(home: &Path) -> Self {
        let moved = |name| {
            let path = expand(&variable(name)?);
            Some(path::absolute(&path).unwrap_or(path))
        };
        let usual = Self::in_home(home);
        let config = moved(CONFIG_VARIABLE).unwrap_or(usual.config);
        Self { config, moved_alert_log: moved(ALERT_LOG_VARIABLE), ..usual }
    }

    pub fn alert_log(&self) -> PathBuf {
        self.moved_alert_log.clone().unwrap_or_else(|| self.folder.join("alerts/alert_log.jsonl"))
    }

    pub fn logs(&self) -> PathBuf {
        self.folder.join("logs")
    }

    pub fn create_logs(&self) -> Result<PathBuf, StoreError> {
        let folder = self.logs();
        private::secure_folder(&folder).map_err(StoreError::at(&folder))?;
        Ok(folder)
    }

    pub(crate) fn state(&self, name: &str) -> PathBuf {
        self.folder.join("state").join(name)
    }

    pub(crate) fn ledger(&self) -> PathBuf {
        self.state("ledger.json")
    }

    pub(crate) fn scratchpad(&self) -> PathBuf {
        self.folder.join("scratchpad.json")
    }
}

/// The default if there is no such file.
pub(crate) fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T, StoreError> {
    json::load(path).map(Option::unwrap_or_default)
}

/// A blank value counts as none.
pub(crate) fn variable(name: &str) -> Option<String> {
    Some(env::var(name).ok()?.trim().to_owned()).filter(|text| !text.is_empty())
}

/// Fills in a leading `~`, as a shell would have.
pub(crate) fn expand(text: &str) -> PathBuf {
    let in_home = text.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| text.into())
}
