//! What SQL would destroy.
//!
//! No grammar covers every dialect and procedural language, and a statement that a parser rejects
//! may still run. So statements are told apart by their tokens, and only conditions are parsed.

use kingsentry_messages::{Message, services as say};
use kingsentry_shell::Hole;
use sqlparser::dialect::{Dialect, GenericDialect, MySqlDialect};
use sqlparser::tokenizer::{Token, Tokenizer};

use super::condition::Reach;
use crate::words::is_one_of;

/// How deep SQL may lie in strings that are executed.
const MAX_NESTING: usize = 3;

/// Stands for a hole, which is no character of SQL.
const UNKNOWN: &str = "__unknown__";

/// Statements that only name or store what is in them.
const INERT: &str = "create comment show describe desc prepare merge help";

const HOLDERS: &str =
    "table tables database schema keyspace dataset catalog tablespace owned user role login stage";

/// Words between a verb and the name of its object.
const FILLERS: &str = "if not exists only from table view column concurrently by low_priority quick ignore or replace rollback abort";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flavor {
    Standard,
    /// Backslashes escape, `#` starts a comment, and a change of schema commits at once.
    MySql,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Loss {
    pub(super) message: Message,
    pub(super) extent: Extent,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Extent {
    /// An unknown number of rows, or an index or a view. That is everyday work, except in production.
    Part,
    Whole,
    /// A database, which need not be the one that is connected.
    Database(String),
}

pub(super) fn losses(text: &str, flavor: Flavor) -> Vec<Loss> {
    let mut reader = Reader { flavor, losses: Vec::new(), created: Vec::new(), transaction: None };
    reader.read(&text.trim_start_matches('\u{FEFF}').replace(Hole::is_hole, UNKNOWN), 0);
    reader.losses
}

struct Reader {
    flavor: Flavor,
    losses: Vec<Loss>,
    created: Vec<String>,
    /// How many losses there were when the open transaction began.
    transaction: Option<usize>,
}

impl Reader {
    fn read(&mut self, text: &str, nesting: usize) {
        let dialect: &dyn Dialect =
            if self.flavor == Flavor::MySql { &MySqlDialect {} } else { &GenericDialect };
        let mut spanned = Vec::new();
        // A server too runs what stands before a fault.
        _ = Tokenizer::new(dialect, text).tokenize_with_location_into_buf(&mut spanned);
        let tokens = spanned.into_iter().map(|spanned| spanned.token);
        let tokens: Vec<_> = tokens.filter(|token| !matches!(token, Token::Whitespace(_))).collect();
        for statement in tokens.split(|token| *token == Token::SemiColon) {
            self.statement(statement, nesting);
        }
    }

    fn statement(&mut self, tokens: &[Token], nesting: usize) {
        let Some((head, rest)) = tokens.split_first() else { return };
        let has = |words| rest.iter().any(|token| is(token, words));
        let is_brief = rest.len() < 8 && !has("delete update drop truncate alter execute");
        match keyword(head).as_str() {
            // In a block of code, `BEGIN` and `END` are only brackets.
            "begin" | "start" if is_brief && nesting == 0 => {
                _ = self.transaction.get_or_insert(self.losses.len());
            }
            "commit" | "end" if is_brief && nesting == 0 => self.transaction = None,
            "rollback" | "abort" if is_brief && !has("to") => {
                self.losses.truncate(self.transaction.take().unwrap_or(usize::MAX));
            }
            "create" => self.create(rest),
            "revoke" => self.lose(Extent::Whole, say::revokes_rights()),
            "reset" | "purge" if has("master binary replica slave") => {
                self.lose(Extent::Whole, say::deletes_server_logs());
            }
            "restore" if has("replace") => self.lose(Extent::Whole, say::replaces_all_tables()),
            "grant" => self.lose(Extent::Part, say::grants_rights()),
            "alter" if has("password identified superuser disable") => {
                self.lose(Extent::Part, say::changes_logins());
                self.find_verbs(tokens);
            }
            "select" if has("pg_terminate_backend") => {
                self.lose(Extent::Part, say::ends_connections());
            }
            "explain" if !has("analyze analyse") => {}
            verb if is_one_of(verb, INERT) => {}
            verb => {
                if (verb == "do" || tokens.iter().any(|token| is(token, "execute exec")))
                    && nesting < MAX_NESTING
                {
                    tokens
                        .iter()
                        .filter_map(string)
                        .for_each(|code| self.read(&format!("{code} {UNKNOWN}"), nesting + 1));
                }
                self.find_verbs(tokens);
            }
        }
        if self.flavor == Flavor::MySql && is(head, "create drop alter truncate") {
            self.transaction = None;
        }
    }

    /// Verbs also stand inside statements: in `WITH`, after `EXPLAIN ANALYZE`, and in blocks of code.
    fn find_verbs(&mut self, mut tokens: &[Token]) {
        let mut is_clause = false;
        while let Some(token) = tokens.split_off_first() {
            match keyword(token).as_str() {
                _ if is_clause => {}
                "alter" => return self.alter(tokens),
                "drop" => self.drop(tokens),
                "truncate" => self.lose_object(say::empties_table, tokens, Extent::Whole),
                "delete" => self.change(say::deletes_every_row, say::deletes_some_rows, clause(tokens)),
                "update" if clause(tokens).iter().any(|token| is(token, "set")) => {
                    self.change(say::overwrites_every_row, say::overwrites_some_rows, clause(tokens));
                }
                "overwrite" => self.lose_object(say::overwrites_table, tokens, Extent::Whole),
                _ => {}
            }
            // As in `ON DELETE CASCADE`, `FOR UPDATE` and `ON CONFLICT DO UPDATE`.
            is_clause = is(token, "on for do key as select") || matches!(token, Token::Period | Token::Comma);
        }
    }

    fn create(&mut self, tokens: &[Token]) {
        let Some(at) = tokens.iter().take(4).position(|token| is(token, "table database schema")) else {
            return;
        };
        let (modifiers, object) = tokens.split_at(at + 1);
        let is_temporary = modifiers.iter().any(|token| is(token, "temp temporary"));
        if !is_temporary && modifiers.iter().any(|token| is(token, "replace")) {
            self.lose_object(say::replaces_object, object, Extent::Whole);
        } else if is_temporary || !object.first().is_some_and(|token| is(token, "if")) {
            self.created.extend(name(object));
        }
    }

    fn drop(&mut self, tokens: &[Token]) {
        let Some((kind, objects)) = tokens.split_first() else { return };
        let cascades = is(kind, "type domain extension") && objects.iter().any(|token| is(token, "cascade"));
        let kind = keyword(kind);
        if is_one_of(&kind, HOLDERS) || cascades {
            for object in clause(objects).split(|token| *token == Token::Comma) {
                let database = if is_one_of(&kind, "database keyspace") { name(object) } else { None };
                self.lose_object(
                    |name| drops(&kind, name),
                    object,
                    database.map_or(Extent::Whole, Extent::Database),
                );
            }
        } else if is_one_of(&kind, "index view materialized function procedure trigger policy sequence type")
        {
            self.lose_object(|name| drops(&kind, name), objects, Extent::Part);
        }
    }

    fn alter(&mut self, tokens: &[Token]) {
        const HOLDS_NO_DATA: &str =
            "constraint index key primary foreign check default not identity expression trigger";
        let mut rest = if tokens.first().is_some_and(|kind| is(kind, "table")) { tokens } else { &[] };
        while let Some(token) = rest.split_off_first() {
            let next_is = |words| rest.first().is_some_and(|next| is(next, words));
            let drops = is(token, "drop truncate") && !next_is(HOLDS_NO_DATA);
            if drops || (is(token, "delete") && next_is("where") && Reach::of(rest) == Reach::All) {
                return self.lose_object(say::drops_part_of_table, tokens, Extent::Whole);
            }
        }
    }

    fn change(&mut self, of_all: fn(String) -> Message, of_some: fn(String) -> Message, tokens: &[Token]) {
        match Reach::of(tokens) {
            Reach::All => self.lose_object(of_all, tokens, Extent::Whole),
            Reach::Range => {
                self.lose_object(of_some, tokens, Extent::Part);
            }
            Reach::Few => {}
        }
    }

    fn lose_object(&mut self, loss: impl Fn(String) -> Message, object: &[Token], extent: Extent) {
        let Some(name) = name(object) else { return };
        let is_new = !name.contains(UNKNOWN)
            && self.created.iter().rev().take(256).any(|new| new.eq_ignore_ascii_case(&name));
        if !is_new && !name.starts_with('#') && !name.starts_with("temp.") && !name.starts_with("pg_temp.") {
            self.lose(extent, loss(name.replace(UNKNOWN, "…")));
        }
    }

    fn lose(&mut self, extent: Extent, message: Message) {
        self.losses.push(Loss { message, extent });
    }
}

fn drops(kind: &str, name: String) -> Message {
    match kind {
        "table" | "tables" => say::drops_table(name),
        "database" => say::drops_database(name),
        "schema" | "keyspace" | "dataset" => say::drops_schema(name),
        "user" | "role" | "login" => say::drops_user(name),
        "owned" => say::drops_owned(name),
        "index" => say::drops_index(name),
        "view" | "materialized" => say::drops_view(name),
        _ => say::drops_object(kind.to_ascii_uppercase(), name),
    }
}

/// A word without quotes, in lower case.
fn keyword(token: &Token) -> String {
    match token {
        Token::Word(word) if word.quote_style.is_none() => word.value.to_ascii_lowercase(),
        _ => String::new(),
    }
}

pub(super) fn is(token: &Token, keywords: &str) -> bool {
    matches!(token, Token::Word(word) if word.quote_style.is_none()
        && keywords.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(&word.value)))
}

fn string(token: &Token) -> Option<&str> {
    match token {
        Token::DollarQuotedString(string) => Some(&string.value),
        Token::SingleQuotedString(text)
        | Token::NationalStringLiteral(text)
        | Token::EscapedStringLiteral(text) => Some(text),
        _ => None,
    }
}

/// The dotted name at the start of `tokens`.
pub(super) fn name(tokens: &[Token]) -> Option<String> {
    let mut name = String::new();
    for token in tokens.iter().skip_while(|token| is(token, FILLERS)) {
        let wants_word = name.is_empty() || name.ends_with('.');
        match token {
            Token::Word(word) if wants_word => name += &word.value,
            Token::SingleQuotedString(text) if wants_word => name += text,
            Token::Period => name.push('.'),
            // `[orders]` is T-SQL's quoting, and `%I` and `:name` are filled in later.
            Token::LBracket | Token::RBracket | Token::Mod | Token::Colon => {}
            _ => break,
        }
    }
    Some(name).filter(|name| !name.is_empty())
}

/// The tokens up to the end of the enclosing brackets, or the next statement that no `;` sets off.
fn clause(tokens: &[Token]) -> &[Token] {
    let mut depth = 0_usize;
    let end = tokens.iter().position(|token| {
        let is_end = is(token, "delete update drop")
            || (depth == 0 && (*token == Token::RParen || is(token, "select insert")));
        depth = (depth + usize::from(*token == Token::LParen))
            .saturating_sub(usize::from(*token == Token::RParen));
        is_end
    });
    end.and_then(|end| tokens.get(..end)).unwrap_or(tokens)
}
