//! The permission table.

use std::env;

use kingsentry_protocol::Role;
use kingsentry_protocol::host::Permission::{
    self, ApproveDecision, AssignTask, ChangeScope, ClaimTask, CloseTask, CreateArtifact, CreateDecision,
    DeployRelease, ManageQueue, ViewAudit, ViewCost,
};
use kingsentry_protocol::host::{
    HostAction, ItemChange, ItemId, ItemKind, ItemStatus, NewItem, RolePermissions,
};
use serde::Deserialize;

const SPEC: &str = "KING_AI_TEAM_SPEC";

const FOR_ALL: [Permission; 2] = [ClaimTask, CreateArtifact];
const NEED_A_PERSON: [Permission; 2] = [ChangeScope, DeployRelease];
const TABLE: [(Role, &[Permission]); 8] = [
    (Role::Planner, &[AssignTask, CreateDecision, CloseTask, ChangeScope, ManageQueue, ViewAudit, ViewCost]),
    (Role::Builder, &[]),
    (Role::Reviewer, &[CreateDecision, ApproveDecision, CloseTask, ViewAudit, ViewCost]),
    (Role::Tester, &[CreateDecision, ViewAudit]),
    (Role::Ops, &[CreateDecision, ApproveDecision, DeployRelease, ManageQueue, ViewAudit, ViewCost]),
    (Role::Researcher, &[ViewAudit]),
    (Role::DocWriter, &[ViewAudit]),
    (Role::Summarizer, &[ViewAudit]),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Policy {
    rules: Vec<RolePermissions>,
}

#[derive(Debug, thiserror::Error)]
#[error("{SPEC} is not valid: {0}")]
pub struct BadSpec(String);

impl Default for Policy {
    fn default() -> Self {
        let permissions = |(role, own): (Role, &[Permission])| RolePermissions {
            role: role.name().to_owned(),
            allow: [&FOR_ALL, own].concat(),
            require_human_decision: NEED_A_PERSON.into_iter().filter(|needs| own.contains(needs)).collect(),
        };
        Self { rules: TABLE.map(permissions).into() }
    }
}

impl Policy {
    /// A table that cannot be read is an error, since the default one may allow more than it.
    pub fn from_environment() -> Result<Self, BadSpec> {
        let spec = env::var_os(SPEC).unwrap_or_default();
        match spec.to_string_lossy().trim_start_matches('\u{feff}').trim() {
            "" => Ok(Self::default()),
            spec => Self::parse(spec),
        }
    }

    fn parse(spec: &str) -> Result<Self, BadSpec> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Spec {
            permission_policy: Table,
        }
        #[derive(Deserialize)]
        struct Table {
            rules: Vec<Rule>,
        }
        /// Strict, because a misspelt `requireHumanDecision` would ask nobody.
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        struct Rule {
            role: String,
            allow: Vec<Permission>,
            #[serde(default)]
            require_human_decision: Vec<Permission>,
            #[serde(rename = "requireReviewBy")]
            _reviewer: Option<String>,
        }

        let spec: Spec = serde_json::from_str(spec).map_err(|error| BadSpec(error.to_string()))?;
        let mut rules: Vec<RolePermissions> = Vec::new();
        for Rule { role, allow, require_human_decision, .. } in spec.permission_policy.rules {
            let role = role_named(&role);
            if rules.iter().any(|earlier| earlier.role == role) {
                return Err(BadSpec(format!("it has two rules for {role}")));
            }
            rules.push(RolePermissions { role, allow, require_human_decision });
        }
        Ok(Self { rules })
    }

    /// A role that the table does not have is allowed nothing.
    pub fn permissions(&self, role: &str) -> RolePermissions {
        let role = role_named(role);
        let found = self.rules.iter().find(|permissions| permissions.role == role).cloned();
        found.unwrap_or(RolePermissions { role, allow: Vec::new(), require_human_decision: Vec::new() })
    }

    pub(crate) fn rules(&self) -> &[RolePermissions] {
        &self.rules
    }
}

/// The table's name for a role or an alias of one.
pub fn role_named(name: &str) -> String {
    let name = name.trim().to_lowercase();
    let role = match name.as_str() {
        "ceo" | "king-ai-ceo" => Role::Planner,
        "cto" => Role::Reviewer,
        "dev" => Role::Builder,
        "devops" => Role::Ops,
        "feedback" => Role::Researcher,
        "marketing" | "docs" => Role::DocWriter,
        _ => return name,
    };
    role.name().to_owned()
}

/// Ordered, so that the strictest wins.
#[must_use]
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clearance {
    Allow,
    HumanDecision(Permission),
    Deny(Permission),
}

impl Clearance {
    /// Without a role, nothing is checked.
    pub fn of(permissions: Option<&RolePermissions>, needs: &[Permission]) -> Self {
        let one = |&needed: &Permission| match permissions {
            Some(permissions) if !permissions.allow.contains(&needed) => Self::Deny(needed),
            Some(permissions) if permissions.require_human_decision.contains(&needed) => {
                Self::HumanDecision(needed)
            }
            _ => Self::Allow,
        };
        needs.iter().map(one).max().unwrap_or(Self::Allow)
    }
}

