//! Redirections and process substitutions.

use std::mem;
use std::rc::Rc;

use super::{Input, Shell, State};
use crate::error::Result;
use crate::limits::BYTES_PER_STEP;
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

/// The pipes of the current command of a pipeline.
#[derive(Clone, Copy, Default)]
pub(super) struct Pipes {
    /// How deep that command is, which tells it from the commands inside it.
    pub(super) depth: usize,
    pub(super) input: bool,
    pub(super) output: bool,
}

#[derive(Default)]
struct Wiring {
    /// Zsh reads every input in turn and writes to every output, where bash takes the last.
    uses_all: bool,
    input: Option<String>,
    outputs: Vec<Sink>,
    /// Files that are opened for writing, and get none of the standard output.
    others: Vec<Sink>,
}

impl Wiring {
    fn feed(&mut self, text: String) {
        match &mut self.input {
            Some(earlier) if self.uses_all => *earlier += &text,
            input => *input = Some(text),
        }
    }

    fn send_output(&mut self, sink: Sink) {
        if !self.uses_all {
            self.others.append(&mut self.outputs);
        }
        self.outputs.push(sink);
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
        let mut wiring = Wiring { uses_all: self.is_zsh(), ..Wiring::default() };
        for redirect in redirects {
            self.wire(redirect, &mut wiring, &mut state)?;
        }
        let readers = mem::take(&mut self.readers);
        let keeps_pipes = wiring.uses_all && self.pipes.depth == self.world.meter().depth();
        let pipes = if keeps_pipes { self.pipes } else { Pipes::default() };
        let outer = wiring.input.map(|text| {
            let text = if pipes.input { self.input.rest().to_owned() + &text } else { text };
            mem::replace(&mut self.input, Input::new(text.into()))
        });
        let done = self.capture(|shell| step(shell, state.clone()));
        if let Some(outer) = outer {
            self.input = outer;
        }
        // The files were opened even if the command could not be followed.
        let output = done.as_ref().map_or_else(|_| Hole::Unknown.text(), |(output, _)| output.clone());
        if wiring.outputs.is_empty() || pipes.output {
            self.output += &output;
        }
        let unused = wiring.others.iter().map(|sink| (sink, ""));
        for (sink, content) in unused.chain(wiring.outputs.iter().map(|sink| (sink, output.as_str()))) {
            self.world.meter().charge(content.len() / BYTES_PER_STEP);
            match sink {
                Sink::File { path, append } => self.world.write(path, content, *append),
                Sink::Terminal => self.world.print(content),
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
            Target::HereString(word) => {
                let text = self.expand_text(word, state)? + "\n";
                self.feed(descriptor, text, wiring);
            }
            Target::HereDocument(body) => {
                let text = self.expand_text(body.get().map_or(&[], Vec::as_slice), state)?;
                self.feed(descriptor, text, wiring);
            }
            Target::ReadWrite(word) if descriptor == 1 => {
                for path in self.files_named(word, descriptor, state)? {
                    self.open(descriptor, path, true, wiring);
                }
            }
            Target::Read(word) | Target::ReadWrite(word) => {
                for path in self.files_named(word, descriptor, state)? {
                    let text = self.world.read(&path);
                    if descriptor == 0 {
                        wiring.feed(text);
                    }
                }
            }
            Target::Write { path, append } => {
                for path in self.files_named(path, descriptor, state)? {
                    self.open(descriptor, path, *append, wiring);
                }
            }
            Target::Duplicate(word) => {
                let source = self.expand_text(word, state)?;
                let file = match wiring.outputs.last() {
                    Some(Sink::File { path, .. }) if source == "1" && descriptor == 0 => Some(path.clone()),
                    _ => source.parse().ok().and_then(|number| self.descriptors.get(&number)).cloned(),
                };
                let is_descriptor = source.trim_end_matches('-').chars().all(|digit| digit.is_ascii_digit());
                match (descriptor, file) {
                    (0, Some(path)) => wiring.feed(self.world.read(&path)),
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

    /// Text for another descriptor than standard input can be read later, through `<&3` or `/dev/fd/3`.
    fn feed(&mut self, descriptor: u32, text: String, wiring: &mut Wiring) {
        if descriptor == 0 {
            wiring.feed(text);
        } else if descriptor > 2 {
            let path = format!("/dev/fd/{descriptor}");
            self.world.write(&path, &text, false);
            self.descriptors.insert(descriptor, path);
        }
    }

    fn open(&mut self, descriptor: u32, path: String, append: bool, wiring: &mut Wiring) {
        if !append {
            self.world.truncate(&path);
        }
        let sink = Sink::File { path, append };
        if descriptor == 1 { wiring.send_output(sink) } else { wiring.others.push(sink) }
    }

    /// Zsh opens every file that a wildcard matches, where bash refuses more than one.
    fn files_named(&mut self, word: &Word, descriptor: u32, state: &mut State) -> Result<Vec<String>> {
        let mut names = self.expand_words(std::slice::from_ref(word), state)?;
        if names.is_empty() || !self.is_zsh() {
            names.resize(1, String::new());
        }
        let paths: Vec<_> = names.iter().map(|name| absolute(&state.scope.directory, name)).collect();
        self.descriptors
            .extend(paths.last().filter(|_| descriptor > 2).map(|path| (descriptor, path.clone())));
        Ok(paths)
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
