//! The guard as a plug-in, for the hosts that run no hook commands.
//!
//! A plug-in is one TypeScript file: `guard.ts` with its settings filled in, and then the host's own
//! part. It speaks Claude Code's hook protocol to the guard's program.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::attach::{Attachment, Run};
use crate::config::quoted;
use crate::dialect::USUAL_GATES;
use crate::{Fault, Host, Installed, Launcher, Route};

const HEADER: &str = "// Written by `clawsentry init`, which replaces or removes this file as a whole.";
const SHARED: &str = include_str!("guard.ts");
const DECLARATION: &str = "declare const GUARD: Settings;";
const DEFINITION: &str = "const GUARD: Settings = ";
const FOREIGN: Fault = Fault::Unsupported("this file is not the guard's plug-in; give it another name");

pub(crate) static OPENCODE: Plugin = Plugin { host: Host::OpenCode, source: include_str!("opencode.ts") };
pub(crate) static PI: Plugin = Plugin { host: Host::Pi, source: include_str!("pi.ts") };

pub(crate) struct Plugin {
    host: Host,
    source: &'static str,
}

/// `guard.ts` explains the members.
#[derive(Serialize, Deserialize)]
struct Settings {
    programs: Vec<PathBuf>,
    arguments: Vec<String>,
    state: Option<PathBuf>,
    sandbox: Option<PathBuf>,
    run: Option<RunSettings>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RunSettings {
    variables: BTreeMap<String, PathBuf>,
    beacon: PathBuf,
    refuses_tools: bool,
}

impl Plugin {
    pub(crate) fn install(&self, text: Option<&str>, launcher: &Launcher) -> Result<String, Fault> {
        if text.is_some_and(|text| !is_ours(text) && !text.trim().is_empty()) {
            return Err(FOREIGN);
        }
        Ok(self.text(&Settings::of(self.host, launcher))?)
    }

    /// `text` once more, with the `folder` of the sandbox's links.
    pub(crate) fn with_sandbox(&self, text: &str, folder: &Path) -> Result<String, Fault> {
        let settings = Settings::in_text(text).ok_or(FOREIGN)?;
        Ok(self.text(&Settings { sandbox: Some(folder.to_owned()), ..settings })?)
    }

    pub(crate) fn inspect(&self, text: &str) -> Result<Installed, Fault> {
        let Some(settings) = Settings::in_text(text) else { return Ok(Installed::default()) };
        let is_current = lines(text).eq(lines(&self.text(&settings)?));
        let command = settings.command()?;
        Ok(Installed {
            commands: vec![command.clone()],
            tool_gate: Some(command),
            gaps: Vec::from_iter((!is_current).then_some(USUAL_GATES.tool)),
            obstacles: Vec::new(),
        })
    }

    /// The plug-in for one run, with its path. The caller tells the host to load it.
    pub(crate) fn attach(&self, run: Run<'_>) -> io::Result<(Attachment, String)> {
        let beacon = run.beacon()?;
        let settings = Settings {
            sandbox: Route::of(self.host, run.state).map(|route| route.folder().to_owned()),
            run: Some(RunSettings {
                variables: run
                    .variables()
                    .into_iter()
                    .map(|(name, value)| (name.to_owned(), value))
                    .collect(),
                beacon: beacon.clone(),
                refuses_tools: run.refuses_tools,
            }),
            ..Settings::of(self.host, run.launcher)
        };
        let file = beacon.with_file_name("guard.ts");
        let path = file.to_string_lossy().into_owned();
        let files = vec![(file, self.text(&settings)?)];
        Ok((Attachment { arguments: Vec::new(), environment: Vec::new(), files, beacon }, path))
    }

    fn text(&self, settings: &Settings) -> io::Result<String> {
        // OpenCode takes every export for a plug-in.
        let shared = SHARED.replace("\nexport ", "\n");
        let mut imports = HashSet::new();
        let is_needed = |line: &&str| {
            !line.starts_with("import ")
                || (!line.ends_with(r#""./guard";"#) && imports.insert(line.to_string()))
        };
        let source: Vec<_> =
            shared.lines().chain([""]).chain(self.source.lines()).filter(is_needed).collect();
        let definition = format!("{DEFINITION}{};", serde_json::to_string(settings)?);
        Ok(format!("{HEADER}\n{}\n", source.join("\n").replacen(DECLARATION, &definition, 1)))
    }
}

/// `None` if the file is ours, which then goes.
pub(crate) fn uninstall(text: &str) -> Option<String> {
    (!is_ours(text)).then(|| text.to_owned())
}

/// The folder of the sandbox's links, as the plug-in with this `text` knows it.
pub(crate) fn sandbox(text: &str) -> Option<PathBuf> {
    Settings::in_text(text)?.sandbox
}

fn is_ours(text: &str) -> bool {
    lines(text).any(|line| line == HEADER)
}

/// Without what an editor may change on saving.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| !line.is_empty())
}

impl Settings {
    fn of(host: Host, launcher: &Launcher) -> Self {
        Self {
            programs: launcher.programs().map(Path::to_owned).collect(),
            arguments: launcher.arguments(host),
            state: launcher.state().map(Path::to_owned),
            sandbox: None,
            run: None,
        }
    }

    fn in_text(text: &str) -> Option<Self> {
        let json = lines(text).find_map(|line| line.strip_prefix(DEFINITION)?.strip_suffix(';'))?;
        serde_json::from_str(json).ok()
    }

    /// The shell command that starts what the plug-in would start now, for `doctor` to try.
    fn command(&self) -> io::Result<String> {
        let program = self.programs.iter().find(|path| path.exists()).or(self.programs.first());
        let arguments =
            shlex::try_join(self.arguments.iter().map(String::as_str)).map_err(io::Error::other)?;
        Ok(format!("exec {} {arguments}", quoted(program.ok_or(io::ErrorKind::NotFound)?)?))
    }
}
