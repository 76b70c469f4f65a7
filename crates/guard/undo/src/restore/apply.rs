//! Carries out a plan, behind a checkpoint of its own.

use std::io::{self, Write as _};
use std::path::Path;

use super::place::{Place, is_not_empty};
use super::{Action, Item, Obstacle, Plan, Restored};
use crate::checkpoint::{Scope, Snapshot};
use crate::contents::Contents;
use crate::git::{Live, Part, Repository};
use crate::history::Event;
use crate::listing::{Node, Skip};
use crate::recording::Ending;
use crate::store::{Generations, MEGABYTE};
use crate::{Call, Error, Result, Store};

/// How much is got from git at a time.
const BATCH_BYTES: u64 = 32 * MEGABYTE;
const OWNER_ALL: u32 = 0o700;

/// An action on a file that nothing has stopped so far.
struct Task<'a> {
    path: &'a Path,
    now: &'a Node,
    target: &'a Node,
    obstacle: &'a mut Option<Obstacle>,
}

impl Store {
    /// `call` describes the restore, which becomes a step that can be taken back in turn.
    /// If this is killed, planning and restoring the same steps again finishes the work.
    pub fn restore(&self, mut plan: Plan, call: Call) -> Result<Restored> {
        let _lock = self.lock(&plan.project)?;
        // The checkpoint below must not push out the one that is being restored.
        let store = self.without_pruning();
        let checkpoint = store.checkpoint_locked(plan.project.clone(), scope_of(&plan))?;
        for mut task in tasks(&mut plan.all) {
            task.check(&checkpoint.snapshot);
        }
        let undoes = plan.calls.iter().filter(|_| !plan.is_partial).map(|call| call.id.clone()).collect();
        let begin = store.log_begin(checkpoint, call, Some(undoes))?;

        let generations = store.generations_to_write()?;
        write_files(&store, &generations, &plan.repositories, tasks(&mut plan.all));
        for repository in &plan.repositories {
            write_state(repository, &mut plan.all);
        }
        let (mut end, _) = store.compare(&generations, &begin, Ending::Result)?;
        let obstacles = || plan.all.iter().filter_map(|action| action.obstacle.as_ref());
        end.is_incomplete = obstacles().any(|it| matches!(it, Obstacle::Failed(_)));
        end.is_partial = obstacles().any(|it| !matches!(it, Obstacle::NotSaved(_)));
        generations.log(&Event::End(end))?;
        if obstacles().any(|it| *it == Obstacle::Failed(Error::Damaged.message())) {
            store.note_failure(&plan.project, Error::Damaged.message());
        }
        Ok(Restored { call: begin.call, plan })
    }
}

fn scope_of(plan: &Plan) -> Scope {
    let mut scope = Scope::default();
    for action in plan.all.iter().filter(|action| action.obstacle.is_none()) {
        match &action.item {
            Item::File { path, target, now } if ![target, now].contains(&&Node::Object) => {
                scope.changes_git |= plan.repositories.iter().any(|it| path.starts_with(&it.common));
                scope.at_risk.push(path.clone());
            }
            _ => scope.changes_git = true,
        }
    }
    scope
}

fn tasks(actions: &mut [Action]) -> Vec<Task<'_>> {
    let free = actions.iter_mut().filter(|action| action.obstacle.is_none());
    free.filter_map(|Action { item, obstacle, .. }| match item {
        Item::File { path, now, target } => Some(Task { path, now, target, obstacle }),
        Item::Git { .. } => None,
    })
    .collect()
}

