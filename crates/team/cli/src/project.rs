//! `king-ai project`: what the agents get in a project on this computer.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use clap::{Args, Subcommand};
use kingsentry_computer::Home;
use kingsentry_computer::project::Project;
use kingsentry_engines::{Environment, ProjectSettings};
use kingsentry_messages::{Message, review as say};
use kingsentry_scan::redact;
use serde_json::{Value, json};

use crate::lifetime;
use crate::output::{self, in_language};

#[derive(Debug, Args)]
pub(crate) struct Command {
    /// [default: the one that you are in]
    #[arg(long, global = true, value_name = "FOLDER")]
    workspace: Option<PathBuf>,
    /// Print the settings as one line of JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    change: Option<Change>,
}

#[derive(Debug, Subcommand)]
enum Change {
    /// Change the settings that are given. An empty value clears one
    #[command(arg_required_else_help = true)]
    Set {
        /// Runs in each new worktree, such as `npm ci`
        #[arg(long, alias = "setup", value_name = "COMMAND")]
        set_up: Option<String>,
        /// Untracked files that each new worktree gets, such as `.env` or `'config/*.local.json'`
        #[arg(long, num_args = 1.., value_name = "PATTERN")]
        copy: Option<Vec<String>>,
        /// Must succeed before a job is done, such as `npm test`
        #[arg(long, value_name = "COMMAND")]
        check: Option<String>,
    },
    /// Give the agents the project's MCP servers, hooks and variables, as they are now
    Trust,
    /// Take those away again
    Untrust,
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        lifetime::refuse_agents()?;
        let home = Home::from_environment()?.create()?;
        let folder = self.workspace.unwrap_or_else(|| ".".into());
        let folder = folder.canonicalize().with_context(|| folder.display().to_string())?;
        ensure!(!folder.starts_with(home.root()), in_language(say::inside_home(folder.display())));
        let found = Project::settings_in(&folder, &Environment::inherited()).map_err(in_language);
        let project = match self.change {
            None => Project::of(&home, &folder)?,
            Some(Change::Set { set_up, copy, check }) => {
                let copy = copy.map(|patterns| checked(&patterns)).transpose()?;
                Project::update(&home, &folder, |project| {
                    for (setting, given) in [(&mut project.set_up, set_up), (&mut project.check, check)] {
                        *setting = given.or(setting.take()).filter(|command| !command.trim().is_empty());
                    }
                    if let Some(copy) = copy {
                        project.copy = copy;
                    }
                })?
            }
            Some(Change::Trust) => {
                let trusted = Project::trust(&found.clone().map_err(|cause| anyhow!(cause))?);
                Project::update(&home, &folder, |project| project.trusted = Some(trusted))?
            }
            Some(Change::Untrust) => Project::update(&home, &folder, |project| project.trusted = None)?,
        };
        let (top, found) = (Project::top(&folder), found.map_err(output::warn).unwrap_or_default());
        let Project { set_up, copy, check, .. } = &project;
        if self.json {
            let trusted =
                found.iter().map(|(engine, settings)| (engine.name(), project.trusts(*engine, settings)));
            let trusted: Value = trusted.collect();
            let all =
                json!({ "folder": top, "set_up": set_up, "copy": copy, "check": check, "trusted": trusted });
            return Ok(output::json(&all)?);
        }
        let copy = Some(copy.join(" ")).filter(|patterns| !patterns.is_empty());
        let [set_up, copy, check] =
            [set_up, &copy, check].map(|value| redact(value.as_deref().unwrap_or("-")));
        output::line(in_language(say::project(top.display(), set_up, copy, check)))?;
        for (engine, settings) in &found {
            let is_trusted = project.trusts(*engine, settings);
            let heading =
                if is_trusted { say::trusted_for(engine.name()) } else { say::untrusted_for(engine.name()) };
            output::line(format_args!("\n{}", in_language(heading)))?;
            for line in described(settings) {
                output::line(format_args!("  {}", redact(&in_language(line))))?;
            }
        }
        Ok(())
    }
}

fn checked(patterns: &[String]) -> Result<Vec<String>> {
    let check = |pattern: &str| {
        let is_inside = Path::new(pattern).components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_inside, in_language(say::bad_pattern(pattern)));
        Ok(pattern.to_owned())
    };
    let patterns = patterns.iter().map(|pattern| pattern.trim().trim_start_matches("./"));
    patterns.filter(|pattern| !pattern.is_empty()).map(check).collect()
}

/// What each would run. Variables are only named.
fn described(settings: &ProjectSettings) -> Vec<Message> {
    let what_runs = |entry: &Value| {
        let arguments = entry.get("args").and_then(Value::as_array).into_iter().flatten();
        let words =
            ["command", "url", "prompt"].into_iter().filter_map(|key| entry.get(key)).chain(arguments);
        words.filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
    };
    let mut lines: Vec<_> =
        settings.mcp_servers.iter().map(|(name, server)| say::mcp_server(name, what_runs(server))).collect();
    for (event, groups) in &settings.hooks {
        let handlers = groups.iter().filter_map(|group| group.get("hooks")?.as_array()).flatten();
        lines.extend(handlers.map(|handler| say::hook(event, what_runs(handler))));
    }
    let names: Vec<_> = settings.variables.keys().map(String::as_str).collect();
    lines.extend((!names.is_empty()).then(|| say::variables(names.join(" "))));
    lines
}
