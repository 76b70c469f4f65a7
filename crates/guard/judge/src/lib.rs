//! Turns tool calls into effects, and effects into a verdict.
