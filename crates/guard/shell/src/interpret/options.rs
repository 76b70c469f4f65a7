//! The shell's switches, as `set`, `shopt` and `setopt` change them.

use crate::{Dialect, GlobOptions};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "these are the shell's own independent switches")]
pub(crate) struct Options {
    pub(crate) exit_on_error: bool,
    pub(crate) no_unset: bool,
    pub(crate) no_glob: bool,
    pub(crate) null_glob: bool,
    pub(crate) export_all: bool,
    pub(crate) trace: bool,
    /// The last command of a pipeline runs in the shell itself, as it always does in zsh.
    pub(crate) last_pipe: bool,
    pub(crate) glob: GlobOptions,
    /// Zsh splits unquoted parameters into words, as bash always does.
    pub(crate) splits_values: bool,
    /// Zsh matches the wildcards in unquoted values, as bash always does.
    pub(crate) globs_values: bool,
    /// Zsh takes `^`, `~` and `#` for wildcards.
    pub(crate) extended_glob: bool,
}

/// Applies the options of `set`, and returns the positional parameters if it gives any.
pub(super) fn set_options<'a>(
    mut arguments: &'a [String],
    options: &mut Options,
    dialect: Dialect,
) -> Option<&'a [String]> {
    loop {
        let (first, rest) = arguments.split_first()?;
        if first == "--" {
            return Some(rest);
        }
        let Some(flags) = first.strip_prefix(['-', '+']) else { return Some(arguments) };
        arguments = rest;
        for flag in flags.chars() {
            let name = match (flag, dialect) {
                ('e', _) => "errexit",
                ('u', _) => "nounset",
                ('f', Dialect::Bash) | ('F', Dialect::Zsh) => "noglob",
                ('a', _) => "allexport",
                ('x', _) => "xtrace",
                ('o', _) => arguments.split_off_first().map_or("", String::as_str),
                _ => continue,
            };
            match dialect {
                Dialect::Bash => set_option(options, name, first.starts_with('-')),
                Dialect::Zsh => set_zsh_option(options, name, first.starts_with('-')),
            }
        }
    }
}

/// Zsh ignores case and underscores, and any option can be turned round with `no`.
pub(super) fn set_zsh_option(options: &mut Options, name: &str, on: bool) {
    let name = name.to_ascii_lowercase().replace('_', "");
    let opposite = name.strip_prefix("no").map_or_else(|| format!("no{name}"), str::to_owned);
    set_option(options, &name, on);
    set_option(options, &opposite, !on);
}

pub(super) fn set_option(options: &mut Options, name: &str, on: bool) {
    match name {
        "errexit" => options.exit_on_error = on,
        "nounset" => options.no_unset = on,
        "noglob" => options.no_glob = on,
        "allexport" => options.export_all = on,
        "xtrace" => options.trace = on,
        "lastpipe" => options.last_pipe = on,
        "nullglob" | "cshnullglob" => options.null_glob = on,
        "dotglob" | "globdots" => options.glob.hidden = on,
        "globstar" => options.glob.recursive = on,
        "shwordsplit" => options.splits_values = on,
        "globsubst" => options.globs_values = on,
        "extendedglob" => options.extended_glob = on,
        _ => {}
    }
}
