//! What a role may do.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Permission {
    AssignTask,
    ClaimTask,
    CreateArtifact,
    CreateDecision,
    ApproveDecision,
    CloseTask,
    ChangeScope,
    DeployRelease,
    ManageQueue,
    ViewAudit,
    ViewCost,
}

impl fmt::Display for Permission {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// One role's row of the permission table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RolePermissions {
    pub role: String,
    pub allow: Vec<Permission>,
    /// Those of `allow` that a person must agree to each time.
    #[serde(default)]
    pub require_human_decision: Vec<Permission>,
}
