//! `undo`: lists what calls have changed, and takes them back.

mod list;
mod preview;
mod usage;

use std::env;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use kingsentry_messages::{Message, undo as say};
use kingsentry_pipeline::Home;
use kingsentry_undo::{History, Obstacle, Plan, Selection, Step, Store};
pub(crate) use usage::Usage;

use crate::current_directory;
use crate::output::{ask, tell_line};

#[derive(Debug, Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are the command's flags")]
pub(crate) struct Undo {
    /// The call to take back, as `--list` shows it [default: the latest that lost something]
    id: Option<String>,
    /// Restore only these files and folders
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take back the whole turn of that call [default: the latest turn that changed something]
    #[arg(long)]
    turn: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Also restore what has changed again since
    #[arg(long)]
    force: bool,
    /// Show how each file would change, and without --yes change nothing
    #[arg(long)]
    diff: bool,
    /// List the calls that changed something in this project, newest first
    #[arg(long, conflicts_with_all = ["id", "paths", "turn", "yes", "force", "diff", "prune", "clear"])]
    list: bool,
    /// List as JSON
    #[arg(long, requires = "list")]
    json: bool,
    /// List the calls of every project
    #[arg(long, requires = "list")]
    all: bool,
    /// How many calls to list; 0 lists all
    #[arg(long, requires = "list", default_value_t = 20)]
    limit: usize,
    /// Delete the checkpoints that are past the limits of age and size
    #[arg(long, conflicts_with_all = ["id", "paths", "turn", "force", "diff", "clear"])]
    prune: bool,
    /// Delete all checkpoints of all projects
    #[arg(long, conflicts_with_all = ["id", "paths", "turn", "force", "diff"])]
    clear: bool,
}

impl Undo {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let home = Home::from_environment()?;
        let (store, _) = home.checkpoints();
        self.run_in(&home, &store, out).map_err(|error| match error.downcast::<kingsentry_undo::Error>() {
            Ok(error) => anyhow!(error.message()),
            Err(other) => other,
        })
    }

    fn run_in(&self, home: &Home, store: &Store, out: &mut dyn Write) -> Result<ExitCode> {
        if self.prune || self.clear {
            return self.free_space(store, out);
        }
        let mut history = store.history()?;
        let project = match &self.id {
            Some(id) => step_named(&history, id)?.project().to_owned(),
            None => project_here(home, &history)?,
        };
        history.narrow(|step| self.all || step.project() == project)?;
        if self.list {
            list::print(self, &history, &project, out)?;
            return Ok(ExitCode::SUCCESS);
        }
        if history.steps().is_empty() && !self.all && self.paths.is_empty() {
            bail!(say::no_steps_here(project.display()));
        }

        let plan = self.plan(store, &history)?;
        let unforced = self.force.then(|| self.without_force(&plan, store, &history)).transpose()?;
        preview::plan(&plan, unforced.as_ref(), &history, out)?;
        if self.diff {
            preview::diffs(&plan, store, out)?;
        }
        if plan.is_empty() || (self.diff && !self.yes) {
            return Ok(ExitCode::SUCCESS);
        }
        if !plan.has_work() || !self.agrees(&say::ask_restore(), out)? {
            self.suggest_force(&plan, out)?;
            bail!(say::nothing_restored());
        }
        out.flush()?;
        let restored = home.restore(plan.clone(), None)?;
        preview::outcome(&plan, &restored, out)?;
        self.suggest_force(&restored.plan, out)?;
        let has_failed = restored.plan.actions().any(|it| matches!(it.obstacle, Some(Obstacle::Failed(_))));
        Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn selection(&self) -> io::Result<Selection> {
        let paths = self.paths.iter().map(path::absolute).collect::<io::Result<_>>()?;
        Ok(Selection { paths, force: self.force, ..Selection::default() })
    }

    fn without_force(&self, plan: &Plan, store: &Store, history: &History) -> Result<Plan> {
        let steps: Vec<_> = history.steps().iter().filter(|step| plan.calls.contains(step.call())).collect();
        Ok(store.plan(&steps, &Selection { force: false, ..self.selection()? })?)
    }

    fn plan(&self, store: &Store, history: &History) -> Result<Plan> {
        let selection = self.selection()?;
        let step = match &self.id {
            Some(id) => step_named(history, id)?,
            None if self.turn => {
                let is_back = |step: &Step| step.is_undone || (step.is_partly_undone && !self.force);
                let is_wanted = |step: &&Step| step.has_changes() && !step.is_restore() && !is_back(step);
                history.steps().iter().rfind(is_wanted).ok_or_else(|| anyhow!(say::no_changes()))?
            }
            None if self.paths.is_empty() => {
                return history.latest_loss(self.force)?.ok_or_else(|| anyhow!(say::no_loss()));
            }
            None => {
                return history.latest_change(&selection)?.ok_or_else(|| anyhow!(say::no_version()));
            }
        };
        Ok(store.plan(&if self.turn { history.turn(step) } else { vec![step] }, &selection)?)
    }

    fn suggest_force(&self, plan: &Plan, out: &mut dyn Write) -> io::Result<()> {
        let can_force =
            plan.actions().any(|action| action.obstacle.as_ref().is_some_and(Obstacle::yields_to_force));
        let Some(call) = plan.calls.last().filter(|_| can_force && !self.force) else { return Ok(()) };
        let mut words = vec!["clawsentry", "undo", call.short_id(), "--force"];
        words.extend(self.turn.then_some("--turn"));
        words.extend((!self.paths.is_empty()).then_some("--"));
        let paths = self.paths.iter().map(|path| kingsentry_shell::quote(&path.to_string_lossy()));
        let command: Vec<_> = words.into_iter().map(str::to_owned).chain(paths).collect();
        tell_line(out, say::force_hint(command.join(" ")))
    }

    fn free_space(&self, store: &Store, out: &mut dyn Write) -> Result<ExitCode> {
        let before = store.usage()?.bytes;
        if self.prune {
            store.prune()?;
        } else if self.agrees(&say::ask_clear(usage::size(before)), out)? {
            store.clear()?;
        } else {
            bail!(say::nothing_deleted());
        }
        let after = store.usage()?.bytes;
        tell_line(out, say::freed(usage::size(before.saturating_sub(after)), usage::size(after)))?;
        Ok(ExitCode::SUCCESS)
    }

    fn agrees(&self, question: &Message, out: &mut dyn Write) -> io::Result<bool> {
        if self.yes {
            return Ok(true);
        }
        let answer = ask(out, question, false)?;
        if answer.is_none() {
            writeln!(out)?;
            tell_line(out, say::no_answer())?;
        }
        Ok(answer == Some(true))
    }
}

fn step_named<'a>(history: &'a History, id: &str) -> Result<&'a Step> {
    match history.find(&id.to_lowercase()).as_slice() {
        [step] => Ok(step),
        [] if Path::new(id).exists() || id.contains(['.', '/']) => Err(anyhow!(say::path_for_id(id))),
        [] => Err(anyhow!(say::unknown_id(id))),
        _ => Err(anyhow!(say::ambiguous_id(id))),
    }
}

/// The project with checkpoints that the person is in. Its `.git` may be just what was deleted.
fn project_here(home: &Home, history: &History) -> Result<PathBuf> {
    // The shell still knows the name of a folder that has been deleted under it.
    let directory =
        current_directory().or_else(|error| env::var_os("PWD").map(PathBuf::from).ok_or(error))?;
    let around = history.project_around(&directory).filter(|project| !home.user().starts_with(project));
    Ok(around.unwrap_or_else(|| home.project(&directory)))
}
