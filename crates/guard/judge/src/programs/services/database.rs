//! Which database a command reaches, and whether anybody would miss what is in it.

use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, services as say};
use kingsentry_shell::{Hole, absolute};

use super::{Call, CommandLine, Tier};
use crate::analysis::{Address, Follow, Site};
use crate::bytes::text_of_path;
use crate::words::{fits_one_of, is_one_of};
use crate::{Rule, target};

const FILE_NAMES: &str = "*.db *.sqlite *.sqlite3 *.duckdb";

const URLS: &str = "
    postgres*://* mysql*://* mariadb*://* mongodb*://* redis*://* mssql*://* sqlserver://* jdbc:*
    clickhouse*://* libsql://* *.*:5432 *.*:3306 *.*:1433 *.*:6379 *.*:27017";

/// The names in a list of settings. `Data Source` and `Initial Catalog` go by their last words.
const HOST_FIELDS: &str = "host hostaddr server *:server service source";
const NAME_FIELDS: &str = "dbname database catalog";

/// What SQL Server's clients call this machine.
const OWN_MACHINE: &str = ". (local) (localdb)";

/// Whether `text` says where a database is, in any driver's spelling.
pub(super) fn is_address(text: &str) -> bool {
    fits_one_of(text, URLS) || (field(text, HOST_FIELDS).is_some() && field(text, NAME_FIELDS).is_some())
}

fn is_file_name(text: &str) -> bool {
    !text.contains([':', '=']) && fits_one_of(text, FILE_NAMES)
}

/// A setting in a list such as `host=db dbname=shop`, or in a URL's query.
fn field<'t>(text: &'t str, names: &str) -> Option<&'t str> {
    let mut settings = text.split([' ', ';', '?', '&']).filter_map(|setting| setting.split_once('='));
    settings.find(|(name, _)| fits_one_of(&name.to_ascii_lowercase(), names)).map(|(_, value)| value)
}

/// A variable that says where to connect. A container's own are unknown, and point at its own server as a rule.
pub(super) fn setting(call: &Call<'_, '_>, name: &str) -> Option<String> {
    call.variable(name).filter(|value| *call.site() == Site::Here || *value != Hole::Unknown.text())
}

/// Without a file of settings for tests, Laravel's `--env=testing` quietly takes those in `.env`.
fn has_laravel_test_settings(call: &Call<'_, '_>) -> bool {
    let project = call
        .command
        .words
        .first()
        .and_then(|artisan| artisan.rsplit_once('/'))
        .map_or(".", |(folder, _)| folder);
    let has_file = |name| call.exists(&format!("{project}/.env.{name}"));
    *call.site() != Site::Here
        || ["testing", "test", "ci", "e2e"].into_iter().any(has_file)
        || call.command.environment.exports().any(|(name, _)| name.starts_with("DB_"))
        || call.arguments.iter().any(|word| word.starts_with("--database"))
}

/// The address in the file of settings that a migration tool is told to read.
fn url_in_settings(call: &Call<'_, '_>, line: &CommandLine<'_>) -> Option<String> {
    let option = match line.program {
        "liquibase" => "--defaults-file --defaultsFile",
        "flyway" => "-configFiles",
        _ => return None,
    };
    let text = call.files().peek(&call.resolve(line.args.likely_value(option)?, Follow::Links)?);
    let settings =
        text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(['=', ':']));
    let mut urls = settings.filter(|(name, _)| fits_one_of(name.trim(), "url *.url"));
    urls.next_back().map(|(_, url)| url.trim().trim_matches('"').to_owned())
}

#[derive(Debug, Clone)]
pub(in crate::programs) enum Database {
    Memory,
    /// An absolute path.
    File(String),
    /// An empty host is this machine, or the one in the project's settings.
    Server {
        host: String,
        name: String,
        tier: Tier,
    },
}

