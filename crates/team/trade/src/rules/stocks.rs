//! Large moves in the watchlist.

use super::{Findings, Signal, prices_of, severity_of};
use crate::config::Listing;
use crate::sources::Quote;
use crate::{Alert, Severity, Watch};

const NOTABLE_PERCENT: f64 = 5.0;
const LARGE_PERCENT: f64 = 8.0;
/// Gold and the two Chinese indices move less than a share does.
const CALM: [&str; 5] = ["GLD", "SH000001", "000001.SS", "SZ399001", "399001.SZ"];
const CALM_NOTABLE_PERCENT: f64 = 3.0;

impl Watch {
    pub(super) async fn look_at_stocks(&self, findings: &Findings) {
        let judge = async |listing: &Listing, quote: &Quote| {
            let is_calm = CALM.contains(&listing.symbol.as_str());
            let notable = if is_calm { CALM_NOTABLE_PERCENT } else { NOTABLE_PERCENT };
            let thresholds = [(notable, Severity::Info), (LARGE_PERCENT, Severity::Critical)];
            findings.raise(self.stock_move(listing, quote, "", thresholds));
            if quote.may_trade_late
                && let Some(late) = self.yahoo.extended(&listing.symbol, quote).await?
            {
                let thresholds = [(NOTABLE_PERCENT, Severity::Info), (LARGE_PERCENT, Severity::Warning)];
                findings.raise(self.stock_move(listing, &late, " in extended hours", thresholds));
            }
            Ok(())
        };
        self.each_quote(&self.config.stocks.watchlist.0, findings, judge).await;
    }

    fn stock_move(
        &self,
        listing: &Listing,
        quote: &Quote,
        session: &str,
        thresholds: [(f64, Severity); 2],
    ) -> Option<Signal> {
        let percent = quote.percent();
        let alert = Alert {
            severity: severity_of(percent.abs(), thresholds)?,
            title: format!("{listing} {percent:+.2}%{session}"),
            detail: prices_of(quote),
            direction: percent.signum(),
            strength: percent.abs() / 10.0,
            ..Alert::default()
        };
        let way = if percent > 0.0 { "up" } else { "down" };
        Some(self.quoted(listing, quote, &format!("{way}{session}"), alert))
    }
}
