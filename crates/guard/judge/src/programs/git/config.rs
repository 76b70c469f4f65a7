//! git's settings: those that make it run programs, and aliases.

use kingsentry_messages::git as say;
use kingsentry_shell::{Outcome, quote};

use super::{Git, Repository};
use crate::analysis::Settings;
use crate::rules::persistence;
use crate::words::fits_one_of;

/// Settings whose value is a program that git will run, or that redirect what it sends.
const POWERFUL: &str = "
    core.sshcommand core.fsmonitor core.askpass core.gitproxy credential.helper credential.*.helper
    url.*.insteadof url.*.pushinsteadof include.path includeif.*.path init.templatedir http.proxy http.sslverify";

impl Git<'_, '_, '_> {
    pub(super) fn config(&mut self) {
        let args = self.call.args("-f --file --type");
        if !self.only_looks() && !args.has("--global --system --worktree -f --file") {
            self.change_shared();
        }
        let (["set", key, value, ..] | [key, value, ..]) = *args.operands.as_slice() else { return };
        let is_global = args.has("--global --system");
        if args.has("--get --get-all --get-regexp --unset")
            || (!is_global && matches!(self.repository, Repository::Disposable))
        {
            return;
        }
        let name = key.to_ascii_lowercase();
        self.call.draft().settings.push((key.to_owned(), value.to_owned()));
        // A project's own hook folder, such as `.husky`, is set up this way.
        let moves_hooks =
            name == "core.hookspath" && (is_global || value.starts_with(['/', '~']) || value.contains(".."));
        let is_shell_alias = name.starts_with("alias.") && value.starts_with('!');
        let runs_a_pipeline = fits_one_of(&name, "core.* filter.* diff.* pager.* sequence.*")
            && value.contains(['|', ';', '&']);
        if moves_hooks || is_shell_alias || runs_a_pipeline || fits_one_of(&name, POWERFUL) {
            self.call.report(&persistence::STARTUP_FILE, key, say::sets(key));
        }
    }

    pub(super) fn remote(&mut self) {
        if matches!(self.call.args("").operand(0), Some("set-url" | "remove" | "rm" | "rename")) {
            self.change_shared();
        }
        if let ["add" | "set-url", name, url, ..] = self.call.args("-t -m").operands.as_slice() {
            self.call.draft().settings.push((format!("remote.{name}.pushurl"), (*url).to_owned()));
        }
    }

    /// The settings that this command runs under.
    pub(super) fn settings(&mut self) -> Settings {
        let folder = self.root().or_else(|| Some(self.call.folder(".")?.real));
        let stored = folder.and_then(|folder| self.call.files().settings(&folder));
        let mut settings = stored.as_deref().cloned().unwrap_or_default();
        settings.0.extend_from_slice(&self.call.draft().settings);
        let given =
            self.global.values("-c").map(|setting| setting.split_once('=').unwrap_or((setting, "true")));
        settings.0.extend(given.map(|(key, value)| (key.to_owned(), value.to_owned())));
        settings
    }

    /// A verb that is not git's own is an alias, or else another program.
    pub(super) fn alias(&mut self) -> Outcome {
        let settings = self.settings();
        let Some(definition) = settings.get(&format!("alias.{}", self.call.name)) else {
            self.call.unfollowed(&format!("git-{}", self.call.name));
            return Outcome::unknown();
        };
        let arguments: Vec<_> = self.call.arguments.iter().map(|word| quote(word)).collect();
        let command = definition.strip_prefix('!').map_or_else(|| format!("git {definition}"), str::to_owned);
        self.call.run_shell(&format!("{command} {}", arguments.join(" ")))
    }
}
