//! A computer's market alerts.
