//! Stress in US Treasuries: falling prices and rising yields. All of it counts as bearish.

use futures_util::future::join;

use super::{Findings, Signal, prices_of, severity_of};
use crate::config::Listing;
use crate::sources::{Quote, basis_points};
use crate::{Alert, Severity, Watch};

impl Watch {
    pub(super) async fn look_at_treasury(&self, findings: &Findings) {
        let settings = &self.config.treasury;
        let judge_price = async |listing: &Listing, quote: &Quote| {
            findings.raise(self.price_drop(listing, quote));
            Ok(())
        };
        let judge_yield = async |listing: &Listing, quote: &Quote| {
            findings.raise(self.yield_rise(listing, quote));
            let high = self.yahoo.high(&listing.symbol, settings.yield_high_lookback_years.0, quote).await?;
            findings.raise(self.yield_high(listing, quote, high));
            Ok(())
        };
        let prices = self.each_quote(&settings.price_watchlist.0, findings, judge_price);
        join(prices, self.each_quote(&settings.yield_watchlist.0, findings, judge_yield)).await;
    }

    fn price_drop(&self, listing: &Listing, quote: &Quote) -> Option<Signal> {
        let (settings, percent) = (&self.config.treasury, quote.percent());
        let alert = stress(-percent, settings.price_drop_warning_pct.0, settings.price_drop_critical_pct.0)?;
        let alert = Alert { title: format!("{listing} {percent:+.2}%"), detail: prices_of(quote), ..alert };
        Some(self.quoted(listing, quote, "price", alert))
    }

    fn yield_rise(&self, listing: &Listing, quote: &Quote) -> Option<Signal> {
        let (settings, rise) = (&self.config.treasury, basis_points(quote.previous, quote.price));
        let alert = Alert {
            title: format!("{listing} {rise:+.1} bp"),
            detail: format!("{:.3}%, from a close of {:.3}%.", quote.price, quote.previous),
            ..stress(rise, settings.yield_rise_warning_bps.0, settings.yield_rise_critical_bps.0)?
        };
        Some(self.quoted(listing, quote, "yield", alert))
    }

    fn yield_high(&self, listing: &Listing, quote: &Quote, high: f64) -> Option<Signal> {
        let (settings, above) = (&self.config.treasury, basis_points(high, quote.price));
        let (severity, place, strength) = if above > 0.0 {
            (Severity::Critical, "at a new", 1.0)
        } else if -above <= settings.yield_near_high_bps.0 {
            (Severity::Warning, "near its", 0.5)
        } else {
            return None;
        };
        let alert = Alert {
            severity,
            title: format!("{listing} is {place} {}-year high", settings.yield_high_lookback_years.0),
            detail: format!("{:.3}%; the highest earlier close is {high:.3}%.", quote.price),
            direction: -1.0,
            strength,
            ..Alert::default()
        };
        Some(self.quoted(listing, quote, "high", alert))
    }
}

fn stress(size: f64, warning: f64, critical: f64) -> Option<Alert> {
    let severity = severity_of(size, [(warning, Severity::Warning), (critical, Severity::Critical)])?;
    Some(Alert { severity, direction: -1.0, strength: size / critical, ..Alert::default() })
}
