//! A whole server in one file.
