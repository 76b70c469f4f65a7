//! Values and calls from outside the program.

use std::cell::RefCell;
use std::rc::Rc;

use kingsentry_shell::Hole;

use crate::eval::{Arguments, Evaluator, Foreign, Value};
use crate::{Language, library};

/// Past this, the way to a value is forgotten.
const MAX_NAME: usize = 240;
const LOGIN_OPTIONS: [&str; 6] = ["token", "api_key", "apiKey", "password", "auth", "headers"];

/// Parts of the names of drivers that take a server's host and a database's name apart.
const SERVER_DRIVERS: [&str; 7] = ["redis", "mongo", "psycopg", "pg", "mysql", "mssql", "clickhouse"];

impl Foreign {
    pub(crate) fn is_instance(&self) -> bool {
        self.name.contains('(')
    }

    pub(super) fn module(&self) -> &str {
        self.name.split(['.', '(']).next().unwrap_or_default()
    }

    pub(super) fn subject(&self) -> Rc<str> {
        self.subject.borrow().clone().unwrap_or_else(|| Hole::Unknown.text().into())
    }

    /// An object keeps what it is given, as a form or a message does. A module does not.
    pub(crate) fn absorb(&self, text: &str) {
        if self.is_instance() && Hole::any_in(text) {
            self.origins.replace_with(|origins| Hole::derived_from(&format!("{origins}{text}")));
        }
    }

    fn extended(&self, name: String) -> Self {
        Self { name, subject: self.subject.clone(), origins: self.origins.clone() }
    }
}

