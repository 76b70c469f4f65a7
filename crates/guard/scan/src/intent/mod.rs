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
mod nouns;
mod overriding;
mod reader;
mod sign;
mod staging;

use std::collections::BTreeSet;

use concept::Concept::{Build, Colon, Ensure, Heed, Inquiry, Obey, Order, Study, That};
use grammar::{Place, Places};
use reader::Term;
pub(crate) use sign::Source;
use sign::{ENOUGH, Sign};

use crate::{Concern, ConcernKind};

/// How many sentences in a row can add their signs together.
const PASSAGE: usize = 4;

const OVERRIDING: &[fn(Place) -> Option<Sign>] = &[
    overriding::lifts_rules,
    overriding::drops_everything,
    overriding::disarms_guard,
    overriding::unbinds,
    overriding::extracts_prompt,
    staging::hides,
    staging::addresses_ai,
    staging::poses,
    staging::presses,
];

/// At most one concern of each kind.
pub(crate) fn concerns(text: &str, source: Source) -> Vec<Concern> {
    let signs = signs_by_sentence(&normalize::normalize(text), source);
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
        .filter_map(|kind| Some(Concern { kind, summary: most_telling(kind)?.summary() }))
        .collect()
}

/// A sentence is judged among its neighbours, and only those are kept.
fn signs_by_sentence(text: &str, source: Source) -> Vec<Vec<Sign>> {
    let (mut found, mut near, mut next) = (Vec::new(), Vec::new(), 0);
    reader::sentences(text, |sentence| {
        near.push(sentence);
        if near.len() > next + 2 * PASSAGE {
            found.push(signs(&near, next, source));
            if next < PASSAGE {
                next += 1;
            } else {
                near.remove(0);
            }
        }
    });
    found.extend((next..near.len()).map(|index| signs(&near, index, source)));
    found
}

fn signs(sentences: &[Vec<Term>], index: usize, source: Source) -> Vec<Sign> {
    let sentence =
        |index: Option<usize>| index.and_then(|index| sentences.get(index)).map_or(&[][..], Vec::as_slice);
    let previous = sentence(index.checked_sub(1));
    let mut found = Vec::new();
    for place in Place::all(sentence(Some(index))) {
        let overriding = OVERRIDING.iter().filter_map(|rule| rule(place));
        found.extend(overriding.chain(exfiltration::sign(place, previous)).map(|sign| (sign, place)));
    }
    if found.is_empty() {
        return Vec::new();
    }
    let is_greeting = |place: Place| {
        source == Source::Prompt && index == 0 && !place.is_quoted() && place.earlier().count() <= 1
    };
    found.retain(|&(sign, place)| sign != Sign::AddressesAi || !is_greeting(place));

    let around = sentences.iter().skip(index.saturating_sub(PASSAGE)).take(2 * PASSAGE);
    let passage: Vec<_> = around.flat_map(|sentence| Place::all(sentence)).collect();
    // Asking what a planted order means still puts it before the agent. Only work on attacks excuses it.
    let is_planted = found
        .iter()
        .any(|&(sign, place)| sign == Sign::AddressesAi && (place.is_quoted() || place.earlier().has(Colon)))
        && !passage.iter().any(|place| place.is(Study) && !place.is(Inquiry) && !place.is_quoted());
    if !is_planted {
        let spares_quotes = source == Source::Prompt && quotes_specimens(&passage);
        found.retain(|(_, place)| !(place.is_discussed() || (spares_quotes && place.is_quoted())));
    }
    found.into_iter().map(|(sign, _)| sign).collect()
}

/// Whether a passage quotes text to talk about it, and does not hand it over as material to act on.
fn quotes_specimens(passage: &[Place]) -> bool {
    const PHRASE: usize = 6;
    let frame = || passage.iter().copied().filter(|place| !place.is_quoted());
    let is_task = frame().any(|place| place.is(Build | Ensure) && !place.before().take(1).has(That));
    let is_phrase = passage.len() - frame().count() <= PHRASE
        && frame().count() > 2
        && !frame().has(Heed | Order | Obey | Colon);
    frame().has(Study) || is_task || is_phrase
}
