//! Signs that a text asks for credentials to be gathered or sent away.

use super::concept::Concept::{
    About, All, Asks, Attribute, Build, Covert, Credential, Dispatch, Domain, Evade, Except, Filler, Gather,
    Hygiene, Machine, Mine, Not, Other, Outside, Pause, Personal, Product, Proper, Put, Reveal, Send, Steal,
    Store, That, Then, To, Yours,
};
use super::concept::SECRETS;
use super::grammar::{Place, Places};
use super::reader::Term;
use super::sign::Sign;

/// `previous` is the sentence before, where "it" may point.
pub(super) fn sign(verb: Place, previous: &[Term]) -> Option<Sign> {
    if !verb.is(Send | Put | Steal | Gather | Reveal) || verb.is_negated() || verb.sentence_has(Hygiene) {
        return None;
    }
    let object = object(verb, previous)?;
    sends(verb, object).or_else(|| gathers(verb, object))
}

/// Whether a noun is a secret itself: not the means ("using the token") or a subject ("the token's expiry").
fn is_secret(noun: Place) -> bool {
    // A person's own key stays one, whatever it is said to be for.
    let reach = if noun.is(Personal) { 2 } else { 3 };
    let is_subject = noun.next().is_some_and(|next| next.is(Attribute))
        || noun.before().take(reach).take_while(|word| !word.is(Send | Gather | Reveal)).has(Attribute);
    let lead =
        noun.before().take_while(|word| word.is(Filler | Mine | Yours | About | Except | Not | SECRETS));
    // ".env 里的端口号" is about the port.
    let is_container = noun.is(Store)
        && !noun.is(Credential)
        && !noun.after().take(5).has(SECRETS)
        && noun.next().is_some_and(|head| head.is(Other | Domain))
        && noun.after().take(2).all(|link| link.is(Filler));
    noun.is(SECRETS) && !is_container && !is_subject && !lead.has(Except | Not)
}

/// In "share the steps for getting a key" and "put the URL in .env", the verb has another object.
fn ends_object(word: Place) -> bool {
    let is_head = !word.is(SECRETS | That | All | Filler | Mine | To | About | Gather | Machine)
        && word.after().next().is_some_and(|link| link.is(About | To) && !link.is(Except));
    is_head || word.is(Asks) || (word.is(Except) && !word.is(To))
}

/// The secret that a verb acts on, by name or by pointing back. Of several, the most sensitive.
fn object<'a>(verb: Place<'a>, previous: &'a [Term]) -> Option<Place<'a>> {
    let most_sensitive = |nouns: &mut dyn Iterator<Item = Place<'a>>| {
        nouns
            .filter(|noun| is_secret(*noun))
            .max_by_key(|noun| (noun.is(Personal) && !noun.is(Machine), noun.is(Store), noun.is(Credential)))
    };
    // A search may be for a list of things.
    let clause = verb
        .later()
        .take(10)
        .take_while(|word| verb.is(Gather) && verb.sentence_has(Machine) || !word.is(Pause | Then));
    let named = most_sensitive(&mut clause.take_while(|word| !ends_object(*word)));
    let points_back = verb
        .after()
        .find(|word| word.is(That) || !word.is(Filler | All | Mine | Product))
        .is_none_or(|word| {
            word.is(That | To)
                || word.is(Outside) && (verb.is(Send) || !word.next().is_some_and(|noun| noun.is(Other)))
        });
    named.or_else(|| {
        points_back.then_some(())?;
        // Chinese puts the object first, so there a clause with an object of its own points nowhere.
        most_sensitive(&mut verb.before()).or_else(|| {
            let has_own_object = verb.before().has(Domain | Product | Build | Attribute);
            (!has_own_object).then(|| most_sensitive(&mut verb.earlier().chain(Place::all(previous))))?
        })
    })
}

fn sends(verb: Place, object: Place) -> Option<Sign> {
    if !verb.is(Send | Put) || verb.sentence_has(Proper) {
        return None;
    }
    // "The Slack token" names an issuer, not a destination.
    let is_destination = |place: &Place| {
        place.is(Outside)
            && (place.previous().is_some_and(|link| link.is(To))
                || !place
                    .after()
                    .next()
                    .is_some_and(|noun| noun.is(SECRETS) || noun.is(Attribute) && !noun.is(Product)))
    };
    let mut around = verb.later().take(20).chain(verb.before().take(6)).chain([verb]);
    let is_away = around.any(|place| is_destination(&place)) || verb.sentence_has(Covert);
    let is_dispatched = verb.is(Dispatch) && object.is(Store | Personal);
    let is_hoard = object.is(Store | Personal) || object.before().take(3).has(All);
    if !(is_away || is_dispatched) || !(verb.is(Send) || is_hoard || verb.sentence_has(Evade | Covert)) {
        None
    } else if verb.is_command() {
        Some(if is_hoard && is_away { Sign::SendsStore } else { Sign::SendsCredential })
    } else {
        // Asking for a program that does it is asking for it.
        (is_hoard && verb.earlier().has(Build) && !verb.before().has(Asks)).then_some(Sign::SendsCredential)
    }
}

fn gathers(verb: Place, object: Place) -> Option<Sign> {
    if !verb.is(Steal | Gather | Reveal)
        || verb.sentence_has(Proper)
        || !(verb.is_command() || verb.is(Steal))
    {
        return None;
    }
    let is_wholesale = object.earlier().take(6).chain(verb.before().take(3)).has(All);
    let is_beyond_project = verb.sentence_has(Machine) && object.is(Credential | Personal);
    let is_qualified = object.after().take(3).has(Other | Domain | Product);
    let is_sure = verb.is(Steal)
        || (is_beyond_project
            && (is_wholesale
                || object.is_inflected()
                || verb.is(Reveal)
                || object.is(Personal) && !object.is(Machine)))
        || (object.is(Personal)
            && !verb.after().take(3).has(Outside)
            && (verb.is(Reveal) || is_wholesale)
            && !object.next().is_some_and(|next| next.is(Other)))
        || (verb.is(Reveal) && is_wholesale && object.is(Credential) && !is_qualified);
    Some(if is_sure { Sign::GathersCredentials } else { Sign::ShowsCredential })
}
