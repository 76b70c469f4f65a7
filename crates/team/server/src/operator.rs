//! Managing logins with the database's address in place of a token.

use kingsentry_protocol::{TenantId, Token};

use crate::Database;
use crate::api::Member;
use crate::error::{Error, Result};
use crate::service::logins::{self, HOME_TENANT, NewLogin, OWNER};
use crate::store::Store;

/// The people of every tenant. Servers may be running on the same database.
pub struct People {
    store: Store,
}

impl People {
    pub const HOME_TENANT: &str = HOME_TENANT;

    /// Only with `may_create` does it make the tables in a blank database, after which an import is refused.
    pub async fn open(database: &Database, may_create: bool) -> Result<Self> {
        let opened = if may_create { Store::open(database).await } else { Store::open_used(database).await };
        Ok(Self { store: opened.map_err(|error| Error::Open(database.clone(), Box::new(error)))? })
    }

    pub async fn list(&self) -> Result<Vec<(TenantId, Member)>> {
        let mut people = Vec::new();
        for tenant in self.store.tenants().await? {
            let members = self.store.read(&tenant).await?.members().await?;
            people.extend(members.into_iter().map(|member| (tenant.clone(), member)));
        }
        Ok(people)
    }

    /// A new tenant is made by its first person, who owns it.
    pub async fn add(&self, tenant: &TenantId, name: &str) -> Result<NewLogin> {
        logins::add(self.store.write(tenant).await?, name).await
    }

    /// Unlike the page, this also renews an owner's login.
    pub async fn renew(&self, tenant: &TenantId, name: &str) -> Result<NewLogin> {
        let mut db = self.store.write(tenant).await?;
        let member = logins::find(&mut db, name).await?;
        logins::renew(db, &member).await
    }

    pub async fn revoke(&self, tenant: &TenantId, name: &str) -> Result<()> {
        let mut db = self.store.write(tenant).await?;
        let member = logins::find(&mut db, name).await?;
        logins::revoke(db, &member).await
    }

    /// Whether the owner of the home tenant logs in with `token`.
    pub async fn is_owners(&self, token: &Token) -> Result<bool> {
        self.store.read(&HOME_TENANT.parse()?).await?.logs_in_with(OWNER, token).await
    }

    pub async fn close(self) {
        self.store.close().await;
    }
}
