//! All that undoes set-up for one settings folder.

use std::io::Write;
use std::path::Path;

use anyhow::Context as _;
use kingsentry_hosts::{Change, Config, Host, Route};
use kingsentry_messages::setup as say;
use kingsentry_pipeline::Home;

use super::changes::changed_files;
use super::sandbox;
use crate::output::tell;

pub(super) struct Removal {
    /// With those that leave their files as they are.
    pub(super) changes: Vec<Change>,
    route: Option<Route>,
}

impl Removal {
    pub(super) fn of(host: Host, folder: &Path, home: &Home) -> anyhow::Result<Self> {
        let mut changes =
            Config::read(host, folder).and_then(|config| config.uninstall()).with_context(say::left_alone)?;
        // The CLI's usual settings may still need the launcher.
        let route = Route::of(host, home.state()).filter(|_| !sandbox::is_needed_beside(host, folder, home));
        changes.extend(route.iter().flat_map(|_| sandbox::without_alias(host, home)));
        Ok(Self { changes, route })
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| !change.is_empty())
    }

    pub(super) fn apply(&self, out: &mut impl Write, home: &Home) -> anyhow::Result<()> {
        if let Some(files) = changed_files(&self.changes) {
            Change::apply_all(&self.changes).with_context(say::left_alone)?;
            tell(out, say::removed(&files))?;
        }
        let removed = self.route.iter().try_for_each(|route| home.remove_route(route));
        removed.context(say::cannot_remove_launcher())
    }
}
