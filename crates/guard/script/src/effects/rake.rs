//! The task files of Rake and fastlane, which are Ruby. The program's arguments are the tasks to run.

use crate::eval::{Arguments, Evaluator, Value};

impl Evaluator<'_> {
    /// `None` unless the call is one of Rake's or fastlane's.
    pub(super) fn rake_call(&mut self, function: &str, arguments: &Arguments) -> Option<Value> {
        let is_fastfile = self.program.path.is_some_and(|path| path.ends_with("Fastfile"));
        match function {
            "namespace" | "task" => {}
            "platform" | "lane" if is_fastfile => {}
            _ if is_fastfile => return self.fastlane_action(function, arguments),
            _ => return None,
        }
        // The name is the first argument, or the key in `task name: :environment`.
        let name = match (arguments.positional.first(), arguments.named.first()) {
            (Some(Value::Map(map)), _) => self.heap.fields(*map).next()?.0.to_string(),
            (Some(first), _) if !first.is_function() => self.text(first).to_string(),
            (_, named) => named?.0.to_string(),
        };
        let is_wanted = self.program.arguments.iter().any(|task| {
            let mut parts = task.split('[').next().unwrap_or(task).rsplit(':');
            match function {
                "namespace" => parts.skip(1).any(|part| part == name),
                "platform" => self.program.arguments.first().is_none_or(|it| *it == name || !is_platform(it)),
                _ => parts.next() == Some(&name),
            }
        });
        let block = arguments.callback().filter(|_| is_wanted);
        Some(block.map_or_else(Value::unknown, |block| {
            self.call(block, &[Value::unknown(), Value::unknown()].into())
        }))
    }

    /// An upload to a store is judged as the command that does the same.
    fn fastlane_action(&mut self, action: &str, arguments: &Arguments) -> Option<Value> {
        let is_internal = self.option(arguments, &["track"]).is_some_and(|it| &*self.text(&it) == "internal");
        let command = match action {
            "upload_to_app_store" | "deliver" | "appstore" => "fastlane deliver",
            "upload_to_play_store" | "supply" if !is_internal => "fastlane supply",
            _ => return None,
        };
        Some(self.command(command, arguments))
    }
}

fn is_platform(word: &str) -> bool {
    matches!(word, "ios" | "android" | "mac")
}
