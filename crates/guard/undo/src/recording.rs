//! Makes a step of a call: one hook begins it, and another finishes it.

use std::fs;
use std::os::unix::ffi::OsStrExt as _;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use kingsentry_files::{json, private};
use kingsentry_messages::Message;
use rustix::fs::CWD;

use crate::change::{Assessment, Change, Harm, assess};
use crate::checkpoint::{Checkpoint, Snapshot, real_path};
use crate::content::{Content, Digest};
use crate::history::{Begin, Call, End, Event};
use crate::scan::stat;
use crate::store::{Generations, paths_in};
use crate::{Limits, Result, Store};

/// Unsaved work that code which was not read has deleted or emptied.
#[derive(Debug)]
pub struct Loss {
    pub call: Call,
    pub project: PathBuf,
    pub changes: Vec<Change>,
}

/// What tells that a step is over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    /// Its result has just come.
    Result,
    /// The agent has ended its turn.
    Turn,
    /// Nothing does. The person may have interrupted it, and worked in the project since.
    Unknown,
}

impl Store {
    /// The call is about to run. `key` will tell its result from those of the session's other calls.
    pub fn begin(&self, checkpoint: Checkpoint, call: Call, key: &str) -> Result<()> {
        let file = self.running_file(&call.session, key);
        let begin = self.log_begin(checkpoint, call, None)?;
        Ok(json::save_disposable(&file, &begin).map_err(std::io::Error::from)?)
    }

    /// Whether the store in `state` waits for this call's result. Most results need no more than this.
    pub fn is_running(state: &Path, session: &str, key: &str) -> bool {
        Self::new(state, state, Limits::default()).running_file(session, key).exists()
    }

    /// The call has ended.
    ///
    /// `report` runs before the step counts as finished, so [`Self::finish_all`] waits for it.
    pub fn finish(&self, session: &str, key: &str, report: impl FnMut(Loss)) -> Result<()> {
        self.finish_file(&self.running_file(session, key), Ending::Result, report)
    }

    /// The session's turn is over. Finishes the calls whose result has not come.
    pub fn finish_all(&self, session: &str, report: impl FnMut(Loss)) -> Result<()> {
        self.finish_running(session, Ending::Turn, report)
    }

    fn finish_running(&self, session: &str, ending: Ending, mut report: impl FnMut(Loss)) -> Result<()> {
        let prefix = running_prefix(session);
        let is_of_session =
            |file: &&PathBuf| file.file_name().is_some_and(|it| it.as_bytes().starts_with(prefix.as_bytes()));
        let files = paths_in(&self.running_folder())?;
        files.iter().filter(is_of_session).try_for_each(|file| self.finish_file(file, ending, &mut report))
    }

    /// The session's next calls belong to a new turn. Those that are still running were interrupted.
    pub fn begin_turn(&self, session: &str, report: impl FnMut(Loss)) -> Result<()> {
        self.finish_running(session, Ending::Unknown, report)?;
        if self.generations()?.is_empty() {
            return Ok(());
        }
        self.generations_to_write()?.log(&Event::Prompt { session: session.to_owned() })
    }

    /// Keeps the cause of a failed checkpoint for `status`, if the store can still be written.
    pub fn note_failure(&self, project: &Path, cause: Message) {
        let project = project.canonicalize().unwrap_or_else(|_| project.to_owned());
        let failure = Event::Failure { project, time: Timestamp::now(), cause };
        let _ = self.generations_to_write().and_then(|generations| generations.log(&failure));
    }

    /// Whether this session's calls made the file, or changed it from clean, and it is still as they left it.
    pub fn is_authored(&self, session: &str, path: &Path) -> bool {
        let path = real_path(path);
        let marked =
            self.generations().ok().and_then(|generations| author_mark(&generations, session, &path));
        marked.is_some_and(|marked| {
            stat::read(CWD, &path, self.limits.file_bytes)
                .is_ok_and(|it| marked == mark_for(Content::of(&it)))
        })
    }

    pub(crate) fn log_begin(
        &self,
        checkpoint: Checkpoint,
        call: Call,
        undoes: Option<Vec<String>>,
    ) -> Result<Begin> {
        let Checkpoint { project, scope, snapshot, .. } = checkpoint;
        let generations = self.generations_to_extend()?;
        let begin =
            Begin { call, project, scope: generations.put_value(&scope)?, before: snapshot.manifest, undoes };
        generations.log(&Event::Begin(begin.clone()))?;
        Ok(begin)
    }

