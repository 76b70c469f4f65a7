//! Cuts a stream of bytes into messages.

use std::mem;

pub const MAX_MESSAGE_BYTES: usize = 10 << 20;

/// How much of an oversized message is kept, to learn whom to answer.
const START_BYTES: usize = 4 << 10;
const PREFIX_BYTES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// One message on each line.
    Lines,
    /// A big-endian length of four bytes, then the message.
    Prefixed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Frame {
    Whole(Vec<u8>),
    /// A message over [`MAX_MESSAGE_BYTES`]. The rest of it is skipped.
    TooLarge {
        start: Vec<u8>,
    },
}

#[derive(Debug)]
pub struct Framer {
    framing: Framing,
    state: State,
    buffer: Vec<u8>,
}

#[derive(Debug, Clone, Copy)]
enum State {
    /// Collects a line or a prefix.
    Opening,
    Body {
        length: usize,
    },
    SkippingLine,
    SkippingBody {
        left: usize,
    },
}

impl Framing {
    /// Any length within the limit starts with a zero byte, and no JSON does.
    pub fn starting_with(byte: u8) -> Self {
        const BYTE_ORDER_MARK: u8 = 0xEF;
        if matches!(byte, b'{' | b'[' | b' ' | b'\t' | b'\r' | b'\n' | BYTE_ORDER_MARK) {
            Self::Lines
        } else {
            Self::Prefixed
        }
    }

    pub fn wrap(self, message: &str) -> Vec<u8> {
        match self {
            Self::Lines => [message.as_bytes(), b"\n"].concat(),
            Self::Prefixed => {
                let length = u32::try_from(message.len()).unwrap_or(u32::MAX);
                [&length.to_be_bytes(), message.as_bytes()].concat()
            }
        }
    }
}

impl Framer {
    pub fn new(framing: Framing) -> Self {
        Self { framing, state: State::Opening, buffer: Vec::new() }
    }

    /// Takes bytes from the front of `input` until a frame is complete or none are left.
    pub fn next_frame(&mut self, input: &mut &[u8]) -> Option<Frame> {
        while !input.is_empty() {
            let frame = match self.state {
                State::Opening if self.framing == Framing::Lines => self.line(input),
                State::Opening => self.prefix(input),
                State::Body { length } => self.body(length, input),
                State::SkippingLine => {
                    if take_line(input).1 {
                        self.state = State::Opening;
                    }
                    None
                }
                State::SkippingBody { left } => {
                    let left = left - take(input, left).len();
                    self.state = if left == 0 { State::Opening } else { State::SkippingBody { left } };
                    None
                }
            };
            if frame.is_some() {
                return frame;
            }
        }
        None
    }

    /// At the end of the stream: a last line needs no line break.
    pub fn finish(mut self) -> Option<Frame> {
        if self.framing == Framing::Lines { self.next_frame(&mut b"\n".as_slice()) } else { None }
    }

    fn line(&mut self, input: &mut &[u8]) -> Option<Frame> {
        let (part, is_last) = take_line(input);
        if self.buffer.len() + part.len() > MAX_MESSAGE_BYTES {
            self.state = if is_last { State::Opening } else { State::SkippingLine };
            let start = mem::take(&mut self.buffer).iter().chain(part).take(START_BYTES).copied().collect();
            return Some(Frame::TooLarge { start });
        }
        self.buffer.extend_from_slice(part);
        let line = is_last.then(|| mem::take(&mut self.buffer))?;
        (!line.trim_ascii().is_empty()).then_some(Frame::Whole(line))
    }

    fn prefix(&mut self, input: &mut &[u8]) -> Option<Frame> {
        self.buffer.extend_from_slice(take(input, PREFIX_BYTES - self.buffer.len()));
        let length = u32::from_be_bytes(self.buffer.as_slice().try_into().ok()?) as usize;
        self.buffer.clear();
        if length > MAX_MESSAGE_BYTES {
            self.state = State::SkippingBody { left: length };
            return Some(Frame::TooLarge { start: Vec::new() });
        }
        self.state = State::Body { length };
        self.body(length, input)
    }

    fn body(&mut self, length: usize, input: &mut &[u8]) -> Option<Frame> {
        self.buffer.extend_from_slice(take(input, length - self.buffer.len()));
        (self.buffer.len() == length).then(|| {
            self.state = State::Opening;
            Frame::Whole(mem::take(&mut self.buffer))
        })
    }
}

fn take<'a>(input: &mut &'a [u8], at_most: usize) -> &'a [u8] {
    let (taken, rest) = input.split_at(at_most.min(input.len()));
    *input = rest;
    taken
}

/// The bytes before the next line break, and whether there was one.
fn take_line<'a>(input: &mut &'a [u8]) -> (&'a [u8], bool) {
    let part = take(input, input.iter().position(|&byte| byte == b'\n').unwrap_or(usize::MAX));
    (part, !take(input, 1).is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(framing: Framing, chunks: impl Iterator<Item = impl AsRef<[u8]>>) -> Vec<Frame> {
        let (mut framer, mut frames) = (Framer::new(framing), Vec::new());
        for chunk in chunks {
            let mut input = chunk.as_ref();
            frames.extend(std::iter::from_fn(|| framer.next_frame(&mut input)));
            assert!(framer.buffer.len() <= MAX_MESSAGE_BYTES);
        }
        frames.extend(framer.finish());
        frames
    }

    #[test]
    fn messages_survive_any_chunking() {
        let mut random = fastrand::Rng::with_seed(4);
        for framing in [Framing::Lines, Framing::Prefixed].repeat(100) {
            let messages: Vec<_> = (0..5).map(|_| "x".repeat(random.usize(1..300))).collect();
            let stream: Vec<_> = messages.iter().flat_map(|message| framing.wrap(message)).collect();
            let expected: Vec<_> = messages.into_iter().map(|message| Frame::Whole(message.into())).collect();
            assert_eq!(frames(framing, stream.chunks(random.usize(1..400))), expected);
        }
    }

    #[test]
    fn the_limit_is_exact_and_the_next_message_is_read() {
        let (largest, larger) = ("x".repeat(MAX_MESSAGE_BYTES), "x".repeat(MAX_MESSAGE_BYTES + 1));
        for framing in [Framing::Lines, Framing::Prefixed] {
            let stream = [&largest, &larger, "{}"].map(|message| framing.wrap(message)).concat();
            let frames = frames(framing, stream.chunks(1 << 16));
            let [Frame::Whole(first), Frame::TooLarge { .. }, Frame::Whole(last)] = frames.as_slice() else {
                panic!("{} frames in {framing:?}", frames.len());
            };
            assert_eq!((first.len(), last.as_slice()), (MAX_MESSAGE_BYTES, b"{}".as_slice()));
        }
    }

    #[test]
    fn blank_lines_are_skipped_and_the_last_needs_no_break() {
        assert_eq!(frames(Framing::Lines, ["\r\n \n{}"].iter()), [Frame::Whole(b"{}".into())]);
    }
}
