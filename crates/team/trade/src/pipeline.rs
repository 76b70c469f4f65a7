//! From a signal to an alert: cooldown, regime cap, confluence, log, severity gate, daily cap, outbox.
//!
//! It changes only the ledger, so all of it is one write.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Zoned;
use kingsentry_notify::Push;

use crate::clock::{Wait, distance};
use crate::ledger::{LastRaised, Ledger, RecentAlert, RuleState};
use crate::rules::{Recurrence, Signal};
use crate::text::{one_line, plain};
use crate::{Alert, Coin, Config, PushStatus, Regime, Rule, Severity};

/// How long an item is remembered after its source last listed it.
const ITEM_MEMORY: Duration = Duration::from_hours(24);
/// For one rule. The news needs a few hundred.
const MAX_MARKS: usize = 10_000;
const MAX_TITLE_CHARACTERS: usize = 300;
const MAX_DETAIL_CHARACTERS: usize = 20_000;
const MAX_NAME_CHARACTERS: usize = 128;

/// One check of one rule.
pub(crate) struct Pipeline<'a> {
    pub(crate) config: &'a Config,
    pub(crate) rule: &'a Rule,
    pub(crate) now: Zoned,
    pub(crate) regime: Regime,
    pub(crate) prices: BTreeMap<String, f64>,
    pub(crate) pushes: bool,
    /// How long a push waits for an engine's comment.
    pub(crate) hold: Option<Duration>,
}

