//! A look at the alerts and the sources from outside. It takes no lock, writes nothing and never reads
//! the config, which holds the token.

use std::io;
use std::path::{Path, PathBuf};

use kingsentry_notify::Pending;

use crate::alert_log::AlertLog;
use crate::files::load;
use crate::ledger::Ledger;
use crate::{Alert, DaemonLock, Files, Severity, Source, StoreError};

const USUAL_PAGE: usize = 50;
const MAX_PAGE: usize = 200;

#[derive(Debug, Clone)]
pub struct Viewer(Files);

#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// A rule's id.
    pub rule: Option<String>,
    pub least: Option<Severity>,
    /// Part of the asset, the title or the detail, in any letter case.
    pub text: Option<String>,
    /// The id of the last alert on the page before.
    pub before: Option<u64>,
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    /// The newest first.
    pub alerts: Vec<Alert>,
    pub has_more: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Overview {
    /// The daemon's process id, if it runs.
    pub daemon: Option<u32>,
    pub sources: Vec<Source>,
    /// The oldest first.
    pub outbox: Vec<Pending>,
}

impl Viewer {
    pub fn of(home: &Path) -> Self {
        Self(Files::from_environment(home))
    }

    pub fn new(files: Files) -> Self {
        Self(files)
    }

    /// Where the alerts last went, unless this process has been told of a place.
    pub fn alert_log(&self) -> Result<PathBuf, StoreError> {
        Ok(match self.0.moved_alert_log {
            Some(_) => self.0.alert_log(),
            None => self.ledger()?.moved_alert_log.unwrap_or_else(|| self.0.alert_log()),
        })
    }

    pub fn alerts(&self, filter: &Filter) -> Result<Page, StoreError> {
        let path = self.alert_log()?;
        let text = filter.text.as_deref().map(|text| text.trim().to_lowercase());
        let fits = |alert: &Alert| {
            let holds = |text: &String| {
                [&alert.asset, &alert.title, &alert.detail].iter().any(|it| it.to_lowercase().contains(text))
            };
            filter.before.is_none_or(|before| alert.id < before)
                && filter.least.is_none_or(|least| alert.severity >= least)
                && filter.rule.as_ref().is_none_or(|rule| alert.rule_id == *rule)
                && text.as_ref().is_none_or(holds)
        };
        let limit = filter.limit.unwrap_or(USUAL_PAGE).min(MAX_PAGE);
        let found = AlertLog(&path).newest_first().filter(|alert| alert.as_ref().map_or(true, fits));
        let mut alerts =
            found.take(limit + 1).collect::<io::Result<Vec<_>>>().map_err(StoreError::at(&path))?;
        let has_more = alerts.len() > limit;
        alerts.truncate(limit);
        Ok(Page { alerts, has_more })
    }

    pub fn overview(&self) -> Result<Overview, StoreError> {
        let Ledger { sources, outbox, .. } = self.ledger()?;
        Ok(Overview { daemon: DaemonLock::holder(&self.0), sources, outbox: outbox.pending() })
    }

    fn ledger(&self) -> Result<Ledger, StoreError> {
        load(&self.0.ledger())
    }
}
