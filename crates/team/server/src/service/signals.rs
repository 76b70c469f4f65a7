//! Asks a computer for its market alerts.
