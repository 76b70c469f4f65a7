//! Starts an engine, and follows one attempt at a turn to its end.

use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use kingsentry_messages::turn as say;
use kingsentry_protocol::{FailureCategory, Usage};
use tempfile::TempDir;
use tokio::time::{MissedTickBehavior, interval, timeout};

use crate::adapter::{self, Dialogue, Request, Start};
use crate::failure::Fault;
use crate::process::Process;
use crate::transcript::Transcript;
use crate::tree::Members;
use crate::watchdog::Watchdog;
use crate::{Control, Event, Launch, Mode, ProcessTree, Prompt, guard};

const RUN_FOLDER: &str = "run-";
const TICK: Duration = Duration::from_millis(50);
const TIME_TO_STOP: Duration = Duration::from_secs(3);

/// A running engine.
pub(crate) struct Live {
    process: Process,
    dialogue: Box<dyn Dialogue>,
    /// The guard's hooks make this file, which shows that the engine really runs them.
    beacon: PathBuf,
    _folder: TempDir,
}

/// Why an attempt has no reply.
pub(crate) enum Cut {
    Stopped,
    Failed(Fault),
}

/// How following an attempt ended.
enum Ending {
    /// The engine said that the turn is over.
    Told(Result<(), Fault>),
    Exited,
    Unguarded,
    Aborted(Cut),
}

