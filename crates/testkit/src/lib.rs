//! A scripted model, throw-away homes and the pinned coding CLIs, for tests.
