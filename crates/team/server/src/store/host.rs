//! Decisions that host commands wait for.
