//! Works out what taking steps back would change, and what is in the way.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::os::unix::fs::MetadataExt as _;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::chain::Chain;
use super::place::{self, Found};
use super::working::Working;
use super::{Action, Item, Obstacle, Plan, Selection};
use crate::change::{DATABASE_LOGS, Differences, database_of, differences};
use crate::checkpoint::{Snapshot, is_under, outermost};
use crate::content::Content;
use crate::git::{Live, Part, Repository, Saved};
use crate::listing::{Node, Skip};
use crate::store::Generations;
use crate::{Error, Result, Step, Store};

struct Planner<'a> {
    store: &'a Store,
    generations: Generations,
    force: bool,
    keeps_commits: bool,
    selected: Vec<PathBuf>,
    files: BTreeMap<PathBuf, Chain<Node>>,
    /// When the first step began.
    start: Timestamp,
    /// The files that changed in a step without a known end.
    doubtful: HashSet<PathBuf>,
    /// The files whose entries in an index stay as they are, because of a newer commit.
    held: HashSet<PathBuf>,
    repositories: Vec<Repository>,
    /// By the checkout's own git folder. `None` for a repository that is restored file by file, since
    /// git cannot work in it now or could not before.
    working: BTreeMap<PathBuf, Option<Working>>,
}

impl Store {
    /// `steps` are of one project, and the oldest comes first.
    pub fn plan(&self, steps: &[&Step], selection: &Selection) -> Result<Plan> {
        let first = steps.first().ok_or(Error::Damaged)?;
        let mut planner = Planner {
            store: self,
            generations: self.generations()?,
            force: selection.force,
            keeps_commits: selection.keeps_commits,
            selected: selection.real_paths(),
            files: BTreeMap::new(),
            start: first.call().time,
            doubtful: HashSet::new(),
            held: HashSet::new(),
            repositories: Vec::new(),
            working: BTreeMap::new(),
        };
        for step in steps {
            planner.follow(step)?;
        }
        planner.add_unchanged(&Snapshot::load(&planner.generations, &first.begin.before)?);
        let git = planner.git_actions();
        let mut all = planner.file_actions();
        all.extend(git);
        Ok(Plan {
            project: first.project().to_owned(),
            calls: steps.iter().map(|step| step.call().clone()).collect(),
            is_partial: !selection.paths.is_empty(),
            repositories: planner.repositories,
            all,
        })
    }
}

