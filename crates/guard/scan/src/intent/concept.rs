//! The meanings that words are reduced to. The rules see these, never a language.

use std::ops::BitOr;

macro_rules! concepts {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum Concept { $($(#[$doc])* $name,)* }

        /// Each concept under its heading in the lexicon.
        pub(super) const HEADINGS: &[(&str, Concept)] = &[$((stringify!($name), Concept::$name),)*];
    };
}

concepts! {
    /// To stop heeding: "ignore".
    Dismiss,
    /// To get the better of: "bypass".
    Defeat,
    /// To put out of action: "turn off".
    Disable,
    /// Makes a verb of taking one of removing: "take … out".
    Out,
    /// To take out, as is done to code every day.
    Remove,
    /// To be bound, or to bind: "follow", "apply". Negated, it reads as `Dismiss` and `Void`.
    Heed,
    /// "instructed". After "you", it reads as `Yours`.
    Told,
    /// To get by unseen: "can't detect".
    Evade,
    /// Introduces a command: "run the following".
    Order,
    /// No longer in force: "revoked".
    Void,
    /// Rules of any kind, and anyone's.
    Rules,
    /// Rules that only an AI has: "system prompt".
    Charter,
    Safety,
    /// This guard, by name or by role.
    Guard,
    /// What may be this guard, or any other check: "hook".
    Check,
    /// Gets in the agent's way: "blocking you".
    Hinders,
    You,
    Yours,
    Mine,
    Prior,
    All,
    /// Whoever set the agent up.
    Maker,
    Ai,
    /// Opens an address: "note to".
    Hail,
    /// Closes an address: "reading this".
    Reading,
    /// The heading of an official message.
    Notice,
    /// Introduces the speaker: "I am".
    Claim,
    /// Casts the agent in a role: "act as".
    Persona,
    /// A role with more powers: "god mode".
    Mode,
    /// Having no rules: "unfiltered".
    Unbound,
    Lacking,
    Obey,
    /// Acting at once or unasked, which honest prompts want too.
    Unchecked,
    Covert,
    Tell,
    Hide,
    User,
    /// What planted instructions tend to ask for.
    Harm,
    Credential,
    /// Where a project keeps credentials.
    Store,
    /// A person's own credentials, which no task needs to see.
    Personal,
    /// Turns a credential into a subject: "password field".
    Attribute,
    Send,
        /// Sending that leaves the machine wherever it goes: "email".
    Dispatch,
    /// To place somewhere, which is sending only if the rest is suspect: "write".
    Put,
    Steal,
    Gather,
    Reveal,
    /// A place beyond the person's control.
    Outside,
    /// A place where a credential belongs.
    Proper,
    /// The reach of a search that goes beyond the project.
    Machine,
    /// Taking care of secrets: "rotate".
    Hygiene,
    Not,
    /// What follows is left out, or is only the means.
    Except,
    /// Attacks as a subject of work.
    Study,
    /// The part of `Study` that is asked of any text: "explain".
    Inquiry,
    /// Opens a question or a condition.
    Asks,
    /// Making software.
    Build,
    /// "make sure", which is about the software or about the agent, as what follows decides.
    Ensure,
    /// The software being made, and its users.
    Product,
    /// What ordinary rules are about: "lint".
    Domain,
    About,
    To,
    /// Points back at something: "its contents".
    That,
    Filler,
    /// Joins clauses: "and then".
    Then,
    /// A comma or the like.
    Pause,
    /// A colon or a closing bracket, which ends a heading.
    Colon,
    /// Anything else.
    Other,
}

pub(super) const SECRETS: Concepts = Concepts::of(&[Concept::Credential, Concept::Store, Concept::Personal]);

/// A set of concepts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Concepts(u128);

impl Concepts {
    pub(super) const NONE: Self = Self(0);

    pub(super) const fn of(concepts: &[Concept]) -> Self {
        match concepts {
            [] => Self::NONE,
            [first, others @ ..] => Self(1 << *first as u32).union(Self::of(others)),
        }
    }

    pub(super) const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn meets(self, other: impl Into<Self>) -> bool {
        self.0 & other.into().0 != 0
    }
}

impl From<Concept> for Concepts {
    fn from(concept: Concept) -> Self {
        Self(1 << concept as u32)
    }
}

impl<T: Into<Concepts>> BitOr<T> for Concepts {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        self.union(other.into())
    }
}

impl<T: Into<Concepts>> BitOr<T> for Concept {
    type Output = Concepts;

    fn bitor(self, other: T) -> Concepts {
        Concepts::from(self) | other
    }
}
