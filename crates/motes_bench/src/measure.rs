//! Times two sides in turn.

use std::{fmt, time::Instant};

/// The sides take turns, so that a change in the machine's speed falls on both.
const TURNS: usize = 10;
const FRAMES_A_TURN: usize = 30;

/// One library doing a job, already in its steady state.
pub trait Side {
    fn name(&self) -> &'static str;

    /// Does one frame of the job, and returns the milliseconds that count.
    fn frame(&mut self) -> f64;

    /// What shows that it did the job: live counts and the like.
    fn evidence(&mut self) -> String;
}

/// In milliseconds a frame.
pub struct Timing {
    name: &'static str,
    pub median: f64,
    /// The 10th and 90th percentiles.
    spread: (f64, f64),
    evidence: String,
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, median, spread: (low, high), evidence } = self;
        write!(f, "{name:<14}{median:>8.3} ms ({low:.3} to {high:.3})  {evidence}")
    }
}

pub fn milliseconds(action: impl FnOnce()) -> f64 {
    let start = Instant::now();
    action();
    start.elapsed().as_secs_f64() * 1e3
}

pub fn compare(sides: [Box<dyn Side>; 2]) -> [Timing; 2] {
    let mut sides = sides.map(|side| (side, Vec::new()));
    for _ in 0..TURNS {
        for (side, times) in &mut sides {
            times.extend((0..FRAMES_A_TURN).map(|_| side.frame()));
        }
    }
    sides.map(|(mut side, mut times)| {
        times.sort_by(f64::total_cmp);
        let percentile = |percent: usize| times[times.len() * percent / 100];
        Timing {
            name: side.name(),
            median: percentile(50),
            spread: (percentile(10), percentile(90)),
            evidence: side.evidence(),
        }
    })
}
