//! What `echo` and `printf` write.

use crate::Hole;
use crate::escape::{Escapes, unescape};
use crate::limits::MAX_SOURCE_BYTES;

/// The output of `echo` or `printf`, or `None` for any other program.
pub fn printed_by(program: &str, arguments: &[String]) -> Option<String> {
    match program {
        "echo" => Some(echo(arguments)),
        "printf" => Some(printf(arguments)),
        _ => None,
    }
}

/// `word` as shell text that means exactly that word.
pub fn quote(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "_-./:=@%+,".contains(character);
    if !word.is_empty() && word.chars().all(|character| is_plain(character) || Hole::is_hole(character)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

fn echo(arguments: &[String]) -> String {
    let is_option = |word: &&String| {
        word.strip_prefix('-')
            .is_some_and(|flags| !flags.is_empty() && flags.chars().all(|flag| "neE".contains(flag)))
    };
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let flags = options.concat();
    let mut text = words.join(" ");
    if flags.rfind('e') > flags.rfind('E') {
        text = unescape(&text, Escapes::Echo);
    }
    if !flags.contains('n') {
        text.push('\n');
    }
    text
}

/// Widths and precisions are ignored: they pad or shorten, and never make a command of data.
fn printf(arguments: &[String]) -> String {
    let arguments = arguments.strip_prefix(&["--".to_owned()]).unwrap_or(arguments);
    let Some((format, values)) = arguments.split_first() else { return String::new() };
    let mut values = values.iter();
    let mut output = String::new();
    loop {
        let unused = values.len();
        let mut rest = format.as_str();
        while let Some((text, directive)) = rest.split_once('%') {
            output += &unescape(text, Escapes::Quotes);
            let mut after =
                directive.trim_start_matches(|flag: char| "-+ #.*0123456789".contains(flag)).chars();
            let conversion = after.next();
            let mut value = || values.next().map_or("", String::as_str);
            match conversion {
                Some('%') => output.push('%'),
                Some('b') => output += &unescape(value(), Escapes::Echo),
                Some('q') => output += &quote(value()),
                Some('c') => output.extend(value().chars().next()),
                _ => output += value(),
            }
            rest = after.as_str();
        }
        output += &unescape(rest, Escapes::Quotes);
        if values.len() == 0 || values.len() == unused {
            return output;
        }
        if output.len() > MAX_SOURCE_BYTES {
            return output + &Hole::derived_from(&arguments.concat());
        }
    }
}
