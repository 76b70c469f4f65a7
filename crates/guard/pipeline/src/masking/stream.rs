//! Masks a shell command's output on its way to the host.
//!
//! The launcher starts itself again to become the shell, and stays between that and the host. When
//! the shell ends so does the launcher, with the same status. Output that is still to come, from a
//! job in the background, it leaves to a further process.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal as _, Read as _, Write as _};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::MetadataExt as _;
use std::os::unix::process::{CommandExt as _, ExitStatusExt as _, parent_id};
use std::path::Path;
use std::process::{self, Command, ExitCode, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, thread};

use memchr::memmem;
use mio::unix::pipe::Receiver;
use mio::{Events, Interest, Poll, Token, Waker};
use nix::sys::signal::{SigSet, Signal, kill};
use nix::unistd::Pid;

use super::ProjectSecrets;
use super::masker::{Masker, NOTICE};
use crate::Home;

/// Holds the id of the launcher that masks the output of this one.
pub(crate) const MASKED_BY: &str = "CS_MASKED_BY";
/// Makes the launcher mask its standard input, for the project that follows.
pub(crate) const REST_FLAG: &str = "--mask-rest";

/// How long half a line waits for its other half, with which it may be a secret.
const PATIENCE: Duration = Duration::from_secs(1);
/// The most that a pipe can hold. No more is read at once, or held back.
const MAX_BYTES: usize = 1 << 20;
const OUTPUT: Token = Token(0);
const SHELL_ENDED: Token = Token(1);

/// Whether this launcher is still to be put behind one that masks. A terminal would be lost to the command.
pub(crate) fn is_unmasked() -> bool {
    let is_masked = env::var(MASKED_BY).is_ok_and(|id| id == parent_id().to_string());
    // A host that kills the shell by its id hits the parent instead, which must take the shell along.
    #[cfg(target_os = "linux")]
    if is_masked {
        let _ = nix::sys::prctl::set_pdeathsig(Signal::SIGKILL);
    }
    !is_masked && !io::stdout().is_terminal()
}

