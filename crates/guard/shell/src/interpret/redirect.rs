//! Redirections and process substitutions.

use std::mem;
use std::rc::Rc;

use super::{Input, Shell, State};
use crate::error::Result;
use crate::syntax::{List, Redirect, Target, Word};
use crate::{Hole, absolute};

enum Sink {
    File {
        path: String,
        append: bool,
    },
    /// Standard error, which no pipe takes.
    Terminal,
}

#[derive(Default)]
struct Wiring {
    input: Option<Input>,
    output: Option<Sink>,
    /// Files that are opened for writing, but not for standard output, and what may land in them.
    others: Vec<(Sink, String)>,
}

impl Wiring {
    fn feed(&mut self, descriptor: u32, text: String) {
        if descriptor == 0 {
            self.input = Some(Input::new(text.into()));
        }
    }

    fn send_output(&mut self, sink: Sink) {
        self.others.extend(self.output.replace(sink).map(|earlier| (earlier, String::new())));
    }
}

impl Shell<'_> {
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        mut state: State,
        step: impl FnOnce(&mut Self, State) -> Result<Vec<State>>,
    ) -> Result<Vec<State>> {
        if redirects.is_empty() && self.readers.is_empty() {
            return step(self, state);
        }
        let mut wiring = Wiring::default();
        for redirect in redirects {
            self.wire(redirect, &mut wiring, &mut state)?;
        }
        let readers = mem::take(&mut self.readers);
        let outer = wiring.input.map(|input| mem::replace(&mut self.input, input));
        let done = self.capture(|shell| step(shell, state.clone()));
        if let Some(outer) = outer {
            self.input = outer;
        }
        // The files were opened even if the command could not be followed.
        let output = done.as_ref().map_or_else(|_| Hole::Unknown.text(), |(output, _)| output.clone());
        match wiring.output {
            Some(sink) => wiring.others.push((sink, output)),
            None => self.output += &output,
        }
        for (sink, content) in wiring.others {
            match sink {
                Sink::File { path, append } => self.world.write(&path, &content, append),
                Sink::Terminal => self.world.print(&content),
            }
        }
        for (path, list) in readers {
            let piped = Input::new(self.world.read(&path).into());
            let outer = mem::replace(&mut self.input, piped);
            self.list(&list, vec![state.clone()])?;
            self.input = outer;
        }
        done.map(|(_, states)| states)
    }

    fn wire(&mut self, redirect: &Redirect, wiring: &mut Wiring, state: &mut State) -> Result<()> {
        let descriptor = redirect.descriptor;
        match &redirect.target {
            Target::HereString(word) => wiring.feed(descriptor, self.expand_text(word, state)? + "\n"),
            Target::HereDocument(body) => {
                wiring.feed(descriptor, self.expand_text(body.get().map_or(&[], Vec::as_slice), state)?);
            }
            Target::ReadWrite(word) if descriptor == 1 => {
                let path = self.file_named(word, descriptor, state)?;
                self.open(descriptor, path, true, wiring);
            }
            Target::Read(word) | Target::ReadWrite(word) => {
                let path = self.file_named(word, descriptor, state)?;
                wiring.feed(descriptor, self.world.read(&path));
            }
            Target::Write { path, append } => {
                let path = self.file_named(path, descriptor, state)?;
                self.open(descriptor, path, *append, wiring);
            }
            Target::Duplicate(word) => {
                let source = self.expand_text(word, state)?;
                let file = match &wiring.output {
                    Some(Sink::File { path, .. }) if source == "1" && descriptor == 0 => Some(path.clone()),
                    _ => source.parse().ok().and_then(|number| self.descriptors.get(&number)).cloned(),
                };
                let is_descriptor = source.trim_end_matches('-').chars().all(|digit| digit.is_ascii_digit());
                match (descriptor, file) {
                    (0, Some(path)) => wiring.feed(0, self.world.read(&path)),
                    (1, Some(path)) => self.open(1, path, true, wiring),
                    // Any other descriptor may be a copy of the terminal.
                    (1, None) if source.parse::<u32>().is_ok_and(|number| number > 1) => {
                        wiring.send_output(Sink::Terminal);
                    }
                    (1, None) if !is_descriptor => {
                        self.open(1, absolute(&state.scope.directory, &source), false, wiring);
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn open(&mut self, descriptor: u32, path: String, append: bool, wiring: &mut Wiring) {
        if !append {
            self.world.truncate(&path);
        }
        let sink = Sink::File { path, append };
        if descriptor == 1 { wiring.send_output(sink) } else { wiring.others.push((sink, String::new())) }
    }

    fn file_named(&mut self, word: &Word, descriptor: u32, state: &mut State) -> Result<String> {
        let names = self.expand_words(std::slice::from_ref(word), state)?;
        let path = absolute(&state.scope.directory, names.first().map_or("", String::as_str));
        if descriptor > 2 {
            self.descriptors.insert(descriptor, path.clone());
        }
        Ok(path)
    }

    /// `<(…)`: a path at which the list's output can be read.
    pub(crate) fn pipe_from(&mut self, list: &List, state: &State) -> Result<String> {
        let (output, _) = self.capture(|shell| shell.list(list, vec![state.clone()]))?;
        let path = self.world.meter().new_descriptor();
        self.world.write(&path, &output, false);
        Ok(path)
    }

    /// `>(…)`: a path whose contents the list reads, once the current command has written them.
    pub(crate) fn pipe_into(&mut self, list: &Rc<List>) -> String {
        let path = self.world.meter().new_descriptor();
        self.readers.push((path.clone(), Rc::clone(list)));
        path
    }
}