impl Pipeline<'_> {
    /// `None` if it has been raised before.
    pub(crate) fn admit(&self, ledger: &mut Ledger, signal: Signal) -> Option<Alert> {
        let fresh = self.mark(signal.alert.severity);
        let marks = &mut self.account(ledger).marks;
        let earlier = marks.get_mut(&signal.key).filter(|mark| self.holds(mark, &signal));
        let is_logged = earlier.is_some();
        if let Some(mark) = earlier {
            mark.quoted_at = mark.quoted_at.max(signal.quoted_at);
            if signal.recurrence == Recurrence::Item {
                mark.at = fresh.at;
            }
            if mark.counts_for(self.pushes) {
                return None;
            }
        }
        marks.insert(signal.key, LastRaised { quoted_at: signal.quoted_at, ..fresh });

        let mut alert = self.complete(&signal.alert, ledger.next_id(fresh.at));
        if !signal.is_regime_gated && self.is_about_crypto(&alert, signal.is_crypto) {
            self.cap_by_regime(&mut alert);
        }
        self.promote_by_confluence(ledger, &mut alert);
        if let Some(topic) = signal.topic {
            self.warn_once(self.account(ledger), &topic, &mut alert);
        }
        alert.push = self.gate(self.account(ledger), alert.severity);
        if alert.push == PushStatus::Queued {
            ledger.outbox.queue(self.push_of(&alert));
        }
        if !is_logged {
            ledger.unlogged.push(alert.clone());
        }
        (!is_logged || alert.push == PushStatus::Queued).then_some(alert)
    }

    /// Keeps `memos`, and forgets what can no longer hold a signal back.
    pub(crate) fn remember(&self, ledger: &mut Ledger, memos: Vec<String>) {
        let (marks, fresh) = (&mut self.account(ledger).marks, self.mark(Severity::Info));
        for memo in memos {
            let by_pushing_run = self.pushes || marks.get(&memo).is_some_and(|mark| mark.by_pushing_run);
            marks.insert(memo, LastRaised { by_pushing_run, ..fresh });
        }
        // A quote can stay the same for weeks, and a watchlist has few of them.
        let memory = self.rule.cooldown.max(ITEM_MEMORY);
        marks.retain(|_, mark| mark.quoted_at.is_some() || distance(mark.at, fresh.at) < memory);
        let mut ages: Vec<_> = marks.values().map(|mark| distance(mark.at, fresh.at)).collect();
        if ages.len() > MAX_MARKS {
            let too_old = *ages.select_nth_unstable(MAX_MARKS).1;
            marks.retain(|_, mark| distance(mark.at, fresh.at) < too_old || mark.at == fresh.at);
        }
    }

    /// A graver signal is news at any time, and a quote that has been seen is never news.
    fn holds(&self, mark: &LastRaised, signal: &Signal) -> bool {
        let is_stale = signal.quoted_at.is_some() && signal.quoted_at <= mark.quoted_at;
        signal.alert.severity <= mark.severity
            && (signal.recurrence == Recurrence::Item || is_stale || self.is_cooling(mark))
    }

    fn is_cooling(&self, mark: &LastRaised) -> bool {
        distance(mark.at, self.now.timestamp()) < self.rule.cooldown
    }

    fn complete(&self, alert: &Alert, id: u64) -> Alert {
        let line = |text: &str, max| one_line(&self.config.without_token(text), max);
        Alert {
            id,
            timestamp: self.now.timestamp(),
            rule_id: self.rule.id.clone(),
            rule_key: self.rule.alias().unwrap_or(&self.rule.id).to_owned(),
            rule: self.rule.label.clone(),
            title: line(&alert.title, MAX_TITLE_CHARACTERS),
            detail: plain(&self.config.without_token(&alert.detail), MAX_DETAIL_CHARACTERS),
            asset: asset_name(&self.config.without_token(&alert.asset)),
            direction: alert.direction.clamp(-1.0, 1.0),
            strength: alert.strength.clamp(0.0, 1.0),
            coin: Coin {
                token_contract: line(&alert.coin.token_contract, MAX_NAME_CHARACTERS),
                token_chain: line(&alert.coin.token_chain, MAX_NAME_CHARACTERS),
                ..alert.coin
            },
            prices: self.prices.clone(),
            regime: self.regime,
            ..*alert
        }
    }

    /// Crypto news also reports on shares, so an asset that is watched as one is never crypto.
    fn is_about_crypto(&self, alert: &Alert, says_so: bool) -> bool {
        let Config { stocks, treasury, instruments, .. } = self.config;
        let watchlists = [&stocks.watchlist, &treasury.price_watchlist, &treasury.yield_watchlist];
        let is_listed =
            watchlists.iter().flat_map(|list| &list.0).any(|listing| listing.symbol == alert.asset);
        let is_coin = instruments.iter().any(|pair| pair.0.split('-').next() == Some(&alert.asset));
        !is_listed && (says_so || is_coin || alert.coin != Coin::default())
    }

    /// Bitcoin's rise is a reason to doubt a warning, but never to hold back a critical alert.
    fn cap_by_regime(&self, alert: &mut Alert) {
        let applies = self.config.alerts.regime_cap && self.regime == Regime::RiskOn;
        if applies && alert.direction < 0.0 && alert.severity == Severity::Warning {
            (alert.severity, alert.regime_capped) = (Severity::Info, true);
        }
    }

    fn promote_by_confluence(&self, ledger: &mut Ledger, alert: &mut Alert) {
        let Some(window) = self.config.confluence_window().filter(|_| !alert.asset.is_empty()) else {
            return;
        };
        ledger.flags.retain(|flag| distance(flag.at, alert.timestamp) <= window);
        let others =
            ledger.flags.iter().filter(|flag| flag.asset == alert.asset && flag.rule != alert.rule_id);
        let all_agree =
            others.map(|flag| flag.direction * alert.direction > 0.0).reduce(|all, one| all && one);
        if alert.severity == Severity::Info && all_agree == Some(true) {
            (alert.severity, alert.confluence_promoted) = (Severity::Warning, true);
        }
        let (rule, asset) = (alert.rule_id.clone(), alert.asset.clone());
        ledger.flags.push(RecentAlert { at: alert.timestamp, rule, asset, direction: alert.direction });
    }

    /// Later warnings on a topic are still logged, as info.
    fn warn_once(&self, account: &mut RuleState, topic: &str, alert: &mut Alert) {
        if alert.severity != Severity::Warning {
            return;
        }
        let key = format!("topic {topic}");
        if account.marks.get(&key).is_some_and(|mark| mark.counts_for(self.pushes) && self.is_cooling(mark)) {
            (alert.severity, alert.confluence_promoted) = (Severity::Info, false);
        } else {
            account.marks.insert(key, self.mark(alert.severity));
        }
    }

    fn gate(&self, account: &mut RuleState, severity: Severity) -> PushStatus {
        let today = self.now.date();
        let used = account.tally.filter(|(day, _)| *day == today).map_or(0, |(_, used)| used);
        match severity {
            _ if !self.pushes => PushStatus::Off,
            Severity::Info => PushStatus::BelowGate,
            Severity::Warning if used >= self.rule.daily_cap => PushStatus::OverCap,
            Severity::Warning => {
                account.tally = Some((today, used + 1));
                PushStatus::Queued
            }
            Severity::Critical => PushStatus::Queued,
        }
    }

    fn push_of(&self, alert: &Alert) -> Push {
        Push {
            id: alert.id,
            queued_at: alert.timestamp,
            title: alert.title.clone(),
            text: alert.text(self.now.time_zone()),
            held: self.hold.map(|span| Wait { since: alert.timestamp, span }),
            ..Push::default()
        }
    }

    fn mark(&self, severity: Severity) -> LastRaised {
        LastRaised { at: self.now.timestamp(), severity, quoted_at: None, by_pushing_run: self.pushes }
    }

    fn account<'a>(&self, ledger: &'a mut Ledger) -> &'a mut RuleState {
        ledger.accounts.entry(self.rule.id.clone()).or_default()
    }
}

impl LastRaised {
    pub(crate) fn counts_for(&self, pushing_run: bool) -> bool {
        self.by_pushing_run || !pushing_run
    }
}

/// One spelling, so that `$btc` from one rule meets `BTC` from another.
pub(crate) fn asset_name(text: &str) -> String {
    one_line(text.trim().trim_start_matches('$'), MAX_NAME_CHARACTERS).to_uppercase()
}
