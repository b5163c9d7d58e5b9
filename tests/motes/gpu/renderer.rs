//! The back end within Bevy's renderer, as a game runs it.

use std::time::{Duration, Instant};

use bevy::render::{
    RenderPlugin,
    pipelined_rendering::{PipelinedRenderingPlugin, RenderAppChannels},
};
use bevy_motes::GpuStats;

use super::*;
use crate::{drawing::ONE, offscreen};

/// Runs frames until something holds.
#[track_caller]
pub(super) fn until(studio: &mut Studio, holds: impl Fn(&mut Studio) -> bool) {
    let began = Instant::now();
    while !holds(studio) {
        assert!(began.elapsed().as_secs() < 300, "it never happened");
        studio.frame();
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Checks a stream of 600 particles a second that live for half a second and move at 2 along x.
#[track_caller]
pub(super) fn is_a_full_stream(pool: &Particles) {
    within(pool.len(), 299..=301);
    for (index, place) in places(pool).into_iter().enumerate() {
        near3(place, [2.0 * pool.columns().age[index], 0.0, 0.0], 1e-3);
    }
}

pub(super) const STREAM: &str = "rate: 600, lifetime: 0.5, velocity: (x: 2), size: 0";

#[test]
fn an_effect_plays_with_pipelined_rendering_and_background_compilation() {
    let plugins = offscreen::plugins().set(RenderPlugin::default());
    let mut studio = Studio::with(plugins.enable::<PipelinedRenderingPlugin>());
    assert!(studio.world().contains_resource::<RenderAppChannels>());

    // There is no camera yet, and time passes while the kernels compile.
    let burst = studio.play_on(Backend::Gpu, &one_emitter("bursts: [50], lifetime: 0.5, size: 0"));
    until(&mut studio, |studio| studio.get::<Playback>(burst).has_started());
    studio.run(0.25);
    assert_eq!((studio.status(burst).running(), studio.pool(burst).live()), (Backend::Gpu, 50));
    studio.run(0.5);
    assert!(studio.get::<Playback>(burst).is_finished());

    // Reading and seeking both run steps from the main thread, while the renderer has earlier ones.
    let stream = studio.play_on(Backend::Gpu, &one_emitter(STREAM));
    studio.start();
    studio.run(0.6);
    for round in 1..=8 {
        studio.edit::<Playback>(stream).seek(f64::from(round));
        studio.run(0.05);
        let time = studio.get::<Playback>(stream).time();
        let pool = studio.read_one(stream);
        is_a_full_stream(&pool);
        near(pool.tally().born as f32, 600.0 * time as f32, 1.0);
    }

    let view = studio.view_2d();
    let square = format!("{ONE}, size: 2, look: Billboard(Square)");
    studio.play_on(Backend::Gpu, &one_emitter(&square));
    until(&mut studio, |studio| studio.snap(&view).lit_area() > 0.0);
    near(studio.snap(&view).lit_area(), 4.0, 0.01);
}

#[test]
fn a_long_seek_takes_memory_for_the_living_and_not_for_every_birth() {
    let mut studio = Studio::new();
    let effect =
        studio.play_on(Backend::Gpu, &one_emitter(&format!("{STREAM}, capacity: 1000000")));
    studio.start();
    studio.run(0.6);
    let steady = studio.world().resource::<GpuStats>().memory;
    studio.edit::<Playback>(effect).pause();
    studio.edit::<Playback>(effect).seek(20.0);
    studio.frame();
    assert_eq!(studio.world().resource::<GpuStats>().memory, steady);
    let pool = studio.read_one(effect);
    is_a_full_stream(&pool);
    near(pool.tally().born as f32, 12_000.0, 1.0);
}
