//! The default for the home: tools' own folders are writable, and nothing else is.
//!
//! A tool's folder is one whose name starts with a dot, or one in an XDG folder such as `.config`.
//! So tools that we do not know work too. A folder that holds a login or a start-up file is
//! read-only, apart from the caches that the judge knows in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use kingsentry_judge::known;

use super::Access;
use super::builder::Builder;
use crate::machine::{entries, existing, real};

/// Each has a folder for each tool. They are made if they are missing.
const XDG_FOLDERS: [&str; 4] = [".cache", ".config", ".local/share", ".local/state"];

/// They look like a tool's state, but hold the person's own files, or code that editors and shells run.
pub(crate) const NOT_STATE: &str = "
    .git .Trash .thunderbird .var .vim .emacs.d .zsh .zim .zplug .antigen .tmux .vscode .vscode-server .cursor
    .cursor-server .agents .config/Code .config/Cursor .config/zed .config/emacs .config/zsh .config/tmux
    .config/hypr .config/i3 .config/sway .config/agents .local/share/Trash .local/share/applications
    .local/share/bash-completion .local/share/dbus-1 .local/share/fish .local/share/nvim .local/bin";

/// The files that Cargo locks, beside its start-up files.
const CARGO_FILES: &str = ".package-cache .package-cache-mutate .global-cache";

/// Variables that move a tool's state. So does any whose name ends in `CACHE` or `CACHE_DIR`.
const MOVED_STATE: &str = "
    XDG_CACHE_HOME RUSTUP_HOME CARGO_TARGET_DIR CARGO_BUILD_BUILD_DIR GRADLE_USER_HOME PLAYWRIGHT_BROWSERS_PATH
    CCACHE_DIR SCCACHE_DIR HF_HOME NUGET_PACKAGES UV_PROJECT_ENVIRONMENT npm_config_cache npm_config_store_dir";
const MOVED_CACHES: [&str; 3] = ["$CARGO_HOME/registry", "$CARGO_HOME/git", "$GOPATH/pkg"];

/// Where installers put programs for one user, or for all.
const INSTALL_FOLDERS: &str = ".local/bin .local/lib .cargo .gem go /usr/local /usr/lib/node_modules";

/// The folder of the tool that `path` would belong to.
pub(crate) fn tool_folder(path: &Path, home: &Path) -> Option<PathBuf> {
    let relative = path.strip_prefix(home).ok().filter(|rest| rest.to_string_lossy().starts_with('.'))?;
    let parent = tool_parents().find(|folder| relative.starts_with(folder)).unwrap_or_default();
    Some(home.join(parent).join(relative.strip_prefix(parent).ok()?.iter().next()?))
}

fn tool_parents() -> impl Iterator<Item = &'static str> {
    XDG_FOLDERS.into_iter().chain([".local"])
}

