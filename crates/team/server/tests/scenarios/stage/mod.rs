//! A server on a database of its own, with its owner logged in.

mod client;
mod computer;

use std::io::{self, Write as _};
use std::time::Duration;
use std::{env, thread};

pub(crate) use client::{Client, Refused, outcome};
pub(crate) use computer::{Computer, REPOSITORY};
use kingsentry_messages::call::verbatim;
use kingsentry_protocol::chat::Chat;
use kingsentry_protocol::{
    Agent, AgentId, Author, ComputerId, ConversationId, Failure, FailureCategory, Message, MessageId, Notice,
    Outcome, Pair, Token,
};
use kingsentry_server::api::{
    Conversation, CreateConversation, GetOverview, GetTimeline, OfferPairing, SaveAgent, SendMessage,
    Timeline,
};
use kingsentry_server::{Config, Database, Server};
use kingsentry_testkit::Postgres;
use sqlx::{AssertSqlSafe, Connection as _, PgConnection};
use tempfile::TempDir;
use tokio::time::{sleep, timeout};

pub(crate) const SOLO: &[&str] = &["dev"];
pub(crate) const TEAM: &[&str] = &["planner", "dev", "reviewer"];
/// How long a test waits before it calls something stuck.
pub(crate) const PATIENCE: Duration = Duration::from_mins(2);

pub(crate) struct Stage {
    pub(crate) server: Server,
    pub(crate) config: Config,
    pub(crate) owner: Client,
    folder: TempDir,
}

impl Stage {
    pub(crate) async fn on_sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self::on(Database::Sqlite(folder.path().join("server.db")), folder).await
    }

    pub(crate) async fn on_postgres() -> Option<Self> {
        let Ok(server) = env::var(Postgres::URL_VARIABLE) else {
            skip();
            return None;
        };
        Some(Self::on(new_database_on(&server).await, TempDir::new().unwrap()).await)
    }

    /// Another of the same kind, without tables.
    pub(crate) async fn blank_database(&self) -> Database {
        match &self.config.database {
            Database::Sqlite(_) => {
                Database::Sqlite(self.folder.path().join(MessageId::random().unwrap().as_str()))
            }
            Database::Postgres(url) => new_database_on(url.rsplit_once('/').unwrap().0).await,
        }
    }

    async fn on(database: Database, folder: TempDir) -> Self {
        let mut config = Config::new(database, Token::random().unwrap());
        config.address.set_port(0);
        Self::start(config, folder).await
    }

    async fn start(config: Config, folder: TempDir) -> Self {
        let server = Server::start(config.clone()).await.unwrap();
        Self { owner: Client::new(server.url(), config.login_token.clone()), server, config, folder }
    }

    /// On the same database, and a new port.
    pub(crate) async fn restart(self, change: impl FnOnce(&mut Config)) -> Self {
        let Self { server, mut config, folder, .. } = self;
        server.shutdown().await;
        change(&mut config);
        Self::start(config, folder).await
    }

    pub(crate) async fn with_lease(self, lease: Duration) -> Self {
        self.restart(|config| config.lease = lease).await
    }

    pub(crate) async fn computer(&self) -> Computer {
        let paired = self.server.pair_local(None).await.unwrap();
        Computer::start(self.owner.with(&paired.device_token)).await
    }

    /// One more, paired by a code. All have the host name `desk`.
    pub(crate) async fn pair(&self, folders: &[&str]) -> (ComputerId, Computer) {
        let code = self.owner.call(OfferPairing {}).await.code;
        let paired = self.owner.call(Pair { code, host_name: "desk".into(), previous: None }).await;
        (paired.computer, Computer::offering(self.owner.with(&paired.device_token), folders).await)
    }

    pub(crate) async fn open(&self, agents: &[&str]) -> ConversationId {
        self.owner.call(conversation_of(agents)).await.id
    }

    pub(crate) async fn say(&self, conversation: &ConversationId, text: &str) -> Message {
        self.owner.call(message(conversation, text)).await
    }

    pub(crate) async fn timeline(&self, conversation: &ConversationId) -> Timeline {
        self.owner
            .call(GetTimeline { conversation: conversation.clone(), before: None, limit: Some(200) })
            .await
    }

    pub(crate) async fn notices(&self, conversation: &ConversationId) -> Vec<Notice> {
        let notice = |message: Message| match message.author {
            Author::System { notice } => Some(*notice),
            _ => None,
        };
        self.timeline(conversation).await.messages.into_iter().filter_map(notice).collect()
    }

    pub(crate) async fn conversation(&self, id: &ConversationId) -> Conversation {
        let overview = self.owner.call(GetOverview {}).await;
        overview.conversations.into_iter().find(|conversation| conversation.id == *id).unwrap()
    }

    /// No turn runs, and none is to come.
    pub(crate) async fn is_idle(&self, id: &ConversationId) -> bool {
        let Conversation { working, waiting, triaging, .. } = self.conversation(id).await;
        working.is_none() && waiting.is_empty() && !triaging
    }

    pub(crate) async fn change_agent(&self, id: &str, change: impl FnOnce(&mut Agent)) {
        let agents = self.owner.call(GetOverview {}).await.agents;
        let mut agent = agents.into_iter().find(|agent| agent.id.as_str() == id).unwrap();
        change(&mut agent);
        self.owner.call(SaveAgent { agent }).await;
    }
}

