//! Searching the guard's verdicts.
