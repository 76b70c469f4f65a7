//! The audit record and session memory.
