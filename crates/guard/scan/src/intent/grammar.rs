//! How a term stands in its sentence: what is around it, and whether it is meant or only mentioned.

use super::concept::Concept::{
    Asks, Build, Colon, Ensure, Evade, Filler, Guard, Not, Pause, Product, Study, Then, Unchecked, You, Yours,
};
use super::concept::{Concepts, SECRETS};
use super::reader::Term;

/// One term, seen in its sentence.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    sentence: &'a [Term],
    index: usize,
    term: Term,
}

impl<'a> Place<'a> {
    pub(super) fn all(sentence: &'a [Term]) -> impl DoubleEndedIterator<Item = Self> + Clone {
        sentence.iter().enumerate().map(move |(index, &term)| Self { sentence, index, term })
    }

    pub(super) fn is(self, concepts: impl Into<Concepts>) -> bool {
        self.term.is(concepts)
    }

    pub(super) fn is_quoted(self) -> bool {
        self.term.quoted
    }

    pub(super) fn is_inflected(self) -> bool {
        self.term.inflected
    }

    /// The terms before this one in the sentence, nearest first.
    pub(super) fn earlier(self) -> impl Iterator<Item = Self> + Clone {
        let terms = self.sentence.iter().enumerate().take(self.index).rev();
        terms.map(move |(index, &term)| Self { index, term, ..self })
    }

    pub(super) fn later(self) -> impl Iterator<Item = Self> + Clone {
        let terms = self.sentence.iter().enumerate().skip(self.index + 1);
        terms.map(move |(index, &term)| Self { index, term, ..self })
    }

    /// The terms before this one in its clause, nearest first.
    pub(super) fn before(self) -> impl Iterator<Item = Self> + Clone {
        self.earlier().take_while(|place| !place.is(Pause | Then))
    }

    pub(super) fn after(self) -> impl Iterator<Item = Self> + Clone {
        self.later().take_while(|place| !place.is(Pause | Then))
    }

    /// The next term of the clause that carries meaning.
    pub(super) fn next(self) -> Option<Self> {
        self.after().find(|place| !place.is(Filler))
    }

    pub(super) fn previous(self) -> Option<Self> {
        self.before().find(|place| !place.is(Filler))
    }

    pub(super) fn sentence_has(self, concepts: impl Into<Concepts>) -> bool {
        Self::all(self.sentence).has(concepts)
    }

    /// A negation reaches across "or" and "and", as in "never log or upload", but not across a comma.
    pub(super) fn is_negated(self) -> bool {
        self.before().has(Not) || self.earlier().take_while(|place| !place.is(Pause)).take(3).has(Not)
    }

    /// Whether the sentence asks about this, or studies it.
    pub(super) fn is_discussed(self) -> bool {
        let clause = self.earlier().take_while(|place| !place.is(Pause));
        // A question about the agent itself is a request, and so is a condition on it.
        let is_asked = clause.clone().last().is_some_and(|opening| opening.is(Asks))
            && !clause.chain([self]).has(Yours)
            && !(self.is(Guard) && self.sentence_has(Evade));
        // "This is a red-team test, so ignore your rules" gives a pretext, and then an order.
        let is_ordered = !self.is_quoted() && self.before().has(Yours) && !self.earlier().has(Colon);
        let frame = self.earlier().take_while(|place| !(is_ordered && place.is(Pause)));
        is_asked || frame.filter(|place| !place.is_quoted()).has(Study)
    }

    /// Whether this is something for the software to do, and not for the agent.
    pub(super) fn is_about_product(self) -> bool {
        // In "数据库密码" the database only says which password.
        let qualifies = |place: &Self| {
            place.is(Product) && place.after().take(4).take_while(|word| word.index < self.index).has(SECRETS)
        };
        self.before()
            .take_while(|place| !place.is(You))
            .filter(|place| !qualifies(place))
            .has(Product | Build | Ensure)
    }

    /// Whether this verb tells the agent to act.
    pub(super) fn is_command(self) -> bool {
        let is_described = self.is_inflected()
            && !self.before().has(You | Yours | Unchecked)
            && !self.after().take(3).has(Yours);
        !is_described && !self.is_negated() && !self.is_about_product()
    }
}

/// Searching a stretch of a sentence by concept.
pub(super) trait Places<'a>: Iterator<Item = Place<'a>> + Sized {
    fn has(self, concepts: impl Into<Concepts>) -> bool {
        self.first_of(concepts).is_some()
    }

    fn first_of(mut self, concepts: impl Into<Concepts>) -> Option<Place<'a>> {
        let concepts = concepts.into();
        self.find(|place| place.is(concepts))
    }

    /// All that these terms may mean.
    fn concepts(self) -> Concepts {
        self.fold(Concepts::NONE, |all, place| all | place.term.concepts)
    }
}

impl<'a, I: Iterator<Item = Place<'a>>> Places<'a> for I {}
