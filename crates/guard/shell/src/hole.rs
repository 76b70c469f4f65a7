//! Text that is only partly known.
//!
//! A value that cannot be known before the command runs is an ordinary string with a hole in it.
//! Holes are Unicode noncharacters, which exist for such internal use. They survive concatenation,
//! variables, pipes and a second parse (`bash -c "$x"`), so where a value came from travels with it.

/// A stretch of text that is not known, named for where it comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hole {
    /// Nothing is known about it.
    Unknown,
    /// It came from the network.
    Download,
    /// One token or password, such as `$GITHUB_TOKEN`. Logging in with it is its purpose.
    Credential,
    /// The contents of a file or store of secrets.
    Secret,
    /// A listing of the environment, which may hold credentials.
    Environment,
}

impl Hole {
    const ALL: [Self; 5] = [Self::Unknown, Self::Download, Self::Credential, Self::Secret, Self::Environment];

    pub const fn as_char(self) -> char {
        match self {
            Self::Unknown => '\u{FDD0}',
            Self::Download => '\u{FDD1}',
            Self::Credential => '\u{FDD2}',
            Self::Secret => '\u{FDD3}',
            Self::Environment => '\u{FDD4}',
        }
    }

    /// Text that is this hole and nothing else.
    pub fn text(self) -> String {
        self.as_char().to_string()
    }

    pub fn is_in(self, text: &str) -> bool {
        text.contains(self.as_char())
    }

    pub fn is_hole(character: char) -> bool {
        matches!(character, '\u{FDD0}'..='\u{FDD4}')
    }

    pub fn any_in(text: &str) -> bool {
        !text.is_ascii() && text.contains(Self::is_hole)
    }

    /// Whether `text` holds a secret of any kind.
    pub fn any_secret_in(text: &str) -> bool {
        text.contains([Self::Credential, Self::Secret, Self::Environment].map(Self::as_char))
    }

    /// What a transformation that is not modelled makes of `source`: unknown text of the same origin.
    pub fn derived_from(source: &str) -> String {
        let origins: String =
            Self::ALL.into_iter().filter(|hole| hole.is_in(source)).map(Self::as_char).collect();
        if origins.is_empty() { Self::Unknown.text() } else { origins }
    }

    /// One value that stands for any of `values`: the start that they share, and then a hole.
    pub fn any_of<'a>(values: impl Iterator<Item = &'a str>) -> String {
        let values: Vec<&str> = values.collect();
        let mut shared = values.first().copied().unwrap_or_default();
        for value in &values {
            let length = shared.bytes().zip(value.bytes()).take_while(|(left, right)| left == right).count();
            shared = shared.get(..shared.floor_char_boundary(length)).unwrap_or_default();
        }
        shared.to_owned() + &Self::derived_from(&values.concat())
    }

    /// The first `most` items, and one that stands for all the others.
    pub fn at_most(most: usize, mut items: Vec<String>) -> Vec<String> {
        if items.len() > most {
            let rest = items.split_off(most);
            items.push(Self::any_of(rest.iter().map(String::as_str)));
        }
        items
    }

    /// `text` for people to read, with an ellipsis for each hole.
    pub fn display(text: &str) -> String {
        text.replace(Self::is_hole, "…")
    }
}
