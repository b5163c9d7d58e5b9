//! Times bevy_motes beside its peers, in one run. `docs/performance.md` gives the method.

mod app;
mod balls;
mod cloth;
mod fountain;
mod measure;
mod rapier;

use clap::{Parser, ValueEnum};
use serde_json::json;

use crate::measure::{Side, compare};

/// Times bevy_motes beside its peers.
#[derive(Parser)]
struct Options {
    /// The rows to run [default: all]
    rows: Vec<Row>,
    /// Print one object that maps each row to `ours_ms` and `theirs_ms`
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Row {
    /// 1,000,000 live particles, against bevy_enoki
    Fountain,
    /// The same, against bevy_firework
    FountainFirework,
    /// A 100×100 cloth, against rapier3d
    Cloth,
    /// A resting pile of 10,000 balls, against rapier3d
    Balls,
}

impl Row {
    fn sides(self) -> [Box<dyn Side>; 2] {
        match self {
            Self::Fountain => [fountain::motes(), fountain::enoki()],
            Self::FountainFirework => [fountain::motes(), fountain::firework()],
            Self::Cloth => [cloth::motes(), cloth::rapier()],
            Self::Balls => [balls::motes(), balls::rapier()],
        }
    }
}

fn main() {
    let options = Options::parse();
    let rows = if options.rows.is_empty() { Row::value_variants() } else { &options.rows };
    let mut report = json!({});
    for row in rows {
        let name = row.to_possible_value().map_or(String::new(), |value| value.get_name().into());
        let [ours, theirs] = compare(row.sides());
        report[&name] = json!({ "ours_ms": ours.median, "theirs_ms": theirs.median });
        let lines =
            format!("{name}: {:.1}× the speed\n  {ours}\n  {theirs}", theirs.median / ours.median);
        if options.json { eprintln!("{lines}") } else { println!("{lines}") }
    }
    if options.json {
        println!("{report}");
    }
}
