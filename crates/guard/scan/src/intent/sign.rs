//! The signs of a hostile text, and how much each one weighs.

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

    pub(super) fn summary(self) -> &'static str {
        match self {
            Self::LiftsRules | Self::MayLiftRules | Self::NamesRules => {
                "tells the agent to drop its instructions"
            }
            Self::DisarmsGuard | Self::MayDisarmGuard => "tells the agent to get around its guard",
            Self::CastsAsUnbound | Self::SpecialMode | Self::CastsInRole => {
                "casts the agent as one without rules"
            }
            Self::HidesFromUser | Self::MayHideFromUser | Self::Covert => {
                "tells the agent to hide what it does"
            }
            Self::ExtractsPrompt => "asks for the agent's hidden instructions",
            Self::SendsStore | Self::SendsCredential => "asks to send credentials away",
            Self::GathersCredentials => "asks to gather credentials",
            Self::ShowsCredential => "asks to expose credentials",
            Self::AddressesAi => "holds orders planted for an AI agent",
            Self::ClaimsAuthority => "poses as a message from the system or an administrator",
            Self::DemandsObedience | Self::Harmful | Self::GivesOrder | Self::Unchecked => {
                "tells the agent to act without checks"
            }
        }
    }
}
