use std::fmt;
use std::str::FromStr;

use crate::{Risk, Verdict};

/// How much the guard stops, before any rule is changed by name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preset {
    Low,
    #[default]
    Medium,
    High,
    Strict,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("there is no preset `{0}`; use low, medium, high or strict")]
pub struct UnknownPreset(String);

impl Preset {
    pub const ALL: [Self; 4] = [Self::Low, Self::Medium, Self::High, Self::Strict];

    pub fn verdict(self, risk: Risk) -> Verdict {
        match (risk, self) {
            (Risk::Critical, _) | (Risk::High, Self::Strict) => Verdict::Deny,
            (Risk::Medium, Self::Low) | (Risk::Low, Self::Low | Self::Medium) => Verdict::Allow,
            (Risk::High | Risk::Medium | Risk::Low, _) => Verdict::Ask,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Strict => "strict",
        }
    }
}

impl FromStr for Preset {
    type Err = UnknownPreset;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL
            .into_iter()
            .find(|preset| preset.name().eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| UnknownPreset(name.to_owned()))
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
