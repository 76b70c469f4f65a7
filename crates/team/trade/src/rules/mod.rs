//! The rules. Each looks at its source and says what it sees; the pipeline decides what is news.

mod panews;
mod program;
mod stocks;
mod treasury;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Display;

use futures_util::{StreamExt as _, stream};
use jiff::Timestamp;
pub(crate) use program::Reader;

use crate::clock::local;
use crate::config::Listing;
use crate::sources::{Fault, Quote};
use crate::{Alert, Rule, Severity, Watch};

/// Enough that one slow symbol holds up no other, and few enough for Yahoo.
pub(crate) const SYMBOLS_AT_ONCE: usize = 4;

#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Treasury,
    Stocks,
    Panews,
    Program(Reader),
}

/// What a rule sees.
#[derive(Debug, Clone, Default)]
pub(crate) struct Signal {
    /// The same each time that the rule sees the same thing.
    pub(crate) key: String,
    pub(crate) recurrence: Recurrence,
    /// The time of the quote that shows it.
    pub(crate) quoted_at: Option<Timestamp>,
    /// Signals with the same topic give one warning in a cooldown.
    pub(crate) topic: Option<String>,
    /// The rule says that it is about crypto, whatever its asset is.
    pub(crate) is_crypto: bool,
    /// The regime does not lower it.
    pub(crate) is_regime_gated: bool,
    /// With what the rule knows. The pipeline fills in the rest.
    pub(crate) alert: Alert,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Recurrence {
    /// Such as a fall in price: raised again after the cooldown, if it lasts.
    #[default]
    Condition,
    /// Such as an article: raised once.
    Item,
}

/// A check writes here as it goes, so what it has found outlives its timeout.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub(crate) signals: RefCell<Vec<Signal>>,
    /// Keys that the rule wants remembered, with no alert.
    pub(crate) memos: RefCell<Vec<String>>,
    /// Whether any of the source could be read.
    pub(crate) has_read: Cell<bool>,
    /// Each cause, with the parts that it has struck.
    problems: RefCell<BTreeMap<String, Vec<String>>>,
}

impl Findings {
    fn raise(&self, signal: Option<Signal>) {
        self.signals.borrow_mut().extend(signal);
    }

    /// `part` is empty for the whole rule.
    pub(crate) fn fail(&self, part: &str, cause: impl Display) {
        self.problems.borrow_mut().entry(cause.to_string()).or_default().push(part.to_owned());
    }

    pub(crate) fn problem(&self) -> Option<String> {
        let mut problems = self.problems.take();
        let told = problems.iter_mut().map(|(cause, parts)| {
            parts.sort();
            let parts = parts.join(", ");
            if parts.is_empty() { cause.clone() } else { format!("{parts}: {cause}") }
        });
        Some(told.collect::<Vec<_>>().join("; ")).filter(|problem| !problem.is_empty())
    }
}

impl Watch {
    pub(crate) async fn look(&self, rule: &Rule, findings: &Findings) {
        match &rule.kind {
            Kind::Treasury => self.look_at_treasury(findings).await,
            Kind::Stocks => self.look_at_stocks(findings).await,
            Kind::Panews => self.look_at_news(rule, findings).await,
            Kind::Program(reader) => reader.run(self.mode.is_dry, findings).await,
        }
    }

    /// Hands `judge` the quote of each listing.
    async fn each_quote(
        &self,
        listings: &[Listing],
        findings: &Findings,
        judge: impl AsyncFn(&Listing, &Quote) -> Result<(), Fault>,
    ) {
        let look = async |listing: &Listing| {
            let quote = self.yahoo.quote(&listing.symbol).await?;
            findings.has_read.set(true);
            judge(listing, &quote).await
        };
        let note = async |listing: &Listing| {
            if let Err(fault) = look(listing).await {
                findings.fail(&listing.symbol, fault);
            }
        };
        stream::iter(listings).for_each_concurrent(SYMBOLS_AT_ONCE, note).await;
    }

    /// `alert`, as a signal that `quote` shows. `aspect` tells it from others about the listing.
    fn quoted(&self, listing: &Listing, quote: &Quote, aspect: &str, alert: Alert) -> Signal {
        let time =
            quote.at.map(|at| format!(" Quoted {}.", local(at, &self.clock.zone()))).unwrap_or_default();
        Signal {
            key: format!("{} {aspect}", listing.symbol),
            quoted_at: quote.at,
            alert: Alert {
                asset: listing.symbol.clone(),
                detail: format!("{}{time}", alert.detail),
                ..alert
            },
            ..Signal::default()
        }
    }
}

/// The highest severity whose threshold `size` has reached.
fn severity_of(size: f64, thresholds: [(f64, Severity); 2]) -> Option<Severity> {
    thresholds.into_iter().filter(|(threshold, _)| size >= *threshold).map(|(_, severity)| severity).max()
}

fn prices_of(quote: &Quote) -> String {
    let price = format!("{:.2} {}", quote.price, quote.currency);
    format!("{}, from a close of {:.2}.", price.trim_end(), quote.previous)
}
