//! One running engine, as lines in and lines out.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use kingsentry_protocol::FailureCategory;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin};
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{Instant, timeout, timeout_at};

use crate::ProcessTree;
use crate::failure::Fault;
use crate::tree::Members;

/// Well above a tool result that holds an image.
const MAX_LINE_BYTES: u64 = 32 << 20;
const KEPT_ERROR_BYTES: usize = 1_400;
const LINES_AHEAD: usize = 16;
/// How long an engine has to leave by itself once its input is closed.
const TIME_TO_LEAVE: Duration = Duration::from_secs(3);
/// A pipe can stay open after its process has gone, in a child that inherited it.
const TIME_TO_DRAIN: Duration = Duration::from_millis(500);
/// How often the processes of a running tool are noted.
const NOTE_INTERVAL: Duration = Duration::from_millis(500);

/// Dropping it kills its tree.
pub(crate) struct Process {
    child: Child,
    members: Members,
    last_noted: Instant,
    has_ended: bool,
    drained_by: Option<Instant>,
    input: Option<mpsc::UnboundedSender<String>>,
    output: mpsc::Receiver<Vec<u8>>,
    errors: JoinHandle<String>,
}

impl Process {
    pub(crate) fn spawn(mut command: Command, tree: ProcessTree) -> io::Result<Self> {
        tree.adopt(&mut command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = tokio::process::Command::from(command).kill_on_drop(true).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;

        let (input, to_write) = mpsc::unbounded_channel();
        let (lines, output) = mpsc::channel(LINES_AHEAD);
        tokio::spawn(write_lines(to_write, stdin));
        tokio::spawn(async move {
            let mut stdout = BufReader::new(stdout);
            while let Ok(Some(line)) = read_line(&mut stdout, MAX_LINE_BYTES).await
                && lines.send(line).await.is_ok()
            {}
        });
        Ok(Self {
            child,
            members: Members::of(tree),
            last_noted: Instant::now(),
            has_ended: false,
            drained_by: None,
            input: Some(input),
            output,
            errors: tokio::spawn(tail(stderr)),
        })
    }

    /// Never waits. That an engine has stopped reading shows in its output, or in its silence.
    pub(crate) fn write(&self, line: String) {
        if let Some(input) = &self.input {
            input.send(line).ok();
        }
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }

    /// `None` once the process has gone and all that it printed has been read. Safe to cancel.
    pub(crate) async fn read(&mut self) -> Option<Vec<u8>> {
        tokio::select! {
            biased;
            line = self.output.recv() => return line,
            _ = self.child.wait() => {}
        }
        let deadline = *self.drained_by.get_or_insert_with(|| Instant::now() + TIME_TO_DRAIN);
        timeout_at(deadline, self.output.recv()).await.ok().flatten()
    }

    /// Drops what was printed between turns, and says whether the process is still there.
    pub(crate) fn wake(&mut self) -> bool {
        while self.output.try_recv().is_ok() {}
        !self.output.is_closed() && matches!(self.child.try_wait(), Ok(None))
    }

    /// Stops the engine this instant, without looking for the rest of its tree.
    pub(crate) fn freeze(&self) {
        self.id().map(|group| killpg(group, Signal::SIGSTOP));
    }

    /// Call it often while a tool runs, so that what the tool starts is known once it has detached.
    pub(crate) async fn note_descendants(&mut self) {
        if let Some(id) = self.id().filter(|_| self.last_noted.elapsed() >= NOTE_INTERVAL) {
            self.with_members(move |members| members.note_descendants(id)).await;
            self.last_noted = Instant::now();
        }
    }

    /// Kills what a turn has left behind: all that no longer descends from the engine.
    pub(crate) async fn kill_strays(&mut self) {
        if let Some(id) = self.id() {
            self.with_members(move |members| members.kill_all_but(Some(id))).await;
        }
    }

    /// Lets the engine save its session and leave, then ends the tree. Returns why it
    /// ended, for a caller that did not expect that.
    pub(crate) async fn close(&mut self) -> Fault {
        self.close_input();
        let status = timeout(TIME_TO_LEAVE, async {
            loop {
                tokio::select! {
                    Some(_) = self.output.recv() => {}
                    status = self.child.wait() => break status,
                }
            }
        });
        let status = status.await;
        self.end(Members::end).await;
        let errors = timeout(TIME_TO_DRAIN, &mut self.errors).await.ok().and_then(Result::ok);
        match (errors.filter(|errors| !errors.trim().is_empty()), status) {
            // What it printed before it was killed is no cause, whatever words are in it.
            (errors, Ok(Ok(status))) if status.signal().is_some() || errors.is_none() => {
                let detail = format!("It ended with {status}.\n{}", errors.unwrap_or_default());
                Fault::new(FailureCategory::Unknown, &detail)
            }
            (errors, _) => Fault::from_words(errors.as_deref().unwrap_or("It closed its output.")),
        }
    }

    pub(crate) async fn end(&mut self, how: fn(&mut Members)) {
        self.has_ended = self.with_members(how).await;
    }

    /// Returns whether `work` ran to its end.
    async fn with_members(&mut self, work: impl FnOnce(&mut Members) + Send + 'static) -> bool {
        let mut members = self.members.clone();
        let done = spawn_blocking(move || {
            work(&mut members);
            members
        });
        done.await.map(|members| self.members = members).is_ok()
    }

    fn id(&self) -> Option<Pid> {
        self.child.id().map(|id| Pid::from_raw(id.cast_signed()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.has_ended {
            self.members.kill();
        }
    }
}

async fn write_lines(mut lines: mpsc::UnboundedReceiver<String>, mut stdin: ChildStdin) -> io::Result<()> {
    while let Some(line) = lines.recv().await {
        stdin.write_all((line + "\n").as_bytes()).await?;
    }
    Ok(())
}

/// The next line of at most `limit` bytes. Longer ones are skipped.
async fn read_line(reader: &mut (impl AsyncBufRead + Unpin), limit: u64) -> io::Result<Option<Vec<u8>>> {
    let mut is_skipping = false;
    loop {
        let mut line = Vec::new();
        let length = (&mut *reader).take(limit).read_until(b'\n', &mut line).await?;
        let is_whole = line.ends_with(b"\n") || (length as u64) < limit;
        match (length, is_whole, is_skipping) {
            (0, ..) => return Ok(None),
            (_, true, false) => return Ok(Some(line)),
            (_, true, true) => tracing::warn!(limit, "skipped an oversized line from an engine"),
            (_, false, _) => {}
        }
        is_skipping = !is_whole;
    }
}

/// The last whole lines, so that no secret is cut beyond recognition.
async fn tail(stream: impl AsyncRead + Unpin) -> String {
    let (mut reader, mut kept) = (BufReader::new(stream), String::new());
    while let Ok(Some(line)) = read_line(&mut reader, MAX_LINE_BYTES).await {
        while kept.len() + line.len() > KEPT_ERROR_BYTES && !kept.is_empty() {
            kept.drain(..kept.find('\n').map_or(kept.len(), |end| end + 1));
        }
        kept.push_str(&String::from_utf8_lossy(&line));
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_oversized_line_is_skipped_and_its_neighbours_are_kept() {
        let mut reader = &b"one\nfar too long to be kept\ntwo\nend"[..];
        let mut lines = Vec::new();
        while let Some(line) = read_line(&mut reader, 8).await.unwrap() {
            lines.push(String::from_utf8(line).unwrap());
        }
        assert_eq!(lines, ["one\n", "two\n", "end"]);
    }
}
