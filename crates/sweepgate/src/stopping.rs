//! The flags that make a sweep play until decided.

use std::time::{Duration, Instant};

use sweepgate_spec::{Plan, Stopping};

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct StoppingArgs {
    /// Play each cell only while a gate needs it, past the blocks' seeds if need be
    #[arg(long)]
    until_decided: bool,
    /// Play until decided, but at most this many seeds of a cell [default: 2000, or the blocks' if more]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_seeds: Option<u64>,
}

impl StoppingArgs {
    pub const FLAGS: [&str; 2] = ["until_decided", "max_seeds"];

    /// `None` leaves it to the spec.
    pub fn stopping(&self, plan: &Plan, is_timed: bool) -> Option<Stopping> {
        (self.until_decided || self.max_seeds.is_some() || is_timed)
            .then(|| plan.until_decided_with(self.max_seeds.or(plan.max_seeds), is_timed))
    }
}

/// The time that a command may spend on playing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    start: Instant,
    length: Duration,
}

impl Budget {
    /// Starts the clock. A bare number is seconds, as in a spec's `timeout`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let unit = if text.trim().parse::<f64>().is_ok() { "s" } else { "" };
        match humantime::parse_duration(&format!("{}{unit}", text.trim().to_lowercase())) {
            Ok(length) if !length.is_zero() => Ok(Self { start: Instant::now(), length }),
            _ => Err("write a time such as 90s, 10m or 2h".to_owned()),
        }
    }

    /// When one part in `parts` of it is spent. `None` if that is beyond what the clock can tell.
    pub fn deadline(self, parts: u32) -> Option<Instant> {
        self.start.checked_add(self.length / parts)
    }
}