/// Runs `launcher` with `arguments`, and masks what it prints.
pub(crate) fn run(
    launcher: &Path,
    arguments: &[OsString],
    home: &Home,
    project: &Path,
) -> io::Result<ExitCode> {
    let mut poll = Poll::new()?;
    let waker = Arc::new(Waker::new(poll.registry(), SHELL_ENDED)?);
    let (mut shell, mut streams) = start(launcher, arguments, &poll)?;

    // The shell gets the signals that are meant for it, and what it then prints is still passed on.
    let signals = SigSet::from_iter([Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM]);
    signals.thread_block()?;
    let id = Pid::from_raw(shell.id().cast_signed());
    thread::Builder::new()
        .spawn(move || while signals.wait().and_then(|signal| kill(id, signal)).is_ok() {})?;
    let waiter = thread::Builder::new().spawn({
        let waker = Arc::clone(&waker);
        move || shell.wait().inspect(|_| drop(waker.wake()))
    })?;

    let mut masker = Masker::new(ProjectSecrets::read_listed(home, project));
    pump(&mut poll, &mut streams, &mut masker)?;
    let status = waiter.join().map_err(|_| io::Error::other("the shell was lost"))??;
    if let Some(stream) = streams.last_mut().filter(|_| !masker.names().is_empty()) {
        let _ = writeln!(stream.sink, "\n{NOTICE}");
    }
    signals.thread_unblock()?;
    for stream in streams {
        // The command has run, and its status matters more than what a job of it prints later.
        let _ = stream.hand_over(launcher, project);
    }
    let code = status.code().or_else(|| Some(128 + status.signal()?));
    Ok(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Masks standard input until it ends.
pub(crate) fn run_rest(home: &Home, project: &Path) -> io::Result<ExitCode> {
    let mut poll = Poll::new()?;
    let stream = Stream::new(io::stdin().as_fd().try_clone_to_owned()?, file_of(io::stdout())?, &poll)?;
    pump(&mut poll, &mut [stream], &mut Masker::new(ProjectSecrets::read_listed(home, project)))
        .map(|()| ExitCode::SUCCESS)
}

/// Where output and errors go to one place they share one pipe, which keeps their order.
fn start(launcher: &Path, arguments: &[OsString], poll: &Poll) -> io::Result<(process::Child, Vec<Stream>)> {
    let (output, errors) = (file_of(io::stdout())?, file_of(io::stderr())?);
    let identity = |file: &File| file.metadata().map(|it| (it.dev(), it.ino()));
    let is_shared = identity(&output)? == identity(&errors)?;
    let mut streams = Vec::new();
    let mut pipe_to = |sink| {
        let (reader, writer) = io::pipe()?;
        streams.push(Stream::new(reader.into(), sink, poll)?);
        io::Result::Ok(writer)
    };
    let output = pipe_to(output)?;
    let errors = if is_shared { output.try_clone()? } else { pipe_to(errors)? };
    let mut shell = Command::new(launcher);
    shell.args(arguments).env(MASKED_BY, process::id().to_string()).stdout(output).stderr(errors);
    Ok((shell.spawn()?, streams))
}

fn file_of(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

/// Until every stream has ended, or the shell has and all that it printed has been passed on.
fn pump(poll: &mut Poll, streams: &mut [Stream], masker: &mut Masker) -> io::Result<()> {
    let (mut events, mut has_more) = (Events::with_capacity(4), true);
    while streams.iter().any(|stream| stream.source.is_some()) {
        let patience = streams.iter().filter_map(Stream::patience).min();
        match poll.poll(&mut events, if has_more { Some(Duration::ZERO) } else { patience }) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            other => other?,
        }
        let has_ended = events.iter().any(|event| event.token() == SHELL_ENDED);
        has_more = false;
        for stream in &mut *streams {
            has_more |= stream.read();
            stream.pass_on(masker, has_ended);
        }
        if has_ended {
            break;
        }
    }
    Ok(())
}

struct Stream {
    /// `None` once it has ended, or the host has stopped reading.
    source: Option<Receiver>,
    sink: File,
    /// What has been read and not passed on.
    held: Vec<u8>,
    held_since: Instant,
}

impl Stream {
    fn new(source: OwnedFd, sink: File, poll: &Poll) -> io::Result<Self> {
        let mut source = Receiver::from(source);
        source.set_nonblocking(true)?;
        poll.registry().register(&mut source, OUTPUT, Interest::READABLE)?;
        Ok(Self { source: Some(source), sink, held: Vec::new(), held_since: Instant::now() })
    }

    fn patience(&self) -> Option<Duration> {
        (!self.held.is_empty()).then(|| PATIENCE.saturating_sub(self.held_since.elapsed()))
    }

    /// Returns whether there may be more to read at once.
    fn read(&mut self) -> bool {
        let Some(source) = &self.source else { return false };
        if self.held.is_empty() {
            self.held_since = Instant::now();
        }
        match source.take(MAX_BYTES as u64).read_to_end(&mut self.held) {
            Ok(MAX_BYTES) => return true,
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            _ => self.source = None,
        }
        false
    }

    fn pass_on(&mut self, masker: &mut Masker, has_ended: bool) {
        let settled = settled_length(&self.held);
        let is_overdue =
            settled == 0 && (self.patience() == Some(Duration::ZERO) || self.held.len() > MAX_BYTES);
        let length = if has_ended || is_overdue || self.source.is_none() { self.held.len() } else { settled };
        if length == 0 {
            return;
        }
        let rest = self.held.split_off(length);
        if self.sink.write_all(masker.mask_bytes(&self.held).as_ref().unwrap_or(&self.held)).is_err() {
            self.source = None;
        }
        (self.held, self.held_since) = (rest, Instant::now());
    }

    /// In a group of its own, so that it lasts as long as a job that has left the shell's.
    fn hand_over(self, launcher: &Path, project: &Path) -> io::Result<()> {
        let Some(source) = self.source else { return Ok(()) };
        let mut rest = Command::new(launcher);
        rest.arg(REST_FLAG).arg(project).stdin(OwnedFd::from(source)).stdout(self.sink).stderr(Stdio::null());
        rest.process_group(0).spawn().map(drop)
    }
}

/// How much of `bytes` cannot be the start of a secret: its whole lines, up to a key that has not ended.
fn settled_length(bytes: &[u8]) -> usize {
    let whole_lines = |bytes: &[u8]| memchr::memrchr(b'\n', bytes).map_or(0, |last| last + 1);
    let lines = bytes.get(..whole_lines(bytes)).unwrap_or_default();
    match memmem::rfind(lines, b"-----BEGIN").and_then(|start| lines.split_at_checked(start)) {
        Some((before, key)) if memmem::find(key, b"-----END").is_none() => whole_lines(before),
        _ => lines.len(),
    }
}
