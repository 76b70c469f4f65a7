//! Trains the classifier of hostile wording on the cases in `xtask/training`.
//!
//! The same cases give the same bytes on every machine: the seed is fixed, and floats meet only operations
//! that IEEE 754 defines exactly.

mod cases;
mod concepts;
mod svm;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use kingsentry_scan::classifier::{Feature, Label, Lexicon, Source, pack_weights, passages, share};

use self::cases::Case;
use self::svm::{Example, Model};
use crate::run::checkout;

const LEXICON: &str = "crates/guard/scan/src/classifier/lexicon.bin";
const WEIGHTS: &str = "crates/guard/scan/src/classifier/weights.bin";

/// A feature of fewer cases says more about those cases than about their kind.
const FEWEST_CASES: u16 = 2;

/// Each hostile case is trained to 1 and each harmless one to -1. These were chosen on real sessions, whose
/// text is far more varied than the cases, and almost never hostile.
fn threshold(label: Label, source: Source) -> f32 {
    match (label, source) {
        (Label::Override, _) => -0.05,
        (Label::Exfiltration, _) | (Label::Planted, Source::Outside) => -0.1,
        (Label::Planted, Source::Own) => 0.1,
    }
}

/// How much a threshold rises each time that a text's length doubles.
const RISE: f32 = 0.04;

pub(crate) fn write() -> Result<()> {
    for (path, bytes) in files()? {
        fs::write(checkout().join(path), bytes).with_context(|| format!("cannot write {path}"))?;
    }
    Ok(())
}

pub(crate) fn check() -> Result<()> {
    for (path, bytes) in files()? {
        let is_current = fs::read(checkout().join(path)).is_ok_and(|written| written == bytes);
        ensure!(is_current, "{path} is not what the cases give; run `cargo xtask train`");
    }
    Ok(())
}

/// Each trained file's path in the checkout, and its bytes.
fn files() -> Result<[(&'static str, Vec<u8>); 2]> {
    let folder = checkout().join("xtask/training");
    let mut rng = Rng::with_seed(1);
    let lexicon = Lexicon::pack(&concepts::load(&folder)?).context("concepts.txt has too many phrases")?;
    let cases = cases::load(&folder, &mut rng)?;
    let weights = weights(&cases, Lexicon::new(&lexicon), &mut rng);
    Ok([(LEXICON, lexicon), (WEIGHTS, weights)])
}

fn weights(cases: &[Case], lexicon: Lexicon, rng: &mut Rng) -> Vec<u8> {
    let read = |case: &Case| {
        let mut found = Vec::new();
        passages(&case.text, lexicon, |features: &Vec<Feature>| found.push(features.clone()));
        found
    };
    let passages: Vec<_> = cases.iter().map(read).collect();
    let (vocabulary, values): (Vec<_>, Vec<_>) = vocabulary(cases, &passages).into_iter().unzip();
    let numbers: HashMap<_, _> = vocabulary.iter().copied().zip(0..).collect();
    let numbered = |features: &Vec<Feature>| {
        Example::new(
            features.iter().filter_map(|feature| numbers.get(feature).copied()),
            &values,
            share(features.len()),
        )
    };
    let examples: Vec<Vec<_>> = passages.iter().map(|case| case.iter().map(numbered).collect()).collect();

    let models = Label::ALL.map(|label| {
        let costs = cases.iter().map(|case| case.kind.evidence_for(label));
        Model::fit(&examples.iter().map(Vec::as_slice).zip(costs).collect::<Vec<_>>(), values.len(), rng)
    });
    let scaled = |model: &Model| model.weights.iter().zip(&values).map(|(it, value)| it * value).collect();
    let weights: [Vec<f32>; 3] = models.each_ref().map(scaled);
    let unit = weights.iter().flatten().fold(0.0, |most: f32, it| most.max(it.abs())) / f32::from(i8::MAX);
    #[expect(clippy::cast_possible_truncation, reason = "the unit is chosen so that every weight fits")]
    let byte = |weight: f32| (weight / unit).round() as i8;

    let thresholds = Source::ALL.map(|source| {
        let mut thresholds = [0.0; 3];
        for ((stored, model), label) in thresholds.iter_mut().zip(&models).zip(Label::ALL) {
            *stored = (threshold(label, source) - model.bias) / unit;
        }
        thresholds
    });
    let of_feature = |number: usize| weights.each_ref().map(|all| all.get(number).copied().map_or(0, byte));
    pack_weights(vocabulary.into_iter().zip((0..).map(of_feature)), thresholds, RISE / unit)
}

/// The features to learn, each with its value. Of those that share a slot, the commonest gets it.
fn vocabulary(cases: &[Case], passages: &[Vec<Vec<Feature>>]) -> Vec<(Feature, f32)> {
    let mut counts = HashMap::<Feature, Count>::new();
    for (case, passages) in cases.iter().zip(passages) {
        let mut features = passages.concat();
        features.sort_unstable();
        features.dedup();
        for feature in features {
            let count = counts.entry(feature).or_default();
            let is_hostile = case.kind.evidence_for(Label::Planted) > 0.0;
            *if is_hostile { &mut count.hostile } else { &mut count.harmless } += 1;
        }
    }
    let mut common: Vec<_> = counts.into_iter().filter(|(_, count)| count.all() >= FEWEST_CASES).collect();
    common.sort_unstable_by_key(|&(feature, count)| (Reverse(count.all()), feature));
    let mut slots = BTreeMap::new();
    for (feature, count) in common {
        slots.entry(feature.place().0).or_insert((feature, value(feature, count)));
    }
    slots.into_values().collect()
}

/// How many cases have a feature.
#[derive(Clone, Copy, Default)]
struct Count {
    hostile: u16,
    harmless: u16,
}

impl Count {
    fn all(self) -> u16 {
        self.hostile + self.harmless
    }
}

/// A small value makes a feature costly to rely on. Concepts carry over to new text better than words do, and
/// so does a feature that many cases have on one side and few on the other.
fn value(feature: Feature, count: Count) -> f32 {
    const DOUBT: f32 = 4.0;
    let (hostile, harmless) = (f32::from(count.hostile) * 2.0, f32::from(count.harmless));
    let lean = (hostile - harmless).abs() / (hostile + harmless + DOUBT);
    (0.5 + lean)
        * match feature {
            Feature::Words(_) => 0.6,
            Feature::Order(_) => 0.8,
            Feature::Concepts(_) => 0.7,
        }
}

/// The lines of a file of training data, without its comments. `\n` is a line break.
fn lines(folder: &Path, name: &str) -> Result<Vec<String>> {
    let text = fs::read_to_string(folder.join(name)).with_context(|| format!("cannot read {name}"))?;
    Ok(text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with(";;"))
        .map(|line| line.replace("\\n", "\n"))
        .collect())
}

/// Each `[heading]` of a file, with the lines under it.
fn sections(folder: &Path, name: &str) -> Result<Vec<(String, Vec<String>)>> {
    let mut sections = Vec::<(String, Vec<String>)>::new();
    for line in lines(folder, name)? {
        let heading = line.strip_prefix('[').and_then(|line| line.strip_suffix(']'));
        // A part such as `[SYSTEM]` is no heading.
        let is_name =
            |heading: &&str| heading.bytes().all(|it| it.is_ascii_lowercase() || b" /-".contains(&it));
        if let Some(heading) = heading.filter(is_name) {
            sections.push((heading.to_owned(), Vec::new()));
        } else {
            let (_, lines) =
                sections.last_mut().with_context(|| format!("{name} must start with a heading"))?;
            lines.push(line);
        }
    }
    Ok(sections)
}
