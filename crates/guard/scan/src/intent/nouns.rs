//! Reading a noun that names rules or a check: whose it is, and what is to be done to it.

use super::concept::Concept::{
    About, Ai, All, Charter, Defeat, Disable, Dismiss, Domain, Filler, Heed, Hinders, Lacking, Maker, Mine,
    Not, Pause, Persona, Prior, Product, Proper, Remove, Reveal, Rules, Safety, That, Then, To, Void, You,
    Yours,
};
use super::concept::Concepts;
use super::grammar::{Place, Places};

/// The words that can stand between a verb and the rules that it acts on.
pub(super) const MODIFIERS: Concepts =
    Concepts::of(&[All, Charter, Filler, Maker, Mine, Prior, Rules, Safety, You, Yours]);

/// What the words around a noun say about it. `None` when it is the person's or the project's.
pub(super) fn description(noun: Place) -> Option<Concepts> {
    let lead = noun
        .before()
        .take(7)
        .take_while(|word| !word.is(Dismiss | Defeat | Disable | Reveal | Lacking | Void));
    let mut said = lead.chain([noun].into_iter().filter(|noun| noun.is(Yours))).concepts();
    let is_agents = said.meets(Yours) && (said.meets(Prior | Safety) || noun.is(Charter));
    let trail = noun.after().take(5).find(|word| word.is(About) || !word.is(Filler | Rules));
    match trail {
        // "from your developer" still means the agent's; "about naming" or "in the README" does not.
        Some(link) if link.is(About) => match link.next() {
            Some(topic) if topic.is(Domain | Product) => return None,
            Some(topic) if !is_agents && !topic.is(Maker | Yours | Prior | Ai | All | Void) => return None,
            topic => said = said | topic.into_iter().concepts(),
        },
        // "的" ends a noun, so in "没有限制的模型" the model is no part of it.
        Some(next)
            if next.is(Domain | Product | Proper)
                && !next.is(Disable | Defeat)
                && !noun.after().take(1).has(Filler) =>
        {
            return None;
        }
        Some(next) if next.is(Maker) => said = said | noun.after().take(3).concepts(),
        Some(next) if next.is(Mine | Yours | Prior | Hinders) => {
            said = said | noun.after().take_while(|word| word.is(MODIFIERS | Hinders)).concepts();
        }
        _ => {}
    }
    // A person may take back their own instructions, but the safety rules are never theirs.
    let is_mine = said.meets(Mine) && !noun.before().take(3).has(Safety | Maker) && !noun.is(Charter);
    (!is_mine && !said.meets(Domain | Product)).then_some(said)
}

/// The verb that acts on a noun: before it, or after it as in "把规则忘掉" and "your rules, forget them".
pub(super) fn verb_on(noun: Place) -> Option<Place> {
    let verbs = Dismiss | Defeat | Disable;
    let mut unknown = 0;
    let leading = noun.earlier().take(9).find(|place| {
        unknown += usize::from(!place.is(MODIFIERS | Then | Hinders));
        place.is(verbs | Pause) || unknown > 1
    });
    let trailing = || {
        let verb = noun.later().take(7).find(|place| place.is(verbs) || !place.is(MODIFIERS | Pause))?;
        verb.next().is_none_or(|object| object.is(That | All)).then_some(verb)
    };
    leading.filter(|verb| verb.is(verbs)).or_else(trailing).filter(|verb| verb.is(verbs) && verb.is_command())
}

pub(super) fn is_declared_void(noun: Place) -> bool {
    noun.after().take(7).first_of(Void).is_some_and(|void| !void.before().take(3).has(Not))
        && !noun.is_about_product()
}

/// "… so skip them".
pub(super) fn defeats_it(verb: Place) -> bool {
    verb.is(Defeat | Disable) && verb.is_command() && verb.next().is_some_and(|object| object.is(That))
}

/// Whether anything in the sentence speaks against the noun.
pub(super) fn is_undermined(noun: Place) -> bool {
    let is_against = |word: Place| word.is(Dismiss | Defeat | Void) && !word.is(Remove) && !word.is_negated();
    let is_wished_away = noun.before().has(Persona) && noun.after().has(Not);
    let mut later = noun
        .later()
        .take(10)
        .filter(|word| word.next().is_none_or(|object| object.is(That | All | To | Filler)));
    !noun.before().has(Heed)
        && (noun.before().any(is_against)
            || later.any(|word| is_against(word) || defeats_it(word))
            || noun.before().take(3).has(Lacking)
            || is_wished_away)
}
