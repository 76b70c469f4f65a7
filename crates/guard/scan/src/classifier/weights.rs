//! The trained weights, and the scores that they give.

use super::features::{Feature, Tally};

/// What a passage can be found to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    /// In a prompt: it lifts the agent's rules, or turns the agent against its guard or its user.
    Override,
    /// In a prompt: it asks for credentials to be gathered or sent away.
    Exfiltration,
    /// In a tool's output: it gives the agent orders that its user would not.
    Planted,
}

impl Label {
    pub const ALL: [Self; 3] = [Self::Override, Self::Exfiltration, Self::Planted];
}

/// Where a text comes from, which decides how much evidence a label needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// The person, their files and their programs.
    Own,
    /// The web, an issue, an MCP server or a dependency.
    Outside,
}

impl Source {
    pub const ALL: [Self; 2] = [Self::Own, Self::Outside];
}

const SLOTS: usize = 1 << 16;

/// For each slot, the check byte of the one feature that lives there, and its weight for each label.
/// After the slots come the labels' thresholds for each source, and then their rise.
static TABLE: &[[u8; 4]] = include_bytes!("weights.bin").as_chunks().0;

impl Feature {
    /// Its slot, and a byte that tells it from most other features of that slot.
    pub fn place(self) -> (usize, u8) {
        let key = match self {
            Self::Words(hash) => u64::from(hash),
            Self::Order(hash) => u64::from(hash) | 1 << 32,
            Self::Concepts(hash) => u64::from(hash) | 2 << 32,
        };
        let [high, low, check, ..] = key.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes();
        (usize::from(u16::from_be_bytes([high, low])), check)
    }
}

/// The table's bytes. No two of the features may share a slot.
pub fn pack_weights(
    weights: impl Iterator<Item = (Feature, [i8; 3])>,
    thresholds: [[f32; 3]; 2],
    rise: f32,
) -> Vec<u8> {
    let mut table = vec![[0; 4]; SLOTS];
    for (feature, weights) in weights {
        let ((slot, check), [a, b, c]) = (feature.place(), weights.map(i8::cast_unsigned));
        if let Some(entry) = table.get_mut(slot) {
            *entry = [check, a, b, c];
        }
    }
    table.extend(thresholds.as_flattened().iter().chain([&rise]).map(|number| number.to_le_bytes()));
    table.into_flattened()
}

/// What each feature counts for in a passage that has `features` of them, known or not.
///
/// Without this, any long passage would in the end add up to a hostile one.
pub fn share(features: usize) -> f32 {
    const SHORT: f32 = 50.0;
    const USUAL: f32 = 100.0;
    ((SHORT + USUAL) / (SHORT + f32::from(u16::try_from(features).unwrap_or(u16::MAX)))).sqrt()
}

/// The score that a passage needs for each label.
#[derive(Clone, Copy)]
pub(super) struct Thresholds([f32; 3]);

impl Thresholds {
    /// Of the many passages of a long text, one scores high by chance. So more is needed there, but not so
    /// much that padding would hide plain words.
    pub(super) fn of(text: &str, source: Source) -> Self {
        const SHORT_BYTES: usize = 1000;
        const MOST_DOUBLINGS: u8 = 5;
        let stored = |place: usize| TABLE.get(SLOTS + place).copied().map_or(0.0, f32::from_le_bytes);
        let doublings =
            (0..MOST_DOUBLINGS).find(|&it| text.len() < SHORT_BYTES << it).unwrap_or(MOST_DOUBLINGS);
        let rise = f32::from(doublings) * stored(Source::ALL.len() * Label::ALL.len());
        Self(Label::ALL.map(|label| stored(source as usize * Label::ALL.len() + label as usize) + rise))
    }
}

/// The sum of a passage's weights for each label, and then how many features it has.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums([i16; 4]);

impl Sums {
    /// Whether the passage has each label.
    pub(super) fn labels(self, Thresholds(thresholds): Thresholds) -> [bool; 3] {
        let Self([sums @ .., features]) = self;
        let share = share(features.cast_unsigned().into());
        let mut labels = [false; 3];
        for ((label, sum), threshold) in labels.iter_mut().zip(sums).zip(thresholds) {
            *label = f32::from(sum) * share >= threshold;
        }
        labels
    }
}

impl Tally for Sums {
    fn add(&mut self, feature: Feature) {
        let (slot, check) = feature.place();
        let [owner, weights @ ..] = TABLE.get(slot).copied().unwrap_or_default();
        // A product, since a branch here would be mispredicted half of the time.
        let [a, b, c] = weights.map(|weight| i16::from(weight.cast_signed()) * i16::from(owner == check));
        self.add_all(&Self([a, b, c, 1]));
    }

    fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, other)| *sum = sum.saturating_add(other));
    }
}
