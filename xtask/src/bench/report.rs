//! The figures, and the targets that they are held to.

use std::time::Duration;

use anyhow::{Result, ensure};

const MEDIAN_OVER_CAT: f64 = 1.4;
const P99_OVER_CAT: f64 = 10.0;
const MEGABYTES: f64 = 15.0;

/// Calls of one hook.
#[derive(Default)]
pub(super) struct Samples {
    pub(super) times: Vec<Duration>,
    pub(super) peak_memory: u32,
}

impl Samples {
    pub(super) fn note_memory(&mut self, bytes: u32) {
        self.peak_memory = self.peak_memory.max(bytes);
    }

    /// In milliseconds, by nearest rank.
    pub(super) fn percentile(&self, percent: usize) -> f64 {
        let mut times = self.times.clone();
        times.sort_unstable();
        let rank = (times.len() * percent).div_ceil(100);
        times.get(rank.saturating_sub(1)).map_or(f64::NAN, |time| time.as_secs_f64() * 1e3)
    }

    fn megabytes(&self) -> f64 {
        f64::from(self.peak_memory) / 1e6
    }
}

/// Starts a table, with the row that the others are compared with.
pub(super) fn print_table(title: &str, cat: &Samples) {
    println!("\n{title}");
    println!(
        "{:26}{:>7}{:>12}{:>12}{:>12}{:>12}{:>12}",
        "", "calls", "median", "p99", "median/cat", "p99/cat", "memory"
    );
    print_row("cat", cat, cat);
}

pub(super) fn print_row(name: &str, hook: &Samples, cat: &Samples) {
    let (median, p99, unit) = (hook.percentile(50), hook.percentile(99), cat.percentile(50));
    let (calls, megabytes) = (hook.times.len(), hook.megabytes());
    println!(
        "{name:26}{calls:7}{median:9.2} ms{p99:9.2} ms{:11.2}x{:11.2}x{megabytes:9.1} MB",
        median / unit,
        p99 / unit
    );
}

/// Prints Markdown, with `N` figures in each row.
pub(super) struct Table<const N: usize>;

impl<const N: usize> Table<N> {
    pub(super) fn start(subject: &str, columns: [&str; N]) -> Self {
        println!("\n| {subject} | {} |\n|---|{}", columns.join(" | "), "---|".repeat(N));
        Self
    }

    #[expect(clippy::unused_self, reason = "it holds each row to the number of columns")]
    pub(super) fn row(&self, name: &str, cells: &[String; N]) {
        println!("| {name} | {} |", cells.join(" | "));
    }
}

#[derive(Default)]
pub(super) struct Report {
    misses: Vec<String>,
}

impl Report {
    /// Prints a row, and holds it to the targets.
    pub(super) fn check_row(&mut self, name: &str, hook: &Samples, cat: &Samples) {
        print_row(name, hook, cat);
        let over_cat = |percent| hook.percentile(percent) / cat.percentile(50);
        self.require(
            over_cat(50) <= MEDIAN_OVER_CAT,
            format!("{name}: median at most {MEDIAN_OVER_CAT}x cat"),
        );
        self.require(over_cat(99) <= P99_OVER_CAT, format!("{name}: p99 at most {P99_OVER_CAT}x cat"));
        self.require(hook.megabytes() < MEGABYTES, format!("{name}: under {MEGABYTES} MB"));
    }

    pub(super) fn require(&mut self, met: bool, target: String) {
        if !met {
            self.misses.push(target);
        }
    }

    pub(super) fn conclude(self) -> Result<()> {
        ensure!(self.misses.is_empty(), "targets missed:\n  {}", self.misses.join("\n  "));
        println!("\nAll targets are met.");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 100 calls, the two slowest of which take `tail` milliseconds.
    fn samples(usual: u64, tail: u64, peak_memory: u32) -> Samples {
        let times = [tail; 2].into_iter().chain([usual; 98]).map(Duration::from_millis).collect();
        Samples { times, peak_memory }
    }

    fn misses(hook: &Samples) -> Vec<String> {
        let mut report = Report::default();
        report.check_row("hook", hook, &samples(10, 500, 0));
        report.misses
    }

    #[test]
    fn each_target_is_held_against_the_median_of_cat() {
        assert!(misses(&samples(13, 99, 14_900_000)).is_empty());
        assert_eq!(misses(&samples(15, 99, 0)), ["hook: median at most 1.4x cat"]);
        assert_eq!(misses(&samples(13, 101, 0)), ["hook: p99 at most 10x cat"]);
        assert_eq!(misses(&samples(13, 99, 15_000_000)), ["hook: under 15 MB"]);
    }

    #[test]
    fn no_calls_meet_no_time_target() {
        assert_eq!(misses(&Samples::default()).len(), 2);
    }
}
