//! Finds secrets and hostile instructions in text.