pub(crate) async fn wait_until(mut holds: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !holds().await {
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(PATIENCE, waiting).await.expect("it never came to hold");
}

/// Behind the server's back.
pub(crate) async fn execute(database: &Database, sql: String) {
    match database {
        Database::Sqlite(path) => rusqlite::Connection::open(path).unwrap().execute_batch(&sql).unwrap(),
        Database::Postgres(url) => {
            // As the server connects, so that the scenarios can also run through PgBouncer.
            let options = url.parse::<sqlx::postgres::PgConnectOptions>().unwrap().extra_float_digits(None);
            let mut db = PgConnection::connect_with(&options).await.unwrap();
            sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut db).await.unwrap();
        }
    }
}

async fn new_database_on(server: &str) -> Database {
    let name = format!("test_{}", MessageId::random().unwrap());
    execute(&Database::Postgres(format!("{server}/postgres")), format!("CREATE DATABASE {name}")).await;
    Database::Postgres(format!("{server}/{name}"))
}

/// Says that the running test has no PostgreSQL, or fails it in CI.
pub(crate) fn skip() {
    assert!(env::var("CI").as_deref() != Ok("true"), "there is no PostgreSQL; run `cargo xtask test`");
    // Past the test harness, which would hide it.
    let test = thread::current().name().unwrap_or_default().to_owned();
    writeln!(io::stderr(), "SKIPPED {test}: no PostgreSQL; `cargo xtask test` starts one").unwrap();
}

pub(crate) fn agent(id: &str) -> AgentId {
    id.parse().unwrap()
}

pub(crate) fn conversation_of(agents: &[&str]) -> CreateConversation {
    CreateConversation {
        id: ConversationId::random().unwrap(),
        title: None,
        agents: Some(agents.iter().copied().map(agent).collect()),
        computer: None,
        workspace: None,
        isolation: None,
        setup_command: None,
    }
}

pub(crate) fn message(conversation: &ConversationId, text: &str) -> SendMessage {
    let id = MessageId::random().unwrap();
    SendMessage { id, conversation: conversation.clone(), text: text.into(), attachments: Vec::new() }
}

pub(crate) fn chat(text: &str) -> Chat {
    let (id, text) = (MessageId::random().unwrap(), text.to_owned());
    Chat { id, agent: None, conversation: None, text, interactive: false, location: None }
}

pub(crate) fn failure(category: FailureCategory) -> Failure {
    Failure::new(category, &verbatim("It broke."))
}

pub(crate) fn failed(category: FailureCategory) -> Outcome {
    Outcome::Failed { failure: failure(category) }
}

pub(crate) fn texts(messages: &[Message]) -> Vec<&str> {
    messages.iter().map(|message| message.text.as_str()).collect()
}
