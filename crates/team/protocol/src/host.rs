//! Host commands that need the server.