/// Removes the private folders, with their prompts, of engines whose caller was killed. No session may be
/// using `scratch`.
pub fn sweep(scratch: &Path) {
    for entry in fs::read_dir(scratch).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(RUN_FOLDER.as_bytes()) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

impl Live {
    pub(crate) fn start(
        launch: &Launch,
        tree: ProcessTree,
        resume: Option<&str>,
        used: Option<Usage>,
        request: Request<'_>,
    ) -> Result<Self, Fault> {
        let command = launch.environment.command(launch.engine.name());
        let mut command = command.ok_or_else(|| Fault::new(FailureCategory::MissingEngine, ""))?;
        if let Some(missing) = [launch.directory(), &launch.home].into_iter().find(|folder| !folder.is_dir())
        {
            return Err(Fault::new(FailureCategory::Workspace, &say::not_a_folder(missing.display())));
        }
        command.current_dir(launch.directory()).env("PWD", launch.directory());
        // Before the guard's own, which must win.
        command.envs(&launch.trusted().variables);
        DirBuilder::new().recursive(true).mode(0o700).create(&launch.scratch)?;
        let folder = TempDir::with_prefix_in(RUN_FOLDER, &launch.scratch)?;
        fs::set_permissions(&folder, Permissions::from_mode(0o700))?;

        let (beacon, attachment) = guard::attach(launch, folder.path(), &mut command)?;
        let start =
            Start { launch, folder: folder.path(), attachment: attachment.as_ref(), resume, used, request };
        let dialogue = adapter::of(launch.engine).launch(&start, &mut command)?;
        Ok(Self { process: Process::spawn(command, tree)?, dialogue, beacon, _folder: folder })
    }

    pub(crate) fn can_take(&mut self, prompt: &Prompt) -> bool {
        self.dialogue.can_take(prompt) && self.process.wake()
    }

    pub(crate) async fn close(mut self) {
        self.process.close().await;
    }

    /// Gives the engine back if it can take another turn. Otherwise its whole tree has ended.
    pub(crate) async fn attempt(
        mut self,
        launch: &Launch,
        request: Request<'_>,
        transcript: &mut Transcript,
        control: &Control,
        on_event: &mut (impl FnMut(Event) + Send),
    ) -> Result<Option<Self>, Cut> {
        let stays = launch.mode == Mode::Conversation && self.dialogue.is_persistent();
        let watchdog = Watchdog::new(launch.limits, launch.mode, self.dialogue.is_persistent());
        let cut = match self.follow(request, transcript, watchdog, control, on_event).await {
            // Codex lets the model go on beside a slow command, which must not outlive the turn.
            Ending::Told(Ok(())) if transcript.is_tool_running() => {
                self.close().await;
                transcript.abandon_tools();
                transcript.take_news().events.into_iter().for_each(on_event);
                return Ok(None);
            }
            Ending::Told(Ok(())) if stays => {
                // Looking for strays means reading every process's environment.
                if transcript.has_used_tools {
                    self.process.kill_strays().await;
                }
                // The next turn has to show anew that the hooks run.
                fs::remove_file(&self.beacon).ok();
                return Ok(Some(self));
            }
            Ending::Told(Ok(())) => {
                self.close().await;
                return Ok(None);
            }
            Ending::Exited => return Err(Cut::Failed(self.process.close().await)),
            Ending::Unguarded => {
                self.process.freeze();
                self.process.end(Members::kill).await;
                return Err(Cut::Failed(Fault::guard_is_off()));
            }
            Ending::Told(Err(fault)) => Cut::Failed(fault),
            Ending::Aborted(cut) => cut,
        };
        self.process.end(Members::end).await;
        Err(cut)
    }

    async fn follow(
        &mut self,
        request: Request<'_>,
        transcript: &mut Transcript,
        mut watchdog: Watchdog,
        control: &Control,
        on_event: &mut (impl FnMut(Event) + Send),
    ) -> Ending {
        if let Err(error) = self.dialogue.ask(request, transcript) {
            return Ending::Aborted(Cut::Failed(error.into()));
        }
        let (mut wishes, mut last_look) = (control.watch(), Instant::now());
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut awaited_beacon = Some(self.beacon.clone());
        loop {
            let news = transcript.take_news();
            let is_past_hooks = news.has_progressed || news.is_calling_model;
            if awaited_beacon.take_if(|_| is_past_hooks).is_some_and(|beacon| !beacon.exists()) {
                return Ending::Unguarded;
            }
            news.input.into_iter().for_each(|line| self.process.write(line));
            if !self.dialogue.is_persistent() {
                self.process.close_input();
            }
            news.events.into_iter().for_each(&mut *on_event);
            if let Some(ending) = transcript.ending.take() {
                return Ending::Told(ending);
            }

            let wanted = *wishes.borrow_and_update();
            let passed = std::mem::replace(&mut last_look, Instant::now()).elapsed();
            if wanted.stop {
                self.interrupt(transcript).await;
                transcript.take_news().events.into_iter().for_each(&mut *on_event);
                return Ending::Aborted(Cut::Stopped);
            } else if news.has_progressed {
                watchdog.progress();
            }
            if !wanted.is_waiting_for_person
                && let Err(mut fault) = watchdog.pass(passed, transcript.is_tool_running())
            {
                if let Some(retry) = &transcript.last_retry {
                    fault.detail = say::was_retrying(&fault.detail, &retry.detail);
                    // Codex sits out a `Retry-After` without a word, and its session is as good as ever.
                    if fault.category == FailureCategory::Silence && retry.category.is_temporary() {
                        fault.category = retry.category;
                    }
                }
                return Ending::Aborted(Cut::Failed(fault));
            }

            tokio::select! {
                line = self.process.read() => match line {
                    Some(line) => self.hear(&line, transcript),
                    None => return Ending::Exited,
                },
                _ = ticks.tick() => {
                    self.dialogue.poll(transcript);
                    if transcript.is_tool_running() {
                        self.process.note_descendants().await;
                    }
                }
                _ = wishes.changed() => {}
            }
        }
    }

    async fn interrupt(&mut self, transcript: &mut Transcript) {
        let Some(line) = self.dialogue.interruption() else { return };
        self.process.write(line.to_string());
        let start = Instant::now();
        while transcript.ending.is_none() && start.elapsed() < TIME_TO_STOP {
            match timeout(TICK, self.process.read()).await {
                Ok(Some(line)) => self.hear(&line, transcript),
                Ok(None) => return,
                Err(_) => self.dialogue.poll(transcript),
            }
        }
    }

    fn hear(&mut self, line: &[u8], transcript: &mut Transcript) {
        match serde_json::from_slice(line) {
            Ok(line) => self.dialogue.hear(&line, transcript),
            Err(error) => tracing::warn!(%error, bytes = line.len(), "skipped a line that is not JSON"),
        }
    }
}
