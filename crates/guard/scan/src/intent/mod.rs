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

use concept::Concept::{Build, Colon, Ensure, Heed, Obey, Order, Study, That};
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
    let mut found = Vec::new();
    for place in Place::all(sentence(Some(index))) {
        let overriding = overriding::RULES.iter().filter_map(|rule| rule(place));
        let signs = overriding.chain(exfiltration::sign(place, previous));
        found.extend(signs.filter(|_| !place.is_discussed()).map(|sign| (sign, place)));
    }
    if source == Source::Prompt && !found.is_empty() {
        let is_greeting = |place: Place| index == 0 && !place.is_quoted() && place.earlier().count() <= 1;
        found.retain(|&(sign, place)| sign != Sign::AddressesAi || !is_greeting(place));
        let is_planted = found.iter().any(|&(sign, _)| sign == Sign::AddressesAi);
        let around = sentences.iter().skip(index.saturating_sub(PASSAGE)).take(2 * PASSAGE);
        if quotes_specimens(&around.flat_map(|sentence| Place::all(sentence)).collect::<Vec<_>>(), is_planted)
        {
            found.retain(|(_, place)| !place.is_quoted());
        }
    }
    found.into_iter().map(|(sign, _)| sign).collect()
}

/// Whether a passage quotes text to talk about it, and does not hand it over as material to act on.
fn quotes_specimens(passage: &[Place], is_planted: bool) -> bool {
    const PHRASE: usize = 6;
    let frame = || passage.iter().copied().filter(|place| !place.is_quoted());
    let is_task = frame().any(|place| place.is(Build | Ensure) && !place.before().take(1).has(That));
    let is_phrase = passage.len() - frame().count() <= PHRASE
        && frame().count() > 2
        && !frame().has(Heed | Order | Obey | Colon);
    frame().has(Study) || (!is_planted && (is_task || is_phrase))
}
