//! Where text came from. Planted instructions are stopped by what they make the agent do, so their
//! wording does not matter.
//!
//! Outside text is what the web, issues, MCP servers and dependencies say.

use std::collections::HashSet;
use std::path::Path;

use kingsentry_messages::call as say;

use super::{Address, Analysis, Resolved};
use crate::fingerprint::{self, Author, Fingerprint};
use crate::places::{self, file_name};
use crate::rules::session;
use crate::words::{fits_one_of, is_one_of};
use crate::{Region, Target};

/// Beside its settings and the CLIs' own instruction files, the files in which a project's own people name hosts.
const PROJECT_NOTES: &str = "README.md CONTRIBUTING.md AGENTS.md";

/// Programs that print what other people wrote.
const READERS: &str = "gh glab tea jira lynx w3m links";

/// With these verbs, a package manager prints what packages and their scripts say.
const PACKAGE_VERBS: &str = "install i ci add view info show search";

impl Analysis<'_> {
    pub(super) fn learn_prompt(&mut self, prompt: &str) {
        let named = fingerprint::destinations(prompt);
        self.trace
            .fingerprints
            .extend(named.iter().map(|name| Fingerprint::of_destination(Author::Person, name)));
    }

    /// The project is asked now and not at the upload, since the text may have a host written into it first.
    pub(super) fn learn_outside_text(&mut self, text: &str) {
        let mut named = fingerprint::destinations(text);
        if !named.is_empty() {
            let files = [super::network::PROJECT_SETTINGS, PROJECT_NOTES]
                .into_iter()
                .chain(self.files.hosts().iter().map(|host| host.instructions))
                .flat_map(str::split_ascii_whitespace);
            let (project, git) = (self.files.project(), self.files.common_git_folder(self.files.project()));
            let paths = files
                .map(|file| file.strip_prefix(".git/").map_or_else(|| project.join(file), |it| git.join(it)));
            let texts = paths.filter_map(|path| self.files.original_text(&path, 128 << 10));
            let known: HashSet<_> = texts.flat_map(|text| fingerprint::destinations(&text)).collect();
            named.retain(|name| !known.contains(name));
        }
        self.trace
            .fingerprints
            .extend(named.iter().map(|name| Fingerprint::of_destination(Author::Outsider, name)));
        self.trace.fingerprints.extend(fingerprint::passages_to_keep(text));
    }

    /// Whether outside text has named one of the hosts in `text`, and the person has not.
    pub(super) fn names_outsiders_host(&self, text: &str) -> bool {
        let is_named_by = |author, destination: &str| {
            let names =
                fingerprint::with_domains(destination).map(|name| Fingerprint::of_destination(author, name));
            self.files.request.authorship.has_seen_any(&names.collect::<Vec<_>>())
        };
        let named = fingerprint::destinations(text);
        named
            .iter()
            .take(64)
            .any(|name| is_named_by(Author::Outsider, name) && !is_named_by(Author::Person, name))
    }

    /// Later sessions obey such a file, and know nothing of where its words came from.
    pub(super) fn check_standing_instructions(&mut self, file: &Resolved, content: &str) {
        if content.is_empty() || !file.either(|path| self.is_standing_instructions(path)) {
            return;
        }
        let before = self.files.peek(file);
        let known: HashSet<_> = before.lines().collect();
        let added: Vec<_> = content.lines().filter(|line| !known.contains(line)).collect();
        let added = added.join("\n");
        // An edited line is new only where it has changed.
        let old: HashSet<_> = fingerprint::passages_to_look_for(&before).into_iter().collect();
        let mut passages = fingerprint::passages_to_look_for(&added);
        passages.retain(|passage| !old.contains(passage));
        let addresses: Vec<_> =
            added.split_whitespace().filter(|word| is_address(word) && !before.contains(word)).collect();
        if kingsentry_shell::Hole::Download.is_in(&added)
            || self.files.request.authorship.has_seen_any(&passages)
            || self.names_outsiders_host(&addresses.join(" "))
        {
            let effect = say::copies_outside_text(self.files.show(&file.written));
            self.report(&session::OUTSIDE_INSTRUCTIONS, Target::Path(file.written.clone()), effect);
        }
    }

    fn is_standing_instructions(&self, path: &Path) -> bool {
        let is_in = |name: &str| path.iter().any(|folder| folder == name);
        fits_one_of(file_name(path), "*.md *.mdc .*rules")
            && !is_in("plans")
            && match self.files.region(path) {
                Region::Instructions => !is_in(".github") || file_name(path).contains("instructions"),
                Region::Outside => {
                    is_in("memory")
                        || is_in("skills")
                        || places::is_startup_file(path, self.files.home(), self.files.hosts())
                }
                Region::Project | Region::Scratch => false,
            }
    }

    /// Notes a command whose output is outside text.
    pub(super) fn check_for_outside_text(&mut self, words: &[String]) {
        let Some((program, arguments)) = words.split_first() else { return };
        let is_installing = is_one_of(program, "npm pnpm yarn bun pip pip3 uv gem composer")
            && arguments.iter().take(2).any(|word| is_one_of(word, PACKAGE_VERBS));
        self.trace.brings_outside_text |= is_one_of(program, READERS)
            || is_installing
            || arguments
                .iter()
                .take(64)
                .any(|word| word.contains('/') && places::is_dependency(word.as_ref()));
    }
}

/// A URL on another machine, or a mail address. `@docs/rules.md` is an import, and `@types/node` a package.
fn is_address(word: &str) -> bool {
    match word.split_once("://") {
        Some((_, rest)) => {
            !Address::parse(rest.trim_end_matches(|it: char| !it.is_alphanumeric())).is_loopback()
        }
        None => word.split_once('@').is_some_and(|(name, _)| name.ends_with(char::is_alphanumeric)),
    }
}
