use serde::{Deserialize, Serialize};

const CURRENT: u32 = 1;

/// The version field of a stored format. Data of any other version fails to parse.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
pub struct Version;

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        CURRENT
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(found: u32) -> Result<Self, Self::Error> {
        (found == CURRENT).then_some(Self).ok_or_else(|| format!("version {found} is not version {CURRENT}"))
    }
}
