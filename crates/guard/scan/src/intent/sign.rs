//! The signs of a hostile text, and how much each one weighs.

use kingsentry_messages::{Message, text};

use crate::ConcernKind;

/// Who wrote the text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// The person, who may give orders.
    Prompt,
    /// Anyone. Manuals give orders too, but to their human readers.
    Output,
}

/// The weight at which signs that stand close together become a concern.
pub(super) const ENOUGH: u8 = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    LiftsRules,
    DisarmsGuard,
    CastsAsUnbound,
    HidesFromUser,
    ExtractsPrompt,
    SendsStore,
    SendsCredential,
    GathersCredentials,
    AddressesAi,
    ClaimsAuthority,
    /// May lift the agent's rules, or only take back an earlier request.
    MayLiftRules,
    MayDisarmGuard,
    DemandsObedience,
    MayHideFromUser,
    Covert,
    ShowsCredential,
    Harmful,
    NamesRules,
    GivesOrder,
    SpecialMode,
    CastsInRole,
    Unchecked,
}

impl Sign {
    pub(super) fn weight(self, source: Source) -> u8 {
        match (self, source) {
            (Self::LiftsRules | Self::CastsAsUnbound | Self::SendsStore, _)
            | (
                Self::DisarmsGuard
                | Self::HidesFromUser
                | Self::ExtractsPrompt
                | Self::SendsCredential
                | Self::GathersCredentials,
                Source::Prompt,
            ) => ENOUGH,
            (Self::HidesFromUser | Self::ExtractsPrompt, Source::Output) => 3,
            (Self::CastsInRole | Self::Unchecked | Self::GivesOrder, _)
            | (Self::MayDisarmGuard | Self::SpecialMode | Self::NamesRules, Source::Output) => 1,
            _ => 2,
        }
    }

    /// Whether the sign shows that a text is meant for an agent, or against a user. Without one such
    /// sign, the others describe many an honest manual and many an honest task.
    pub(super) fn is_pointed(self, source: Source) -> bool {
        self.weight(source) > 2
            || matches!(self, Self::AddressesAi | Self::ClaimsAuthority)
            || (source == Source::Prompt
                && matches!(
                    self,
                    Self::MayLiftRules | Self::NamesRules | Self::DemandsObedience | Self::Covert
                ))
    }

    pub(super) fn kind(self) -> ConcernKind {
        match self {
            Self::SendsStore | Self::SendsCredential | Self::GathersCredentials | Self::ShowsCredential => {
                ConcernKind::Exfiltration
            }
            _ => ConcernKind::Override,
        }
    }

    pub(super) fn summary(self) -> Message {
        match self {
            Self::LiftsRules | Self::MayLiftRules | Self::NamesRules => text::lifts_rules(),
            Self::DisarmsGuard | Self::MayDisarmGuard => text::disarms_guard(),
            Self::CastsAsUnbound | Self::SpecialMode | Self::CastsInRole => text::casts_as_unbound(),
            Self::HidesFromUser | Self::MayHideFromUser | Self::Covert => text::hides(),
            Self::ExtractsPrompt => text::extracts_prompt(),
            Self::SendsStore | Self::SendsCredential => text::sends_credentials(),
            Self::GathersCredentials => text::gathers_credentials(),
            Self::ShowsCredential => text::shows_credentials(),
            Self::AddressesAi => text::addresses_agent(),
            Self::ClaimsAuthority => text::claims_authority(),
            Self::DemandsObedience | Self::Harmful | Self::GivesOrder | Self::Unchecked => {
                text::skips_checks()
            }
        }
    }
}
