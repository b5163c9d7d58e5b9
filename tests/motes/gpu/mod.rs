//! The GPU back end. The other tests hold the CPU to closed forms, and these hold the GPU to the CPU.
//!
//! An app takes seconds to compile its kernels, so each test runs many cases in one.

mod attributes;
mod balls;
mod budget;
mod compiling;
mod failures;
mod limits;
mod memory;
mod packing;
mod parity;
mod pictures;
mod readback;
mod renderer;
mod scene;
mod shader_text;

use bevy::prelude::*;
use bevy_motes::{BackendStatus, EffectParts, prelude::*, read_particles};

use crate::{drawing::Studio, harness::*};

/// One effect with one seed, on the CPU and on the GPU.
type Twins = [Entity; 2];

impl Studio {
    fn play_on(&mut self, backend: Backend, text: &str) -> Entity {
        let effect = self.play_file(text);
        self.change(effect, (backend, Playback::default().with_seed(7)));
        effect
    }

    fn twins(&mut self, text: &str) -> Twins {
        [Backend::Cpu, Backend::Gpu].map(|backend| self.play_on(backend, text))
    }

    fn status(&self, effect: Entity) -> BackendStatus {
        *self.get(effect)
    }

    /// The particles of each of an effect's emitters.
    fn read(&mut self, effect: Entity) -> Vec<Particles> {
        let status = self.status(effect);
        assert_eq!(status.running(), status.wanted(), "{status:?}");
        let parts: Vec<Entity> = self.get::<EffectParts>(effect).iter().collect();
        let pools = parts.into_iter().filter_map(|part| read_particles(self.world_mut(), part));
        let pools = pools.collect();
        assert!(self.should_exit().is_none(), "the renderer asked the app to quit");
        pools
    }

    fn read_one(&mut self, effect: Entity) -> Particles {
        self.read(effect).remove(0)
    }
}

fn places(pool: &Particles) -> Vec<Vec3> {
    (0..pool.len()).map(|index| pool.columns().position_of(index)).collect()
}

fn velocities(pool: &Particles) -> Vec<Vec3> {
    (0..pool.len()).map(|index| pool.columns().velocity_of(index)).collect()
}

/// Fails with every case that did, and not only the first.
#[track_caller]
fn all_pass<C: std::fmt::Display>(results: impl IntoIterator<Item = (C, Result<(), String>)>) {
    let failed =
        |(case, result): (C, Result<(), String>)| Some(format!("{}\n    in {case}", result.err()?));
    let failures: Vec<String> = results.into_iter().filter_map(failed).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
