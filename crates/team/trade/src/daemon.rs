//! The daemon: each rule, the market, the brief and the sender in a loop of its own.

use std::time::Duration;

use futures_util::future::{join, join_all, join3};
use tokio::sync::Notify;
use tokio::time::timeout;
use tracing::warn;

use crate::delivery::Pusher;
use crate::{Rule, Source, StoreError, Watch};

const MARKET_LIMIT: Duration = Duration::from_mins(1);
/// How long the first alerts wait for the regime.
const HEAD_START: Duration = Duration::from_secs(2);

impl Watch {
    /// Runs until `end`. A check that is cut short has stored nothing, and is made again at the next start.
    pub async fn run(&self, end: impl Future<Output = ()>) -> Result<(), StoreError> {
        let rules: Vec<_> = self.config.rules.iter().filter(|rule| rule.is_enabled).collect();
        let is_watched = |id: &str| Source::SERVICES.contains(&id) || rules.iter().any(|rule| rule.id == id);
        self.store.change(|ledger| ledger.sources.retain(|source| is_watched(&source.id)))?;
        self.store.write_log(self.clock.now())?;

        let surveyed = Notify::new();
        let market = async {
            loop {
                report(self.survey_market(MARKET_LIMIT).await);
                surveyed.notify_one();
                self.clock.sleep(self.config.poll()).await;
            }
        };
        let checks = async {
            let _ = timeout(HEAD_START, surveyed.notified()).await;
            let stagger = self.config.alerts.rule_stagger_ms.millis();
            join_all(rules.iter().zip(0..).map(|(rule, place)| self.keep_checking(rule, stagger * place)))
                .await
        };
        let work = async {
            tokio::select! {
                () = end => {}
                _ = Box::pin(join3(market, checks, self.keep_briefing())) => {}
            }
            self.pusher.iter().for_each(Pusher::dismiss);
        };
        join(work, self.keep_delivering()).await;
        Ok(())
    }

    async fn keep_checking(&self, rule: &Rule, delay: Duration) {
        self.clock.sleep(delay).await;
        loop {
            report(self.raise(rule, self.find(rule).await).await);
            self.clock.sleep(self.config.poll()).await;
        }
    }
}

/// A full disk may be emptied, so the daemon goes on.
pub(crate) fn report<T>(outcome: Result<T, StoreError>) {
    if let Err(error) = outcome {
        warn!("{error}");
    }
}
