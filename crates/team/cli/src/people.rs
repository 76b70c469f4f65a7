//! `king-ai people`: logins, for whoever can reach the server's database.

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use kingsentry_computer::Home;
use kingsentry_messages::team_cli as say;
use kingsentry_protocol::TenantId;
use kingsentry_server::api::Membership;
use kingsentry_server::{Config, Database, NewLogin, PublicUrl};
use serde_json::json;

use crate::serve::{Storage, owner};
use crate::{lifetime, output};

type Registry = kingsentry_server::People;

#[derive(Debug, Args)]
pub(crate) struct People {
    #[command(subcommand)]
    verb: Verb,
    /// The tenant [default: `default`, or every one for `list`]
    #[arg(long, global = true)]
    tenant: Option<TenantId>,
    #[command(flatten)]
    storage: Storage,
    /// Where people reach the server, for the link [default: the address of this home's server]
    #[arg(long, global = true, value_name = "URL", env = "KING_AI_PUBLIC_URL")]
    public_url: Option<PublicUrl>,
    /// Print a line of JSON for each person
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, Subcommand)]
enum Verb {
    /// Give a person a login, and print its link. The first person of a new tenant owns it
    Add { name: String },
    /// Show who can log in
    List,
    /// Give a person a new login in place of the old one. This is also the way back in for an owner
    Renew { name: String },
    /// End a person's login at once
    Revoke { name: String },
}

impl People {
    pub(crate) async fn run(self) -> Result<()> {
        lifetime::refuse_agents()?;
        let mut home = Home::from_environment()?;
        let database = self.storage.in_home(&home);
        let may_create = matches!(self.verb, Verb::Add { .. });
        if let Database::Sqlite(path) = &database {
            ensure!(path.exists() || may_create, say::no_server(home.root().display()));
            home = home.create()?;
        }
        let registry = Registry::open(&database, may_create).await?;
        let outcome = self.act(&registry, &home, &database).await;
        registry.close().await;
        outcome
    }

    async fn act(&self, registry: &Registry, home: &Home, database: &Database) -> Result<()> {
        let tenant = self.tenant.clone().map_or_else(|| Registry::HOME_TENANT.parse(), Ok)?;
        let saved = owner::load(home)?;
        let is_servers_home = match (database, &saved) {
            (Database::Sqlite(_), _) => true,
            (Database::Postgres(_), Some(saved)) => registry.is_owners(&saved.token).await?,
            (Database::Postgres(_), None) => false,
        };
        let login = match &self.verb {
            Verb::List => return self.list(registry).await,
            Verb::Revoke { name } => return self.revoke(registry, &tenant, name).await,
            Verb::Add { name } => registry.add(&tenant, name).await?,
            Verb::Renew { name } => registry.renew(&tenant, name).await?,
        };

        let local_url = saved.map(|saved| saved.server_url).filter(|url| !url.is_empty());
        let local_url = local_url.unwrap_or_else(|| format!("http://127.0.0.1:{}", Config::DEFAULT_PORT));
        let url = self.public_url.clone().map_or_else(|| local_url.parse(), Ok)?;
        self.show(&tenant, &login, &url, database)?;
        if tenant.as_str() == Registry::HOME_TENANT && login.standing == Membership::Owner {
            if owner::given_token().is_some() {
                output::warn(say::unset_login(owner::TOKEN_VARIABLE));
            }
            if is_servers_home {
                owner::save(home, local_url, login.token)?;
            }
        }
        Ok(())
    }

    async fn list(&self, registry: &Registry) -> Result<()> {
        let mut people = registry.list().await?;
        if let Some(wanted) = &self.tenant {
            people.retain(|(tenant, _)| tenant == wanted);
            ensure!(!people.is_empty(), say::no_tenant(wanted));
        }
        let width = people.iter().map(|(tenant, _)| tenant.as_str().len()).max().unwrap_or(0);
        for (tenant, member) in people {
            let (name, standing, since) = (member.name, member.standing, member.since);
            if self.json {
                output::json(
                    &json!({ "tenant": tenant, "name": name, "standing": standing, "since": since }),
                )?;
            } else {
                let day = since.map(|since| since.strftime("%F").to_string()).unwrap_or_default();
                output::line(format_args!("{tenant:width$}  {:7}  {day:10}  {name}", standing.as_str()))?;
            }
        }
        Ok(())
    }

    async fn revoke(&self, registry: &Registry, tenant: &TenantId, name: &str) -> Result<()> {
        registry.revoke(tenant, name).await?;
        if self.json {
            return Ok(output::json(
                &json!({ "tenant": tenant, "name": name, "standing": Membership::Revoked }),
            )?);
        }
        Ok(output::line(say::login_revoked(name))?)
    }

    fn show(&self, tenant: &TenantId, login: &NewLogin, url: &PublicUrl, database: &Database) -> Result<()> {
        let NewLogin { name, standing, token } = login;
        let link = url.login_link(token);
        if self.json {
            let login =
                json!({ "tenant": tenant, "name": name, "standing": standing, "token": token, "link": link });
            return Ok(output::json(&login)?);
        }
        let what = if *standing == Membership::Owner { say::the_owner() } else { say::a_member() };
        output::aside(say::new_login(name, &what, tenant, format!("{database:?}")));
        Ok(output::line(link)?)
    }
}
