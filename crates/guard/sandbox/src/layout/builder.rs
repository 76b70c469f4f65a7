//! The steps from a grant to its layout. Each step outranks those before it.

use std::path::{Path, PathBuf};

use kingsentry_judge::known;

use super::{Access, Layout, Listing, tool_folder};
use crate::logins::{LOGINS, Login};
use crate::machine::{entries, existing, real};
use crate::{Grant, Machine};

/// Through these, root can have the system start any program.
const ROOT_SOCKETS: [&str; 2] = ["/run/dbus", "/run/systemd/private"];

/// Each neighbour of a removable file takes a mount.
const MAX_NEIGHBOURS: usize = 256;

pub(super) struct Builder<'a> {
    pub(super) layout: Layout,
    pub(super) grant: &'a Grant,
    pub(super) machine: &'a Machine,
    pub(super) listing: &'a Listing,
    pub(super) has_exceptions: bool,
}

impl Builder<'_> {
    pub(super) fn build(mut self) -> Layout {
        let Self { grant, machine, .. } = self;
        let read: Vec<_> = grant.read.iter().map(|path| real(path)).collect();
        let (granted, withheld): (Vec<_>, Vec<_>) = LOGINS.iter().partition(|login| {
            grant.logins.iter().any(|name| name == login.name)
                || read.iter().any(|path| login.comes_with(path, machine))
        });
        self.layout.withheld_variables = withheld.iter().flat_map(|login| login.variables()).collect();
        self.layout.withheld_variables.extend(known::OWN_SECRETS);

        self.protect_home();
        self.hide_system_secrets();
        for path in &grant.guarded {
            self.hide(path);
        }
        self.share_home();
        self.share_temporary_folders();
        for project in &grant.projects {
            self.add_project(&real(project));
        }
        for login in granted {
            self.open_login(login);
        }
        for path in read {
            self.unhide(&path);
        }
        for path in grant.write.iter().map(|path| real(path)) {
            self.open(&path);
        }
        for path in grant.removable.iter().filter(|_| self.has_exceptions).collect::<Vec<_>>() {
            self.allow_removal(path);
        }
        // Last, so that a socket in `/tmp` is no reason to grant that folder entry by entry.
        for socket in withheld.iter().flat_map(|login| login.sockets(machine)) {
            self.hide(&socket);
        }
        self.tighten();
        self.layout
    }

    fn hide_system_secrets(&mut self) {
        let is_root = self.machine.user.is_root();
        // The system itself keeps other users out of those in `/etc`.
        let stores = known::system_secret_stores().filter(|store| is_root || !store.starts_with("/etc"));
        for path in stores.chain(ROOT_SOCKETS.iter().filter(|_| is_root).map(PathBuf::from)) {
            self.hide(&path);
        }
    }

    fn share_temporary_folders(&mut self) {
        let moved = ["$TMPDIR", "$XDG_RUNTIME_DIR"].into_iter().filter_map(|place| self.machine.place(place));
        // `/dev/fd` leads to the launcher's own open files.
        let roots = known::temporary_folders().filter(|root| *root != "/dev/fd").map(PathBuf::from);
        for folder in roots.chain(moved).filter_map(|folder| existing(&folder)).collect::<Vec<_>>() {
            if folder.starts_with("/run") && !self.has_exceptions {
                // Its sockets can be withheld only if it is not granted whole.
                for socket in LOGINS.iter().flat_map(|login| login.sockets(self.machine)) {
                    self.protect_if_inside(&socket, &folder);
                }
            }
            self.share(&folder);
        }
    }

    fn protect_if_inside(&mut self, path: &Path, folder: &Path) {
        if let Some(path) = existing(path).filter(|path| path.starts_with(folder)) {
            self.layout.set(&path, Access::Read);
        }
    }

    /// Makes `folder` writable as far as that leaves every protected path in it protected.
    pub(super) fn share(&mut self, folder: &Path) {
        if self.layout.rule(folder).is_some() || self.layout.access(folder) != Access::Read {
            return;
        }
        // Nothing can be mounted on a link, so a link in a writable folder can always be replaced.
        let can_stay_protected = |path: &Path| self.has_exceptions && !path.is_symlink();
        if self
            .layout
            .inside(folder)
            .all(|(path, access)| access == Access::Write || can_stay_protected(path))
        {
            self.layout.set(folder, Access::Write);
        } else {
            for (entry, _) in entries(folder).filter(|(_, kind)| kind.is_dir()) {
                self.share(&entry);
            }
        }
    }

    /// No grant may lay the home or the guard's state bare.
    fn open(&mut self, path: &Path) {
        if self.machine.is_home_or_above(path) || self.machine.state.starts_with(path) {
            self.share(path);
        } else {
            self.unhide(path);
            self.layout.set(path, Access::Write);
        }
    }

    /// Removing takes the folder, so all else in it is protected. A new file in a tool's folder could run later.
    fn allow_removal(&mut self, path: &Path) {
        let machine = self.machine;
        let is_closed = |folder: &&Path| {
            self.layout.access(folder) == Access::Read
                && !machine.is_home_or_above(folder)
                && !machine.state.starts_with(folder)
                && tool_folder(folder, &machine.home).is_none()
                && !machine.search_path().iter().any(|programs| programs == folder)
        };
        let Some(folder) = path.parent().filter(is_closed) else { return };
        let all: Vec<_> = entries(folder).take(MAX_NEIGHBOURS + 1).collect();
        if all.len() > MAX_NEIGHBOURS || all.iter().any(|(_, kind)| kind.is_symlink()) {
            return;
        }
        for (entry, _) in all {
            if self.grant.removable.contains(&entry) {
                self.layout.remove_within(&entry, |access| access == Access::Write);
            } else if self.layout.rule(&entry).is_none() {
                self.layout.set(&entry, Access::Read);
            }
        }
        self.layout.set(folder, Access::Write);
    }

    fn open_login(&mut self, login: &Login) {
        for path in login.files(self.machine).filter_map(|path| existing(&path)) {
            self.layout.remove_within(&path, |access| access == Access::Hidden);
            self.unhide(&path);
            self.layout.set(&path, Access::Write);
        }
    }

    pub(super) fn hide(&mut self, path: &Path) {
        if let Some(path) = existing(path).filter(|path| self.layout.access(path) != Access::Hidden) {
            self.layout.remove_within(&path, |_| true);
            self.layout.set(&path, Access::Hidden);
        }
    }

    /// Makes `path` readable. If a folder above it is hidden, the rest of that folder stays so.
    pub(super) fn unhide(&mut self, path: &Path) {
        let is_hidden = |folder: &&Path| self.layout.rule(folder) == Some(Access::Hidden);
        let Some(hidden) = path.ancestors().find(is_hidden) else { return };
        self.layout.set(hidden, Access::Read);
        for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(hidden)) {
            for (entry, kind) in entries(folder) {
                if !kind.is_symlink() && !path.starts_with(&entry) {
                    self.layout.set(&entry, Access::Hidden);
                }
            }
        }
    }

    fn tighten(&mut self) {
        for path in self.grant.read_only.iter().map(|path| real(path)) {
            self.layout.remove_within(&path, |access| access == Access::Write);
            if self.layout.access(&path) == Access::Write {
                self.layout.set(&path, Access::Read);
            }
        }
        for path in &self.grant.hide {
            self.hide(path);
        }
    }
}
