//! The log of steps, and which of them a plain `undo` means.

use std::collections::{HashMap, HashSet};
use std::io::Seek as _;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use kingsentry_files::log::{self, NewestFirst};
use kingsentry_messages::Message;
use serde::{Deserialize, Serialize};

use crate::change::{Change, Summary};
use crate::checkpoint::{Manifest, Snapshot, is_under, real_path};
use crate::listing::Skip;
use crate::recording::Ending;
use crate::store::{Blob, Generations};
use crate::{Plan, Result, Selection, Store, encoding};

const LOG: &str = "log.jsonl";
/// People see and type this much of the end of an id, which is its random part.
const SHORT_ID: usize = 8;
/// How many checkpoints are opened in search of a path that no step changed, which may be a typing error.
const SEARCHED_STEPS: usize = 100;

/// Whose step it is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// The id of its record in the journal.
    pub id: String,
    pub time: Timestamp,
    pub host: String,
    pub session: String,
    /// The name of its turn, where a supervisor gives one. Otherwise a turn is what lies between two prompts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<String>,
    /// The command, or the tool and its target. It is already redacted.
    pub subject: String,
}

/// A line of the log.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Event {
    Begin(Begin),
    End(End),
    /// A session's next turn begins.
    Prompt {
        session: String,
    },
    Failure {
        #[serde(with = "encoding::path")]
        project: PathBuf,
        time: Timestamp,
        cause: Message,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Begin {
    pub(crate) call: Call,
    #[serde(with = "encoding::path")]
    pub(crate) project: PathBuf,
    pub(crate) scope: Blob,
    pub(crate) before: Manifest,
    /// Only in the step of a restore: the steps that it takes back as a whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) undoes: Option<Vec<String>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct End {
    pub(crate) id: String,
    pub(crate) after: Manifest,
    pub(crate) changes: Blob,
    pub(crate) summary: Summary,
    /// Only of a restore: some of it failed, so the steps do not count as undone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_incomplete: bool,
    /// Only of a restore: it left alone something that another could still bring back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_partial: bool,
    /// Nobody saw the call end, so the changes may include the person's own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_interrupted: bool,
}

/// A call or a restore, with the checkpoints on both sides of it.
#[derive(Debug, Clone)]
pub struct Step {
    pub(crate) begin: Begin,
    pub(crate) end: Option<End>,
    /// The same for all steps of a session between two prompts.
    turn: usize,
    pub is_undone: bool,
    /// A restore has taken it back, but for some things that it left alone.
    pub is_partly_undone: bool,
    /// No result has come. The call may be running still, or may have been interrupted.
    pub is_open: bool,
}

#[derive(Debug)]
pub struct History {
    store: Store,
    generations: Generations,
    /// The oldest first.
    steps: Vec<Step>,
    failures: Vec<(PathBuf, Timestamp, Message)>,
}

impl Generations {
    pub(crate) fn log(&self, event: &Event) -> Result<()> {
        let (mut file, line) = (log::create(&self.current().join(LOG))?, log::line(event)?);
        log::append(&file, &line)?;
        let end = file.stream_position()?;
        Ok(self.count_growth(end.saturating_sub(line.len() as u64), end)?)
    }

    /// The newest first.
    pub(crate) fn events(&self) -> impl Iterator<Item = Event> {
        self.places(LOG).flat_map(|file| NewestFirst::open(&file)).flat_map(|log| log.map_while(Result::ok))
    }
}

impl Store {
    pub fn history(&self) -> Result<History> {
        self.history_since(Timestamp::MIN)
    }

    /// Reads only as far back as the first step that began before `time`.
    pub fn history_since(&self, time: Timestamp) -> Result<History> {
        let generations = self.generations()?;
        let (mut steps, mut failures) = (Vec::new(), Vec::new());
        let (mut ends, mut turns, mut undone) = (HashMap::new(), HashMap::new(), HashSet::new());
        let mut partly_undone = HashSet::new();
        for event in generations.events() {
            match event {
                Event::End(end) => drop(ends.insert(end.id.clone(), end)),
                Event::Prompt { session } => *turns.entry(session).or_default() += 1,
                Event::Failure { project, time, cause } => failures.push((project, time, cause)),
                Event::Begin(begin) if begin.call.time < time => break,
                Event::Begin(begin) => {
                    let (end, is_undone) = (ends.remove(&begin.call.id), undone.contains(&begin.call.id));
                    let is_partly_undone = !is_undone && partly_undone.contains(&begin.call.id);
                    if let Some(end) = end.as_ref().filter(|end: &&End| !end.is_incomplete && !is_undone) {
                        let steps = if end.is_partial { &mut partly_undone } else { &mut undone };
                        steps.extend(begin.undoes.iter().flatten().cloned());
                    }
                    let is_open = end.as_ref().is_none_or(|end| end.is_interrupted);
                    let turn = turns.get(&begin.call.session).copied().unwrap_or_default();
                    steps.push(Step { begin, end, turn, is_undone, is_partly_undone, is_open });
                }
            }
        }
        steps.reverse();
        Ok(History { store: self.clone(), generations, steps, failures })
    }
}

impl History {
    /// The oldest first.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The steps whose id is `id` or ends with it.
    pub fn find(&self, id: &str) -> Vec<&Step> {
        self.steps.iter().filter(|step| !id.is_empty() && step.call().id.ends_with(id)).collect()
    }

    /// The innermost project with steps that `folder` is in. That holds even when its `.git` is gone.
    pub fn project_around(&self, folder: &Path) -> Option<PathBuf> {
        let folder = real_path(&folder.join("any"));
        let projects =
            self.steps.iter().map(Step::project).chain(self.failures.iter().map(|it| it.0.as_path()));
        let around = projects.filter(|project| folder.starts_with(project));
        around.max_by_key(|project| project.as_os_str().len()).map(Path::to_owned)
    }

    /// Keeps the steps that `is_wanted` picks, and works out what the open ones have changed so far.
    pub fn narrow(&mut self, is_wanted: impl Fn(&Step) -> bool) -> Result<()> {
        for step in self.steps.iter_mut().filter(|step| step.end.is_none() && is_wanted(step)) {
            let _lock = self.store.lock(step.project())?;
            self.generations = self.store.generations_to_extend()?;
            // A step whose checkpoint has been pruned meanwhile must not hide the others.
            step.end =
                self.store.compare(&self.generations, &step.begin, Ending::Unknown).ok().map(|(end, _)| end);
        }
        self.steps.retain(is_wanted);
        Ok(())
    }

    /// The last time that a checkpoint of `project` failed, unless a whole one has been taken since.
    pub fn failure(&self, project: &Path) -> Option<(Timestamp, &Message)> {
        let (_, time, cause) = self.failures.iter().find(|(failed, ..)| failed == project)?;
        let is_mended = self.last_whole(project).is_some_and(|step| step.call().time > *time);
        (!is_mended).then_some((*time, cause))
    }

    /// What the latest checkpoint of all of `project` had to skip.
    pub fn skipped(&self, project: &Path) -> Result<Vec<(PathBuf, Skip)>> {
        let Some(step) = self.last_whole(project) else { return Ok(Vec::new()) };
        Ok(Snapshot::load(&self.generations, &step.begin.before)?.skipped().collect())
    }

    /// In the order of their paths. Of a git folder, only that it came or went.
    pub fn changes(&self, step: &Step) -> Result<Vec<Change>> {
        step.end.as_ref().map_or(Ok(Vec::new()), |end| self.generations.get_value(&end.changes))
    }

    /// All steps of the turn that `step` belongs to.
    pub fn turn<'a>(&'a self, step: &'a Step) -> Vec<&'a Step> {
        if step.is_restore() || step.call().session.is_empty() {
            return vec![step];
        }
        let key = |step: &'a Step| (&step.call().session, step.turn, step.project(), step.is_restore());
        self.steps.iter().filter(|other| key(other) == key(step)).collect()
    }

    /// The plan for the latest call that lost something which is not back yet.
    ///
    /// An agent that goes on after a loss often deletes a file that git has. That is no reason to
    /// pass over the loss, so within one session lost work comes first.
    pub fn latest_loss(&self, force: bool) -> Result<Option<Plan>> {
        let selection = Selection { force, ..Selection::default() };
        let Some((latest, plan)) = self.latest(&selection, |it| it.loses_work() || it.summary().removes)?
        else {
            return Ok(None);
        };
        if latest.loses_work() {
            return Ok(Some(plan));
        }
        let graver =
            self.latest(&selection, |it| it.loses_work() && it.call().session == latest.call().session)?;
        let graver = graver.filter(|(step, plan)| !is_settled(step, plan));
        Ok(Some(graver.map_or(plan, |(_, plan)| plan)))
    }

    /// The plan for the latest call that changed the selected paths. If something else did, it is
    /// for the latest checkpoint that has them in another state.
    pub fn latest_change(&self, selection: &Selection) -> Result<Option<Plan>> {
        let paths = selection.real_paths();
        let is_selected = |change: &Change| is_under(&change.path, &paths);
        let changed = |step: &Step| self.changes(step).is_ok_and(|changes| changes.iter().any(is_selected));
        let since = self.steps.iter().nth_back(SEARCHED_STEPS).map(|step| step.call().time);
        let found = match self.latest(selection, changed)? {
            None => self.latest(selection, |step| Some(step.call().time) >= since)?,
            found => found,
        };
        Ok(found.map(|(_, plan)| plan))
    }

    /// A step of which only the parts that were left alone remain comes after all others.
    fn latest(
        &self,
        selection: &Selection,
        is_wanted: impl Fn(&Step) -> bool,
    ) -> Result<Option<(&Step, Plan)>> {
        let mut settled = None;
        for step in self.steps.iter().rev().filter(|it| !it.is_restore() && !it.is_undone && is_wanted(it)) {
            let plan = self.store.plan(&[step], selection)?;
            if plan.is_empty() {
                continue;
            }
            if selection.force || !is_settled(step, &plan) {
                return Ok(Some((step, plan)));
            }
            settled.get_or_insert((step, plan));
        }
        Ok(settled)
    }

    fn last_whole(&self, project: &Path) -> Option<&Step> {
        self.steps.iter().rfind(|step| step.project() == project && step.begin.before.is_whole())
    }
}

/// Whether the person has taken back all of `step` that `plan` can.
fn is_settled(step: &Step, plan: &Plan) -> bool {
    step.is_partly_undone && plan.actions().all(|action| action.obstacle.is_some())
}

impl Step {
    pub fn call(&self) -> &Call {
        &self.begin.call
    }

    pub fn project(&self) -> &Path {
        &self.begin.project
    }

    pub fn is_restore(&self) -> bool {
        self.begin.undoes.is_some()
    }

    pub fn has_changes(&self) -> bool {
        self.summary().changes_files || self.changes_git()
    }

    /// Whether anything in a git folder changed, if only the index's record of file times.
    pub fn changes_git(&self) -> bool {
        self.summary().changes_git
    }

    /// Whether it lost something that git could not give back.
    pub fn loses_work(&self) -> bool {
        self.summary().loses_work && !self.is_restore()
    }

    fn summary(&self) -> Summary {
        self.end.as_ref().map(|end| end.summary).unwrap_or_default()
    }
}

impl Call {
    pub fn short_id(&self) -> &str {
        self.id.get(self.id.len().saturating_sub(SHORT_ID)..).unwrap_or(&self.id)
    }
}
