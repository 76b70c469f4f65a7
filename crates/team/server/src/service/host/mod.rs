//! Host commands. Each action is judged, held for a person if need be, and carried out, in one transaction.

pub(crate) mod decisions;
pub(crate) mod runs;
mod workflow;

use kingsentry_host::{Clearance, Policy, needs_of};
use kingsentry_messages::refusal as say;
use kingsentry_protocol::host::{
    Act, ActInTurn, GetTurnRole, HostAction, HumanDecision, Permission, RolePermissions, Ruling, Spending,
    TurnRole,
};
use kingsentry_protocol::{ConversationId, Location, RequestId, Teammate};
use serde_json::{Value, json};

use super::in_turn::member_in_turn;
use super::{AgentCaller, App, Person};
use crate::error::{Error, Result};
use crate::rules::board::Actor;
use crate::rules::conversation::ConversationState;
use crate::store::{Reader, Writer};

pub(super) struct Asker {
    name: String,
    /// For an agent, with the conversation of its turn.
    turn: Option<(Teammate, ConversationState)>,
    permissions: Option<RolePermissions>,
    /// For a person.
    location: Option<Location>,
}

/// Why the permission table does not let an action through now.
pub(super) enum Refusal {
    Denied { role: String, permission: Permission },
    Waiting(Box<HumanDecision>),
    Refused(Box<HumanDecision>),
}

impl From<Refusal> for Ruling {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Denied { role, permission } => Self::Denied { role, permission },
            Refusal::Waiting(decision) => Self::Waiting { decision },
            Refusal::Refused(decision) => Self::Refused { decision },
        }
    }
}

/// For `king-ai task`.
impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Denied(match refusal {
            Refusal::Denied { role, permission } => say::role_denied(&role, &permission),
            Refusal::Waiting(decision) => say::needs_person(&decision.id),
            Refusal::Refused(decision) => say::person_refused(&decision.id),
        })
    }
}

impl Asker {
    pub(super) async fn in_turn(
        app: &App,
        db: &mut Reader,
        caller: &AgentCaller,
    ) -> Result<(Self, ConversationId)> {
        let (agent, conversation) = member_in_turn(db, caller).await?;
        let (permissions, id) = (Some(app.policy.permissions(agent.role.name())), conversation.id.clone());
        Ok((
            Self { name: agent.name.clone(), turn: Some((agent, conversation)), permissions, location: None },
            id,
        ))
    }

    /// Also if a person must agree each time.
    pub(super) fn has(&self, permission: Permission) -> bool {
        self.permissions.as_ref().is_none_or(|own| own.allow.contains(&permission))
    }

    fn agent(&self) -> Option<&Teammate> {
        self.turn.as_ref().map(|(agent, _)| agent)
    }

    pub(super) fn actor(&self) -> Actor<'_> {
        self.agent().map_or(Actor::Person(&self.name), Actor::Agent)
    }

    fn role(&self) -> Option<&str> {
        self.permissions.as_ref().map(|permissions| permissions.role.as_str())
    }

    /// Differs between any two who ask, even if they have one name.
    fn identity(&self) -> String {
        self.agent().map_or_else(|| format!("person/{}", self.name), |agent| format!("agent/{}", agent.id))
    }
}

pub(crate) async fn role_in_turn(app: App, caller: AgentCaller, _: GetTurnRole) -> Result<TurnRole> {
    let mut db = app.store.read(&caller.tenant).await?;
    let (agent, conversation) = member_in_turn(&mut db, &caller).await?;
    Ok(TurnRole {
        permissions: app.policy.permissions(agent.role.name()),
        agent: agent.id,
        workspace: conversation.place.workspace,
    })
}

pub(crate) async fn act(app: App, person: Person, call: Act) -> Result<Ruling> {
    let db = app.store.write(&person.tenant).await?;
    let asker =
        Asker { name: person.name, turn: None, permissions: call.permissions, location: call.location };
    carry_out(db, &app.policy, &asker, &call.id, call.action).await
}

pub(crate) async fn act_in_turn(app: App, caller: AgentCaller, call: ActInTurn) -> Result<Ruling> {
    let mut db = app.store.write(&caller.tenant).await?;
    let (asker, _) = Asker::in_turn(&app, &mut db, &caller).await?;
    carry_out(db, &app.policy, &asker, &call.id, call.action).await
}

/// The one check of roles. It may raise a card, and gives back the approval that it used up, if any.
pub(super) async fn authorize(
    db: &mut Writer,
    asker: &Asker,
    action: &HostAction,
) -> Result<Result<Option<Box<HumanDecision>>, Refusal>> {
    let mut needs = needs_of(action);
    if let HostAction::Create(item) = action
        && workflow::is_review_by_other_role(db, asker, item).await?
    {
        needs.push(Permission::AssignTask);
    }
    Ok(match Clearance::of(asker.permissions.as_ref(), &needs) {
        Clearance::Allow => Ok(None),
        Clearance::Deny(permission) => {
            Err(Refusal::Denied { role: asker.role().unwrap_or_default().to_owned(), permission })
        }
        Clearance::HumanDecision(permission) => {
            let decision = Box::new(decisions::consult(db, asker, permission, action).await?);
            match decision.answer.as_ref().map(|answer| answer.approved) {
                Some(true) => Ok(Some(decision)),
                Some(false) => Err(Refusal::Refused(decision)),
                None => Err(Refusal::Waiting(decision)),
            }
        }
    })
}

async fn carry_out(
    mut db: Writer,
    policy: &Policy,
    asker: &Asker,
    id: &RequestId,
    action: HostAction,
) -> Result<Ruling> {
    let key = format!("host/{}/{id}", asker.identity());
    if let Some(ruling) = db.receipt(&key).await? {
        return Ok(ruling);
    }
    let approval = match authorize(&mut db, asker, &action).await? {
        Ok(approval) => approval,
        Err(refusal) => return conclude(db, &key, refusal.into()).await,
    };
    // If this fails, the transaction is dropped, and with it the use of the approval.
    let value = match action {
        HostAction::Local { .. } => Value::Null,
        HostAction::Start(launch) => json!(runs::start(&mut db, asker, launch).await?),
        HostAction::Stop(run) => json!(runs::stop(&mut db, &run).await?),
        HostAction::Create(item) => json!(workflow::create(&mut db, policy, asker, item).await?),
        HostAction::Update(change) => {
            if let Some(decision) = decisions::reserved(&mut db, asker, &change).await? {
                return Ok(Ruling::Waiting { decision: Box::new(decision) });
            }
            json!(workflow::update(&mut db, policy, asker, change).await?)
        }
        // It changes nothing, so it needs no receipt.
        HostAction::List(filter) => {
            return Ok(Ruling::Done {
                value: json!(workflow::list(&mut db, asker, &filter).await?),
                approval,
            });
        }
        HostAction::Usage => json!(spending(&mut db).await?),
    };
    conclude(db, &key, Ruling::Done { value, approval }).await
}

async fn conclude(mut db: Writer, key: &str, ruling: Ruling) -> Result<Ruling> {
    db.keep_receipt(key, &ruling).await?;
    db.commit().await?;
    Ok(ruling)
}

async fn spending(db: &mut Reader) -> Result<Vec<Spending>> {
    let mut today = Vec::new();
    for agent in db.agents().await? {
        today.push(Spending { tokens: db.spent_today(&agent.id).await?, agent: agent.id });
    }
    Ok(today)
}
