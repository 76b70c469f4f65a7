//! Both Kimis, through the crate's public interface.

#![cfg(test)]

mod config;
mod payloads;
mod round_trip;
mod tools;

use std::path::Path;

use kingsentry_hosts::{Event, Host, Places};

fn decode(host: Host, payload: impl AsRef<[u8]>) -> Event {
    let nowhere = Path::new("/nonexistent");
    host.decode(payload.as_ref(), Places { home: nowhere, state: nowhere })
}