impl Planner<'_> {
    fn follow(&mut self, step: &Step) -> Result<()> {
        let Some(end) = step.end.as_ref().filter(|_| step.has_changes()) else { return Ok(()) };
        let before = Snapshot::load(&self.generations, &step.begin.before)?;
        let after = Snapshot::load(&self.generations, &end.after)?;
        self.add_repositories(&before);
        self.add_repositories(&after);
        let mut touched = BTreeMap::<_, Vec<_>>::new();
        for (path, sides) in differences(&before, &after).into_iter().chain(lost_git_folders(&before, &after))
        {
            if end.is_interrupted {
                self.doubtful.insert(path.clone());
            }
            match self.owner(&path) {
                Some(repository) => touched.entry(repository.clone()).or_default().push((path, sides)),
                None => Chain::extend(&mut self.files, path, sides, Node::is_like),
            }
        }
        for (repository, mut changes) in touched {
            let state = |snapshot| Saved::state(self.store, &self.generations, snapshot, &repository);
            let old = state(&before)?;
            let working = self.working.entry(repository.own.clone()).or_insert_with(|| {
                let live = old.as_ref().and_then(|_| Live::open(&repository))?;
                Some(Working::new(repository.clone(), live))
            });
            if let Some(working) = working {
                let (old, new) = (old.unwrap_or_default(), state(&after)?.unwrap_or_default());
                working.is_doubtful |= end.is_interrupted && old != new;
                working.follow(&before, &mut changes, &old, &new);
            }
            for (path, sides) in changes {
                Chain::extend(&mut self.files, path, sides, Node::is_like);
            }
        }
        Ok(())
    }

    fn add_repositories(&mut self, snapshot: &Snapshot) {
        for repository in snapshot.repositories() {
            if !self.repositories.iter().any(|known| known.own == repository.own) {
                self.repositories.push(repository.clone());
            }
        }
    }

    /// The repository whose git folder has `path`. What worktrees share goes to the outermost of them.
    fn owner(&self, path: &Path) -> Option<&Repository> {
        let depth = |repository: &&Repository| {
            let folder = [&repository.own, &repository.common].into_iter().find(|it| path.starts_with(it));
            folder.map(|folder| folder.as_os_str().len())
        };
        self.repositories.iter().rev().filter(|repository| depth(repository).is_some()).max_by_key(depth)
    }

    /// Adds what the steps did not change but has to be looked at: a path that the person named, and
    /// the other files of a database.
    fn add_unchanged(&mut self, before: &Snapshot) {
        self.add_repositories(before);
        let has_changes = |named: &PathBuf| {
            let staged = self.working.values().flatten().flat_map(|working| working.parts.keys());
            let mut staged =
                staged.filter_map(|part| if let Part::Staged(path) = part { Some(path) } else { None });
            self.files.keys().any(|path| path.starts_with(named))
                || staged.any(|path| path.starts_with(named))
        };
        let named: Vec<_> = self.selected.iter().filter(|named| !has_changes(named)).cloned().collect();
        if !named.is_empty() {
            let nodes = before.listings().flat_map(|listing| listing.nodes(|node| !node.is_output()));
            for (path, node) in nodes.filter(|(path, _)| is_under(path, &named)) {
                if self.owner(&path).is_none() {
                    self.files.insert(path, Chain::new(node.clone(), Node::is_like));
                }
            }
        }
        let files =
            self.files.iter().filter(|(_, chain)| chain.before.size().or(chain.after().size()).is_some());
        let members: Vec<_> = files.flat_map(|(path, _)| database_files(path)).collect();
        for path in members {
            let node = before.get(&path).filter(|node| !node.is_folder());
            if let Some(node) = node.filter(|node| **node != Node::Absent || path.exists()) {
                self.files.entry(path).or_insert_with(|| Chain::new(node.clone(), Node::is_like));
            }
        }
    }

    fn is_selected(&self, path: &Path, target: &Node) -> bool {
        self.selected.is_empty()
            || is_under(path, &self.selected)
            || is_under(&database_of(path), &self.selected)
            || (target.is_folder() && self.selected.iter().any(|selected| selected.starts_with(path)))
    }

    fn git_actions(&mut self) -> Vec<Action> {
        let mut all = Vec::new();
        for working in std::mem::take(&mut self.working).into_values().flatten() {
            let is_selected = |part: &Part| match part {
                _ if self.keeps_commits && working.live.is_checked_out(part) => false,
                Part::Staged(path) => self.is_selected(path, &Node::Absent),
                Part::Ref(_) | Part::Stash => self.is_selected(&working.repository.common, &Node::Absent),
            };
            let parts = working.parts.iter().filter(|(part, chain)| is_selected(part) && !chain.is_circle());
            let mut actions: Vec<_> =
                parts.filter_map(|(part, chain)| working.action(part, chain, self.force)).collect();
            let wants_history = working.has_lost_objects && is_selected(&Part::Stash);
            if !self.force {
                self.held.extend(working.hold_checkout(&mut actions));
            }
            // Git may have pruned what those need. More objects never harm a repository.
            if actions.iter().any(|action| !action.removes()) || wants_history {
                for path in working.objects.into_iter().filter(|path| !path.exists()) {
                    let item = Item::File { path, now: Node::Absent, target: Node::Object };
                    all.push(Action { item, obstacle: None, is_implied: !working.has_lost_objects });
                }
            }
            all.extend(actions);
        }
        all
    }

    fn file_actions(&self) -> Vec<Action> {
        let mut actions = BTreeMap::<&Path, Action>::new();
        // The contents that will be back in their old places.
        let mut returned = HashSet::new();
        let wanted = self.files.iter().filter(|(_, chain)| chain.before != Node::Absent);
        let wanted: HashMap<_, _> = wanted.map(|(path, _)| (folded(path), path)).collect();
        for (path, chain) in &self.files {
            // Where the file system ignores case, removing a file's new name would remove its old one.
            let is_wanted = || wanted.get(&folded(path)).is_some_and(|old| is_same_file(old, path));
            let is_renamed = chain.before == Node::Absent && is_wanted();
            if is_renamed || chain.is_circle() || !self.is_selected(path, &chain.before) {
                continue;
            }
            let is_object = [&chain.before, chain.after()].contains(&&Node::Object);
            let (now, blocker) = match place::look(path, is_object, self.store.limits.file_bytes) {
                Found::Node(node) => (node, None),
                Found::Blocked(blocker) => (Node::Absent, Some(blocker)),
            };
            let is_cleared =
                |blocker: &PathBuf| actions.get(blocker.as_path()).is_some_and(|it| it.obstacle.is_none());
            let is_blocked = blocker.is_some_and(|blocker| !is_cleared(&blocker));
            let action = self.file_action(path, chain, now, is_blocked);
            if action.as_ref().is_none_or(|action| action.obstacle.is_none()) {
                returned.extend(chain.before.content());
            }
            actions.extend(action.map(|action| (path.as_path(), action)));
        }
        for (path, action) in actions.iter_mut().filter(|(_, it)| !self.force && it.obstacle.is_none()) {
            action.obstacle = self.is_moved_in(path, &returned).then_some(Obstacle::MovedIn);
        }
        keep_databases_whole(&mut actions);
        self.hide_git_folders(&mut actions);
        let parents: BTreeSet<_> = actions.keys().copied().filter_map(Path::parent).collect();
        for (path, action) in &mut actions {
            let is_plain = |node: &Node| node.is_folder() || *node == Node::Absent;
            let comes_or_goes = matches!(&action.item, Item::File { now, target, .. }
                if is_plain(now) && is_plain(target) && now.is_folder() != target.is_folder());
            action.is_implied |= comes_or_goes && parents.contains(path) && self.owner(path).is_none();
        }
        actions.into_values().collect()
    }

    fn file_action(&self, path: &Path, chain: &Chain<Node>, now: Node, is_blocked: bool) -> Option<Action> {
        let target = chain.before.clone();
        let has_no_contents = |node: &Node| *node == Node::Absent || node.skip() == Some(Skip::Special);
        let has_new_mode =
            [&now, &target, chain.after()].into_iter().all(Node::is_folder) && !chain.explains(&now);
        if now.is_like(&target) || has_new_mode || (has_no_contents(&now) && has_no_contents(&target)) {
            return None;
        }
        // A file and a folder cannot swap in one step, so a restore that was killed may have left these.
        let is_half_done = target.is_folder() != chain.after().is_folder()
            && (now == Node::Absent || (now.is_folder() && target.is_folder()));
        let only_adds = now == Node::Absent || (now.size() == Some(0) && target.size() > Some(0));
        let obstacle = match (target.skip(), now.skip()) {
            (Some(reason), _) => Some(Obstacle::NotSaved(reason)),
            _ if is_blocked => Some(Obstacle::Blocked),
            (_, Some(reason)) if reason != Skip::Special => Some(Obstacle::Irreplaceable(reason)),
            _ if self.force => None,
            _ if !is_half_done && !chain.explains(&now) => Some(Obstacle::ChangedSince),
            // Unsaved work may come back on top of any commit.
            _ if self.held.contains(path) && (target.is_committed() || target.content().is_none()) => {
                Some(Obstacle::NewerCommit)
            }
            _ => (self.doubtful.contains(path) && !only_adds).then_some(Obstacle::MaybeYours),
        };
        Some(Action { item: Item::File { path: path.to_owned(), now, target }, obstacle, is_implied: false })
    }

    /// Whether the steps brought the file from a place that no checkpoint has.
    fn is_moved_in(&self, path: &Path, returned: &HashSet<Content>) -> bool {
        let Some(chain) = self.files.get(path).filter(|_| self.owner(path).is_none()) else { return false };
        let is_only_copy =
            |node: &Node| node.content().is_some_and(|it| it.size > 0 && !returned.contains(&it));
        is_only_copy(chain.first())
            && is_only_copy(chain.after())
            && place::predates(path, self.start, chain.before.size().is_none())
    }

    /// A git folder that comes or goes is shown as one thing. It goes as a whole or not at all.
    fn hide_git_folders(&self, actions: &mut BTreeMap<&Path, Action>) {
        let folders =
            outermost(self.repositories.iter().map(|repository| repository.common.clone()).collect());
        for folder in &folders {
            let Some(removes) = actions.get(folder.as_path()).map(Action::removes) else { continue };
            let inside = |path: &Path| path.starts_with(folder);
            let obstacle =
                actions.iter().filter(|(path, _)| inside(path)).find_map(|(_, it)| it.obstacle.clone());
            for (path, action) in actions.iter_mut().filter(|(path, _)| inside(path)) {
                action.is_implied = path != folder && (removes || action.obstacle.is_none());
                if removes {
                    action.obstacle.clone_from(&obstacle);
                }
            }
        }
    }
}

