//! Times bevy_motes beside its peers, in one run. `docs/performance.md` gives the method.

mod app;
mod balls;
mod characters;
mod cloth;
mod debris;
mod drape;
mod drawn;
mod fountain;
mod frame;
mod game;
mod level;
mod limit;
mod measure;
#[path = "../../motes_studio/src/offscreen.rs"]
mod offscreen;
mod options;
mod rows;
mod stepped;
mod upkeep;

use clap::{Parser, ValueEnum};
use serde_json::json;

use crate::{measure::compare, options::Options, rows::Row};

/// Times bevy_motes beside its peers. `scripts/bench growth` measures how its costs grow.
#[derive(Parser)]
struct Command {
    /// The rows to run [default: all]
    rows: Vec<Row>,
    #[command(flatten)]
    options: Options,
}

fn main() {
    let Command { rows, options } = Command::parse();
    let rows = if rows.is_empty() { Row::value_variants() } else { &rows };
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
