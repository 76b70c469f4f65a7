//! One question to an engine, under the guard and with every tool refused. It needs no daemon.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use kingsentry_engines::{Control, Mode, Prompt, Reply, TurnError, check_login};
use kingsentry_files::private;
use kingsentry_protocol::{Engine, FailureCategory};
use tempfile::TempDir;

use crate::guard::Note;
use crate::sessions::{SessionConfig, Sessions};
use crate::{Home, Settings, blocking, processes};

#[derive(Debug, thiserror::Error)]
pub enum ConsultError {
    #[error("it is not installed")]
    Missing,
    #[error("the guard refused the prompt")]
    Withheld,
    #[error("its turn cannot be set up: {0}")]
    Unready(#[from] io::Error),
    #[error(transparent)]
    Turn(#[from] TurnError),
}

/// Who is asked.
#[derive(Debug, Clone, Copy)]
pub struct Consultant<'a> {
    pub engine: Engine,
    pub model: Option<&'a str>,
    pub role: &'a str,
}

impl Consultant<'_> {
    /// Works in a throw-away home inside `scratch`. Dropping the future ends the engine.
    pub async fn ask(
        self,
        prompt: &Prompt,
        scratch: &Path,
        settings: &Settings,
    ) -> Result<Reply, ConsultError> {
        // An engine without a login may wait for one, and use up the time of the next.
        match check_login(self.engine, &settings.environment).await {
            Err(failure) if failure.category == FailureCategory::MissingEngine => {
                return Err(ConsultError::Missing);
            }
            Err(failure) if failure.category == FailureCategory::Auth => {
                return Err(TurnError::Failed(failure).into());
            }
            _ => {}
        }
        let _in_use = enter(scratch).await?;
        let folder = TempDir::new_in(scratch)?;
        let home = Home::at(folder.path()).create().map_err(io::Error::other)?;
        let folder = home.join("triage");
        let guard = kingsentry_pipeline::Home::from_environment().map_err(io::Error::other)?;
        guard.create()?;
        let mut session = Sessions::new(&home, settings, guard.state())?.one_off(SessionConfig {
            engine: self.engine,
            mode: Mode::WithoutTools,
            home: folder.clone(),
            workspace: None,
            role: self.role.into(),
            model: self.model.map(Into::into),
            reasoning_effort: None,
        })?;
        let mut active_turn = session.hook_folder.take(None, &folder, None, None)?;
        let reply = session.engine.turn(prompt, &Control::new(), drop).await;
        let was_withheld = active_turn.notes().iter().any(|note| matches!(note, Note::PromptRefused(_)));
        session.close().await;
        if was_withheld { Err(ConsultError::Withheld) } else { Ok(reply?) }
    }
}

/// Whoever has a home in `scratch` shares its lock. So the homes that are there while nobody does were
/// left by a killed process, and their engines are ended.
async fn enter(scratch: &Path) -> io::Result<File> {
    private::create_folder(scratch)?;
    let lock = File::open(scratch)?;
    if lock.try_lock().is_ok() {
        for left in fs::read_dir(scratch)?.flatten() {
            processes::end_recorded(&Home::at(&left.path())).await;
            let _ = fs::remove_dir_all(left.path());
        }
        lock.unlock()?;
    }
    blocking(move || lock.lock_shared().map(|()| lock)).await
}
