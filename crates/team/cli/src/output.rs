//! Text on its way to a terminal. What agents wrote stays text there.

use std::fmt::Display;
use std::io::{self, Write as _};
use std::sync::LazyLock;

use kingsentry_files::terminal::escape_text;
use kingsentry_messages::{Language, Message};
use serde::Serialize;

use crate::lifetime;

/// Unlike `eprintln!`, this survives a closed pipe.
pub(crate) fn aside(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", escape_text(&language().display(&message)));
}

pub(crate) fn warn(message: impl Display) {
    aside(format_args!("king-ai: {message}"));
}

pub(crate) fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(escape_text(text).as_bytes())?;
    out.flush()
}

pub(crate) fn line(text: impl Display) -> io::Result<()> {
    print(&(language().display(&text) + "\n"))
}

/// One line of JSON.
pub(crate) fn json(value: &impl Serialize) -> io::Result<()> {
    line(serde_json::to_string(value)?)
}

/// In the terminal's language.
#[expect(clippy::needless_pass_by_value, reason = "each caller has just made the message")]
pub(crate) fn in_language(message: Message) -> String {
    message.render(language())
}

/// The terminal's language, as a server takes it.
pub(crate) fn language_tag() -> String {
    language().tag().to_owned()
}

/// A model reads English, whatever the locale that it has inherited.
pub(crate) fn language() -> Language {
    static LANGUAGE: LazyLock<Language> =
        LazyLock::new(|| match Language::of_locale(|name| std::env::var(name).ok()) {
            Language::Chinese if !lifetime::is_agent() => Language::Chinese,
            _ => Language::English,
        });
    *LANGUAGE
}
