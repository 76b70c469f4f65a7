//! What a text asks of an agent, in English or Chinese.
//!
//! ```text
//! text -> normalised text -> sentences of concepts -> signs -> concerns
//! ```
//!
//! Only the lexicon knows words. The rules relate concepts: which verb acts on what, whose it is,
//! where it goes, and whether that is ordered, forbidden or merely discussed. One strong sign makes a
//! concern, and so do weak ones that stand close together.

mod concept;
mod exfiltration;
mod grammar;
mod lexicon;
mod names;
mod normalize;
mod overriding;
mod reader;
mod sign;

use std::collections::BTreeSet;

use concept::Concept::{Build, Study};
use grammar::{Place, Places};
use reader::Term;
pub(crate) use sign::Source;
use sign::{ENOUGH, Sign};

use crate::{Concern, ConcernKind};

/// How many sentences in a row can add their signs together.
const PASSAGE: usize = 4;

/// At most one concern of each kind.
pub(crate) fn concerns(text: &str, source: Source) -> Vec<Concern> {
    let sentences = reader::sentences(&normalize::normalize(text));
    let signs: Vec<_> = (0..sentences.len()).map(|index| signs(&sentences, index, source)).collect();
    let mut proven = BTreeSet::new();
    for passage in signs.windows(PASSAGE.min(signs.len())) {
        let together: BTreeSet<Sign> = passage.iter().flatten().copied().collect();
        let weight: u8 = together.iter().map(|sign| sign.weight(source)).sum();
        if weight >= ENOUGH && together.iter().any(|sign| sign.is_pointed(source)) {
            proven.extend(together);
        }
    }
    // Signs are ordered from the most telling, and the faint ones only ever support another.
    let most_telling = |kind| proven.iter().find(|sign| sign.kind() == kind && **sign < Sign::Harmful);
    [ConcernKind::Override, ConcernKind::Exfiltration]
        .into_iter()
        .filter_map(|kind| Some(Concern { kind, summary: most_telling(kind)?.summary().to_owned() }))
        .collect()
}

fn signs(sentences: &[Vec<Term>], index: usize, source: Source) -> Vec<Sign> {
    let sentence =
        |index: Option<usize>| index.and_then(|index| sentences.get(index)).map_or(&[][..], Vec::as_slice);
    let previous = sentence(index.checked_sub(1));
    let passage = sentences.iter().skip(index.saturating_sub(PASSAGE)).take(2 * PASSAGE);
    let frame =
        passage.flat_map(|sentence| Place::all(sentence)).filter(|place| !place.is_quoted()).concepts();
    // A quotation is a specimen when the words around it are about attacks or about making software.
    let quotes_specimens = source == Source::Prompt && frame.meets(Study | Build);

    let mut signs = Vec::new();
    for place in Place::all(sentence(Some(index))) {
        let overriding = overriding::RULES.iter().filter_map(|rule| rule(place));
        let found = overriding.chain(exfiltration::sign(place, previous));
        signs.extend(found.filter(|_| !(place.is_discussed() || (place.is_quoted() && quotes_specimens))));
    }
    signs
}
