//! The size of each job's diff, and what is in the way of its merge. Every list of jobs asks for these.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::{StreamExt as _, stream};
use kingsentry_pipeline::Home as GuardHome;
use kingsentry_protocol::{ConversationId, Diff, DiffSize, Measured, Placed};
use tokio::sync::Mutex;
use tracing::warn;

use crate::blocking;
use crate::daemon::Computer;
use crate::workspace::{Detail, Fingerprint, Origins, Workspace};

const AT_ONCE: usize = 4;

/// The last ones that were taken.
pub(crate) type Measurements = Mutex<HashMap<ConversationId, Measurement>>;

pub(crate) struct Measurement {
    measured: Measured,
    /// It holds while the workspace has this one. Without one, it must be taken again.
    fingerprint: Option<Fingerprint>,
}

impl Computer {
    /// Leaves out those that have no worktree.
    pub(crate) async fn measure(&self, all: Vec<Placed>) -> Vec<Measured> {
        // A second caller waits here, and then finds the work done.
        let mut last = self.measurements.lock().await;
        let origins = Arc::new(Origins::default());
        let measure = |Placed { conversation, place }| {
            let (state, guard) = (self.places.state(&conversation, &place), self.guard.clone());
            let (last, origins) = (last.remove(&conversation), Arc::clone(&origins));
            blocking(move || {
                let workspace = Workspace::find(&state).ok()?.filter(|it| it.checkout().is_some())?;
                let now = workspace.fingerprint(&origins);
                last.filter(|last| now.is_some() && last.fingerprint == now).or_else(|| {
                    let measured = measure(conversation, &workspace, &guard)?;
                    // The fingerprint does not show every way in which an obstacle can go away.
                    let holds = measured.obstacle.is_none() && workspace.fingerprint(&origins) == now;
                    Some(Measurement { measured, fingerprint: now.filter(|_| holds) })
                })
            })
        };
        let taken: Vec<_> = stream::iter(all).map(measure).buffered(AT_ONCE).collect().await;
        let answer = taken.iter().flatten().map(|it| it.measured.clone()).collect();
        *last = taken.into_iter().flatten().map(|it| (it.measured.conversation.clone(), it)).collect();
        answer
    }
}

fn measure(conversation: ConversationId, workspace: &Workspace, guard: &GuardHome) -> Option<Measured> {
    let diff = workspace.diff(guard, Detail::Counts);
    let diff = diff.inspect_err(|error| warn!("cannot measure {conversation}: {error}")).ok()?;
    let Diff { files, obstacle, is_checked, .. } = diff;
    Some(Measured { conversation, size: DiffSize::of(&files), obstacle, is_checked })
}
