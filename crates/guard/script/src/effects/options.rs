//! Python's `argparse`, which stands between a script's command line and what it does.

use std::rc::Rc;

use kingsentry_shell::Hole;

use crate::eval::{Arguments, Evaluator, Value};

/// One `add_argument`.
pub(crate) struct Declared {
    flags: Vec<Rc<str>>,
    name: Rc<str>,
    is_switch: bool,
    default: Value,
}

impl Evaluator<'_> {
    /// Follows a call on an argument parser. Gives the namespace when it parses a command line that we can too.
    pub(super) fn argument_parser_call(&mut self, method: &str, arguments: &Arguments) -> Option<Value> {
        match method {
            "add_argument" => match self.declared(arguments) {
                Some(declared) => self.declared_options.as_mut()?.push(declared),
                None => self.declared_options = None,
            },
            "add_subparsers" | "set_defaults" => self.declared_options = None,
            "parse_args" if arguments.is_empty() => return self.namespace(),
            _ => {}
        }
        None
    }

    /// `None` for an option that is more than a switch or one value.
    fn declared(&self, arguments: &Arguments) -> Option<Declared> {
        let is_switch = arguments.named("action").map(Value::known_text) == Some(Some("store_true"));
        if arguments.named("nargs").is_some() || arguments.named("action").is_some() && !is_switch {
            return None;
        }
        let flags: Vec<_> = arguments.positional.iter().map(|flag| self.text(flag)).collect();
        let longest = flags.iter().find(|flag| flag.starts_with("--")).or(flags.first())?;
        let name = arguments
            .named("dest")
            .map_or_else(|| longest.trim_start_matches('-').replace('-', "_").into(), |it| self.text(it));
        Some(Declared {
            flags,
            name,
            is_switch,
            default: arguments.named("default").cloned().unwrap_or(Value::Nothing),
        })
    }

    fn namespace(&mut self) -> Option<Value> {
        let options = self.declared_options.take()?;
        let mut fields: Vec<_> =
            options.iter().map(|option| (option.name.clone(), option.default.clone())).collect();
        let mut operands =
            options.iter().filter(|option| !option.flags.iter().any(|flag| flag.starts_with('-')));
        let mut words = self.program.arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if Hole::any_in(word) || !self.budget.spend(options.len()) {
                return None;
            }
            let (flag, attached) =
                word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            let (option, value) = if word.starts_with('-') {
                let option =
                    options.iter().find(|option| option.flags.iter().any(|known| &**known == flag))?;
                (
                    option,
                    if option.is_switch {
                        Value::Bool(true)
                    } else {
                        Value::text(attached.or_else(|| words.next())?)
                    },
                )
            } else {
                (operands.next()?, Value::text(word))
            };
            fields.push((option.name.clone(), value));
        }
        Some(self.heap.map(fields.into_iter().collect()))
    }
}
