use std::collections::BTreeMap;

/// The states that one thing has had through several steps.
pub(super) struct Chain<T> {
    pub(super) before: T,
    /// After each step.
    later: Vec<T>,
    /// Something else changed it between two of the steps.
    is_broken: bool,
    is_same: fn(&T, &T) -> bool,
}

impl<T> Chain<T> {
    pub(super) fn new(before: T, is_same: fn(&T, &T) -> bool) -> Self {
        Self { before, later: Vec::new(), is_broken: false, is_same }
    }

    /// Adds one step's change to the chain of `key`.
    pub(super) fn extend<K: Ord>(
        chains: &mut BTreeMap<K, Self>,
        key: K,
        (before, after): (T, T),
        is_same: fn(&T, &T) -> bool,
    ) {
        if let Some(chain) = chains.get_mut(&key) {
            // Calls that run side by side start from the same state, so any earlier one will do.
            chain.is_broken |= !chain.later.iter().chain([&chain.before]).any(|seen| is_same(seen, &before));
            chain.later.push(after);
        } else {
            chains.insert(key, Self { later: vec![after], ..Self::new(before, is_same) });
        }
    }

    pub(super) fn after(&self) -> &T {
        self.later.last().unwrap_or(&self.before)
    }

    /// What the first step that changed it left.
    pub(super) fn first(&self) -> &T {
        self.later.first().unwrap_or(&self.before)
    }

    /// Whether the steps alone account for `now`.
    pub(super) fn explains(&self, now: &T) -> bool {
        !self.is_broken && (self.is_same)(self.after(), now)
    }

    /// Whether the steps changed it and then changed it back.
    pub(super) fn is_circle(&self) -> bool {
        !self.later.is_empty() && (self.is_same)(&self.before, self.after())
    }
}