impl Database {
    pub(super) fn server(host: &str, name: &str) -> Self {
        // SQL Server's clients write `tcp:host,port`.
        let mut host = Address::parse(host.trim_start_matches("tcp:")).host;
        if let Some((machine, _)) = host.split_once(',').filter(|(_, port)| port.parse::<u16>().is_ok()) {
            host.truncate(machine.len());
        }
        if is_one_of(&host, OWN_MACHINE) {
            "localhost".clone_into(&mut host);
        }
        let tier = match Tier::named_by(&host) {
            Tier::Production => Tier::Production,
            _ => Tier::named_by(name),
        };
        Self::Server { host, name: name.to_owned(), tier }
    }

    pub(super) fn file(call: &Call<'_, '_>, path: &str) -> Self {
        let path = path.trim_start_matches("file:").split('?').next().unwrap_or(path);
        if path.is_empty() || path.starts_with(":memory:") {
            Self::Memory
        } else {
            Self::File(absolute(&call.command.directory, path))
        }
    }

    /// `text` is a URL, a list such as `host=db dbname=shop`, or a name on `host`.
    pub(super) fn connect(call: &Call<'_, '_>, host: &str, text: &str) -> Self {
        if fits_one_of(text, "jdbc:*:mem:* jdbc:*:memory:*") {
            return Self::Memory;
        }
        let text = text.trim_start_matches("jdbc:");
        if let Some(path) =
            ["sqlite:///", "sqlite://", "sqlite:", "file:"].iter().find_map(|start| text.strip_prefix(start))
        {
            return Self::file(call, path);
        }
        if let Some(path) = text.strip_prefix("h2:").filter(|rest| !rest.contains("://")) {
            let path = path.trim_start_matches("file:").split(';').next().unwrap_or(path);
            let home = text_of_path(call.files().home());
            return Self::file(call, &format!("{}.mv.db", path.replacen('~', &home, 1)));
        }
        match field(text, "source").unwrap_or(text) {
            path if path == ":memory:" || is_file_name(path) => Self::file(call, path),
            _ => Self::at(host, text),
        }
    }

    /// As [`Self::connect`], for a database that is no file.
    pub(super) fn at(host: &str, text: &str) -> Self {
        let named_host = field(text, HOST_FIELDS);
        if text.contains("://") {
            let path = Address::parse(text).rest;
            let name = path.trim_start_matches('/').split('?').next().unwrap_or_default();
            let server = text.split(';').next().unwrap_or(text);
            Self::server(named_host.unwrap_or(server), field(text, "databasename").unwrap_or(name))
        } else if text.contains('=') {
            Self::server(named_host.unwrap_or(host), field(text, NAME_FIELDS).unwrap_or_default())
        } else if is_address(text) && !text.starts_with("jdbc:") {
            Self::server(text, "")
        } else {
            Self::server(host, text)
        }
    }

    /// The database of a tool that reads the project's settings, unless its command line says otherwise.
    pub(in crate::programs) fn of_tool(call: &Call<'_, '_>, line: &CommandLine<'_>) -> Self {
        let exported = |names| {
            let exports = call.command.environment.exports();
            exports.filter(|(name, _)| fits_one_of(name, names)).map(|(_, value)| value).last()
        };
        let given = line.args.texts().find(|word| {
            word.contains("://")
                || fits_one_of(word, FILE_NAMES)
                || fits_one_of(word, "jdbc:h2:* jdbc:sqlite:* jdbc:*:mem*")
                || (word.contains('=') && is_address(word))
        });
        let host = line.args.likely_value("--host -h --bootstrap-server --zookeeper --endpoints --server");
        let host = host.or_else(|| exported("DB_HOST")).unwrap_or_default();
        let inherited = url_in_settings(call, line).or_else(|| setting(call, "DATABASE_URL"));
        let address = given
            .or_else(|| exported("*DATABASE_UR* DB_URL *_DBSTRING"))
            .or(inherited.as_deref())
            .or_else(|| exported("DB_DATABASE"));
        let mut database = Self::connect(call, host, address.unwrap_or_default());
        if let Self::Server { name, tier, .. } = &mut database {
            // A URL outranks the name of an environment, so `RAILS_ENV=test` does not make it one for tests.
            let named = match Tier::of(call) {
                Tier::Test if call.name == "artisan" && !has_laravel_test_settings(call) => Tier::Unnamed,
                named => named,
            };
            if (name.is_empty() && !line.args.has("--remote --linked")) || named == Tier::Production {
                *tier = named.max(*tier);
            }
        }
        database
    }

