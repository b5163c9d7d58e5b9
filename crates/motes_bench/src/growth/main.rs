//! Measures how time and memory grow with the size of a job, and how soon too large a one is refused.
//!
//! It is a program of its own because it counts every allocation, which would slow the other rows.

mod cost;
#[path = "../../../motes_studio/src/offscreen.rs"]
#[expect(dead_code, reason = "nothing is drawn")]
mod offscreen;
mod refusals;
mod scenes;
mod series;

use std::process::ExitCode;

use clap::Parser;
use serde_json::json;

use crate::{cost::Cost, refusals::REFUSALS, series::SERIES};

/// Ten times the job may cost this many times as much.
const MAX_GROWTH: f64 = 15.0;
/// What a refusal may take.
const MAX_REFUSAL: Cost = Cost { milliseconds: 1000.0, bytes: 4 << 30 };

/// Measures each job at a size and at ten times that size. Fails if one costs over 15 times as much.
#[derive(Parser)]
struct Command {
    /// The rows to run [default: all]
    #[arg(value_parser = row_names())]
    rows: Vec<String>,
    /// Print one object that maps each row to its figures
    #[arg(long)]
    json: bool,
}

fn row_names() -> Vec<&'static str> {
    SERIES.iter().map(|it| it.name).chain(REFUSALS.iter().map(|it| it.name)).collect()
}

fn main() -> ExitCode {
    let Command { rows, json } = Command::parse();
    let is_wanted = |name: &str| rows.is_empty() || rows.iter().any(|row| row == name);
    let print = |name: &str, figures: String, holds: bool| {
        let line = format!("{name:<20}{figures}{}", if holds { "" } else { "  TOO MUCH" });
        if json {
            eprintln!("{line}")
        } else {
            println!("{line}")
        }
        holds
    };
    let (mut report, mut all_hold) = (json!({}), true);
    for series in SERIES.iter().filter(|it| is_wanted(it.name)) {
        let sizes = [series.size, 10 * series.size];
        let costs @ [small, large] = sizes.map(series.measure);
        let time = large.milliseconds / small.milliseconds;
        let memory = large.bytes as f64 / small.bytes as f64;
        report[series.name] = json!({
            "sizes": sizes,
            "ms": costs.map(|cost| cost.milliseconds),
            "bytes": costs.map(|cost| cost.bytes),
            "time_ratio": time,
            "memory_ratio": memory,
        });
        let figures = format!(
            "{time:>5.1}× the time, {memory:>4.1}× the memory  {:>7}: {small}  {:>7}: {large}",
            sizes[0], sizes[1]
        );
        all_hold &= print(series.name, figures, time <= MAX_GROWTH && memory <= MAX_GROWTH);
    }
    for refusal in REFUSALS.iter().filter(|it| is_wanted(it.name)) {
        let cost @ Cost { milliseconds, bytes } = (refusal.measure)();
        report[refusal.name] = json!({ "ms": milliseconds, "bytes": bytes });
        let holds = milliseconds <= MAX_REFUSAL.milliseconds && bytes <= MAX_REFUSAL.bytes;
        all_hold &= print(refusal.name, cost.to_string(), holds);
    }
    if json {
        println!("{report}");
    }
    if all_hold { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
