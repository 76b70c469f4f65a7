//! The `clawsentry` commands.

// The set-up commands join here once src/setup/mod.rs exists: `pub mod setup;`