    /// Another database on the same server.
    pub(super) fn sibling(&self, name: &str) -> Self {
        if let Self::Server { host, .. } = self { Self::server(host, name) } else { self.clone() }
    }

    pub(in crate::programs) fn is_production(&self, call: &Call<'_, '_>) -> bool {
        matches!(self, Self::Server { tier: Tier::Production, .. })
            || Tier::named_by(call.site().name()) == Tier::Production
            || call.has_production_variable()
    }

    pub(super) fn is_local(&self, call: &Call<'_, '_>) -> bool {
        let is_near = |host: &str| Address::parse(host).is_loopback();
        !matches!(call.site(), Site::Remote { .. })
            && !matches!(self, Self::Server { host, .. } if !is_near(host))
    }

    /// On a machine with a domain or an address. A bare name is most often a container's.
    pub(super) fn is_hosted(&self, call: &Call<'_, '_>) -> bool {
        matches!(self, Self::Server { host, .. } if host.contains('.')) && !self.is_local(call)
    }

    pub(super) fn create(&self, call: &mut Call<'_, '_>) {
        call.create(self.resource(call));
    }

    fn resource(&self, call: &Call<'_, '_>) -> String {
        match self {
            Self::Server { host, name, .. } => {
                format!("database {name} at {host} from {}", call.site().name())
            }
            Self::Memory | Self::File(_) => String::new(),
        }
    }

    /// Reports `loss`, unless nobody would miss the data.
    pub(in crate::programs) fn lose(&self, call: &mut Call<'_, '_>, rule: &'static Rule, loss: Message) {
        let named = |name: &str| (name.to_owned(), verbatim(name));
        let (target, place) = match self {
            Self::Memory => return,
            Self::File(path) => named(&call.files().show(path.as_ref())),
            Self::Server { host, name, .. } => match (name.as_str(), host.as_str()) {
                ("", "") => (target::DEFAULT_DATABASE.to_owned(), say::default_database()),
                (name, "") if name.chars().all(Hole::is_hole) => (name.to_owned(), say::unnamed_database()),
                (only, "") | ("", only) => named(only),
                _ => (target::database_on(name, host), say::database_on(name, host)),
            },
        };
        if self.is_expendable(call) {
            call.note(target, say::in_database(loss, place));
        } else {
            call.report(rule, target, say::in_database(loss, place));
        }
    }

    fn is_expendable(&self, call: &mut Call<'_, '_>) -> bool {
        let is_in_throwaway = match call.site() {
            Site::Container { name, is_disposable, mounts } => {
                (*is_disposable && mounts.is_empty()) || Tier::named_by(name) == Tier::Test
            }
            Site::Here | Site::Remote { .. } => false,
        };
        match self {
            Self::Memory => true,
            Self::Server { host, .. } if call.policy().releases_host(host) => true,
            Self::Server { .. } if call.has_created(&self.resource(call)) => true,
            _ if !self.is_local(call) || self.is_production(call) => false,
            Self::Server { tier, .. } => *tier == Tier::Test || is_in_throwaway,
            Self::File(path) if Tier::named_by(path.rsplit('/').next().unwrap_or(path)) == Tier::Test => true,
            Self::File(path) => {
                let Some(target) = call.resolve(path, Follow::Links) else {
                    let folder = path.split(Hole::is_hole).next().unwrap_or(path);
                    return is_in_throwaway || call.files().is_scratch(folder.as_ref());
                };
                call.work().stake(&target).is_safe()
            }
        }
    }
}
