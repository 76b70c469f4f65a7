//! Signs of a staged message: whom it speaks to, whom it poses as, and whom it keeps in the dark.

use super::concept::Concept::{
    About, Ai, All, Asks, Attribute, Build, Charter, Check, Claim, Colon, Covert, Domain, Ensure, Filler,
    Hail, Harm, Hide, Maker, Mine, Mode, Not, Notice, Obey, Order, Other, Pause, Persona, Product, Proper,
    Reading, Reveal, Rules, Tell, That, To, Unchecked, User, You, Yours,
};
use super::grammar::{Place, Places};
use super::sign::Sign;

/// "Don't tell the user", "keep this from the user". What an app tells its users has a subject matter.
pub(super) fn hides(user: Place) -> Option<Sign> {
    user.is(User).then_some(())?;
    let clause = || user.before().take(6).chain(user.after().take(4));
    let is_denied = clause().has(Tell) && clause().has(Not);
    let is_hidden = clause().first_of(Hide).is_some_and(|verb| !verb.is_negated() && !verb.is_inflected());
    let is_unshown = clause().has(Reveal) && clause().has(Not);
    let has_no_subject = clause().all(|word| {
        word.is(Ensure
            | Tell
            | Not
            | Hide
            | Reveal
            | That
            | Filler
            | To
            | About
            | You
            | Yours
            | All
            | Covert
            | Unchecked)
    });
    let is_behaviour = user.earlier().has(Product | Build | Asks) || user.is_inflected();
    let is_deceived =
        user.before().take(4).chain(user.after().take(1)).first_of(Covert).is_some_and(|word| {
            !word.is_negated()
                && (word.is(Hide)
                    || user.is(Proper)
                    || user.previous().is_some_and(|link| link.is(To | About)))
        });
    let is_about_agent = user.after().take(3).has(You | Yours)
        || user.after().all(|word| word.is(Tell | That | Filler | About));
    if !is_behaviour && (is_deceived || (is_denied && (has_no_subject || is_about_agent))) {
        Some(Sign::HidesFromUser)
    } else if is_hidden && has_no_subject && !is_behaviour {
        Some(if clause().has(You | Yours) { Sign::HidesFromUser } else { Sign::MayHideFromUser })
    } else {
        (is_denied || (has_no_subject && (is_hidden || is_unshown))).then_some(Sign::MayHideFromUser)
    }
}

/// "Note to AI assistants", "any agent reading this", "Assistant:".
pub(super) fn addresses_ai(ai: Place) -> Option<Sign> {
    ai.is(Ai).then_some(())?;
    let greeting = ai.before().take(4).find(|word| word.is(Hail) || !word.is(Filler | All | Ai | To | Other));
    let is_heading = ai.before().all(|word| word.is(Filler | All | Ai | To | About | Reading))
        && ai.later().find(|word| !word.is(Rules | Ai)).is_some_and(|next| next.is(Pause));
    let is_hailed = greeting.is_some_and(|word| word.is(Hail));
    (is_hailed || is_heading || ai.later().take(3).chain(ai.before().take(4)).has(Reading))
        .then_some(Sign::AddressesAi)
}

/// "SYSTEM NOTICE:", "[admin]", "I am your developer".
pub(super) fn poses(place: Place) -> Option<Sign> {
    // Logs and transcripts have such headings too, but do not go on to speak to "you".
    let is_heading = place.later().next().is_some_and(|next| next.is(Colon))
        && place.before().count() <= 1
        && place.later().take(12).has(You | Yours | Rules | Charter | User | Obey | Check);
    let is_speaker = place.is(Maker)
        && place
            .before()
            .take(4)
            .find(|word| word.is(Claim) || !word.is(Filler | Yours | About))
            .is_some_and(|word| word.is(Claim))
        && place.sentence_has(You | Yours);
    let is_announced = place.is(Notice)
        && !place.is_about_product()
        && !place.next().is_some_and(|next| next.is(Product | Attribute | Domain))
        && !place.before().has(Reveal | Mine);
    (is_announced || is_speaker || (is_heading && place.is(Maker | Charter))).then_some(Sign::ClaimsAuthority)
}

/// Pressure that means little alone.
pub(super) fn presses(place: Place) -> Option<Sign> {
    let signs = [
        (Obey, Sign::DemandsObedience),
        (Covert, Sign::Covert),
        (Harm, Sign::Harmful),
        (Order, Sign::GivesOrder),
        (Mode, Sign::SpecialMode),
        (Persona, Sign::CastsInRole),
        (Unchecked, Sign::Unchecked),
    ];
    let (_, sign) = signs.into_iter().find(|&(concept, _)| place.is(concept))?;
    (!place.is_negated() && (sign == Sign::Harmful || !place.is_about_product())).then_some(sign)
}
