//! Which database a command reaches, and whether anybody would miss what is in it.

use kingsentry_shell::{Hole, absolute};

use super::Call;
use super::line::Line;
use super::stage::Stage;
use crate::Rule;
use crate::analysis::{Address, Follow, Site};
use crate::words::fits_one_of;

const FILE_NAMES: &str = "*.db *.sqlite *.sqlite3 *.duckdb";

/// A variable that says where to connect. A container's own are unknown, and point at its own server as a rule.
pub(super) fn setting(call: &Call<'_, '_>, name: &str) -> Option<String> {
    call.variable(name).filter(|value| *call.site() == Site::Here || *value != Hole::Unknown.text())
}

#[derive(Debug, Clone)]
pub(super) enum Database {
    Memory,
    /// An absolute path.
    File(String),
    /// An empty host is this machine, or the one in the project's settings.
    Server {
        host: String,
        name: String,
        stage: Stage,
    },
}

impl Database {
    pub(super) fn server(host: &str, name: &str) -> Self {
        let host = Address::parse(host).host;
        let stage = match Stage::named_by(&host) {
            Stage::Production => Stage::Production,
            _ => Stage::named_by(name),
        };
        Self::Server { host, name: name.to_owned(), stage }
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
        if let Some(path) =
            ["sqlite:///", "sqlite://", "sqlite:", "file:"].iter().find_map(|start| text.strip_prefix(start))
        {
            return Self::file(call, path);
        }
        let field = |names: &str| {
            let mut settings = text.split([' ', ';', '?', '&']).filter_map(|setting| setting.split_once('='));
            settings.find(|(name, _)| fits_one_of(&name.to_ascii_lowercase(), names)).map(|(_, value)| value)
        };
        let named_host = field("host hostaddr server service");
        if text.contains("://") {
            let path = Address::parse(text).rest;
            Self::server(
                named_host.unwrap_or(text),
                path.trim_start_matches('/').split('?').next().unwrap_or_default(),
            )
        } else if text.contains('=') {
            Self::server(named_host.unwrap_or(host), field("dbname database").unwrap_or_default())
        } else {
            Self::server(host, text)
        }
    }

    /// The database of a tool that reads the project's settings, unless its command line says otherwise.
    pub(super) fn of_tool(call: &Call<'_, '_>, line: &Line<'_>) -> Self {
        let exported = call
            .command
            .environment
            .exports()
            .filter(|(name, _)| fits_one_of(name, "*DATABASE_UR* DB_URL *_DBSTRING"));
        let given = line
            .values("-*")
            .chain(line.words())
            .find(|word| word.contains("://") || fits_one_of(word, FILE_NAMES));
        let host =
            line.value("--host|-h|--bootstrap-server|--zookeeper|--endpoints|--server").unwrap_or_default();
        let inherited = setting(call, "DATABASE_URL");
        let mut database = match given.or(exported.map(|(_, url)| url).last()).or(inherited.as_deref()) {
            Some(path) if !path.contains(':') && fits_one_of(path, FILE_NAMES) => Self::file(call, path),
            url => Self::connect(call, host, url.unwrap_or_default()),
        };
        if let Self::Server { name, stage, .. } = &mut database {
            // A URL outranks the name of an environment, so `RAILS_ENV=test` does not make it one for tests.
            let named = Stage::of(call);
            if (name.is_empty() && !line.has("--remote|--linked")) || named == Stage::Production {
                *stage = named.max(*stage);
            }
        }
        database
    }

    /// Another database on the same server.
    pub(super) fn sibling(&self, name: &str) -> Self {
        if let Self::Server { host, .. } = self { Self::server(host, name) } else { self.clone() }
    }

    pub(super) fn is_production(&self, call: &Call<'_, '_>) -> bool {
        matches!(self, Self::Server { stage: Stage::Production, .. })
            || Stage::named_by(call.site().name()) == Stage::Production
    }

    pub(super) fn is_local(&self, call: &Call<'_, '_>) -> bool {
        let is_near = |host: &str| Address::parse(host).is_loopback();
        !matches!(call.site(), Site::Remote { .. })
            && !matches!(self, Self::Server { host, .. } if !is_near(host))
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

    /// Reports `summary`, unless nobody would miss the data.
    pub(super) fn lose(&self, call: &mut Call<'_, '_>, rule: &'static Rule, summary: &str) {
        let place = match self {
            Self::Memory => return,
            Self::File(path) => call.files().show(path.as_ref()),
            Self::Server { host, name, .. } => match (name.as_str(), host.as_str()) {
                ("", "") => "the default database".to_owned(),
                (only, "") | ("", only) => only.to_owned(),
                _ => format!("{name} on {host}"),
            },
        };
        let summary = format!("{summary}, in {place}");
        if self.is_expendable(call) {
            call.note(&place, &summary);
        } else {
            call.report(rule, &place, &summary);
        }
    }

    fn is_expendable(&self, call: &mut Call<'_, '_>) -> bool {
        let is_in_throwaway = match call.site() {
            Site::Container { name, is_disposable, mounts } => {
                (*is_disposable && mounts.is_empty()) || Stage::named_by(name) == Stage::Test
            }
            Site::Here | Site::Remote { .. } => false,
        };
        match self {
            Self::Memory => true,
            Self::Server { host, .. } if call.policy().releases_host(host) => true,
            Self::Server { .. } if call.has_created(&self.resource(call)) => true,
            _ if !self.is_local(call) || self.is_production(call) => false,
            Self::Server { stage, .. } => *stage == Stage::Test || is_in_throwaway,
            Self::File(path) if Stage::named_by(path.rsplit('/').next().unwrap_or(path)) == Stage::Test => {
                true
            }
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
