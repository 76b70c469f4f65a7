//! Decisions that only a person can make.
