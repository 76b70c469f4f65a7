//! The guard's verdicts from every computer.
