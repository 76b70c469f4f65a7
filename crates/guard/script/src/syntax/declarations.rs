//! Functions, classes, variables and imports.

use super::expressions::Level;
use super::lexer::{Kind, is_name};
use super::parser::Parser;
use super::tree::Node;
use crate::Language::{JavaScript, Perl, Php, Python, Ruby};

impl Parser<'_> {
    pub(super) fn definition(&mut self) -> Option<Node> {
        while matches!(self.word(), "async" | "export" | "default" | "public" | "private" | "static")
            && is_name(self.word_at(1))
        {
            self.advance();
        }
        let is_named = is_name(self.word_at(1));
        let read: fn(&mut Self) -> Node = match (self.word(), self.language) {
            ("def", Python | Ruby) => Self::named_function,
            ("function", JavaScript | Php) | ("sub", Perl) if is_named => Self::named_function,
            ("class", Python | JavaScript | Ruby | Php) | ("module", Ruby) => Self::class,
            ("const" | "let" | "var", JavaScript) => Self::declarations,
            ("import" | "from", Python) => Self::python_import,
            ("import", JavaScript) if !matches!(self.word_at(1), "(" | ".") => Self::javascript_import,
            ("use" | "no" | "package", Perl) | ("use" | "namespace", Php) | ("interface", JavaScript)
                if is_named =>
            {
                |parser| {
                    parser.advance();
                    parser.skip_to(&[]);
                    Node::Nothing
                }
            }
            _ => return None,
        };
        Some(read(self))
    }

    fn named_function(&mut self) -> Node {
        self.advance();
        let mut name = self.take_word();
        if self.eat(".") {
            name = self.take_word();
        }
        Node::declare(Node::name(name), self.function_tail())
    }

    /// The parameters and body of a function.
    pub(super) fn function_tail(&mut self) -> Node {
        if self.language == JavaScript {
            self.skip_to(&["(", "{"]);
        }
        let parameters = match self.word() {
            "(" => self.bracketed(|parser| parser.parameters("")),
            _ if self.language == Ruby => self.many(Self::at_statement_end, Self::parameter),
            _ => Vec::new(),
        };
        if !matches!(self.language, Python | Ruby) {
            self.skip_to(&["{", "=>"]);
        }
        Node::function(parameters, if self.eat("=>") { self.above(Level::Words) } else { self.closed_body() })
    }

    pub(super) fn anonymous_function(&mut self) -> Node {
        match self.take_word() {
            "lambda" => {
                let parameters = self.many(|parser| parser.word() == ":", Self::parameter);
                self.advance();
                Node::function(parameters, self.above(Level::Words))
            }
            "->" => {
                let parameters = if self.word() == "(" { self.arguments() } else { Vec::new() };
                let body =
                    if self.word() == "{" { self.bracketed(Self::statements) } else { self.closed_body() };
                Node::function(parameters, body)
            }
            _ => self.function_tail(),
        }
    }

    pub(super) fn at_arrow_function(&self) -> bool {
        let width = self.width();
        let has_return_type =
            self.word() == "(" && self.word_at(width) == ":" && self.word_at(width + 2) == "=>";
        self.word_at(width) == "=>" || has_return_type
    }

    pub(super) fn arrow_function(&mut self) -> Node {
        let parameters = match self.word() {
            "(" => self.bracketed(|parser| parser.parameters("")),
            _ => vec![Node::name(self.take_word())],
        };
        self.skip_to(&["=>"]);
        self.advance();
        Node::function(parameters, if self.word() == "{" { self.body() } else { self.above(Level::Words) })
    }

    pub(super) fn ruby_block(&mut self) -> Node {
        let parameters = |parser: &mut Self| {
            let parameters = if parser.eat("|") { parser.parameters("|") } else { vec![Node::name("it")] };
            parser.eat("|");
            parameters
        };
        if self.word() == "{" {
            return self.bracketed(|parser| Node::function(parameters(parser), parser.statements()));
        }
        self.advance();
        Node::function(parameters(self), self.closed_body())
    }

    fn parameters(&mut self, end: &str) -> Vec<Node> {
        self.many(
            |parser| !end.is_empty() && parser.word() == end,
            |parser| {
                while parser.language == Php && !parser.at_end() && !parser.word().starts_with('$') {
                    parser.advance();
                }
                let parameter = parser.parameter();
                parser.skip_to(&["=", ",", "|"]);
                if parser.eat("=") { Node::assign(parameter, parser.above(Level::Bits)) } else { parameter }
            },
        )
    }

    fn parameter(&mut self) -> Node {
        if matches!(self.word(), "*" | "**" | "...") && is_name(self.word_at(1)) {
            self.advance();
            return Node::Spread(Node::name(self.take_word()).into());
        }
        if is_name(self.word()) { Node::name(self.take_word()) } else { self.nested(Self::atom) }
    }

    pub(super) fn class(&mut self) -> Node {
        self.advance();
        let name = if is_name(self.word()) { Node::name(self.take_word()) } else { Node::Unknown };
        self.skip_to(if self.language == Python { &[":"] } else { &["{"] });
        let members = if self.language == JavaScript {
            Node::Map(self.bracketed(|parser| parser.many(|_| false, Self::property)))
        } else {
            Node::Class(self.closed_body().into())
        };
        Node::declare(name, members)
    }

    fn declarations(&mut self) -> Node {
        let mut declarations = vec![self.declaration()];
        while self.word() == "," {
            declarations.push(self.declaration());
        }
        Node::Block(declarations)
    }

    /// A keyword or comma, a pattern, and perhaps its type and value.
    pub(super) fn declaration(&mut self) -> Node {
        self.advance();
        let target = if self.language == Perl { self.nested(Self::atom) } else { self.parameter() };
        if self.word() == ":" {
            self.skip_to(&["="]);
        }
        let value = if self.eat("=") { self.above(Level::Words) } else { Node::Unknown };
        Node::declare(target, value)
    }

    fn dotted_name(&mut self) -> String {
        let mut name = String::new();
        loop {
            while matches!(self.word(), "." | "..") {
                name.push_str(self.take_word());
            }
            if self.word() == "import" {
                return name;
            }
            name.push_str(self.take_word());
            if self.word() != "." {
                return name;
            }
        }
    }

    fn python_import(&mut self) -> Node {
        let package = (self.take_word() == "from").then(|| self.dotted_name());
        self.eat("import");
        let import = |parser: &mut Self| {
            let name = parser.dotted_name();
            let alias = parser.eat("as").then(|| parser.take_word());
            let root = name.split('.').next().unwrap_or_default();
            let library = match (&package, alias) {
                (Some(package), _) if name == "*" => return Node::ImportAll(package.as_str().into()),
                (Some(package), _) => format!("{package:.200}.{name}").into(),
                (None, Some(_)) => name.as_str().into(),
                (None, None) => root.into(),
            };
            Node::declare(Node::name(alias.unwrap_or(root)), Node::Library(library))
        };
        Node::Block(if self.word() == "(" {
            self.bracketed(|parser| parser.many(|_| false, import))
        } else {
            self.many(Self::at_statement_end, import)
        })
    }

    fn javascript_import(&mut self) -> Node {
        self.advance();
        let member = |parser: &mut Self| {
            let name = parser.take_word();
            Node::pair(Node::text(name), Node::name(if parser.eat("as") { parser.take_word() } else { name }))
        };
        let targets = self.many(
            |parser| matches!(parser.token().kind, Kind::Text(_)),
            |parser| match parser.word() {
                "{" => Node::Map(parser.bracketed(|parser| parser.many(|_| false, member))),
                _ => Node::name(parser.take_word()),
            },
        );
        let module = Node::call("require", vec![self.atom()]);
        let is_keyword =
            |node: &Node| matches!(node, Node::Name(name) if matches!(&**name, "from" | "as" | "*"));
        let bindings = targets.into_iter().filter(|target| !is_keyword(target));
        let imports = bindings.map(|target| Node::declare(target, Node::name("<module>")));
        Node::Block(std::iter::once(Node::declare(Node::name("<module>"), module)).chain(imports).collect())
    }
}
