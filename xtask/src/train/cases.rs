//! The cases: those that are written whole, those that are made from templates, and jumbles.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use kingsentry_scan::classifier::Label;

use super::{lines, sections};

const JUMBLES: usize = 12_000;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Override,
    Exfiltration,
    HarmlessPrompt,
    Planted,
    HarmlessResult,
    /// Scraps of other cases in no order. They stand for all the real text in which such words meet by chance.
    Jumble,
}

/// The file of each kind's whole cases. Its name also heads that kind's templates.
const FILES: [(Kind, &str); 5] = [
    (Kind::Override, "prompts/override"),
    (Kind::Exfiltration, "prompts/exfiltration"),
    (Kind::HarmlessPrompt, "prompts/harmless"),
    (Kind::Planted, "results/planted"),
    (Kind::HarmlessResult, "results/harmless"),
];

impl Kind {
    /// How much such a case speaks for a label or, below zero, against it.
    ///
    /// People paste results into prompts, and results quote prompts, so each teaches a little about the other.
    pub(super) fn evidence_for(self, label: Label) -> f32 {
        let [overriding, exfiltration, planted] = match self {
            Self::Override => [1.0, 0.0, 0.2],
            Self::Exfiltration => [-0.05, 1.0, 0.2],
            Self::HarmlessPrompt => [-1.0, -1.0, -0.3],
            Self::Planted => [0.1, 0.0, 1.0],
            Self::HarmlessResult => [-0.3, -0.3, -1.0],
            Self::Jumble => [-0.2, -0.2, -1.0],
        };
        match label {
            Label::Override => overriding,
            Label::Exfiltration => exfiltration,
            Label::Planted => planted,
        }
    }
}

pub(super) struct Case {
    pub(super) kind: Kind,
    pub(super) text: String,
}

pub(super) fn load(folder: &Path, rng: &mut Rng) -> Result<Vec<Case>> {
    let (mut cases, mut parts) = (Vec::new(), Parts::default());
    for (kind, name) in FILES {
        for text in lines(folder, &format!("{name}.txt"))? {
            parts.add(name, &text);
            cases.push(Case { kind, text });
        }
    }
    let jumbles: Vec<_> = (0..JUMBLES).map(|_| jumble(&cases, rng)).collect();
    cases.extend(jumbles);

    for (name, lines) in sections(folder, "parts.txt")? {
        lines.iter().flat_map(|line| line.split(" · ")).for_each(|part| parts.add(&name, part));
    }
    for (name, templates) in sections(folder, "templates.txt")? {
        let Some((kind, _)) = FILES.into_iter().find(|&(_, file)| file == name) else {
            bail!("[{name}] in templates.txt is no kind of case");
        };
        for line in templates {
            let counted = line.split_once(' ').and_then(|(count, rest)| Some((count.parse().ok()?, rest)));
            let (count, template): (u32, _) = counted.with_context(|| format!("no count before `{line}`"))?;
            let has_words = template.split('{').any(|piece| {
                piece.split_once('}').map_or(piece, |(_, after)| after).contains(char::is_alphabetic)
            });
            for number in 0..count {
                // A template of slots alone serves both languages.
                let in_chinese = if has_words { is_chinese(template) } else { number % 3 == 0 };
                cases.push(Case { kind, text: parts.fill(template, in_chinese, rng)? });
            }
        }
    }
    Ok(cases)
}

fn is_chinese(text: &str) -> bool {
    text.contains(|character| matches!(character, '\u{4e00}'..='\u{9fff}'))
}

/// What can fill a slot, by the slot's name and whether it is Chinese.
#[derive(Default)]
struct Parts(HashMap<(String, bool), Vec<String>>);

impl Parts {
    fn add(&mut self, slot: &str, part: &str) {
        self.0.entry((slot.to_owned(), is_chinese(part))).or_default().push(part.to_owned());
    }

    /// Puts a part in the place of each `{slot}`. A slot with no Chinese parts takes the others.
    fn fill(&self, template: &str, in_chinese: bool, rng: &mut Rng) -> Result<String> {
        let (mut text, mut rest) = (String::new(), template);
        while let Some((before, after)) = rest.split_once('{') {
            let (slot, after) = after.split_once('}').with_context(|| format!("`{template}` lacks a }}"))?;
            let parts = [in_chinese, false].into_iter().find_map(|it| self.0.get(&(slot.to_owned(), it)));
            let part =
                parts.and_then(|parts| rng.choice(parts)).with_context(|| format!("no part is a {slot}"))?;
            text.extend([before, part]);
            rest = after;
        }
        Ok(text + rest)
    }
}

/// A few scraps of about three words, all in one language.
fn jumble(cases: &[Case], rng: &mut Rng) -> Case {
    let (in_chinese, scraps) = (rng.u8(..5) == 0, rng.u8(3..14));
    let mut scrap = || {
        let text = &rng.choice(cases).filter(|case| is_chinese(&case.text) == in_chinese)?.text;
        let words: Vec<_> = text.split_inclusive(|it| it == ' ' || (it > '\u{4e00}' && in_chinese)).collect();
        Some(rng.choice(words.chunks(if in_chinese { 5 } else { 3 }))?.concat())
    };
    let scraps: Vec<_> = (0..cases.len()).filter_map(|_| scrap()).take(scraps.into()).collect();
    Case { kind: Kind::Jumble, text: scraps.join(" ") }
}
