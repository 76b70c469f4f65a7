//! Market alerts that are never lost.
