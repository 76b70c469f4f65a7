//! Lists of names, written as one string with spaces between them.
//!
//! The judge's knowledge is mostly such lists. One string reads well and, unlike a table of
//! pointers, is searched in one pass.

pub fn is_one_of(word: &str, list: &str) -> bool {
    // Most words are in no list, which one vectorised search shows.
    list.contains(word) && list.split_ascii_whitespace().any(|member| member == word)
}

/// Like [`is_one_of`], where a member may have wildcards.
pub(crate) fn fits_one_of(word: &str, list: &str) -> bool {
    if !list.contains('*') {
        return is_one_of(word, list);
    }
    starting_like(word, list).any(|member| fits(word, member))
}

/// The members that could fit `word`, or a start of it, by their first letter.
pub(crate) fn starting_like<'l>(word: &str, list: &'l str) -> impl Iterator<Item = &'l str> + use<'l> {
    let first = word.bytes().next();
    list.split_ascii_whitespace()
        .filter(move |member| member.starts_with('*') || member.bytes().next() == first)
}

/// A list with wildcards, taken apart once so that many words can be held against it.
pub(crate) struct Wildcards<'l>(Vec<(&'l str, &'l str, &'l str)>);

impl<'l> Wildcards<'l> {
    pub(crate) fn new(lists: &[&'l str]) -> Self {
        let members = lists.iter().flat_map(|list| list.split_ascii_whitespace());
        let ends = |member: &'l str| {
            (member.split('*').next().unwrap_or(member), member.rsplit('*').next().unwrap_or(member), member)
        };
        Self(members.map(ends).collect())
    }

    pub(crate) fn fit(&self, word: &str) -> bool {
        self.0
            .iter()
            .any(|(start, end, member)| word.ends_with(end) && word.starts_with(start) && fits(word, member))
    }
}

/// A star in `member` stands for any text.
pub(crate) fn fits(word: &str, member: &str) -> bool {
    let mut pieces = member.as_bytes().split(|&byte| byte == b'*');
    let (Some(start), Some(end)) = (pieces.next(), pieces.next_back()) else { return member == word };
    let middle = word.as_bytes().strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let after = |rest: &'_ [u8], piece: &[u8]| {
        (0..=rest.len()).find(|&at| rest.split_at(at).1.starts_with(piece)).map(|at| at + piece.len())
    };
    middle.and_then(|middle| pieces.try_fold(middle, |rest, piece| rest.get(after(rest, piece)?..))).is_some()
}

/// The lower-case words of a name such as `deleteMany`, `apps:destroy` or `delete-db-instance`.
pub(crate) fn words_of(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    let mut characters = name.chars().peekable();
    while let Some(character) = characters.next() {
        // In `DBInstance`, the last capital starts a word.
        let is_beside_lower =
            previous.is_lowercase() || characters.peek().is_some_and(|next| next.is_lowercase());
        let starts_word = !previous.is_alphanumeric() || (character.is_uppercase() && is_beside_lower);
        match words.last_mut() {
            _ if !character.is_alphanumeric() => {}
            Some(word) if !starts_word => word.extend(character.to_lowercase()),
            _ => words.push(character.to_lowercase().collect()),
        }
        previous = character;
    }
    words
}

/// A listing, as a program prints one.
pub(crate) fn terminated(items: impl IntoIterator<Item = impl AsRef<str>>, end: char) -> String {
    items
        .into_iter()
        .fold(String::new(), |listing, item| listing + item.as_ref() + end.encode_utf8(&mut [0; 4]))
}

/// The words of `start`, and then those of `rest`.
pub(crate) fn prefixed(start: &[&str], rest: &[impl AsRef<str>]) -> Vec<String> {
    start.iter().copied().chain(rest.iter().map(AsRef::as_ref)).map(str::to_owned).collect()
}
