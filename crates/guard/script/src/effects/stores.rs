//! Calls of database drivers and object mappers.

use kingsentry_shell::Hole;

use crate::eval::{Arguments, Evaluator, Foreign};
use crate::{Language, library};

const SQL_METHODS: [&str; 17] = [
    "execute",
    "executescript",
    "executemany",
    "exec",
    "exec_driver_sql",
    "execute_batch",
    "query",
    "run",
    "prepare",
    "raw",
    "sql",
    "do",
    "statement",
    "unsafe",
    "$executeRaw",
    "$executeRawUnsafe",
    "$queryRawUnsafe",
];
const SQL_VERBS: [&str; 12] = [
    "DROP", "DELETE", "TRUNCATE", "UPDATE", "ALTER", "INSERT", "CREATE", "SELECT", "WITH", "BEGIN", "SET",
    "PRAGMA",
];

impl Evaluator<'_> {
    /// Reports a foreign call if it is one that changes a store. `name` ends with the method.
    pub(super) fn store_call(&mut self, owner: &Foreign, name: &str, arguments: &Arguments) {
        let Some((receiver, method)) = name.rsplit_once('.') else { return };
        let module = library::split(name).0;
        let subject = owner.subject();
        let is_scratch =
            subject.ends_with(":memory:") || self.uses.scratch_database && Hole::any_in(&subject);
        if is_scratch || &*subject == "sqlite://" || matches!(module, "fakeredis" | "mongomock") {
            return;
        }
        let statement = if SQL_METHODS.contains(&method) {
            Some(self.text_at(arguments, 0).to_string()).filter(|text| is_sql(text))
        } else {
            self.store_command(receiver, method, arguments)
                .or_else(|| self.mapper_statement(receiver, method, arguments))
        };
        if let Some(statement) = statement
            && self.budget.spend_on_effect()
        {
            self.machine.query(&subject, &statement);
        }
    }

    /// What Redis's or MongoDB's own shell would be told.
    fn store_command(&self, receiver: &str, method: &str, arguments: &Arguments) -> Option<String> {
        let is_mongo = receiver.to_lowercase().contains("mongo");
        let collection = last_name(receiver);
        Some(match method.to_lowercase().replace('_', "").as_str() {
            command @ ("flushall" | "flushdb") => command.to_uppercase(),
            "dropdatabase" => "db.dropDatabase()".to_owned(),
            "dropcollection" => format!("db.{}.drop()", self.text_at(arguments, 0)),
            "drop" if is_mongo => format!("db.{collection}.drop()"),
            "deletemany" if is_mongo && !self.narrows(arguments) => {
                format!("db.{collection}.deleteMany({{}})")
            }
            _ => return None,
        })
    }

    /// The SQL behind an object mapper's call that removes a whole table's rows, or every table.
    fn mapper_statement(&self, receiver: &str, method: &str, arguments: &Arguments) -> Option<String> {
        let is_model = |name: &&str| !name.contains('(') && last_name(name).starts_with(char::is_uppercase);
        let whole = receiver.trim_end_matches(".all()").trim_end_matches(".unscoped()");
        let model = match (self.program.language, method) {
            (Language::Python, "drop_all") => return Some(format!("DROP TABLE {}", Hole::Unknown.as_char())),
            (Language::Python, "to_sql") => {
                // Replacing a table is everyday work in a notebook, so it counts only in production.
                let replaces =
                    self.option(arguments, &["if_exists"]).is_some_and(|it| &*self.text(&it) == "replace");
                return replaces.then(|| {
                    format!("DELETE FROM {} WHERE {}", self.text_at(arguments, 0), Hole::Unknown.as_char())
                });
            }
            (Language::JavaScript, "sync") => {
                return self
                    .option(arguments, &["force"])
                    .map(|_| format!("DROP TABLE {}", Hole::Unknown.as_char()));
            }
            (Language::JavaScript, "destroy") if self.option(arguments, &["truncate"]).is_some() => receiver,
            _ if self.narrows(arguments) => return None,
            (Language::Python, "delete") if whole.ends_with(".query(_)") => "records",
            (Language::Python, "delete") => {
                whole.strip_suffix(".objects").or_else(|| whole.strip_suffix(".query"))?
            }
            (Language::Ruby, "delete_all" | "destroy_all") | (Language::Php, "truncate") => {
                Some(whole).filter(is_model)?
            }
            (Language::JavaScript, "deleteMany") => receiver,
            _ => return None,
        };
        Some(format!("DELETE FROM {}", last_name(model)))
    }
}

fn is_sql(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("--"));
    let verb = lines.next().and_then(|line| line.split([' ', ';']).next());
    verb.is_some_and(|verb| SQL_VERBS.iter().any(|known| known.eq_ignore_ascii_case(verb)))
}

pub(super) fn last_name(name: &str) -> &str {
    name.rsplit(['.', '\\']).next().and_then(|last| last.split('(').next()).unwrap_or(name)
}
