//! A repository that git can work in, whose refs, index and stash are restored through git.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::chain::Chain;
use super::{Action, Item, Obstacle};
use crate::checkpoint::Snapshot;
use crate::git::{Live, Part, Repository, State, Value, head_commit, is_state_file};
use crate::listing::Node;

/// The settings that all worktrees share. The rest of the main git folder belongs to its own checkout.
const SHARED: [&str; 3] = ["config", "hooks", "info"];
/// Git writes these over at each command, so an older one is of no use.
const NOTES: [&str; 5] = ["FETCH_HEAD", "ORIG_HEAD", "COMMIT_EDITMSG", "AUTO_MERGE", "gc.log"];

pub(super) struct Working {
    pub(super) repository: Repository,
    pub(super) live: Live,
    pub(super) parts: BTreeMap<Part, Chain<Value>>,
    /// The object files that its earlier states may need.
    pub(super) objects: BTreeSet<PathBuf>,
    pub(super) has_lost_objects: bool,
    /// A step without a known end changed it.
    pub(super) is_doubtful: bool,
    /// The commits that the steps, or a restore of them that was killed, can have left checked out.
    commits: BTreeSet<Vec<u8>>,
}

impl Working {
    pub(super) fn new(repository: Repository, live: Live) -> Self {
        Self {
            repository,
            live,
            parts: BTreeMap::new(),
            objects: BTreeSet::new(),
            has_lost_objects: false,
            is_doubtful: false,
            commits: BTreeSet::new(),
        }
    }

    /// Takes in one step, and leaves in `changes` the files that are not git's own business.
    pub(super) fn follow(
        &mut self,
        before: &Snapshot,
        changes: &mut Vec<(PathBuf, (Node, Node))>,
        old: &State,
        new: &State,
    ) {
        let Repository { common, own, .. } = &self.repository;
        let is_linked = own != common;
        for head in [old, new] {
            self.commits.extend([old, new].into_iter().filter_map(|refs| head_commit(head, refs)).cloned());
        }
        let is_only_added = |(old, new): &(Value, Value)| new.starts_with(old);
        let is_shared_changed = changes.iter().any(|(path, _)| !is_linked || !path.starts_with(own));
        for part in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let sides =
                (old.get(part).cloned().unwrap_or_default(), new.get(part).cloned().unwrap_or_default());
            let is_ours = match part {
                Part::Staged(_) => true,
                Part::Ref(name) if name == "HEAD" => true,
                // These follow another repository, which has not gone back.
                Part::Ref(name) if Path::new(name).starts_with("refs/remotes") => sides.1.is_empty(),
                // Whoever works in that other worktree has moved it.
                Part::Ref(name) if self.live.taken.contains(name) => false,
                // What is only new may as well have been made in another worktree, and harms nobody.
                Part::Ref(_) | Part::Stash if is_linked && is_only_added(&sides) => false,
                Part::Ref(_) | Part::Stash => is_shared_changed,
            };
            if is_ours && sides.0 != sides.1 {
                Chain::extend(&mut self.parts, part.clone(), sides, Value::eq);
            }
        }
        let objects = before.listings().flat_map(|listing| listing.nodes(|node| *node == Node::Object));
        self.objects.extend(objects.map(|(path, _)| path).filter(|path| path.starts_with(common)));

        let database = common.join("objects");
        let is_repacked = changes
            .iter()
            .any(|(path, (_, new))| *new == Node::Object && path.starts_with(database.join("pack")));
        self.has_lost_objects |= !is_repacked && changes.iter().any(|(_, (old, _))| *old == Node::Object);
        let worktrees = common.join("worktrees");
        changes.retain(|(path, (old, new))| {
            let is_elsewhere = if is_linked { !path.starts_with(own) } else { path.starts_with(&worktrees) };
            let is_object = path.starts_with(&database) || [old, new].contains(&&Node::Object);
            let is_note = NOTES.iter().any(|name| path.ends_with(name));
            let is_dropped = is_state_file(&self.repository, path) || is_object || is_note;
            let is_removed_worktree = path.starts_with(&worktrees) && *new == Node::Absent;
            let is_shared = SHARED.iter().any(|name| path.starts_with(common.join(name)));
            !is_dropped && (!is_elsewhere || is_shared || is_removed_worktree)
        });
    }

    /// `HEAD`, its branch and the index go back together or not at all. Returns the files of the
    /// index that this holds back.
    pub(super) fn hold_checkout(&self, actions: &mut [Action]) -> Vec<PathBuf> {
        let Some(commit) = head_commit(&self.live.state, &self.live.state) else { return Vec::new() };
        let checked_out: Vec<_> = (actions.iter_mut())
            .filter_map(|Action { item, obstacle, .. }| match item {
                Item::Git { part, .. } if self.live.is_checked_out(part) => Some((&*part, obstacle)),
                _ => None,
            })
            .collect();
        let is_stuck = checked_out.iter().any(|(part, it)| matches!(part, Part::Ref(_)) && it.is_some());
        let mut files = Vec::new();
        for (part, obstacle) in checked_out.into_iter().filter(|_| is_stuck || !self.commits.contains(commit))
        {
            obstacle.get_or_insert(Obstacle::NewerCommit);
            if let Part::Staged(path) = part {
                files.push(path.clone());
            }
        }
        files
    }

    pub(super) fn action(&self, part: &Part, chain: &Chain<Value>, force: bool) -> Option<Action> {
        let now = self.live.state.get(part).cloned().unwrap_or_default();
        let (target, is_explained) = match part {
            // Entries that were stashed since stay, on top.
            Part::Stash => {
                let stays = |entry: &&Vec<u8>| now.contains(entry) || !chain.after().contains(entry);
                let newer = now
                    .iter()
                    .filter(|entry| !chain.before.contains(entry) && !chain.after().contains(entry));
                (chain.before.iter().filter(stays).chain(newer).cloned().collect(), true)
            }
            _ => (chain.before.clone(), chain.explains(&now)),
        };
        let only_adds = now.iter().all(|line| target.contains(line));
        let obstacle = match (force, is_explained) {
            (true, _) => None,
            (_, false) => Some(Obstacle::ChangedSince),
            _ => (self.is_doubtful && !only_adds).then_some(Obstacle::MaybeYours),
        };
        (now != target).then(|| Action {
            item: Item::Git { top: self.repository.top.clone(), part: part.clone(), now, target },
            obstacle,
            is_implied: false,
        })
    }
}
