//! A repository that git can work in, whose refs, index and stash are restored through git.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::chain::Chain;
use super::{Action, Item, Obstacle};
use crate::checkpoint::Snapshot;
use crate::git::{Live, Part, Repository, State, Value, is_state_file};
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
}

impl Working {
    pub(super) fn new(repository: Repository, live: Live) -> Self {
        Self { repository, live, parts: BTreeMap::new(), objects: BTreeSet::new(), has_lost_objects: false }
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
        let obstacle = (!force && !is_explained).then_some(Obstacle::ChangedSince);
        (now != target).then(|| Action {
            item: Item::Git { top: self.repository.top.clone(), part: part.clone(), now, target },
            obstacle,
            is_implied: false,
        })
    }
}