impl Task<'_> {
    /// Nothing is replaced unless it is what the person was shown, and is in the checkpoint.
    fn check(&mut self, saved: &Snapshot) {
        *self.obstacle = match saved.get(self.path) {
            _ if [self.now, self.target].contains(&&Node::Object) => None,
            // What is absent cannot be lost, though it may lie in a folder that no checkpoint enters.
            None if *self.now == Node::Absent || self.now.is_folder() => None,
            None => Some(Obstacle::Irreplaceable(Skip::OverLimit)),
            Some(Node::Skipped { reason, .. }) if *reason != Skip::Special => {
                Some(Obstacle::Irreplaceable(*reason))
            }
            Some(node) => (!node.is_like(self.now)).then_some(Obstacle::ChangedSince),
        };
    }

    fn attempt(&mut self, work: impl FnOnce(&Self) -> Result<()>) {
        if self.obstacle.is_none() {
            *self.obstacle = work(self).err().map(|error| Obstacle::Failed(error.message()));
        }
    }

    /// Takes away what is there, unless a rename can replace it.
    fn clear(&self) -> Result<()> {
        let is_replaced = *self.target != Node::Absent && self.now.is_folder() == self.target.is_folder();
        if *self.now == Node::Absent || is_replaced {
            return Ok(());
        }
        match Place::existing(self.path)?.remove(self.now.is_folder()) {
            // It still holds output, or files that are left alone.
            Err(error) if is_not_empty(&error) && *self.target == Node::Absent => {
                Ok(self.set_mode(self.now)?)
            }
            removed => Ok(removed?),
        }
    }

    fn write(&self, contents: &Contents<'_>, generations: &Generations) -> Result<()> {
        match self.target {
            Node::File { mode, .. } => {
                let bytes = contents.get(self.target)?;
                Place::make(self.path)?.write_file(*mode, |file| file.write_all(&bytes))?;
            }
            Node::Object => {
                let mut object = generations.open_object(self.path)?;
                Place::make(self.path)?.write_file(0o444, |file| io::copy(&mut object, file).map(drop))?;
            }
            Node::Link { target } => Place::make(self.path)?.write_link(target)?,
            Node::Folder { mode } if !self.now.is_folder() => {
                Place::make(self.path)?.make_folder(mode | OWNER_ALL)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn set_mode(&self, node: &Node) -> io::Result<()> {
        if let Node::Folder { mode } = node {
            Place::existing(self.path)?.set_folder_mode(*mode)
        } else {
            Ok(())
        }
    }
}

fn write_files(
    store: &Store,
    generations: &Generations,
    repositories: &[Repository],
    mut tasks: Vec<Task<'_>>,
) {
    // Git takes a folder for a repository once it has `HEAD`, so that is the last to come and the first to go.
    tasks.sort_by_key(|task| repositories.iter().any(|repository| repository.own.join("HEAD") == task.path));
    for task in &mut tasks {
        if matches!(task.now, Node::Folder { mode } if mode & OWNER_ALL != OWNER_ALL) {
            task.attempt(|task| Ok(task.set_mode(&Node::Folder { mode: OWNER_ALL })?));
        }
    }
    tasks.iter_mut().rev().for_each(|task| task.attempt(Task::clear));

    let mut contents = Contents::new(store, generations, repositories);
    let mut bytes = 0;
    let fits = |_: &Task<'_>, next: &Task<'_>| {
        bytes += next.target.size().unwrap_or(0);
        bytes < BATCH_BYTES || std::mem::take(&mut bytes) == 0
    };
    for batch in tasks.chunk_by_mut(fits) {
        let fetched =
            contents.prefetch(&batch.iter().map(|task| (task.path, task.target)).collect::<Vec<_>>());
        for task in batch {
            task.attempt(|task| task.write(&contents, generations));
            if let (Err(cause), Some(obstacle)) = (&fetched, task.obstacle.as_mut()) {
                *obstacle = Obstacle::Failed(cause.message());
            }
        }
    }
    tasks.iter_mut().rev().for_each(|task| task.attempt(|task| Ok(task.set_mode(task.target)?)));
}

fn write_state(repository: &Repository, actions: &mut [Action]) {
    let mut parts: Vec<_> = (actions.iter_mut().filter(|action| action.obstacle.is_none()))
        .filter_map(|Action { item, obstacle, .. }| match item {
            Item::Git { top, part, now, target } if *top == repository.top => {
                Some((&*part, &*now, &*target, obstacle))
            }
            _ => None,
        })
        .collect();
    if parts.is_empty() {
        return;
    }
    let failure = |result: &Result<()>| result.as_ref().err().map(|error| Obstacle::Failed(error.message()));
    let Some(live) = Live::open(repository) else {
        return parts.into_iter().for_each(|(.., obstacle)| *obstacle = Some(Obstacle::ChangedSince));
    };
    parts.retain_mut(|(part, now, _, obstacle)| {
        let is_same = live.state.get(part).map_or(now.is_empty(), |present| present == *now);
        **obstacle = (!is_same).then_some(Obstacle::ChangedSince);
        is_same
    });
    let (staged, mut refs): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|(part, ..)| matches!(part, Part::Staged(_)));
    // A branch `a/b` has to go before `a` can come.
    refs.sort_by_key(|(_, _, target, _)| !target.is_empty());
    for (part, _, target, obstacle) in refs {
        *obstacle = failure(&live.set(part, target));
    }
    if !staged.is_empty() {
        let files = staged.iter().filter_map(|(part, _, target, _)| {
            if let Part::Staged(path) = part { Some((path.as_path(), *target)) } else { None }
        });
        let result = live.stage(files);
        for (.., obstacle) in staged {
            *obstacle = failure(&result);
        }
    }
}
