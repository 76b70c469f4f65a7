//! The clawsentry commands.
