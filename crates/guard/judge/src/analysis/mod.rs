//! One pass over a call: a model of the machine that notes each effect as the call acts on it.

mod calls;
mod destination;
mod disk;
mod files;
mod network;
mod reading;
mod report;
mod repository;
mod scripts;
mod secrets;
mod site;
mod stake;
mod territory;
mod tools;
mod transfer;
mod world;
mod writing;

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub(crate) use calls::Edit;
use disk::Disk;
pub(crate) use disk::{Follow, Target};
use kingsentry_shell::{Branch, Hole, Meter, Moment};
pub(crate) use network::{Address, Payload};

use repository::Repositories;
pub(crate) use repository::{GIT_COST, Saving, describe};
use secrets::Secrets;
pub(crate) use site::{Location, Mount, Site};
pub(crate) use stake::Stake;
pub(crate) use transfer::Transfer;
pub(crate) use world::AWAY_HOME;
use writing::Redirects;
pub(crate) use writing::Writing;

use crate::{Judgement, Request, Verdict, project_root};

/// What it costs to judge the loss of one file, in steps of the meter.
const FILE_COST: usize = 24;

pub(crate) struct Analysis<'a> {
    pub(crate) request: Request<'a>,
    pub(crate) home: PathBuf,
    pub(crate) project: PathBuf,
    pub(crate) meter: Meter,
    pub(crate) disk: Disk<'a>,
    pub(crate) site: Site,
    pub(crate) repositories: Repositories,
    pub(crate) listings: Listings,
    guarded: OnceCell<Vec<PathBuf>>,
    secrets: RefCell<Secrets>,
    bytes_read: usize,
    redirects: Redirects,
    /// The command whose effects are being noted.
    current: report::Current,
    takes_unseen_input: bool,
    /// How many shells are running, one inside the other.
    shells: usize,
    /// The script files that are being followed, outermost first.
    scripts: Vec<scripts::Frame>,
    /// Something came from a host that the policy releases, which the person lets a shell run.
    pub(crate) has_trusted_download: bool,
    /// Folders into which a download was unpacked.
    unpacked: Vec<PathBuf>,
    /// Each original that the call has copied, its copy, and where in the script that happened.
    backups: Vec<(PathBuf, PathBuf, Branch)>,
    /// The databases, volumes and clusters that the call makes, and when.
    creations: Vec<(String, Moment)>,
    /// A program whose doings are not modelled has run, so what was absent may be there now.
    disturbed: bool,
    reported: HashSet<(String, String)>,
    gravest: Verdict,
    /// Where in the command one of the person's rules would rewrite it.
    pub(crate) rewrites: Vec<Edit>,
    judgement: Judgement,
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
        let meter = Meter::default();
        let disk = Disk::new(request.probe);
        let real = |path: &Path| disk.resolve(path, Follow::Links, &meter);
        let home = real(request.home);
        let project = request
            .project
            .map_or_else(|| project_root(&real(request.directory), &home, request.probe), real);
        let mut analysis = Self {
            request,
            home,
            project,
            meter,
            disk,
            site: Site::Here,
            repositories: Repositories::default(),
            listings: Listings { enabled: with_listings, ..Listings::default() },
            guarded: OnceCell::new(),
            secrets: RefCell::default(),
            bytes_read: 0,
            redirects: Redirects::default(),
            current: report::Current::default(),
            takes_unseen_input: false,
            shells: 0,
            scripts: Vec::new(),
            has_trusted_download: false,
            unpacked: Vec::new(),
            backups: Vec::new(),
            creations: Vec::new(),
            disturbed: false,
            reported: HashSet::new(),
            gravest: Verdict::Allow,
            rewrites: Vec::new(),
            judgement: Judgement::default(),
        };
        for action in request.actions {
            analysis.act(action);
        }
        analysis
    }

    pub(crate) fn into_judgement(mut self) -> Judgement {
        self.judgement.claims.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        self.judgement.claims.dedup();
        self.judgement
    }

    /// The current command makes something beyond the files, such as "database shop".
    pub(crate) fn create(&mut self, resource: String) {
        self.meter.charge(self.creations.len() / 8);
        self.creations.push((resource, self.meter.now()));
    }

    /// Whether this call has surely made `resource`. Had it been there before, that would have failed.
    pub(crate) fn has_created(&self, resource: &str) -> bool {
        !Hole::any_in(resource)
            && self
                .creations
                .iter()
                .any(|(made, moment)| made == resource && self.meter.follows_success_at(*moment))
    }

    /// A path as a person in the project would write it.
    pub(crate) fn show(&self, path: &Path) -> String {
        let shown = match (path.strip_prefix(&self.project), path.strip_prefix(&self.home)) {
            (Ok(relative), _) if !relative.as_os_str().is_empty() && self.project.parent().is_some() => {
                relative.into()
            }
            (_, Ok(relative)) => Path::new("~").join(relative).components().collect(),
            _ => path.to_owned(),
        };
        shown.to_string_lossy().into_owned()
    }
}
