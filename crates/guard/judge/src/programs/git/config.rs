//! git's settings: those that make it run programs, and aliases.

use kingsentry_shell::{Outcome, quote};

use super::{Git, Repository};
use crate::analysis::Target;
use crate::programs::Args;
use crate::rules::persistence;
use crate::words::fits_one_of;

/// Settings whose value is a program that git will run, or that redirect what it sends.
const POWERFUL: &str = "
    core.sshcommand core.fsmonitor core.askpass core.gitproxy credential.helper credential.*.helper
    url.*.insteadof url.*.pushinsteadof include.path includeif.*.path init.templatedir http.proxy http.sslverify";

impl Git<'_, '_, '_> {
    pub(super) fn config(&mut self) {
        let args = self.call.args("-f --file --type");
        let (["set", key, value, ..] | [key, value, ..]) = *args.operands.as_slice() else { return };
        let is_global = args.has("--global --system");
        if args.has("--get --get-all --get-regexp --unset")
            || (!is_global && matches!(self.repository, Repository::Disposable))
        {
            return;
        }
        let name = key.to_ascii_lowercase();
        // A project's own hook folder, such as `.husky`, is set up this way.
        let moves_hooks =
            name == "core.hookspath" && (is_global || value.starts_with(['/', '~']) || value.contains(".."));
        let is_shell_alias = name.starts_with("alias.") && value.starts_with('!');
        let runs_a_pipeline = fits_one_of(&name, "core.* filter.* diff.* pager.* sequence.*")
            && value.contains(['|', ';', '&']);
        if moves_hooks || is_shell_alias || runs_a_pipeline || fits_one_of(&name, POWERFUL) {
            self.call.report(
                &persistence::STARTUP_FILE,
                key,
                &format!("sets {key}, which git obeys from now on"),
            );
        }
    }

    /// A verb that is not modelled may be an alias for one that is.
    pub(super) fn alias(&mut self, global: &Args<'_>) -> Outcome {
        let verb = self.call.name;
        let given = global.values("-c").filter_map(|setting| setting.strip_prefix("alias.")?.split_once('='));
        let mut definition = given.filter(|(name, _)| *name == verb).last().map(|(_, text)| text.to_owned());
        let home = &self.call.analysis.home;
        let files = self
            .root()
            .map(|root| root.join(".git/config"))
            .into_iter()
            .chain([home.join(".gitconfig"), home.join(".config/git/config")]);
        for file in files {
            definition =
                definition.or_else(|| defined_alias(&self.call.analysis.peek(&Target::at(file)), verb));
        }
        let Some(definition) = definition else { return Outcome::unknown() };
        let arguments: Vec<_> = self.call.arguments.iter().map(|word| quote(word)).collect();
        let command = definition.strip_prefix('!').map_or_else(|| format!("git {definition}"), str::to_owned);
        self.call.run_shell(&format!("{command} {}", arguments.join(" ")))
    }
}

fn defined_alias(config: &str, verb: &str) -> Option<String> {
    let section = config
        .split("[alias]")
        .skip(1)
        .flat_map(|rest| rest.lines().take_while(|line| !line.trim_start().starts_with('[')));
    let (_, value) =
        section.filter_map(|line| line.split_once('=')).filter(|(name, _)| name.trim() == verb).last()?;
    let value = value.trim();
    Some(
        value
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
            .unwrap_or(value)
            .replace("\\\"", "\""),
    )
}
