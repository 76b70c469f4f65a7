//! Open files, pipes and the console.
//!
//! What is written is held until the stream closes or someone could look, so a rewritten file reaches
//! the machine as one write of its new content, and not as a truncation and some appends.

use std::rc::Rc;

use kingsentry_shell::Hole;

use super::foreign::is_connection;
use crate::budget::MAX_TEXT;
use crate::eval::{Arguments, Evaluator, Value};

/// Where the text written to a stream goes.
#[derive(Clone)]
pub(super) enum Sink {
    Nowhere,
    Console,
    File {
        path: Rc<str>,
        append: bool,
    },
    /// The input of this command.
    Process(Vec<String>),
}

pub(crate) struct Stream {
    sink: Sink,
    /// What reading it gives.
    pub(crate) content: Rc<str>,
    /// `None` until something is written.
    pending: Option<String>,
}

impl Stream {
    pub(super) fn new(sink: Sink, content: Rc<str>) -> Self {
        Self { sink, content, pending: None }
    }
}

impl Evaluator<'_> {
    pub(super) fn open_stream(&mut self, stream: Stream) -> Value {
        let id = self.streams.len();
        if matches!(stream.sink, Sink::File { append: false, .. }) {
            self.unflushed.insert(id);
        }
        self.streams.push(stream);
        Value::Stream(id)
    }

    /// Writes to a stream or a connection. Any other target ignores it.
    pub(crate) fn emit(&mut self, target: &Value, text: &str) {
        self.budget.spend_on(text);
        match target {
            Value::Foreign(connection) if is_connection(&connection.name) => self.send(connection, text),
            Value::Stream(id) if let Some(stream) = self.streams.get_mut(*id) => match stream.sink {
                Sink::Nowhere => {}
                Sink::Console => self.machine.print(text),
                Sink::File { .. } | Sink::Process(_) => {
                    let pending = stream.pending.get_or_insert_default();
                    pending.push_str(text);
                    if pending.len() > MAX_TEXT {
                        *pending = Hole::derived_from(pending);
                    }
                    self.unflushed.insert(*id);
                }
            },
            _ => {}
        }
    }

    fn flush(&mut self, id: usize) {
        let Some(stream) = self.streams.get_mut(id).filter(|_| self.unflushed.remove(&id)) else { return };
        let (sink, pending) = (stream.sink.clone(), stream.pending.take());
        if let Sink::File { append, .. } = &mut stream.sink {
            *append = true;
        }
        match (sink, pending) {
            (Sink::File { path, append }, Some(content)) => self.write(&path, &content, append),
            (Sink::File { path, append: false }, None) if self.budget.spend_on_effect() => {
                self.machine.write(&path, "", false);
            }
            (Sink::Process(argv), Some(input)) if self.budget.spend_on_effect() => {
                let output = self.machine.run(&argv, &input);
                if let Some(stream) = self.streams.get_mut(id) {
                    stream.content = output.into();
                }
            }
            _ => {}
        }
    }

    fn flush_where(&mut self, wanted: impl Fn(usize, &Stream) -> bool) {
        self.budget.spend(self.unflushed.len());
        let is_wanted = |id: &usize| self.streams.get(*id).is_some_and(|stream| wanted(*id, stream));
        for id in self.unflushed.iter().copied().filter(is_wanted).collect::<Vec<_>>() {
            self.flush(id);
        }
    }

    pub(crate) fn close_streams_from(&mut self, first: usize) {
        self.flush_where(|id, _| id >= first);
    }

    pub(super) fn flush_written(&mut self) {
        self.flush_where(|_, stream| stream.pending.is_some());
    }

    pub(super) fn flush_file(&mut self, wanted: &str) {
        self.flush_where(|_, stream| matches!(&stream.sink, Sink::File { path, .. } if &**path == wanted));
    }

    pub(crate) fn stream_member(&self, id: usize, name: &str) -> Value {
        match (name, self.streams.get(id).map(|stream| &stream.sink)) {
            ("name" | "path", Some(Sink::File { path, .. })) => Value::Text(path.clone()),
            ("stdout" | "stdin" | "buffer" | "output", _) => Value::Stream(id),
            _ => Value::unknown(),
        }
    }

    pub(crate) fn stream_method(&mut self, id: usize, name: &str, arguments: &Arguments) -> Option<Value> {
        let stream = Value::Stream(id);
        match name {
            "write" | "writelines" | "writeFile" | "print" | "puts" | "push" | "end" | "communicate" => {
                if !arguments.is_empty() {
                    let newline = if name == "puts" { "\n" } else { "" };
                    let parts = self.flattened(arguments.values().take(1));
                    self.emit(&stream, &(self.joined(&parts, newline) + newline));
                }
                if matches!(name, "end" | "communicate") {
                    self.flush(id);
                }
                let output = Value::Text(self.text(&stream));
                Some(if name == "communicate" {
                    self.heap.list(vec![output, Value::unknown()], true)
                } else {
                    Value::unknown()
                })
            }
            "truncate" => {
                if let Some(Stream { sink: Sink::File { append, .. }, .. }) = self.streams.get_mut(id) {
                    *append = false;
                    self.unflushed.insert(id);
                }
                Some(Value::unknown())
            }
            "close" => {
                self.flush(id);
                Some(Value::unknown())
            }
            "path" => Some(self.stream_member(id, name)),
            "fileno" => Some(stream),
            "each" | "each_line" => None,
            _ => {
                let content = Value::Text(self.text(&stream));
                Some(self.method(&content, name, arguments))
            }
        }
    }
}
