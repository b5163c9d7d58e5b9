//! The back end within Bevy's renderer: as a game runs it, and when it fails.

use std::time::{Duration, Instant};

use bevy::render::{
    RenderPlugin,
    error_handler::{RenderErrorHandler, RenderErrorPolicy},
    pipelined_rendering::{PipelinedRenderingPlugin, RenderAppChannels},
    renderer::RenderDevice,
};
use bevy_motes::{FallbackReason, GpuStats};

use super::*;
use crate::{drawing::ONE, offscreen};

/// Runs frames until something holds.
#[track_caller]
fn until(studio: &mut Studio, holds: impl Fn(&mut Studio) -> bool) {
    let began = Instant::now();
    while !holds(studio) {
        assert!(began.elapsed().as_secs() < 300, "it never happened");
        studio.frame();
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Checks a stream of 600 particles a second that live for half a second and move at 2 along x.
#[track_caller]
fn is_a_full_stream(pool: &Particles) {
    within(pool.len(), 299..=301);
    for (index, place) in places(pool).into_iter().enumerate() {
        near3(place, [2.0 * pool.columns().age[index], 0.0, 0.0], 1e-3);
    }
}

const STREAM: &str = "rate: 600, lifetime: 0.5, velocity: (x: 2), size: 0";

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

#[test]
fn a_kernel_that_the_device_refuses_moves_effects_to_the_cpu() {
    // This is valid WGSL, so only the making of the pipeline fails, as it does in a driver.
    fn remove_entry_point(mut shaders: ResMut<Assets<Shader>>, mut is_done: Local<bool>) {
        let merge = shaders.iter().find(|(_, shader)| shader.path.ends_with("sort/merge.wgsl"));
        if let Some((id, _)) = merge.filter(|_| !*is_done) {
            shaders.insert(id, Shader::from_wgsl("fn nothing() {}", "empty.wgsl")).unwrap();
            *is_done = true;
        }
    }

    let mut studio = Studio::new();
    studio.add_systems(Last, remove_entry_point);
    let view = studio.view_2d();
    let square = format!("{ONE}, size: 2, look: Billboard(Square)");
    let effect = studio.play_on(Backend::Gpu, &one_emitter(&square));
    near(studio.shoot(&view).lit_area(), 4.0, 0.01);
    assert_eq!(studio.status(effect).fallback(), Some(FallbackReason::NoCompute));
    assert_eq!(logged("kernels do not compile").len(), 1);
}

fn lose_device(studio: &mut Studio) {
    studio.world().resource::<RenderDevice>().wgpu_device().destroy();
}

#[test]
fn an_effect_goes_on_emitting_on_the_device_that_replaces_a_lost_one() {
    let mut studio = Studio::new();
    studio.insert_resource(RenderErrorHandler(|_, _, _| RenderErrorPolicy::Recover(default())));
    let effect = studio.play_on(Backend::Gpu, &one_emitter(STREAM));
    studio.start();
    studio.run(0.6);
    lose_device(&mut studio);
    until(&mut studio, |studio| studio.pool(effect).live() == 0);
    until(&mut studio, |studio| studio.pool(effect).live() > 0);
    studio.run(0.6);
    is_a_full_stream(&studio.read_one(effect));
}

#[test]
fn nothing_piles_up_once_the_renderer_has_stopped() {
    let mut studio = Studio::new();
    studio.insert_resource(RenderErrorHandler(|_, _, _| RenderErrorPolicy::StopRendering));
    let effect =
        studio.play_on(Backend::Gpu, &one_emitter(&format!("{STREAM}, capacity: 1000000")));
    studio.start();
    studio.run(0.6);
    let steady = studio.world().resource::<GpuStats>().memory;
    lose_device(&mut studio);
    studio.watch(10.0, |sim| assert!(sim.world().resource::<GpuStats>().memory <= steady));
    assert_eq!(studio.pool(effect).live(), 0);
    assert!(studio.should_exit().is_none());
}
