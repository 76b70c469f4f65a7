//! A rough reading of code in any language with C-like strings, for where no parser follows it.

use super::sql::Flavor;
use super::sql_clients::judge_sql;
use super::{Call, Database};
use crate::words::is_one_of;

/// Calls that hand SQL to a driver, in lower case.
const SQL_CALLS: &str = "execute( exec( execcontext( executeupdate( statement( unprepared( query( query!( command( executesqlraw(";

const MAX_CALLS: usize = 32;

pub(super) struct Source {
    /// The code without its blanks, its `//` comments and the text of its strings.
    pub(super) bare: String,
    pub(super) strings: Vec<String>,
}

impl Source {
    pub(super) fn read(code: &str) -> Self {
        let (mut bare, mut strings) = (String::new(), Vec::new());
        let mut characters = code.chars();
        while let Some(character) = characters.next() {
            match character {
                '\'' | '"' | '`' => {
                    let mut string = String::new();
                    let goes_on = |inner: &char| *inner != character && (*inner != '\n' || character == '`');
                    while let Some(inner) = characters.next().filter(goes_on) {
                        string.extend(if inner == '\\' { characters.next() } else { Some(inner) });
                    }
                    strings.push(string);
                    bare += "''";
                }
                '/' if characters.as_str().starts_with('/') => _ = characters.find(|next| *next == '\n'),
                _ if character.is_whitespace() => {}
                _ => bare.push(character),
            }
        }
        Self { bare, strings }
    }

    /// `calls` are pieces of code with spaces between them.
    pub(super) fn has_any(&self, calls: &str) -> bool {
        calls.split_ascii_whitespace().any(|call| self.bare.contains(call))
    }

    /// The strings that `function`, such as `unlink(`, is given first: one alone, or a vector of R's.
    pub(super) fn first_arguments(&self, function: &str) -> Vec<&str> {
        let mut found = Vec::new();
        for (at, _) in self.bare.match_indices(function).take(MAX_CALLS) {
            let Some((before, rest)) = self.bare.split_at_checked(at + function.len()) else { continue };
            let argument = match rest.strip_prefix("c(") {
                Some(vector) => vector.split(')').next(),
                None => rest.split([',', ')']).next(),
            };
            let members: Vec<_> = argument.unwrap_or_default().split(',').collect();
            if members.iter().all(|member| *member == "''") {
                let strings = self.strings.iter().skip(before.matches("''").count());
                found.extend(strings.take(members.len()).map(String::as_str));
            }
        }
        found
    }

    /// Judges the strings that are SQL, if the code hands any to a driver.
    pub(super) fn judge_sql(&self, call: &mut Call<'_, '_>, database: &Database) {
        let code = self.bare.to_ascii_lowercase();
        if SQL_CALLS.split(' ').any(|method| code.contains(method)) {
            for statement in self.strings.iter().filter(|text| is_changing_sql(text)) {
                judge_sql(call, database, Flavor::Standard, statement);
            }
        }
    }
}

/// `DELETE FROM orders`, but not a message such as `delete failed`.
fn is_changing_sql(text: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().take(3).collect();
    let is =
        |position: usize, list| words.get(position).is_some_and(|word| is_one_of(&word.to_lowercase(), list));
    (is(0, "delete") && is(1, "from"))
        || (is(0, "drop alter truncate") && is(1, "table schema database"))
        || (is(0, "update") && is(2, "set"))
        || words.first() == Some(&"TRUNCATE")
}
