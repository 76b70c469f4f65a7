//! Where PostgreSQL is: a connection URL as `psql` takes it, and the first of its hosts that can be used.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, io};

use kingsentry_messages::{Message, database as say};
use percent_encoding::percent_decode_str;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{Connection as _, PgConnection};
use tokio::time::timeout;

use crate::error::{Error, Result};

/// Of several hosts, one that is silent for this long makes way for the next.
const HOST_PATIENCE: Duration = Duration::from_secs(3);
const TRAITS: &str = "SELECT current_setting('server_encoding'), current_setting('transaction_read_only')";

pub(super) struct Address {
    /// There is at least one.
    hosts: Vec<PgConnectOptions>,
    /// The host to try first, which is the one that worked last.
    first: AtomicUsize,
}

impl Address {
    /// The driver would take any scheme, and fill in a server on this machine.
    pub(super) fn parse(url: &str) -> Result<Self> {
        let malformed = |cause: Message| Error::Invalid(say::malformed_address(cause));
        let (scheme, rest) = url.trim().split_once("://").unwrap_or_default();
        if !matches!(scheme.to_lowercase().as_str(), "postgres" | "postgresql") {
            return Err(malformed(say::sqlite_needs_none()));
        }
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = place.split_at(place.find('/').unwrap_or(place.len()));
        let (login, hosts) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
        let parameters = Parameters::of(query)?;
        let options = hosts.split(',').map(|host| {
            let options = format!("postgres://{login}{host}{path}?{}", parameters.for_driver).parse();
            options.map(|options| parameters.apply(options))
        });
        let hosts =
            options.collect::<sqlx::Result<_>>().map_err(|error| malformed(say::encode_password(&error)))?;
        Ok(Self { hosts, first: AtomicUsize::new(0) })
    }

    /// Of several hosts, only the primary will do.
    pub(super) async fn connect(&self) -> Result<(PgConnection, &PgConnectOptions)> {
        if let [only] = self.hosts.as_slice() {
            return Ok((connect(only).await?.0, only));
        }
        let unusable = |cause: &str| Error::from(sqlx::Error::Io(io::Error::other(cause)));
        let mut failure = None;
        let hosts = self.hosts.iter().enumerate().cycle().skip(self.first.load(Ordering::Relaxed));
        for (position, options) in hosts.take(self.hosts.len()) {
            let error = match timeout(HOST_PATIENCE, connect(options)).await {
                Ok(Ok((db, Role::Primary))) => return Ok((db, options)),
                Ok(Ok((_, Role::Standby))) => unusable("no host of its address takes writes"),
                Ok(Err(error)) => error,
                Err(_) => unusable("a host of its address does not answer"),
            };
            // A caller that gives up meanwhile must not leave the next one to wait for the same host.
            self.first.store(position + 1, Ordering::Relaxed);
            // A wrong password says more than a host that is down.
            failure = failure.filter(|earlier: &Error| !earlier.is_outage()).or(Some(error));
        }
        Err(failure.unwrap_or_else(|| unusable("its address names no host")))
    }
}

enum Role {
    Primary,
    Standby,
}

async fn connect(options: &PgConnectOptions) -> Result<(PgConnection, Role)> {
    let mut db = PgConnection::connect_with(options).await?;
    let (encoding, read_only): (String, String) = sqlx::query_as(TRAITS).fetch_one(&mut db).await?;
    // `SQL_ASCII` stores any bytes as they come.
    if !matches!(encoding.as_str(), "UTF8" | "SQL_ASCII") {
        return Err(Error::Invalid(say::encoding(&encoding)));
    }
    Ok((db, if read_only == "on" { Role::Standby } else { Role::Primary }))
}

/// The part of a URL after `?`, without what the driver would misread or ignore.
struct Parameters {
    for_driver: String,
    trusts_system: bool,
    verifies_host: bool,
}

impl Parameters {
    fn of(query: &str) -> Result<Self> {
        let (mut roots, mut binding) = (env::var("PGSSLROOTCERT").ok(), env::var("PGCHANNELBINDING").ok());
        let mut for_driver = Vec::new();
        for parameter in query.split('&') {
            let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
            let value = percent_decode_str(value).decode_utf8_lossy().into_owned();
            match name {
                "channel_binding" => binding = Some(value),
                // The server always needs the primary.
                "target_session_attrs" => {}
                "sslrootcert" => {
                    for_driver.push(parameter);
                    roots = Some(value);
                }
                _ => for_driver.push(parameter),
            }
        }
        let trusts_system = roots.as_deref() == Some("system");
        let is_missing = |roots: &String| !roots.contains("-----BEGIN") && !Path::new(roots).is_file();
        if let Some(file) = roots.filter(|roots| !trusts_system && !roots.is_empty() && is_missing(roots)) {
            return Err(Error::Invalid(say::no_certificate(&file)));
        }
        // The driver has no channel binding. Checking the certificate also proves who the server is.
        let verifies_host = trusts_system || binding.as_deref() == Some("require");
        Ok(Self { for_driver: for_driver.join("&"), trusts_system, verifies_host })
    }

    fn apply(&self, options: PgConnectOptions) -> PgConnectOptions {
        // Nothing that is stored is a float, and PgBouncer refuses this setting.
        let mut options = options.extra_float_digits(None);
        if self.trusts_system {
            options = options.ssl_root_cert_from_pem(Vec::new());
        }
        if self.verifies_host { options.ssl_mode(PgSslMode::VerifyFull) } else { options }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_host_of_a_list_gets_the_login_and_the_database() {
        let address =
            Address::parse("postgresql://king:a,b@one:1,[::1]:2,three/team?target_session_attrs=any")
                .unwrap();
        let hosts: Vec<_> = address.hosts.iter().map(PgConnectOptions::get_host).collect();
        assert_eq!((hosts.len(), hosts[0], hosts[2], address.hosts[1].get_port()), (3, "one", "three", 2));
        assert!(
            address
                .hosts
                .iter()
                .all(|host| host.get_username() == "king" && host.get_database() == Some("team"))
        );
    }

    #[test]
    fn a_url_that_asks_for_a_proven_server_has_its_certificate_checked() {
        for query in ["sslrootcert=system", "sslmode=require&channel_binding=require"] {
            let address = Address::parse(&format!("postgres://db/team?{query}")).unwrap();
            assert!(matches!(address.hosts[0].get_ssl_mode(), PgSslMode::VerifyFull), "{query}");
        }
        let missing = Address::parse("postgres://db/team?sslrootcert=/no/such.pem").err().unwrap();
        assert!(missing.to_string().contains("/no/such.pem"), "{missing}");
    }
}