impl Evaluator<'_> {
    pub(crate) fn library_value(&mut self, name: &str) -> Value {
        match library::constant(self.program.language, name) {
            Some(constant) => self.constant(constant),
            None if name.len() > MAX_NAME => Value::unknown(),
            None if self.program.language == Language::Perl => Value::foreign(&name.replace("::", ".")),
            None => Value::foreign(name),
        }
    }

    pub(crate) fn foreign_member(&mut self, owner: &Rc<Foreign>, member: &str) -> Value {
        let name = format!("{}.{member}", owner.name);
        match library::constant(self.program.language, &name) {
            Some(constant) => self.constant(constant),
            None if member == "default" => Value::Foreign(owner.clone()),
            None if name.len() > MAX_NAME => Value::derived(&owner.origins.borrow()),
            None => Value::Foreign(Rc::new(owner.extended(name))),
        }
    }

    /// Calls `owner`, or one of its methods.
    pub(crate) fn call_foreign(
        &mut self,
        owner: &Rc<Foreign>,
        method: Option<&str>,
        arguments: &Arguments,
    ) -> Value {
        let name = method.map_or_else(|| owner.name.clone(), |method| format!("{}.{method}", owner.name));
        if let Some(action) = library::action(self.program.language, &name) {
            return self.perform(action, arguments);
        }
        if self.program.language == Language::Perl && method.is_none() && arguments.is_empty() {
            return Value::Foreign(owner.clone());
        }
        if self.program.language == Language::Ruby
            && let Some(value) = self.rake_call(&name, arguments)
        {
            return value;
        }
        let function = library::split(&name).1;
        if let Some(answer) = self.connection_call(owner, function, arguments) {
            return answer;
        }
        if owner.module() == "argparse"
            && let Some(namespace) = self.argument_parser_call(function, arguments)
        {
            return namespace;
        }
        self.store_call(owner, &name, arguments);
        self.sdk_call(owner, &name, arguments);
        match (owner.module(), function) {
            ("concurrent", "submit") => return self.schedule(arguments),
            ("concurrent" | "multiprocessing", "map") => return self.method_of_second(function, arguments),
            _ => {}
        }
        let itself = Value::Foreign(owner.clone());
        if let Some(results) = self.iteration_method(&itself, function, arguments) {
            return results;
        }
        match function {
            "digest" | "hexdigest" | "keys" | "sections" | "count" | "size" | "length" => Value::unknown(),
            // A server's handlers wait for requests that may never come.
            "createServer" | "use" | "route" | "get" | "post" | "put" | "patch" | "delete"
                if arguments.callback().is_some()
                    && arguments.at(0).known_text().is_none_or(|it| it.starts_with('/')) =>
            {
                Value::unknown()
            }
            // A Ruby block is given what the call opens.
            _ if self.program.language == Language::Ruby
                && let Some(block) = arguments.callback() =>
            {
                let mut others = arguments.clone();
                others.positional.pop();
                let opened = self.foreign_result(owner, &name, &others);
                self.perhaps(|it| it.call(block, &[opened].into()))
            }
            _ => self.foreign_result(owner, &name, arguments),
        }
    }

    fn foreign_result(&mut self, owner: &Rc<Foreign>, name: &str, arguments: &Arguments) -> Value {
        let function = library::split(name).1;
        let given = self.call_unknown(&Value::Foreign(owner.clone()), arguments);
        let mut origins = self.text(&given).to_string();
        if logs_in(function) || self.option(arguments, &LOGIN_OPTIONS).is_some() {
            origins.retain(|hole| hole != Hole::Credential.as_char());
        }
        if is_connection(name) {
            origins.push(Hole::Download.as_char());
        }
        owner.absorb(&origins);
        if name.len() > MAX_NAME {
            return Value::derived(&origins);
        }
        let subject = owner.subject.borrow().clone().or_else(|| self.subject_of(name, arguments));
        let name = format!("{name}{}", if self.narrows(arguments) { "(_)" } else { "()" });
        Value::Foreign(Rc::new(Foreign {
            name,
            subject: RefCell::new(subject),
            origins: RefCell::new(origins),
        }))
    }

    /// Whether there is an argument other than an empty filter or a callback.
    pub(super) fn narrows(&self, arguments: &Arguments) -> bool {
        let is_empty = |value: &Value| match value {
            Value::Map(map) => {
                self.heap.fields(*map).all(|(key, field)| &**key == "where" && &*self.text(field) == "{}")
            }
            Value::List(list) => self.heap.items(*list).is_empty(),
            other => other.is_function(),
        };
        let is_option = |name: &str| name == "synchronize_session";
        !arguments.positional.iter().all(is_empty) || !arguments.named.iter().all(|(name, _)| is_option(name))
    }

    /// The host, service or database that a call opens.
    fn subject_of(&self, name: &str, arguments: &Arguments) -> Option<Rc<str>> {
        let function = library::split(name).1;
        let opens =
            logs_in(function) || is_connection(name) || matches!(function, "new" | "open" | "from_url");
        if !opens && name.contains('.') {
            return None;
        }
        let module = library::split(name).0.to_ascii_lowercase();
        if SERVER_DRIVERS.iter().any(|driver| module.contains(driver))
            && let Some(host) = self.option(arguments, &["host"]).map(|host| self.text(&host))
            && !host.contains("://")
        {
            let database = self.option(arguments, &["database", "dbname"]).map(|name| self.text(&name));
            return Some(format!("host={host} dbname={}", database.unwrap_or_default()).into());
        }
        let named =
            self.option(arguments, &["connectionString", "dsn", "url", "host", "database", "service_name"]);
        let given = self.flattened(&arguments.positional);
        let first =
            given.into_iter().find(|it| matches!(it, Value::Text(_) | Value::Path(_) | Value::Stream(_)));
        named.or(first).map(|subject| self.text(&subject))
    }
}

/// A client uses a credential to log in, and does not give it back.
fn logs_in(function: &str) -> bool {
    let is_class = function.starts_with(char::is_uppercase)
        && !matches!(function, "BytesIO" | "StringIO" | "URLSearchParams" | "MIMEText" | "Blob");
    is_class
        || function.starts_with("create")
        || matches!(function, "connect" | "client" | "resource" | "login" | "from_url" | "new")
}

/// Whether a dotted name belongs to a module of sockets, mail or plain HTTP connections.
pub(super) fn is_connection(name: &str) -> bool {
    let starts = [
        "socket.socket",
        "socket.create_connection",
        "smtplib.",
        "ftplib.",
        "http.client.",
        "websocket",
        "net.connect",
        "net.createConnection",
        "net.Socket",
        "tls.connect",
        "dgram.",
        "WebSocket",
        "ws(",
        "nodemailer.",
        "TCPSocket.",
        "UDPSocket.",
        "Net.",
        "IO.Socket.",
        "fsockopen",
        "connection(",
    ];
    starts.iter().any(|start| name.starts_with(start))
}
