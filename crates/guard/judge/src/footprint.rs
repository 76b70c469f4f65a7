//! What the judge is told of each program that runs agents. It knows none of them by itself.

use std::path::{Path, PathBuf};

use crate::Invocation;

/// The table of all such programs.
pub type Hosts<'a> = &'a [&'a Footprint];

/// The files and commands through which an agent could escape the guard, or act as the person.
///
/// A list is one string, with spaces between its members.
#[derive(Debug, Clone, Copy)]
pub struct Footprint {
    /// The names of its programs and processes.
    pub programs: &'static [&'static str],
    /// Its folder, under the home.
    pub folder: &'static str,
    /// The variable that moves that folder.
    pub folder_variable: &'static str,
    /// Where the folder is under what that variable names, if the variable does not name the folder itself.
    pub folder_under_variable: Option<&'static str>,
    /// What in the folder decides about hooks, or [`Self::WHOLE_FOLDER`]. No agent may change it.
    pub guarded: &'static str,
    /// What in the folder holds its logins.
    pub logins: &'static str,
    /// What under the home does so, outside the folder.
    pub logins_in_home: &'static str,
    /// What under the home is obeyed by every later session.
    pub startup_files: &'static str,
    /// The paths of its settings in a project. An agent may edit them, but for the hooks.
    pub project_settings: &'static str,
    /// What switches hooks off in such a file, in lower case and without spaces or quotes.
    pub hook_switches: &'static str,
    /// The names of the files in a project that it takes for instructions.
    pub instructions: &'static str,
    /// The options of its command line that take a value.
    pub valued_options: &'static str,
    pub command: CommandLine,
}

/// What running the program does.
#[derive(Debug, Clone, Copy)]
pub enum CommandLine {
    StartsAgent {
        drops_hooks: fn(&Invocation<'_>) -> bool,
    },
    /// It gives orders to agents, and what it is told reaches other models.
    GivesOrders {
        is_the_persons: fn(&Invocation<'_>) -> bool,
        /// The option that names a file to pass on.
        file_option: &'static str,
    },
}

impl Footprint {
    pub const WHOLE_FOLDER: &'static str = ".";

    /// A program with nothing to guard, from which to fill in what differs.
    pub const NONE: Self = Self {
        programs: &[],
        folder: "",
        folder_variable: "",
        folder_under_variable: None,
        guarded: "",
        logins: "",
        logins_in_home: "",
        startup_files: "",
        project_settings: "",
        hook_switches: "",
        instructions: "",
        valued_options: "",
        command: CommandLine::StartsAgent { drops_hooks: |_| false },
    };

    /// Its folder, given the value of [`Self::folder_variable`].
    pub fn moved_folder(&self, variable: &Path) -> PathBuf {
        self.folder_under_variable.map_or_else(|| variable.to_owned(), |folder| variable.join(folder))
    }

    pub fn guarded_in<'a>(&self, folder: &'a Path) -> impl Iterator<Item = PathBuf> + use<'a> {
        under(folder, self.guarded)
    }

    pub fn logins_in<'a>(&self, folder: &'a Path) -> impl Iterator<Item = PathBuf> + use<'a> {
        under(folder, self.logins)
    }

    /// All its logins, where nothing has moved them.
    pub fn usual_logins(&self, home: &Path) -> Vec<PathBuf> {
        self.logins_in(&home.join(self.folder)).chain(under(home, self.logins_in_home)).collect()
    }

    /// Whether `path` is one of its settings files in some project.
    pub(crate) fn takes_settings_from(&self, path: &Path) -> bool {
        let text = path.as_os_str().as_encoded_bytes();
        self.project_settings
            .split_ascii_whitespace()
            .any(|file| text.ends_with(file.as_bytes()) && path.ends_with(file))
    }

    pub(crate) fn gives_orders(&self) -> bool {
        matches!(self.command, CommandLine::GivesOrders { .. })
    }
}

fn under<'a>(folder: &'a Path, list: &'static str) -> impl Iterator<Item = PathBuf> + use<'a> {
    list.split_ascii_whitespace().map(|name| folder.join(name).components().collect())
}
