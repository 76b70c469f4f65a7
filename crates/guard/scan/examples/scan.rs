//! Scans each line of standard input, and prints those that raise a concern.
//!
//! `cargo run -p kingsentry-scan --example scan -- prompt|output|outside|redact < lines.txt`

use std::io;
use std::time::{Duration, Instant};

use kingsentry_scan::{Concern, redact, scan_output, scan_outside_text, scan_prompt};

fn summaries(concerns: Vec<Concern>) -> String {
    concerns.into_iter().map(|concern| concern.summary.to_string()).collect::<Vec<_>>().join("; ")
}

fn main() -> io::Result<()> {
    let scan: fn(&str) -> String = match std::env::args().nth(1).as_deref() {
        Some("prompt") => |line| summaries(scan_prompt(line)),
        Some("output") => |line| summaries(scan_output(line)),
        Some("outside") => |line| summaries(scan_outside_text(line)),
        Some("redact") => {
            |line| Some(redact(line)).filter(|text| text != line).unwrap_or_default().into_owned()
        }
        _ => return Err(io::Error::other("expected prompt, output, outside or redact")),
    };
    let (mut lines, mut bytes, mut spent) = (0, 0, Duration::ZERO);
    for line in io::stdin().lines() {
        let line = line?;
        let start = Instant::now();
        let result = scan(&line);
        spent += start.elapsed();
        (lines, bytes) = (lines + 1, bytes + line.len());
        if !result.is_empty() {
            println!("{lines}\t{result}");
        }
    }
    eprintln!("{lines} lines, {bytes} bytes, {spent:.1?}");
    Ok(())
}
