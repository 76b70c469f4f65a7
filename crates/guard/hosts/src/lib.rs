//! The payloads, replies and config files of each coding CLI.
