//! Carries out what a person decides about a conversation's branch.

use std::path::Path;
use std::time::Duration;

use kingsentry_messages::{Language, review as say};
use kingsentry_protocol::{CleanUp, Merge, Placed, ReviewAction, Reviewed};
use tokio::sync::OwnedMutexGuard;

use crate::blocking;
use crate::daemon::Computer;
use crate::project::Project;
use crate::workspace::{Workspace, WorkspaceError};

/// For a turn that was told to stop, or for another merge. The server waits for longer.
const PATIENCE: Duration = Duration::from_secs(20);

/// A workspace in which no turn runs or begins while this lives.
struct Held {
    workspace: Workspace,
    _locks: [OwnedMutexGuard<()>; 2],
}

impl Computer {
    pub(crate) async fn merge(&self, placed: &Placed, language: Language) -> Merge {
        let merge = async {
            let Some(mut held) = self.hold(placed).await? else { return Ok(Merge::NothingToMerge) };
            let _checkout = match held.workspace.branch() {
                Some(_) => self.lock(held.workspace.origin()).await?,
                None => return Err(WorkspaceError::InPlace),
            };
            let guard = self.guard.clone();
            let (merge, mut held) =
                blocking(move || (held.run(|workspace| workspace.merge(&guard)), held)).await;
            let mut merge = merge?;
            if let Merge::Merged { clean_up, .. } = &mut merge {
                self.sessions.close_in(held.workspace.path());
                *clean_up = Some(blocking(move || held.run(|workspace| workspace.clean_up(language))).await);
            }
            Ok(merge)
        };
        merge.await.unwrap_or_else(|error: WorkspaceError| Merge::Refused {
            reason: error.render(language),
            files: if let WorkspaceError::Obstacle(obstacle) = error {
                obstacle.files().into()
            } else {
                Vec::new()
            },
        })
    }

    pub(crate) async fn review(&self, placed: &Placed, action: ReviewAction, language: Language) -> Reviewed {
        let review = async {
            let guard = self.guard.clone();
            match (action, self.hold(placed).await?) {
                (ReviewAction::Publish(options), Some(mut held)) => {
                    let environment = self.settings.environment.clone();
                    blocking(move || held.run(|workspace| workspace.publish(&guard, &environment, &options)))
                        .await
                }
                (ReviewAction::Publish(_), None) => Err(WorkspaceError::Refused(say::nothing_to_publish())),
                (ReviewAction::Discard, Some(mut held)) => {
                    self.sessions.close_in(held.workspace.path());
                    let discard = move || held.run(|workspace| workspace.discard(&guard, language));
                    Ok(Reviewed::Discarded { clean_up: blocking(discard).await })
                }
                (ReviewAction::Discard, None) => {
                    Ok(Reviewed::Discarded { clean_up: CleanUp::Removed { leftovers: None } })
                }
                (ReviewAction::Restore, Some(mut held)) => {
                    let copy = Project::of(&self.home, held.workspace.origin())?.copy;
                    let reopen = move || {
                        held.run(|workspace| workspace.reopen(&copy).map(|()| workspace.shown_path()))
                    };
                    Ok(Reviewed::Restored { folder: Some(blocking(reopen).await?) })
                }
                (ReviewAction::Restore, None) => Ok(Reviewed::Restored { folder: None }),
            }
        };
        review.await.unwrap_or_else(|error| Reviewed::Refused { reason: error.render(language) })
    }

    /// `None` before the conversation's first turn.
    async fn hold(&self, placed: &Placed) -> Result<Option<Held>, WorkspaceError> {
        let state = self.places.state(&placed.conversation, &placed.place);
        let opening = self.lock(&state).await?;
        let Some(found) = Workspace::find(&state)? else { return Ok(None) };
        let writing = self.lock(found.path()).await?;
        // The turn that has just ended may have changed the record.
        Ok(Workspace::find(&state)?.map(|workspace| Held { workspace, _locks: [opening, writing] }))
    }

    async fn lock(&self, folder: &Path) -> Result<OwnedMutexGuard<()>, WorkspaceError> {
        let lock = tokio::time::timeout(PATIENCE, self.places.writer(folder).lock_owned()).await;
        lock.map_err(|_| WorkspaceError::Refused(say::agent_is_working()))
    }
}

impl Held {
    /// A closure that calls this takes the locks along, which one that named only the field would not.
    fn run<T>(&mut self, work: impl FnOnce(&mut Workspace) -> T) -> T {
        work(&mut self.workspace)
    }
}
