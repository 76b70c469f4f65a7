//! The text that the model gets in place of a secret.

const OPENING: &str = "[withheld-by-clawsentry:";

/// The mask for a secret called `name`. It is one word, and tells nothing of the value.
pub fn mask_for(name: &str) -> String {
    format!("{OPENING}{}]", name.replace(|character| !is_in_name(character), "-"))
}

/// The name in each mask that `text` holds.
pub fn masked_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(OPENING).skip(1).filter_map(|rest| {
        let (name, after) = rest.split_at_checked(rest.find(|character| !is_in_name(character))?)?;
        after.starts_with(']').then_some(name)
    })
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.-".contains(character)
}
