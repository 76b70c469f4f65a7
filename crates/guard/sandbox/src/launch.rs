//! Restricts this process, which then becomes the command.

use std::convert::Infallible;
use std::fs::{self, File};
use std::os::unix::process::CommandExt as _;
use std::path::Path;
use std::process::Command;
use std::{fmt, io};

use kingsentry_files::private;

use crate::machine::real;
use crate::{Access, Grant, Layout, Machine, new_tools};

/// Tells a confined command its [`Tier`].
pub const TIER_VARIABLE: &str = "CS_SANDBOX";

/// What enforces a layout.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    Landlock,
    /// Landlock and a mount namespace.
    Namespace,
    /// macOS's `sandbox-exec`.
    Seatbelt,
}

impl Tier {
    pub const ALL: [Self; 3] = [Self::Landlock, Self::Namespace, Self::Seatbelt];

    pub fn name(self) -> &'static str {
        match self {
            Self::Landlock => "landlock",
            Self::Namespace => "landlock+namespace",
            Self::Seatbelt => "sandbox-exec",
        }
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot {step}: {cause}")]
pub struct LaunchError {
    step: String,
    cause: io::Error,
}

impl LaunchError {
    pub(crate) fn during<E: Into<io::Error>>(step: impl fmt::Display) -> impl FnOnce(E) -> Self {
        move |cause| Self { step: step.to_string(), cause: cause.into() }
    }
}

/// Whether commands can be confined here. `state` is the guard's state folder.
pub fn can_confine(state: &Path) -> bool {
    #[cfg(target_os = "linux")]
    if crate::linux::has_landlock() {
        return true;
    }
    crate::seatbelt::is_proved(state)
}

/// Replaces this process, which must have one thread, with `command` under `grant`.
pub fn launch(grant: &Grant, machine: &Machine, command: Command) -> Result<Infallible, LaunchError> {
    // What cannot be made is not granted, and the command then says so itself.
    for folder in &grant.new_folders {
        let _ = fs::create_dir_all(folder);
    }
    for name in &grant.new_tools {
        new_tools::make_folders(name, machine);
    }
    #[cfg(target_os = "linux")]
    let (mut command, layout, tier) = {
        let has_namespace = !grant.without_namespace && crate::linux::enter_namespace(machine.user)?;
        let layout = prepare(grant, machine, has_namespace);
        crate::linux::restrict(&layout, machine, has_namespace)?;
        (command, layout, if has_namespace { Tier::Namespace } else { Tier::Landlock })
    };
    #[cfg(not(target_os = "linux"))]
    let (mut command, layout, tier) = {
        let layout = prepare(grant, machine, true);
        (crate::seatbelt::wrap(&command, &layout), layout, Tier::Seatbelt)
    };

    for name in &layout.withheld_variables {
        command.env_remove(name);
    }
    let temporary = machine.path_in("TMPDIR").unwrap_or_else(|| "/tmp".into());
    if layout.access(&real(&temporary)) != Access::Write {
        // The home or the guard's state lies in it.
        let spare = machine.home.join(".cache/tmp");
        let _ = private::create_folder(&spare);
        command.env("TMPDIR", spare);
    }
    // Chrome's own folder has the person's cookies. Without one that it can write to, it does not start.
    if machine.path_in("CHROME_CONFIG_HOME").is_none() {
        command.env("CHROME_CONFIG_HOME", machine.home.join(".cache/chrome-config"));
    }
    let error = command.env(TIER_VARIABLE, tier.name()).exec();
    Err(LaunchError::during(format!("start {}", command.get_program().display()))(error))
}

/// The layout, once all that it refers to exists.
fn prepare(grant: &Grant, machine: &Machine, has_exceptions: bool) -> Layout {
    let mut layout = Layout::new(grant, machine, has_exceptions);
    for folder in layout.placeholders.iter().filter(|folder| !folder.exists()) {
        let _ = fs::create_dir_all(folder);
    }
    for file in grant.new_files.iter().map(|file| real(file)) {
        let is_closed = file.parent().is_some_and(|folder| layout.access(folder) == Access::Read);
        if is_closed && File::create_new(&file).is_ok() {
            layout.set(&file, Access::Write);
        }
    }
    layout
}