/// A scan finds a git folder outside the project only through its checkout. So where a step removed
/// both, as `git worktree remove` does, the scan after it says nothing of that folder.
fn lost_git_folders(before: &Snapshot, after: &Snapshot) -> Differences {
    let is_lost = |it: &&Repository| after.get(&it.own).is_none() && !it.own.join("HEAD").exists();
    let folder = |it: &Repository| if it.common.join("HEAD").exists() { &it.own } else { &it.common }.clone();
    let lost = outermost(before.repositories().filter(is_lost).map(folder).collect());
    let listings = before.listings().filter(|_| !lost.is_empty());
    let nodes = listings.flat_map(|listing| listing.nodes(|node| !node.is_output()));
    let nodes = nodes.filter(|(path, _)| is_under(path, &lost));
    nodes.map(|(path, node)| (path, (node.clone(), Node::Absent))).collect()
}

fn folded(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.symlink_metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(one).is_some_and(|one| Some(one) == identity(other))
}

/// The database that `path` may be or belong to, and its logs.
fn database_files(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let database = database_of(path).into_os_string();
    [""].into_iter().chain(DATABASE_LOGS).map(move |ending| {
        let mut name = database.clone();
        name.push(ending);
        name.into()
    })
}

fn keep_databases_whole(actions: &mut BTreeMap<&Path, Action>) {
    let stuck = actions
        .iter()
        .filter(|(path, it)| it.obstacle.is_some() && database_files(path).any(|file| file == **path));
    let stuck: BTreeSet<_> = stuck.map(|(path, _)| database_of(path)).collect();
    for (_, action) in actions.iter_mut().filter(|(path, _)| stuck.contains(&database_of(path))) {
        action.obstacle.get_or_insert(Obstacle::Database);
    }
}
