//! Host commands, and the decisions that they wait for.
