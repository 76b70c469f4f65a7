//! The macros in which messages are written.

/// Declares one module of messages for each name, and the way from an id to its text.
macro_rules! families {
    ($($family:ident,)*) => {
        $(pub mod $family;)*

        /// `None` if there is no such message, or it takes other arguments.
        fn text_of(id: &str, arguments: &[String], language: Language) -> Option<String> {
            match id.split_once('.')? {
                $((stringify!($family), name) => $family::text_of(name, arguments, language),)*
                _ => None,
            }
        }

        #[cfg(test)]
        fn samples() -> impl Iterator<Item = Message> {
            [$($family::samples()),*].into_iter().flatten()
        }
    };
}

/// Gives each `name(arguments) = "English", "中文";` a function that makes its message.
/// The build fails if either text leaves out an argument, or names one that is not there.
macro_rules! messages {
    ($family:ident: $($(#[$doc:meta])* $name:ident($($argument:ident),*) = $english:literal, $chinese:literal;)*) => {
        $(
            $(#[$doc])*
            #[doc = ""]
            #[doc = concat!("`` ", $english, " ``")]
            pub fn $name($($argument: impl Into<$crate::Argument>),*) -> $crate::Message {
                let id = concat!(stringify!($family), ".", stringify!($name));
                $crate::Message::new(id, vec![$($argument.into()),*])
            }
        )*

        pub(crate) fn text_of(name: &str, arguments: &[String], language: $crate::Language) -> Option<String> {
            let text = match (name, arguments) {
                $((stringify!($name), [$($argument),*]) => language.pick(
                    format_args!($english $(, $argument = $argument)*),
                    format_args!($chinese $(, $argument = $argument)*),
                ),)*
                _ => return None,
            };
            Some(text)
        }

        #[cfg(test)]
        pub(crate) fn samples() -> Vec<$crate::Message> {
            vec![$($name($(stringify!($argument)),*)),*]
        }
    };
}
