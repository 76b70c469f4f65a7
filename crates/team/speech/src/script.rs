//! What is asked for, checked and cut into pieces that a voice can take.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::Error;

/// About twenty minutes of speech.
pub const MAX_CHARACTERS: usize = 20_000;
const MAX_PIECE_CHARACTERS: usize = 1_200;
const MAX_NAME_BYTES: usize = 64;
pub(crate) const USUAL_LANGUAGE: &str = "en";

#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
pub struct Speech {
    pub text: Option<String>,
    /// A BCP 47 tag. Without one, English.
    pub language: Option<String>,
    /// One of Cloudflare's. A local program has its own.
    pub voice: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Script<'a> {
    /// At least one, and none is blank.
    pub(crate) pieces: Vec<String>,
    pub(crate) language: &'a str,
    pub(crate) voice: Option<&'a str>,
}

impl<'a> Script<'a> {
    pub(crate) fn of(speech: &'a Speech) -> Result<Self, Error> {
        // espeak-ng takes some controls for commands, and NUL for the end.
        let is_command = |character: char| character.is_control() && character != '\n';
        let text = speech.text.as_deref().unwrap_or_default().replace(is_command, " ");
        let pieces = match text.trim().chars().count() {
            0 => return Err(Error::Empty),
            1..=MAX_CHARACTERS => pieces_of(text.trim()),
            _ => return Err(Error::TooLong),
        };
        Ok(Self {
            pieces,
            language: name("language", speech.language.as_deref())?.unwrap_or(USUAL_LANGUAGE),
            voice: name("voice", speech.voice.as_deref())?,
        })
    }
}

/// A blank one is unset. Others may go on a command line.
fn name<'a>(what: &'static str, given: Option<&'a str>) -> Result<Option<&'a str>, Error> {
    match given.map(str::trim).filter(|name| !name.is_empty()) {
        Some(name) if !is_name(name) => Err(Error::BadName(what)),
        name => Ok(name),
    }
}

pub(crate) fn is_name(text: &str) -> bool {
    text.len() <= MAX_NAME_BYTES
        && !text.starts_with('-')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

fn pieces_of(mut text: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    while let Some((limit, _)) = text.char_indices().nth(MAX_PIECE_CHARACTERS) {
        let (piece, rest) = text.split_at(last_pause(text.split_at(limit).0));
        pieces.push(piece.trim_end().to_owned());
        text = rest.trim_start();
    }
    pieces.push(text.to_owned());
    pieces
}

/// The end of the last sentence in the second half, or else of the last word there, or else of it all.
fn last_pause(text: &str) -> usize {
    let is_late = |place: &usize| *place > text.len() / 2;
    let after = |mark: &str| text.rfind(mark).map(|place| place + mark.len());
    let sentence = ["\n", ". ", "? ", "! ", "。", "？", "！"].into_iter().filter_map(after).max();
    sentence.filter(is_late).or_else(|| after(" ").filter(is_late)).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str) -> Result<Vec<String>, Error> {
        Script::of(&Speech { text: Some(text.to_owned()), ..Speech::default() }).map(|script| script.pieces)
    }

    #[test]
    fn a_long_text_is_cut_between_sentences_and_nothing_is_lost() {
        let text = "Is 7.5 a good band? It is, for most courses. ".repeat(100);
        let pieces = pieces(&text).unwrap();

        assert_eq!(pieces.len(), 4);
        assert!(pieces.iter().all(|piece| piece.ends_with(['.', '?']) && piece.starts_with('I')));
        assert_eq!(pieces.join(" "), text.trim());
    }

    #[test]
    fn a_text_without_sentences_is_cut_between_words_or_else_between_letters() {
        for (unit, joint) in [("naïve ", " "), ("词", "")] {
            let text = unit.repeat(2_000);
            let pieces = pieces(&text).unwrap();

            assert!(pieces.iter().all(|piece| piece.chars().count() <= MAX_PIECE_CHARACTERS));
            assert_eq!(pieces.join(joint), text.trim());
        }
    }

    #[test]
    fn the_limit_counts_characters_and_controls_count_for_nothing() {
        assert!(pieces(&"é".repeat(MAX_CHARACTERS)).is_ok());
        assert!(matches!(pieces(&"e".repeat(MAX_CHARACTERS + 1)), Err(Error::TooLong)));
        assert!(matches!(pieces(" \0\u{1}\r\n"), Err(Error::Empty)));
        assert_eq!(pieces("One\0two").unwrap(), ["One two"]);
    }

    #[test]
    fn a_language_is_never_a_flag_or_a_path() {
        assert_eq!(name("language", Some(" pt-BR ")).unwrap(), Some("pt-BR"));
        assert_eq!(name("language", Some("")).unwrap(), None);
        for language in ["-w", "../voice", "en us"] {
            assert!(name("language", Some(language)).is_err(), "{language}");
        }
    }
}
