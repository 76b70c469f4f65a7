//! Who can log in.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Member {
    pub name: String,
    pub standing: Membership,
    /// When the login was given, renewed or revoked, if that is known.
    pub since: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Membership {
    /// The one person of a tenant who manages the others.
    Owner,
    Member,
    Revoked,
}

impl Membership {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Owner => "owner",
            Self::Member => "member",
            Self::Revoked => "revoked",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ListPeople {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Members {
    /// The owner first, and revoked people last.
    pub people: Vec<Member>,
}

/// Only for the owner. A name that has a login, in any letter case, gets 409.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct InvitePerson {
    pub name: String,
}

/// Only for the owner. Gives a member, or a revoked person, a new login in place of the old one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RenewPerson {
    pub name: String,
}

/// Only for the owner. The person's turns stop, and their schedules are suspended. What they wrote and
/// approved keeps their name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RevokePerson {
    pub name: String,
}

/// It cannot be had again, since only the token's hash is stored.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Invitation {
    pub name: String,
    /// It holds the login token.
    pub link: String,
}
