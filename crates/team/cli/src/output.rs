//! Text on its way to a terminal. What agents wrote stays text there.

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};

use serde::Serialize;

/// Unlike `eprintln!`, this survives a closed pipe.
pub(crate) fn aside(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", inert(&message.to_string()));
}

pub(crate) fn warn(message: impl Display) {
    aside(format_args!("king-ai: {message}"));
}

pub(crate) fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(inert(text).as_bytes())?;
    out.flush()
}

pub(crate) fn line(text: impl Display) -> io::Result<()> {
    print(&format!("{text}\n"))
}

/// One line of JSON.
pub(crate) fn json(value: &impl Serialize) -> io::Result<()> {
    line(serde_json::to_string(value)?)
}

/// Spells out whatever could steer a terminal, in a way that leaves JSON's value as it is.
fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || character.is_control() && !matches!(character, '\n' | '\t') {
            let _ = write!(shown, "\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_reply_cannot_steer_the_terminal() {
        assert_eq!(super::inert("a\r\n\tb\u{1b}[2J\r好"), "a\n\tb\\u001b[2J\\u000d好");
    }
}
