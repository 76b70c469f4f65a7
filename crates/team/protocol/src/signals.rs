//! What a computer tells of its market alerts.
