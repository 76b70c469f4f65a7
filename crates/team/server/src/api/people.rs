//! Who can log in.
