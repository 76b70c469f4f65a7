//! The built-in commands that zsh adds, or gives another meaning.

use super::options::set_zsh_option;
use super::{Shell, State};
use crate::error::Result;
use crate::{Escapes, Hole, Status, printed_by, unescape};

impl Shell<'_> {
    /// `None` if the command is not one of them.
    pub(super) fn zsh_builtin(&mut self, words: &[String], state: &mut State) -> Result<Option<Status>> {
        let Some((name, arguments)) = words.split_first() else { return Ok(None) };
        let options = &mut state.scope.options;
        match (name.as_str(), arguments) {
            ("echo", _) => {
                let arguments = [&["-e".to_owned()], arguments].concat();
                self.print(&printed_by(name, &arguments).unwrap_or_default())?;
            }
            ("print", _) => self.zsh_print(arguments, state)?,
            ("setopt" | "unsetopt", _) => {
                for option in arguments {
                    set_zsh_option(options, option, name == "setopt");
                }
            }
            ("emulate", _) => {
                let is_zsh = arguments.iter().any(|shell| shell == "zsh");
                (options.splits_values, options.globs_values) = (!is_zsh, !is_zsh);
                if let Some([_, code]) = arguments.array_windows().find(|[option, _]| option == "-c") {
                    self.maybe(|shell| shell.evaluate(code, vec![state.clone()]))?;
                }
            }
            ("set", [option, array, values @ ..]) if option == "-A" => {
                self.assign_array(array, values.to_vec(), state)?;
            }
            ("integer" | "float", _) => {
                let arguments = [&["-i".to_owned()], arguments].concat();
                return self.declare("typeset", &arguments, &[], state).map(Some);
            }
            // This puts the second text for the first in the current folder's path.
            ("cd", [old, new]) if !old.starts_with('-') => {
                state.scope.directory = state.scope.directory.replacen(old, new, 1).into();
            }
            // The module zsh/files has built-in copies of rm, mv and their kin.
            _ if name.starts_with("zf_") => {
                let words = [&[name.replacen("zf_", "", 1)], arguments].concat();
                return self.external(words, None, state).map(Some);
            }
            _ => return Ok(None),
        }
        Ok(Some(Status::Likely))
    }

    fn zsh_print(&mut self, mut words: &[String], state: &mut State) -> Result<()> {
        let (mut flags, mut values) = (String::new(), Vec::new());
        while let [option, rest @ ..] = words
            && let Some(letters) = option.strip_prefix('-')
        {
            words = rest;
            if matches!(letters, "" | "-") {
                break;
            }
            flags += letters;
            if let Some(letter) = letters.chars().last().filter(|letter| "fuvC".contains(*letter)) {
                values.extend(words.split_off_first().map(|value| (letter, value)));
            }
        }
        let value = |wanted| values.iter().find(|(letter, _)| *letter == wanted).map(|&(_, value)| value);
        let separator = [('l', "\n"), ('N', "\0")].into_iter().find(|(flag, _)| flags.contains(*flag));
        let separator = separator.map(|(_, separator)| separator);
        let mut text = words.join(separator.unwrap_or(" "));
        if !flags.contains(['r', 'R']) {
            text = unescape(&text, Escapes::Quotes);
        }
        if let Some(format) = value('f') {
            text = printed_by("printf", &[std::slice::from_ref(format), words].concat()).unwrap_or_default();
        } else if flags.contains(['o', 'O', 'm', 'P', 'D']) {
            text = Hole::derived_from(&text) + "\n";
        } else if !flags.contains(['n', 'v']) {
            text += separator.unwrap_or("\n");
        }
        match value('v') {
            Some(variable) => self.assign(variable, vec![text], state),
            None if flags.contains('u') && !flags.contains('1') && value('u').is_none_or(|to| to != "1") => {
                self.world.print(&text);
                Ok(())
            }
            None => self.print(&text),
        }
    }
}
