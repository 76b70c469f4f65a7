//! Reads `concepts.txt`, and adds the regular forms of its English words.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use kingsentry_scan::classifier::{Concept, Mood};

/// The listed phrases come first, so that no derived form takes the place of one.
pub(super) fn load(folder: &Path) -> Result<Vec<(String, Concept)>> {
    let (mut listed, mut derived) = (Vec::new(), Vec::new());
    let mut number = 1;
    for (heading, lines) in super::sections(folder, "concepts.txt")? {
        let is_verb = heading.split(' ').skip(1).any(|mark| mark == "verb");
        let concept = concept(&heading, number)?;
        number += if is_verb { 3 } else { 1 };
        ensure!(number - 1 <= Concept::MAX, "concepts.txt has too many concepts");
        let described = concept.in_mood(Mood::Described);
        for phrase in lines.iter().flat_map(|line| line.split(", ")) {
            if let Some(irregular) = phrase.strip_prefix('~') {
                listed.push((irregular.to_owned(), described));
                continue;
            }
            listed.push((phrase.to_owned(), concept));
            if phrase.len() > 2 && phrase.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ') {
                let forms = if is_verb { verb_forms(phrase) } else { vec![with_s(phrase)] };
                derived.extend(forms.into_iter().map(|form| (form, described)));
            }
        }
    }
    listed.append(&mut derived);
    Ok(listed)
}

fn concept(heading: &str, number: u8) -> Result<Concept> {
    heading.split(' ').skip(1).try_fold(Concept::new(number), |concept, mark| match mark {
        "verb" => Ok(concept.verb()),
        "cue" => Ok(concept.cue()),
        "negation" => Ok(concept.negation()),
        _ => bail!("[{heading}] in concepts.txt has the unknown mark `{mark}`"),
    })
}

fn is_vowel(letter: char) -> bool {
    "aeiou".contains(letter)
}

fn before_y(word: &str) -> Option<&str> {
    word.strip_suffix('y').filter(|stem| !stem.ends_with(is_vowel))
}

fn with_s(word: &str) -> String {
    match before_y(word) {
        Some(stem) => format!("{stem}ies"),
        None if word.ends_with(['s', 'x']) || word.ends_with("ch") || word.ends_with("sh") => {
            format!("{word}es")
        }
        None => format!("{word}s"),
    }
}

/// Spelling does not say whether a last consonant doubles, so both forms are made.
fn verb_forms(phrase: &str) -> Vec<String> {
    let (verb, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
    let stem = verb.strip_suffix('e').unwrap_or(verb);
    let past = before_y(verb).map_or_else(|| format!("{stem}ed"), |stem| format!("{stem}ied"));
    let mut forms = vec![with_s(verb), past, format!("{stem}ing")];
    if let [.., vowel, last] = *verb.chars().collect::<Vec<_>>()
        && is_vowel(vowel)
        && "bdglmnprt".contains(last)
    {
        forms.extend([format!("{verb}{last}ed"), format!("{verb}{last}ing")]);
    }
    forms.into_iter().map(|form| form + rest).collect()
}
