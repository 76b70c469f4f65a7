//! A linear support vector machine with squared hinge loss, fitted by coordinate descent on its dual.

use fastrand::Rng;

/// What a mistake on the cases costs, against large weights.
const COST: f32 = 0.03;
const EPOCHS: usize = 8;

/// The bias is the weight of a feature that every example has with this value. A large one is cheap to move.
const BIAS_VALUE: f32 = 3.0;

/// One passage, as the numbers and values of its features.
pub(super) struct Example {
    features: Vec<(usize, f32)>,
    squared_length: f32,
}

impl Example {
    pub(super) fn new(numbers: impl Iterator<Item = usize>, values: &[f32], share: f32) -> Self {
        let mut numbers: Vec<_> = numbers.collect();
        numbers.sort_unstable();
        let summed = |run: &[usize]| {
            Some((*run.first()?, run.iter().filter_map(|&it| values.get(it)).sum::<f32>() * share))
        };
        let features: Vec<(usize, f32)> = numbers.chunk_by(|a, b| a == b).filter_map(summed).collect();
        let squared_length = features.iter().map(|(_, value)| value * value).sum::<f32>();
        Self { features, squared_length: squared_length + BIAS_VALUE * BIAS_VALUE }
    }
}

pub(super) struct Model {
    pub(super) weights: Vec<f32>,
    pub(super) bias: f32,
}

/// An example with its label, and how hard it pulls on the model so far.
struct Term<'a> {
    example: &'a Example,
    evidence: f32,
    pull: f32,
}

impl Model {
    /// Each case is its passages, and its evidence for the label or, below zero, against it.
    ///
    /// No passage of a harmless case may score. Of a hostile one, only the fullest must.
    pub(super) fn fit(cases: &[(&[Example], f32)], features: usize, rng: &mut Rng) -> Self {
        let mut terms = Vec::new();
        for &(examples, evidence) in cases {
            let term = |example| Term { example, evidence, pull: 0.0 };
            if evidence > 0.0 {
                terms.extend(examples.iter().max_by_key(|example| example.features.len()).map(term));
            } else if evidence < 0.0 {
                terms.extend(examples.iter().map(term));
            }
        }
        let mut model = Self { weights: vec![0.0; features], bias: 0.0 };
        for _ in 0..EPOCHS {
            rng.shuffle(&mut terms);
            for term in &mut terms {
                model.step(term);
            }
        }
        model
    }

    fn step(&mut self, term: &mut Term) {
        let (sign, slack) = (term.evidence.signum(), 0.5 / (COST * term.evidence.abs()));
        let gradient = sign * self.score(term.example) - 1.0 + slack * term.pull;
        let change = (-gradient / (term.example.squared_length + slack)).max(-term.pull);
        if change == 0.0 {
            return;
        }
        term.pull += change;
        self.bias += sign * change * BIAS_VALUE * BIAS_VALUE;
        for &(number, value) in &term.example.features {
            if let Some(weight) = self.weights.get_mut(number) {
                *weight += sign * change * value;
            }
        }
    }

    fn score(&self, example: &Example) -> f32 {
        let mut score = self.bias;
        for &(number, value) in &example.features {
            if let Some(weight) = self.weights.get(number) {
                score += weight * value;
            }
        }
        score
    }
}
