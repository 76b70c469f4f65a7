//! PostgreSQL's addresses and databases, as people have them.

use std::env;
use std::error::Error as _;

use kingsentry_protocol::{MessageId, Token};
use kingsentry_server::{Config, Database, Server};
use kingsentry_testkit::Postgres;
use sqlx::{AssertSqlSafe, Connection as _, Executor as _, PgConnection};

/// A new database on the tests' server, as that server's address and the database's name.
async fn database(options: &str) -> Option<(String, String)> {
    let server = env::var(Postgres::URL_VARIABLE).inspect_err(|_| crate::stage::skip()).ok()?;
    let name = format!("test_{}", MessageId::random().unwrap());
    let mut db = PgConnection::connect(&format!("{server}/postgres")).await.unwrap();
    db.execute(AssertSqlSafe(format!("CREATE DATABASE \"{name}\" {options}"))).await.unwrap();
    Some((server, name))
}

async fn start(url: String) -> Result<Server, String> {
    let mut config = Config::new(Database::Postgres(url), Token::random().unwrap());
    config.address.set_port(0);
    Server::start(config).await.map_err(|error| format!("{error}: {}", error.source().unwrap()))
}

#[tokio::test]
async fn a_host_that_is_down_makes_way_for_the_next_and_a_standby_will_not_do() {
    let Some((server, name)) = database("").await else { return };
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let url = format!("{}/{name}", server.replace('@', &format!("@{closed},")));
    let refusal =
        start(format!("{url}?options=-c%20default_transaction_read_only%3Don")).await.err().unwrap();
    assert!(refusal.contains("takes writes"), "{refusal}");
    assert_eq!(start(url).await.err(), None);
}

#[tokio::test]
async fn a_database_that_cannot_hold_every_language_is_refused_with_the_cure() {
    let Some((server, name)) = database("ENCODING 'LATIN1' TEMPLATE template0").await else { return };
    let refusal = start(format!("{server}/{name}")).await.err().unwrap();
    assert!(refusal.contains("LATIN1") && refusal.contains("--encoding=UTF8"), "{refusal}");
}
