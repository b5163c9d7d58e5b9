//! Times bevy_motes beside its peers, in one run. `docs/performance.md` gives the method.

mod app;
mod balls;
mod cloth;
mod drawn;
mod fountain;
mod frame;
mod game;
mod limit;
mod measure;
#[path = "../../motes_studio/src/offscreen.rs"]
mod offscreen;
mod rapier;
mod rows;
mod upkeep;

use bevy_motes::{MotesPlugin, SimdLevel};
use clap::{Parser, ValueEnum};
use serde_json::json;

use crate::{measure::compare, rows::Row};

/// Times bevy_motes beside its peers.
#[derive(Parser)]
struct Options {
    /// The rows to run [default: all]
    rows: Vec<Row>,
    /// Print one object that maps each row to `ours_ms` and `theirs_ms`
    #[arg(long)]
    json: bool,
    /// Multiply each row's size. A real GPU needs 10 or 100
    #[arg(long, value_name = "N", default_value_t = 1.0)]
    scale: f32,
    /// How many frames of each side to time [default: 100 to 6,000, by the row]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(25..))]
    frames: Option<u32>,
    /// Leave out the other side, as for a profile
    #[arg(long, conflicts_with = "json")]
    alone: bool,
    /// The most threads that Motes uses [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// The widest vectors that Motes uses [default: the processor's]
    #[arg(long)]
    simd: Option<Simd>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Simd {
    Baseline,
    Sse4,
    Avx2,
}

impl Options {
    fn scaled(&self, count: u32) -> u32 {
        (count as f32 * self.scale) as u32
    }

    fn plugin(&self) -> MotesPlugin {
        let mut plugin = MotesPlugin::default();
        plugin.settings.max_threads = self.threads.unwrap_or(usize::MAX);
        plugin.settings.simd = self.simd.map_or(SimdLevel::Widest, |simd| match simd {
            Simd::Baseline => SimdLevel::Baseline,
            Simd::Sse4 => SimdLevel::Sse4,
            Simd::Avx2 => SimdLevel::Avx2,
        });
        plugin
    }
}

fn main() {
    let options = Options::parse();
    let rows = if options.rows.is_empty() { Row::value_variants() } else { &options.rows };
    let mut report = json!({});
    for row in rows {
        let theirs = (!options.alone).then(|| row.theirs(&options));
        let timings = compare(
            [row.ours(&options)].into_iter().chain(theirs),
            options.frames.map_or(row.frames(), |frames| frames as usize),
        );
        let lines = match &timings[..] {
            [ours, theirs] => {
                report[row.name()] = json!({ "ours_ms": ours.median, "theirs_ms": theirs.median });
                let speed = theirs.median / ours.median;
                format!("{speed:.2}× the speed, {:.2}× the time\n  {ours}\n  {theirs}", 1.0 / speed)
            }
            alone => alone[0].to_string(),
        };
        let lines = format!("{}: {lines}", row.name());
        if options.json { eprintln!("{lines}") } else { println!("{lines}") }
    }
    if options.json {
        println!("{report}");
    }
}
