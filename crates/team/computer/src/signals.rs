//! Reads the market alerts of the trade daemon in this home, for the page.

use kingsentry_protocol::signals::{
    Alert, AlertFilter, AlertRemark, AlertSeverity, Lean, Signals, SourceHealth, WaitingPush,
};
use kingsentry_trade::{self as trade, Filter, PushStatus, Severity, StoreError, Viewer};

use crate::Home;

/// Blocks on files.
pub(crate) fn read(home: &Home, filter: AlertFilter) -> Result<Signals, StoreError> {
    let AlertFilter { rule, least, text, before } = filter;
    let least = least.map(|least| match least {
        AlertSeverity::Info => Severity::Info,
        AlertSeverity::Warning => Severity::Warning,
        AlertSeverity::Critical => Severity::Critical,
    });
    let viewer = Viewer::of(home.root());
    let page = viewer.alerts(&Filter { rule, least, text, before, limit: Some(AlertFilter::PAGE) })?;
    let overview = viewer.overview()?;
    Ok(Signals {
        is_running: overview.daemon.is_some(),
        alerts: page.alerts.into_iter().map(alert).collect(),
        has_more: page.has_more,
        sources: overview.sources.into_iter().map(source).collect(),
        push_count: overview.outbox.len(),
        pushes: overview.outbox.into_iter().take(Signals::MAX_PUSHES).map(push).collect(),
    })
}

fn alert(alert: trade::Alert) -> Alert {
    let remarks = [
        alert.confluence_promoted.then_some(AlertRemark::Promoted),
        alert.regime_capped.then_some(AlertRemark::Lowered),
        matches!(alert.push, PushStatus::OverCap).then_some(AlertRemark::OverCap),
    ];
    Alert {
        id: alert.id,
        at: alert.timestamp,
        rule: alert.rule_id,
        severity: match alert.severity {
            Severity::Info => AlertSeverity::Info,
            Severity::Warning => AlertSeverity::Warning,
            Severity::Critical => AlertSeverity::Critical,
        },
        title: alert.title,
        detail: alert.detail,
        asset: alert.asset,
        lean: match alert.direction {
            direction if direction > 0.0 => Some(Lean::Bullish),
            direction if direction < 0.0 => Some(Lean::Bearish),
            _ => None,
        },
        remarks: remarks.into_iter().flatten().collect(),
    }
}

fn source(source: trade::Source) -> SourceHealth {
    let trade::Source { id, checked_at, last_ok_at, problem, .. } = source;
    SourceHealth { id, checked_at, last_ok_at, problem }
}

fn push(pending: trade::Pending) -> WaitingPush {
    let trade::Pending { id, queued_at, title, refusal, .. } = pending;
    WaitingPush { id, queued_at, title, refusal }
}