    /// What the step has changed. The caller holds the project's lock.
    ///
    /// Unless its result has just come, later calls may have run. It then ends at the next checkpoint
    /// of the same paths, if there is one.
    pub(crate) fn compare(
        &self,
        generations: &Generations,
        begin: &Begin,
        ending: Ending,
    ) -> Result<(End, Assessment)> {
        let next = (ending != Ending::Result).then(|| next_checkpoint(generations, begin)).flatten();
        let has_gone_on = |next: &Begin| next.call.session == begin.call.session && next.undoes.is_none();
        let is_interrupted = ending == Ending::Unknown && !next.as_ref().is_some_and(has_gone_on);
        let after = match next {
            Some(next) => Snapshot::load(generations, &next.before)?,
            None => Snapshot::again(self, generations, &begin.project, &begin.before)?,
        };
        let mut assessment = Assessment::default();
        if after.manifest != begin.before {
            let before = Snapshot::load(generations, &begin.before)?;
            let session = &begin.call.session;
            let is_own =
                |path: &Path, content| author_mark(generations, session, path) == Some(mark_for(content));
            assessment =
                assess(generations, &generations.get_value(&begin.scope)?, (&before, &after), is_own);
        }
        let changes = generations.put_value(&assessment.changes)?;
        let end = End {
            id: begin.call.id.clone(),
            after: after.manifest,
            changes,
            summary: assessment.summary,
            is_incomplete: false,
            is_partial: false,
            is_interrupted,
        };
        Ok((end, assessment))
    }

    fn finish_file(&self, file: &Path, ending: Ending, mut report: impl FnMut(Loss)) -> Result<()> {
        let Some(begin) = json::load_if_valid::<Begin>(file) else { return Ok(()) };
        let _lock = self.lock(&begin.project)?;
        if !file.exists() {
            return Ok(());
        }
        let finished = self.generations_to_write().and_then(|generations| {
            let (end, Assessment { mut changes, authored, .. }) =
                self.compare(&generations, &begin, ending)?;
            let is_interrupted = end.is_interrupted;
            generations.log(&Event::End(end))?;
            if is_interrupted {
                return Ok(());
            }
            let Begin { call, project, .. } = begin;
            let marked = authored
                .iter()
                .try_for_each(|(path, it)| set_author_mark(&generations, &call.session, path, *it));
            changes.retain(|change| change.harm == Some(Harm::Destroyed));
            if !changes.is_empty() {
                report(Loss { call, project, changes });
            }
            marked
        });
        // A step that cannot be finished stays open in the log, and is not tried at the end of every turn.
        fs::remove_file(file)?;
        finished
    }

    fn running_file(&self, session: &str, key: &str) -> PathBuf {
        self.running_folder().join(format!("{}{}", running_prefix(session), Digest::of(key.as_bytes())))
    }
}

fn running_prefix(session: &str) -> String {
    format!("{}-", Digest::of(session.as_bytes()))
}

fn next_checkpoint(generations: &Generations, begin: &Begin) -> Option<Begin> {
    let begins =
        generations.events().filter_map(|it| if let Event::Begin(it) = it { Some(it) } else { None });
    let later: Vec<_> = begins.take_while(|other| other.call.id != begin.call.id).collect();
    let mut oldest_first = later.into_iter().rev().filter(|other| other.project == begin.project);
    oldest_first.find(|other| begin.before.is_within(&other.before, generations))
}

/// A mark is a link whose target is the file's digest, since a link takes no block of the disk.
fn author_mark(generations: &Generations, session: &str, path: &Path) -> Option<PathBuf> {
    generations.places(mark_name(session, path)).find_map(|mark| fs::read_link(mark).ok())
}

fn set_author_mark(generations: &Generations, session: &str, path: &Path, content: Content) -> Result<()> {
    // Calls that name no session have nothing to do with each other.
    if session.is_empty() {
        return Ok(());
    }
    let mark = generations.current().join(mark_name(session, path));
    let _ = fs::remove_file(&mark);
    Ok(private::with_folder(&mark, || symlink(mark_for(content), &mark))?)
}

fn mark_name(session: &str, path: &Path) -> PathBuf {
    format!("authors/{}", Digest::of(&[session.as_bytes(), b"\0", path.as_os_str().as_bytes()].concat()))
        .into()
}

fn mark_for(content: Content) -> PathBuf {
    content.digest.to_string().into()
}