impl Builder<'_> {
    pub(super) fn protect_home(&mut self) {
        let (machine, home, listing) = (self.machine, &self.machine.home, self.listing);
        // It may lie in a temporary folder.
        self.layout.set(home, Access::Read);

        // Nothing can be made directly in the home, so what is absent there needs no rule.
        let is_needed = |place: &&str| {
            tool_parents().any(|folder| place.starts_with(folder))
                || listing.may_hold(place.split('/').next().unwrap_or(place))
        };
        let startup = known::startup_files()
            .filter(is_needed)
            .filter_map(|place| tool_folder(place.as_ref(), "".as_ref()));
        for place in startup.collect::<BTreeSet<_>>() {
            match place.to_str().and_then(|place| listing.plain_path(place)) {
                Some(folder) => self.layout.set(&folder, Access::Read),
                None => self.protect(&home.join(place)),
            }
        }
        for place in NOT_STATE.split_ascii_whitespace().filter(|place| listing.may_hold(place)) {
            self.protect_if_present(&home.join(place));
        }
        self.protect_hosts_startup();
        let mut secrets = machine.key_files.clone();
        for (host, folder) in machine.host_folders().filter(|(_, folder)| folder.exists()) {
            self.protect(&folder);
            secrets.extend(host.guarded_in(&folder).chain(host.logins_in(&folder)));
            secrets.extend(host.logins_in_home.split_ascii_whitespace().map(|place| home.join(place)));
        }
        if !self.grant.installs_programs {
            self.protect_programs();
        }

        let places = known::secret_stores("".as_ref());
        let places = places.iter().filter(|place| place.to_str().is_none_or(|place| listing.may_hold(place)));
        for store in places.map(|place| home.join(place)).filter(|store| store.exists()) {
            if let Some(folder) =
                tool_folder(&store, home).filter(|_| !store.starts_with(home.join(".cache")))
            {
                self.protect(&folder);
            }
            self.hide(&store);
        }
        let keys = listing.entries().map(|(path, _)| path).filter(|path| known::is_secret_store(path, home));
        let own =
            known::guard_folders().filter(|place| listing.may_hold(place)).map(|place| home.join(place));
        for path in keys.chain(own).chain([machine.state.clone()]).chain(secrets) {
            self.hide(&path);
        }
        // Without its settings and known hosts, ssh would fail even with an agent.
        let ssh = home.join(".ssh");
        let is_public = |path: &Path| !known::is_secret_store(path, home) || path.ends_with("config.d");
        for (path, _) in entries(&ssh).filter(|(path, kind)| !kind.is_symlink() && is_public(path)) {
            self.unhide(&real(&path));
        }
    }

    /// What the CLIs run or obey outside their own folders, such as the code that they unpack into a cache.
    fn protect_hosts_startup(&mut self) {
        let machine = self.machine;
        let moved_cache = machine.path_in("XDG_CACHE_HOME");
        for host in machine.hosts {
            let places = host.startup_files.split_ascii_whitespace();
            for place in places.filter(|place| !Path::new(place).starts_with(host.folder)) {
                if self.listing.may_hold(place) {
                    self.protect_if_present(&machine.home.join(place));
                }
                if let Some((cache, rest)) = moved_cache.as_ref().zip(place.strip_prefix(".cache/")) {
                    self.protect_if_present(&cache.join(rest));
                }
            }
        }
    }

    pub(super) fn share_home(&mut self) {
        let (machine, home, listing) = (self.machine, &self.machine.home, self.listing);
        let in_xdg = XDG_FOLDERS.map(|place| real(&home.join(place)));
        for folder in &in_xdg {
            self.share(folder);
            self.layout.placeholders.push(folder.clone());
        }
        for (path, kind) in listing.entries().filter(|(_, kind)| !kind.is_file()) {
            let path = &path;
            let is_tool_folder = self.layout.rule(path).is_none()
                && tool_folder(path, home).is_some_and(|folder| folder == *path);
            if is_tool_folder && kind.is_dir() && !path.join(".git").exists() {
                self.share(path);
            } else if is_tool_folder && kind.is_symlink() {
                // One that leads to another disk is a moved cache. One that stays in the home leads to dotfiles.
                self.share_elsewhere(path);
            }
        }
        for place in known::caches().filter(|place| listing.may_hold(place)) {
            self.share_cache(home, place);
        }
        let cargo = machine.path_in("CARGO_HOME").unwrap_or_else(|| home.join(".cargo"));
        for file in CARGO_FILES.split_ascii_whitespace().filter_map(|name| existing(&cargo.join(name))) {
            self.share(&file);
        }
        self.share_moved_state();
        if self.grant.installs_programs {
            self.share_programs();
        }
        // A start-up file that is absent from a writable folder could be made there.
        let is_exposed =
            |path: &Path| path.parent().is_some_and(|parent| self.layout.access(parent) == Access::Write);
        let protected = in_xdg.iter().flat_map(|folder| self.layout.inside(folder));
        let exposed = protected.filter(|(path, access)| *access == Access::Read && is_exposed(path));
        let exposed: Vec<_> = exposed.map(|(path, _)| path.to_owned()).collect();
        self.layout.placeholders.extend(exposed);
    }

    /// Only the first name of `place` may be a link, since a confined command could have made any other.
    fn share_cache(&mut self, home: &Path, place: &str) {
        let (first, rest) = place.split_once('/').unwrap_or((place, ""));
        let folder = real(&home.join(first)).join(rest);
        if let Some(folder) = existing(&folder).filter(|real| *real == folder) {
            self.share(&folder);
        }
    }

    fn share_moved_state(&mut self) {
        let machine = self.machine;
        let is_moved_state = |name: &&str| {
            name.ends_with("CACHE") || name.ends_with("CACHE_DIR") || known::is_one_of(name, MOVED_STATE)
        };
        let names = machine.variables.keys().filter_map(|name| name.to_str()).filter(is_moved_state);
        let folders = names.filter_map(|name| machine.path_in(name));
        for folder in folders.chain(MOVED_CACHES.into_iter().filter_map(|place| machine.place(place))) {
            let folder = real(&folder);
            if !machine.is_home_or_above(&folder) {
                self.share(&folder);
                self.layout.placeholders.push(folder);
            }
        }
    }

    fn share_elsewhere(&mut self, link: &Path) {
        let is_elsewhere = |folder: &PathBuf| {
            folder.is_dir()
                && !folder.starts_with(&self.machine.home)
                && !self.machine.is_home_or_above(folder)
        };
        if let Some(folder) = existing(link).filter(is_elsewhere) {
            self.share(&folder);
        }
    }

    /// The folders on `PATH` in the home, and the libraries that their programs load.
    fn protect_programs(&mut self) {
        let home = &self.machine.home;
        for folder in self.machine.search_path().iter().filter_map(|folder| existing(folder)) {
            if tool_folder(&folder, home).is_some() {
                if folder.ends_with("bin") {
                    self.protect_if_present(&folder.with_file_name("lib"));
                }
                self.layout.set(&folder, Access::Read);
            }
        }
    }

    /// The installations that the folders on `PATH` belong to, other than the system's own.
    fn share_programs(&mut self) {
        let machine = self.machine;
        let search_path = machine.search_path();
        let prefixes = search_path.iter().filter_map(|folder| folder.parent().map(Path::to_owned));
        let prefixes =
            prefixes.filter(|prefix| prefix != Path::new("/usr") && *prefix != machine.home.join(".local"));
        let usual = INSTALL_FOLDERS.split_ascii_whitespace().map(|place| machine.home.join(place));
        for folder in prefixes.chain(usual).filter_map(|folder| existing(&folder)) {
            let is_host = machine.host_folders().any(|(_, host)| folder.starts_with(host));
            if !machine.is_home_or_above(&folder) && !is_host && self.layout.access(&folder) == Access::Read {
                self.layout.set(&folder, Access::Write);
            }
        }
        for place in known::startup_files().filter(|place| place.starts_with(".cargo/")) {
            self.protect_if_present(&machine.home.join(place));
        }
    }

    /// If `path` is a link, both the link and its target are protected.
    fn protect(&mut self, path: &Path) {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return };
        let entry =
            if parent == self.machine.home { self.machine.home.join(name) } else { real(parent).join(name) };
        let target = entry.is_symlink().then(|| real(&entry));
        for path in target.into_iter().chain([entry]) {
            if self.layout.access(&path) != Access::Hidden {
                self.layout.set(&path, Access::Read);
            }
        }
    }

    fn protect_if_present(&mut self, path: &Path) {
        if path.exists() {
            self.protect(path);
        }
    }
}
