//! The ledger and the scratchpad, which any number of processes may change, one at a time.

use std::cell::RefCell;
use std::fs::File;
use std::path::Path;

use jiff::Timestamp;
use kingsentry_files::json::Version;
use kingsentry_files::{json, lock, replace};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::alert_log::AlertLog;
use crate::files::load;
use crate::ledger::Ledger;
use crate::market::Market;
use crate::{Files, Source, StoreError};

/// What can be found out again.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Scratchpad {
    format: Version,
    pub(crate) market: Market,
    /// What is written for others to read, and what the original tool has left.
    #[serde(flatten)]
    pub(crate) notes: Map<String, Value>,
}

#[derive(Debug)]
pub(crate) struct Store {
    pub(crate) files: Files,
    /// A dry run changes these copies, and no file.
    copies: Option<RefCell<(Ledger, Scratchpad)>>,
}

impl Store {
    pub(crate) fn open(files: Files, is_dry: bool) -> Result<Self, StoreError> {
        let store = Self { files, copies: None };
        let copies = RefCell::new((store.ledger()?, store.scratchpad()));
        Ok(Self { copies: is_dry.then_some(copies), ..store })
    }

    pub(crate) fn ledger(&self) -> Result<Ledger, StoreError> {
        match &self.copies {
            Some(copies) => Ok(copies.borrow().0.clone()),
            None => load(&self.files.ledger()),
        }
    }

    /// Takes effect whole or not at all.
    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> Result<T, StoreError> {
        if let Some(copies) = &self.copies {
            let ledger = &mut copies.borrow_mut().0;
            ledger.unlogged.clear();
            return Ok(change(ledger));
        }
        let _lock = self.lock()?;
        let before = self.ledger()?;
        let mut ledger = before.clone();
        let outcome = change(&mut ledger);
        if ledger != before {
            json::save(&self.files.ledger(), &ledger)?;
        }
        Ok(outcome)
    }

    /// Moves raised alerts from the ledger into the log. If the log fails they stay, and its health says so.
    pub(crate) fn write_log(&self, now: Timestamp) -> Result<(), StoreError> {
        if self.copies.is_some() {
            return Ok(());
        }
        let path = self.files.alert_log();
        self.change(|ledger| {
            if ledger.unlogged.is_empty() {
                return;
            }
            match AlertLog(&path).append(&ledger.unlogged).map_err(StoreError::at(&path)) {
                Ok(()) => {
                    ledger.unlogged.clear();
                    ledger.moved_alert_log.clone_from(&self.files.moved_alert_log);
                    ledger.sources.retain(|source| source.id != Source::LOG);
                }
                Err(error) => {
                    if ledger.note_health(Source::LOG, Some(error.to_string()), now) {
                        tracing::warn!("alerts wait in the ledger for their log: {error}");
                    }
                }
            }
        })
    }

    pub(crate) fn scratchpad(&self) -> Scratchpad {
        match &self.copies {
            Some(copies) => copies.borrow().1.clone(),
            None => load(&self.files.scratchpad()).unwrap_or_default(),
        }
    }

    pub(crate) fn jot(&self, change: impl FnOnce(&mut Scratchpad)) -> Result<(), StoreError> {
        if let Some(copies) = &self.copies {
            change(&mut copies.borrow_mut().1);
            return Ok(());
        }
        let _lock = self.lock()?;
        let mut scratchpad = self.scratchpad();
        change(&mut scratchpad);
        json::save(&self.files.scratchpad(), &scratchpad)
    }

    /// Leaves `text` in `trade/`, for a person or a status bar. Nothing depends on it.
    pub(crate) fn display(&self, name: impl AsRef<Path>, text: &str) {
        let path = self.files.folder.join(name);
        if self.copies.is_none()
            && let Err(error) = replace::durably(&path, format!("{text}\n").as_bytes())
        {
            tracing::warn!("{}", StoreError::at(&path)(error));
        }
    }

    fn lock(&self) -> Result<File, StoreError> {
        let path = self.files.state("ledger.lock");
        lock::acquire(&path).map_err(StoreError::at(&path))
    }
}
