//! Times two sides in turn.

use std::{fmt, time::Instant};

/// The sides take turns, so that a change in the machine's speed falls on both.
const FRAMES_A_TURN: usize = 25;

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
    /// The 10th and 90th percentiles, and the worst.
    spread: [f64; 3],
    evidence: String,
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, median, spread: [low, high, worst], evidence } = self;
        write!(
            f,
            "{name:<14}{median:>8.3} ms ({low:.3} to {high:.3}, worst {worst:.3})  {evidence}"
        )
    }
}

pub fn milliseconds(action: impl FnOnce()) -> f64 {
    let start = Instant::now();
    action();
    start.elapsed().as_secs_f64() * 1e3
}

pub fn compare(sides: impl Iterator<Item = Box<dyn Side>>, frames: usize) -> Vec<Timing> {
    let mut sides: Vec<_> = sides.map(|side| (side, Vec::new())).collect();
    for _ in 0..frames / FRAMES_A_TURN {
        for (side, times) in &mut sides {
            times.extend((0..FRAMES_A_TURN).map(|_| side.frame()));
        }
    }
    let summarize = |(mut side, mut times): (Box<dyn Side>, Vec<f64>)| {
        times.sort_by(f64::total_cmp);
        let [low, median, high, worst] =
            [10, 50, 90, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
        Timing { name: side.name(), median, spread: [low, high, worst], evidence: side.evidence() }
    };
    sides.into_iter().map(summarize).collect()
}
