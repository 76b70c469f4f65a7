//! The machine as the call sees it at this point: its files, whose ground they are on, and what git says.

mod contents;
mod disk;
mod repository;
mod site;
mod territory;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

pub(super) use contents::{MAX_SCRIPT_BYTES, Script};
use disk::Disk;
pub(super) use disk::View;
pub(crate) use disk::{Follow, Resolved};
use kingsentry_shell::Meter;
use repository::Answers;
pub(crate) use repository::Settings;
pub(crate) use site::{Location, Mount, Site};

use crate::display::Roots;
use crate::{Footprint, Request, project_root};

pub(crate) struct Files<'a> {
    pub(super) request: Request<'a>,
    pub(super) roots: Roots,
    pub(super) meter: Meter,
    pub(super) disk: Disk<'a>,
    pub(super) site: Site,
    guarded: OnceCell<Vec<PathBuf>>,
    moved: OnceCell<Vec<(&'a Footprint, PathBuf)>>,
    temporary: OnceCell<Vec<PathBuf>>,
    answers: Answers,
}

impl<'a> Files<'a> {
    pub(super) fn new(request: Request<'a>) -> Self {
        let meter = Meter::default();
        let disk = Disk::new(request.probe);
        let real = |path: &Path| disk.resolve(path, Follow::Links, &meter);
        let home = real(request.home);
        let project = request
            .project
            .map_or_else(|| project_root(&real(request.directory), &home, request.probe), real);
        Self {
            request,
            roots: Roots { home, project, persons_checkout: request.persons_checkout.map(Path::to_owned) },
            meter,
            disk,
            site: Site::Here,
            guarded: OnceCell::new(),
            moved: OnceCell::new(),
            temporary: OnceCell::new(),
            answers: Answers::default(),
        }
    }

    pub(crate) fn home(&self) -> &Path {
        &self.roots.home
    }

    pub(crate) fn persons_checkout(&self) -> Option<&'a Path> {
        self.request.persons_checkout
    }

    pub(crate) fn project(&self) -> &Path {
        &self.roots.project
    }

    /// A path as a person in the project would write it.
    pub(crate) fn show(&self, path: &Path) -> String {
        self.roots.show(path)
    }
}

impl Files<'_> {
    /// From here on, the call sees `view` at `path`.
    pub(super) fn set(&mut self, path: &Path, view: View) {
        self.disk.set(path, view, &self.meter);
    }

    /// Whether the current command runs whichever way the script takes.
    pub(super) fn is_surely_reached(&self) -> bool {
        self.meter.branch() == kingsentry_shell::Branch::default()
    }
}
