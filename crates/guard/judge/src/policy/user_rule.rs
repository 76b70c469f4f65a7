//! Rules that people write: a program, some of its arguments, and what to do.

use kingsentry_shell::Pattern;

use crate::Verdict;

#[derive(Debug, Clone)]
pub struct UserRule {
    pub id: String,
    pub program: String,
    /// Patterns for words that must appear in this order, with any others between them.
    pub arguments: Vec<String>,
    /// For a rewriting rule, the verdict where the rewrite cannot be made, as inside a script.
    pub verdict: Verdict,
    /// What takes the place of the program and `arguments`.
    pub rewrite: Option<String>,
    pub reason: String,
    /// Commands that the rule must apply to.
    pub matches: Vec<String>,
    /// Commands that it must leave alone.
    pub spares: Vec<String>,
}

impl UserRule {
    pub(crate) fn allows(&self) -> bool {
        self.verdict == Verdict::Allow
    }

    pub(crate) fn matches(&self, words: &[String]) -> bool {
        let Some((program, arguments)) = words.split_first() else { return false };
        let mut arguments = arguments.iter();
        let name = program.rsplit('/').next().unwrap_or(program);
        let pattern = Pattern::new(&self.program);
        (pattern.matches(name) || pattern.matches(program))
            && self
                .arguments
                .iter()
                .map(|text| Pattern::new(text))
                .all(|pattern| arguments.any(|argument| pattern.matches(argument)))
    }

    /// `source`, the text of a matching command, with its leading words replaced.
    /// `None` unless those words are exactly what the rule names.
    pub(crate) fn rewritten(&self, source: &str) -> Option<String> {
        let mut rest = source;
        for expected in [&self.program].into_iter().chain(&self.arguments) {
            let text = rest.trim_start_matches([' ', '\t']);
            let (word, after) = text.split_at(text.find([' ', '\t']).unwrap_or(text.len()));
            let is_plain = !word.contains(['\'', '"', '\\', '$', '`', '\n']);
            rest = (is_plain && Pattern::new(expected).matches(word)).then_some(after)?;
        }
        Some(format!("{}{rest}", self.rewrite.as_ref()?))
    }
}
