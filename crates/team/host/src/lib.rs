//! Who may run which host command, and the record of those that ran.
