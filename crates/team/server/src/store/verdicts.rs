//! The index of the guard's verdicts.
