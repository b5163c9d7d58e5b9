//! The options that apply to every row.

use bevy_motes::{MotesPlugin, SimdLevel};
use clap::{Args, ValueEnum};

#[derive(Args)]
pub struct Options {
    /// Print one object that maps each row to `ours_ms` and `theirs_ms`
    #[arg(long)]
    pub json: bool,
    /// Multiply each row's size. A real GPU needs 10 or 100
    #[arg(long, value_name = "N", default_value_t = 1.0)]
    pub scale: f32,
    /// How many frames of each side to time [default: 100 to 6,000, by the row]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(25..))]
    pub frames: Option<u32>,
    /// Leave out the other side, as for a profile
    #[arg(long, conflicts_with = "json")]
    pub alone: bool,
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
    pub fn scaled(&self, count: u32) -> u32 {
        (count as f32 * self.scale) as u32
    }

    pub fn plugin(&self) -> MotesPlugin {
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
