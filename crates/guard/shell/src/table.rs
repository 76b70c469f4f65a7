//! A map from names to values that is cheap to copy, change and compare.
//!
//! Every way through a script has its own variables, and ways split and join at each condition. Copies
//! share what they have not changed, and each part keeps a digest of its entries, so two tables are
//! compared in the time that their differences take.

use std::hash::{BuildHasher as _, Hash, RandomState};
use std::rc::Rc;
use std::sync::LazyLock;

const PARTS: usize = 8;
const BITS_PER_LEVEL: u32 = PARTS.ilog2();

/// Its keys are random, so no script can be written to make two different tables look alike.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

#[derive(Debug, Clone)]
pub(crate) struct Table<V> {
    /// The sum of the entries' digests.
    digest: u64,
    len: usize,
    node: Option<Rc<Node<V>>>,
}

#[derive(Debug, Clone)]
enum Node<V> {
    Entries(Vec<Entry<V>>),
    /// The entries, parted by the next bits of their names' hashes.
    Parts([Table<V>; PARTS]),
}

#[derive(Debug, Clone)]
struct Entry<V> {
    name: Rc<str>,
    value: V,
    digest: u64,
}

impl<V> Default for Table<V> {
    fn default() -> Self {
        Self { digest: 0, len: 0, node: None }
    }
}

impl<V> PartialEq for Table<V> {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl<V> Eq for Table<V> {}

impl<V: Clone + Hash> Table<V> {
    pub(crate) fn get(&self, name: &str) -> Option<&V> {
        let mut node = self.node.as_deref()?;
        let (hash, mut level) = (HASHER.hash_one(name), 0);
        loop {
            match node {
                Node::Entries(entries) => {
                    return entries.iter().find(|entry| *entry.name == *name).map(|entry| &entry.value);
                }
                Node::Parts(parts) => node = parts.get(part_of(hash, level))?.node.as_deref()?,
            }
            level += 1;
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Gives `name` a value, or removes it.
    pub(crate) fn put(&mut self, name: &str, value: Option<V>) {
        if value.is_some() || self.get(name).is_some() {
            let entry = value.map(|value| Entry {
                digest: HASHER.hash_one((name, &value)),
                name: name.into(),
                value,
            });
            self.replace(name, HASHER.hash_one(name), entry, 0);
        }
    }

    /// In no particular order.
    pub(crate) fn entries(&self) -> Vec<(&str, &V)> {
        let mut found = Vec::new();
        self.collect(&mut found);
        found.into_iter().map(|entry| (&*entry.name, &entry.value)).collect()
    }

    /// The names that `other` lacks, adds or gives another value.
    pub(crate) fn differences(&self, other: &Self) -> Vec<Rc<str>> {
        if self == other {
            return Vec::new();
        }
        if let (Some(Node::Parts(ours)), Some(Node::Parts(theirs))) =
            (self.node.as_deref(), other.node.as_deref())
        {
            return ours.iter().zip(theirs).flat_map(|(ours, theirs)| ours.differences(theirs)).collect();
        }
        let mut both = Vec::new();
        self.collect(&mut both);
        other.collect(&mut both);
        both.sort_unstable_by_key(|entry| &entry.name);
        let differing =
            both.chunk_by(|left, right| left.name == right.name).filter_map(|named| match named {
                [ours, theirs] if ours.digest == theirs.digest => None,
                _ => named.first(),
            });
        differing.map(|entry| Rc::clone(&entry.name)).collect()
    }

    fn collect<'a>(&'a self, found: &mut Vec<&'a Entry<V>>) {
        match self.node.as_deref() {
            Some(Node::Entries(entries)) => found.extend(entries),
            Some(Node::Parts(parts)) => parts.iter().for_each(|part| part.collect(found)),
            None => {}
        }
    }

    fn replace(&mut self, name: &str, hash: u64, entry: Option<Entry<V>>, level: u32) {
        let node = Rc::make_mut(self.node.get_or_insert_with(|| Rc::new(Node::Entries(Vec::new()))));
        match node {
            Node::Parts(parts) => {
                if let Some(part) = parts.get_mut(part_of(hash, level)) {
                    part.replace(name, hash, entry, level + 1);
                }
                self.digest = parts.iter().map(|part| part.digest).fold(0, u64::wrapping_add);
                self.len = parts.iter().map(|part| part.len).sum();
            }
            Node::Entries(entries) => {
                entries.retain(|known| *known.name != *name);
                entries.extend(entry);
                self.digest = entries.iter().map(|entry| entry.digest).fold(0, u64::wrapping_add);
                self.len = entries.len();
                if entries.len() > PARTS && level < u64::BITS / BITS_PER_LEVEL {
                    let entries = std::mem::take(entries);
                    *node = Node::Parts(Default::default());
                    for entry in entries {
                        let name = Rc::clone(&entry.name);
                        self.replace(&name, HASHER.hash_one(&*name), Some(entry), level);
                    }
                }
            }
        }
    }
}

fn part_of(hash: u64, level: u32) -> usize {
    usize::from(hash.rotate_right(level * BITS_PER_LEVEL).to_le_bytes()[0]) % PARTS
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    type Changes = Vec<(u8, Option<bool>)>;
    type Pair = (Table<bool>, BTreeMap<String, bool>);

    fn changed((mut table, mut model): Pair, changes: Changes) -> Pair {
        for (name, value) in changes {
            let name = name.to_string();
            table.put(&name, value);
            model.remove(&name);
            model.extend(value.map(|value| (name, value)));
        }
        (table, model)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_table_and_its_changed_copy_behave_like_two_maps(
            first in prop::collection::vec(any::<(u8, Option<bool>)>(), 0..400),
            then in prop::collection::vec(any::<(u8, Option<bool>)>(), 0..20),
        ) {
            let (table, model) = changed(Pair::default(), first);
            let (copy, copys_model) = changed((table.clone(), model.clone()), then);

            let names = (0..=u8::MAX).map(|name| name.to_string());
            prop_assert!(names.clone().all(|name| table.get(&name) == model.get(&name)));
            prop_assert_eq!([copy.entries().len(), copy.len()], [copys_model.len(); 2]);
            let differing: BTreeSet<_> = names.filter(|name| model.get(name) != copys_model.get(name)).collect();
            prop_assert_eq!(table == copy, differing.is_empty());
            prop_assert_eq!(table.differences(&copy).iter().map(ToString::to_string).collect::<BTreeSet<_>>(), differing);
        }
    }
}