/// The permissions that an action needs in any team. They follow from what it does, never from what it
/// claims. The server adds those that depend on a teammate's role.
pub fn needs_of(action: &HostAction) -> Vec<Permission> {
    match action {
        HostAction::Local { needs, .. } => vec![*needs],
        HostAction::Start(_) => vec![DeployRelease],
        HostAction::Stop(_) => vec![ManageQueue],
        HostAction::Create(item) => to_create(item),
        HostAction::Update(change) => to_update(change),
        HostAction::List(_) => Vec::new(),
        HostAction::Usage => vec![ViewCost],
    }
}

fn to_create(item: &NewItem) -> Vec<Permission> {
    match item.kind {
        ItemKind::Task | ItemKind::Initiative | ItemKind::Handoff => vec![AssignTask],
        ItemKind::Review | ItemKind::Artifact => vec![CreateArtifact],
        ItemKind::Decision => vec![CreateDecision],
    }
}

fn to_update(change: &ItemChange) -> Vec<Permission> {
    if matches!(change.id, ItemId::Decision(_)) {
        return vec![ApproveDecision];
    }
    let closes = matches!(change.status, Some(ItemStatus::Done | ItemStatus::Failed));
    let weighty = [
        (closes, CloseTask),
        (change.assignee.is_some(), AssignTask),
        (change.acceptance.is_some() || change.depends_on.is_some(), ChangeScope),
    ];
    let mut needs: Vec<_> = weighty.into_iter().filter_map(|(does, needs)| does.then_some(needs)).collect();
    if needs.is_empty() || change.status.is_some() && !closes {
        needs.push(ClaimTask);
    }
    needs
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn update(role: &str, change: Value) -> Clearance {
        let action = HostAction::Update(serde_json::from_value(change).unwrap());
        Clearance::of(Some(&Policy::default().permissions(role)), &needs_of(&action))
    }

    #[test]
    fn each_permission_goes_to_its_roles() {
        let all = "planner builder reviewer tester ops researcher doc-writer summarizer";
        let expected = [
            (AssignTask, "planner"),
            (ClaimTask, all),
            (CreateArtifact, all),
            (CreateDecision, "planner reviewer tester ops"),
            (ApproveDecision, "reviewer ops"),
            (CloseTask, "planner reviewer"),
            (ChangeScope, "planner?"),
            (DeployRelease, "ops?"),
            (ManageQueue, "planner ops"),
            (ViewAudit, &all.replace("builder ", "")),
            (ViewCost, "planner reviewer ops"),
        ];
        for (permission, roles) in expected {
            let cleared =
                |permissions: &RolePermissions| match Clearance::of(Some(permissions), &[permission]) {
                    Clearance::Allow => Some(permissions.role.clone()),
                    Clearance::HumanDecision(_) => Some(format!("{}?", permissions.role)),
                    Clearance::Deny(_) => None,
                };
            let found: Vec<_> = Policy::default().rules().iter().filter_map(cleared).collect();
            assert_eq!(found.join(" "), roles, "{permission}");
        }
    }

    #[test]
    fn a_lesser_change_does_not_carry_a_greater_one_through() {
        let both = json!({ "id": 1, "status": "done", "acceptance": [] });
        assert_eq!(update("reviewer", both.clone()), Clearance::Deny(ChangeScope));
        assert_eq!(update(" CEO ", both), Clearance::HumanDecision(ChangeScope));
        assert_eq!(update("dev", json!({ "id": "#1", "status": "in_progress" })), Clearance::Allow);
        assert_eq!(update("dev", json!({ "id": 1, "assignee": "dev" })), Clearance::Deny(AssignTask));
        assert_eq!(update("intern", json!({ "id": "task-1" })), Clearance::Deny(ClaimTask));
    }

    #[test]
    fn any_role_can_ask_a_reviewer_for_a_review() {
        let review = json!({ "kind": "review", "title": "Look", "assignee": "reviewer" });
        assert_eq!(needs_of(&HostAction::Create(serde_json::from_value(review).unwrap())), [CreateArtifact]);
    }

    #[test]
    fn a_spec_replaces_the_table_or_is_refused() {
        let spec = |rules: Value| {
            Policy::parse(&json!({ "id": "x", "permissionPolicy": { "rules": rules } }).to_string())
        };
        let policy =
            spec(json!([{ "role": "Dev", "allow": ["view-audit"], "requireReviewBy": "cto" }])).unwrap();
        assert_eq!(policy.permissions("builder").allow, [ViewAudit]);
        assert!(policy.permissions("planner").allow.is_empty());

        for (rules, cause) in [
            (json!([{ "role": "ops", "allow": ["deploy"] }]), "unknown variant `deploy`"),
            (json!([{ "role": "ops", "allow": [], "requireHuman": [] }]), "unknown field `requireHuman`"),
            (json!([{ "role": "ops", "allow": [] }, { "role": "devops", "allow": [] }]), "two rules for ops"),
        ] {
            assert!(spec(rules).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
