//! Who a message addresses.

use kingsentry_protocol::{AgentId, Teammate};

const EVERYONE: [&str; 3] = ["all", "everyone", "所有人"];

/// Those named as `@id` or `@name` outside code, in the order of their first mention.
pub(crate) fn mentioned(text: &str, team: &[Teammate]) -> Vec<AgentId> {
    let mut handles: Vec<(String, &[Teammate])> =
        EVERYONE.iter().map(|word| ((*word).to_owned(), team)).collect();
    for mate in team {
        let only = std::slice::from_ref(mate);
        handles.extend([mate.id.as_str(), &mate.name].map(|handle| (handle.to_lowercase(), only)));
    }

    let mut found = Vec::new();
    for prose in outside_code(&text.to_lowercase()) {
        for (at, sign) in prose.match_indices(['@', '＠']) {
            let (before, rest) = prose.split_at(at);
            let after = rest.strip_prefix(sign).filter(|_| !before.ends_with(is_word)).unwrap_or_default();
            let fits = |(handle, _): &&(String, _)| after.strip_prefix(handle).is_some_and(ends_a_handle);
            let longest = handles.iter().filter(fits).max_by_key(|(handle, _)| handle.len());
            for mate in longest.into_iter().flat_map(|(_, mates)| *mates) {
                if !found.contains(&mate.id) {
                    found.push(mate.id.clone());
                }
            }
        }
    }
    found
}

/// What follows a backtick that is never closed is not code.
fn outside_code(text: &str) -> impl Iterator<Item = &str> {
    let last = text.matches('`').count();
    text.split('`').enumerate().filter(move |(at, _)| at % 2 == 0 || *at == last).map(|(_, prose)| prose)
}

/// Chinese is written without spaces, so only ASCII continues a word.
fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// `@dev-tools` and `@dev/cli` are something else, and `@dev/@qa` is not.
fn ends_a_handle(rest: &str) -> bool {
    !rest.strip_prefix(['-', '/']).unwrap_or(rest).starts_with(is_word)
}

#[cfg(test)]
mod tests {
    use kingsentry_protocol::Role;

    use super::*;

    fn named_in(text: &str) -> String {
        let mate = |id: &str, name: &str| Teammate {
            id: id.parse().unwrap(),
            name: name.into(),
            role: Role::Builder,
        };
        let team = [mate("dev", "Developer"), mate("dev-2", "小王"), mate("qa", "Test Lead")];
        mentioned(text, &team).iter().map(AgentId::as_str).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_mention_is_an_id_or_a_name_in_any_case() {
        assert_eq!(named_in("@QA, ask @developer. Then @qa"), "qa dev");
        assert_eq!(named_in("请@dev看看，再问＠小王吧"), "dev dev-2");
        assert_eq!(named_in("**@dev-2**/@test lead"), "dev-2 qa");
        assert_eq!(named_in("it`s for @all"), "dev dev-2 qa");
    }

    #[test]
    fn addresses_packages_and_code_are_not_mentions() {
        assert_eq!(named_in("me@dev.io @dev/cli @devops @dev-tools `@qa`\n```\n@dev\n```"), "");
    }
}
