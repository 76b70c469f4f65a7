//! Gets the bytes of a file in a checkpoint, from the store or from git.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use crate::content::{Content, ObjectId};
use crate::git::{Repository, Saved};
use crate::listing::Node;
use crate::store::Generations;
use crate::{Error, Result, Store};

pub(crate) struct Contents<'a> {
    store: &'a Store,
    generations: &'a Generations,
    repositories: &'a [Repository],
    opened: HashMap<&'a Path, Saved>,
    blobs: HashMap<ObjectId, Vec<u8>>,
}

impl<'a> Contents<'a> {
    pub(crate) fn new(
        store: &'a Store,
        generations: &'a Generations,
        repositories: &'a [Repository],
    ) -> Self {
        Self { store, generations, repositories, opened: HashMap::new(), blobs: HashMap::new() }
    }

    /// Gets those of `files` that git has with one run of git, in place of any that were got before.
    pub(crate) fn prefetch(&mut self, files: &[(&Path, &Node)]) -> Result<()> {
        self.blobs.clear();
        for repository in self.repositories {
            let inside = files.iter().filter(|(path, _)| path.starts_with(&repository.top));
            let ids =
                inside.filter_map(|(_, node)| if let Node::File { blob, .. } = node { *blob } else { None });
            let ids: Vec<_> = ids.filter(|id| !self.blobs.contains_key(id)).collect();
            if ids.is_empty() {
                continue;
            }
            let saved = match self.opened.entry(&repository.common) {
                Entry::Occupied(saved) => saved.into_mut(),
                Entry::Vacant(place) => {
                    place.insert(Saved::objects(self.store, self.generations, repository)?)
                }
            };
            let found = ids.iter().zip(saved.blobs(&ids)?);
            self.blobs.extend(found.filter_map(|(id, bytes)| Some((*id, bytes?))));
        }
        Ok(())
    }

    /// No bytes for what is not a file. One that git has must have been prefetched.
    pub(crate) fn get(&self, node: &Node) -> Result<Vec<u8>> {
        let Node::File { content, blob, .. } = node else { return Ok(Vec::new()) };
        match blob.and_then(|id| self.blobs.get(&id)) {
            Some(bytes) if Content::of(bytes) == *content => Ok(bytes.clone()),
            Some(_) => Err(Error::Damaged),
            None => self.generations.get(*content),
        }
    }
}
