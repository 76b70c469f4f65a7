//! Takes one event through the guard on a real machine.
