use std::cell::Cell;
use std::fmt::{self, Display};

thread_local! {
    /// English, except during [`Language::display`].
    static DISPLAYED: Cell<Language> = const { Cell::new(Language::English) };
}

/// A language that people read the guard in. Models always get English.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
    Chinese,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Chinese];

    /// The language of a locale or a tag, such as `zh_CN.UTF-8` or `zh-Hans`.
    pub fn of_tag(tag: &str) -> Self {
        let primary = tag.trim().split(|character: char| !character.is_ascii_alphabetic()).next();
        if primary.is_some_and(|primary| primary.eq_ignore_ascii_case("zh")) {
            Self::Chinese
        } else {
            Self::English
        }
    }

    /// The language of a terminal, by the first of the locale's variables that is set.
    pub fn of_locale(variable: impl Fn(&str) -> Option<String>) -> Self {
        let mut settings = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(variable);
        settings.find(|locale| !locale.is_empty()).map_or(Self::English, |locale| Self::of_tag(&locale))
    }

    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh-CN",
        }
    }

    /// `text`, with every message inside it in this language. An error that wraps others, or a line that
    /// is put together from messages, so needs no rendering of its own.
    pub fn display(self, text: &(impl Display + ?Sized)) -> String {
        struct Restore(Language);
        impl Drop for Restore {
            fn drop(&mut self) {
                DISPLAYED.set(self.0);
            }
        }
        let _outer = Restore(DISPLAYED.replace(self));
        text.to_string()
    }

    pub(crate) fn displayed() -> Self {
        DISPLAYED.get()
    }

    pub(crate) fn pick(self, english: fmt::Arguments<'_>, chinese: fmt::Arguments<'_>) -> String {
        fmt::format(match self {
            Self::English => english,
            Self::Chinese => chinese,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_variable_that_is_set_decides() {
        let locale = |all: &'static str, lang: &'static str| {
            Language::of_locale(|name| match name {
                "LC_ALL" => Some(all.to_owned()),
                "LANG" => Some(lang.to_owned()),
                _ => None,
            })
        };
        assert_eq!(locale("", "zh_CN.UTF-8"), Language::Chinese);
        assert_eq!(locale("C", "zh_CN.UTF-8"), Language::English);
        assert_eq!(locale("", "zu_ZA"), Language::English);
    }
}
