//! From the program's log into the outboxes.

use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use super::{Notifier, Program, ROUND};
use crate::{Destination, Kind, State};

/// Under load, the events of this long are read together.
const GATHERING: Duration = Duration::from_millis(100);
/// How often expired requests are looked for, and the position is stored though there was nothing to tell.
const UPKEEP: Duration = Duration::from_secs(30);

/// How far this process has read, which is at or past the stored position, with no news in between.
struct Progress<T> {
    /// Of the state that it goes on from.
    revision: u64,
    position: T,
    upkeep_at: Instant,
}

impl<P: Program> Notifier<P> {
    /// Never returns.
    pub(super) async fn follow<T>(
        &self,
        destinations: &[Destination],
        grown: &mut watch::Receiver<T>,
        since: Timestamp,
    ) {
        if destinations.is_empty() {
            self.or_warn(self.turn_off().await);
            return std::future::pending().await;
        }
        let mut progress = None;
        loop {
            grown.mark_unchanged();
            match self.or_warn(self.read_on(destinations, &mut progress, since).await) {
                Some(true) => {}
                Some(false) => {
                    let _ = timeout(UPKEEP, grown.changed()).await;
                    sleep(GATHERING).await;
                }
                None => sleep(ROUND).await,
            }
        }
    }

    /// What is in the outboxes stays, in case the address was only left out by mistake.
    async fn turn_off(&self) -> Result<(), P::Error> {
        if self.program.load().await?.is_on() {
            self.program
                .change(|state| (state.position, state.revision) = (None, state.revision + 1))
                .await?;
        }
        Ok(())
    }

    /// Returns whether there is more to read at once.
    async fn read_on(
        &self,
        destinations: &[Destination],
        progress: &mut Option<Progress<P::Position>>,
        since: Timestamp,
    ) -> Result<bool, P::Error> {
        let stored = self.program.load().await?;
        let known = progress.take();
        let upkeep_at = known.as_ref().map(|known| known.upkeep_at).filter(|at| *at > Instant::now());
        let mut position = match (known, &stored.position) {
            (Some(known), _) if known.revision == stored.revision => known.position,
            (_, Some(position)) => position.clone(),
            (_, None) => self.program.start(since).await?,
        };
        let news = self.program.read(&mut position).await?;
        let checks_requests = news.concerns_requests || upkeep_at.is_none();
        let waiting = if checks_requests { Some(self.program.waiting().await?) } else { None };

        let now = Timestamp::now();
        let apply = |state: &mut State<P::Position>| {
            state.set_up(self.settings.program, self.id, destinations);
            state.expire(now);
            for notification in &news.notifications {
                state.queue(notification, now);
            }
            if let Some(waiting) = &waiting {
                state.keep_requests(waiting);
            }
        };
        let mut state = stored.clone();
        apply(&mut state);
        self.program.set_attended(has_reachable_buttons(destinations, &mut state));
        let mut revision = Some(stored.revision);
        let has_moved = stored.position.as_ref() != Some(&position);
        if state != stored || !stored.is_on() || (has_moved && upkeep_at.is_none()) {
            let unless_overtaken = |state: &mut State<P::Position>| {
                (state.revision == stored.revision).then(|| {
                    apply(state);
                    (state.position, state.revision) = (Some(position.clone()), state.revision + 1);
                    state.revision
                })
            };
            revision = self.program.change(unless_overtaken).await?;
        }
        if revision != Some(stored.revision) || news.concerns_requests {
            self.bell.send_replace(());
        }
        let upkeep_at = upkeep_at.unwrap_or_else(|| Instant::now() + UPKEEP);
        *progress = revision.map(|revision| Progress { revision, position, upkeep_at });
        Ok(news.has_more || revision.is_none())
    }
}

fn has_reachable_buttons<T>(destinations: &[Destination], state: &mut State<T>) -> bool {
    let mut asked = destinations.iter().filter(|it| it.kinds.contains(&Kind::Approval));
    asked.any(|destination| {
        destination.bot().is_some_and(|bot| bot.user.is_some())
            && state.channel(&destination.digest()).is_some_and(|channel| channel.problem.is_none())
    })
}
