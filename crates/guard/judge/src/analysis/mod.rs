//! One pass over a call: a model of the machine that notes each fact as the call acts on it.
//!
//! [`Files`] answers what is there, [`Work`] what would be lost, and the trace collects the facts.
//! The other modules are the things that a call can do. A program's handler reaches all this only
//! through a [`Call`].

mod call;
mod commands;
mod creation;
mod destination;
mod files;
mod masks;
mod network;
mod provenance;
mod reading;
mod removal;
mod sandbox;
mod scripts;
mod secret_search;
mod secrets;
mod tools;
mod trace;
mod transfer;
mod work;
mod world;
mod writing;

pub(crate) use call::Call;
pub(crate) use commands::Edit;
pub(crate) use files::{Files, Follow, Location, Mount, Resolved, Settings, Site};
use std::cell::Cell;

use kingsentry_shell::Moment;
pub(crate) use network::{Address, Payload};
use scripts::Scripts;
pub(crate) use secret_search::KeySearch;
use secrets::Secrets;
use trace::Trace;
pub(crate) use transfer::Transfer;
pub(crate) use work::{Doubt, Draft, Patch, Proof, Saving, Switch, Work};
pub(crate) use world::AWAY_HOME;
use writing::Redirects;
pub(crate) use writing::Writing;

use crate::finding::Assessor;
use crate::{Fact, Judgement, Request};

/// What it costs to judge the loss of one file, in steps of the meter.
const FILE_COST: usize = 24;

pub(crate) struct Analysis<'a> {
    files: Files<'a>,
    draft: Draft,
    trace: Trace,
    scripts: Scripts,
    secrets: Secrets,
    redirects: Redirects,
    listings: Listings,
    /// The databases, volumes and clusters that the call makes, and when.
    creations: Vec<(String, Moment)>,
    /// A program whose doings are not modelled has run, so what was absent may be there now.
    disturbed: bool,
    bytes_read: usize,
    /// The coming command was given a variable such as `PROD_DATABASE_URL`.
    has_production_variable: Cell<bool>,
    /// Where in the command one of the person's rules would rewrite it.
    rewrites: Vec<Edit>,
}

/// Listing files, as `find` and `git ls-files` do, is slow, and mostly the list is only shown.
/// So the first pass leaves listings unknown, and a second makes them if one reached a path.
#[derive(Debug, Default)]
pub(crate) struct Listings {
    enabled: bool,
    skipped: bool,
    missed: bool,
}

impl Listings {
    /// Whether to make a listing in this pass.
    pub(crate) fn are_made(&mut self) -> bool {
        self.skipped = !self.enabled;
        self.enabled
    }

    /// Something that is not known was used where its value matters.
    pub(crate) fn miss(&mut self) {
        self.missed |= self.skipped;
    }
}

impl<'a> Analysis<'a> {
    pub(crate) fn of(request: Request<'a>) -> Self {
        let first = Self::pass(request, false);
        if first.listings.missed { Self::pass(request, true) } else { first }
    }

    fn pass(request: Request<'a>, with_listings: bool) -> Self {
        let mut analysis = Self {
            files: Files::new(request),
            draft: Draft::default(),
            trace: Trace::default(),
            scripts: Scripts::default(),
            secrets: Secrets::default(),
            redirects: Redirects::default(),
            listings: Listings { enabled: with_listings, ..Listings::default() },
            creations: Vec::new(),
            disturbed: false,
            bytes_read: 0,
            has_production_variable: Cell::new(false),
            rewrites: Vec::new(),
        };
        for action in request.actions {
            analysis.act(action);
        }
        analysis
    }

    pub(crate) fn rewrites(&self) -> &[Edit] {
        &self.rewrites
    }

    pub(crate) fn forget_rewriting_matches(&mut self) {
        let is_rewriting = |id: &String| self.rewrites.iter().any(|edit| edit.rule == *id);
        self.trace
            .observations
            .retain(|seen| !matches!(&seen.fact, Fact::Match { rule } if is_rewriting(rule)));
    }

    pub(crate) fn into_judgement(self) -> Judgement {
        let directory =
            self.files.disk.resolve(self.files.request.directory, Follow::Links, &self.files.meter);
        let Self { files, trace, .. } = self;
        let request = files.request;
        let Trace {
            observations,
            mut claims,
            lessons,
            reads_secret_file,
            writes_secret_file,
            brings_outside_text,
            fingerprints,
            ..
        } = trace;
        claims.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        claims.dedup();
        let caution = request.memory.caution(request.now);
        let findings = Assessor {
            policy: request.policy,
            roots: &files.roots,
            observations: &observations,
            directory: &directory,
            caution,
            can_stash: &|| {
                let references = files.repository_of(&directory).and_then(|root| files.references(&root));
                references.is_none_or(|references| !references.branches.is_empty())
            },
        }
        .findings();
        Judgement {
            rewrite: None,
            claims,
            reads_secret_file,
            writes_secret_file,
            brings_outside_text,
            fingerprints,
            hides_arguments: false,
            observations,
            findings,
            lessons,
            roots: files.roots,
            caution: caution.map(crate::Caution::reason),
        }
    }

    fn work(&self) -> Work<'_, 'a> {
        Work { files: &self.files, draft: &self.draft }
    }
}
