//! Long runs.

use std::time::Duration;

use bevy::prelude::*;
use bevy_motes::{GpuStats, MotesSettings, prelude::*};
use motes_core::random::mix;

use crate::{drawing::Studio, harness::*, offscreen::advance, reload::replace};

const VERSIONS: [&str; 5] = [
    r#"(emitters: [(name: "a", rate: 90, lifetime: 0.3, speed: 2, forces: [Gravity], collision: (report_deaths: true))], colliders: [(position: (y: -0.1))])"#,
    r#"(emitters: [(name: "a", bursts: [9], lifetime: 0.2), (parent: Along("a"), rate: 20, lifetime: 0.1, look: Ribbon)])"#,
    r#"(emitters: [(name: "a", rate: 20, storage: Entities, lifetime: 0.2, collision: (mutual: true), lights: (count: 1))])"#,
    r#"(cloths: [(shape: Grid(columns: 3, rows: 3), pins: [Top], substeps: 2)], force_fields: [(force: Curl)])"#,
    r#"(structures: [(particles: [(name: "a"), (name: "b", at: (x: 1))], springs: [(between: [("a", "b")])])])"#,
];

/// Spawns, despawns, reloads, pauses and hitches at random, and then clears up.
fn churn(sim: &mut Sim, handles: &[Handle<EffectAsset>], frames: u32) {
    let mut playing = Vec::new();
    for frame in 0..frames {
        let pick = |count: usize| mix(!frame) as usize % count;
        playing.retain(|&effect| sim.exists(effect));
        let chosen = playing.get(pick(playing.len().max(1))).copied();
        match (mix(frame) % 40, chosen) {
            (0..=2, _) if playing.len() < 6 => {
                playing.push(sim.spawn((
                    ParticleEffect(handles[pick(handles.len())].clone()),
                    Playback::once(),
                )));
            }
            (3 | 4, Some(effect)) => _ = sim.world_mut().despawn(effect),
            (5, _) => replace(sim, &handles[pick(handles.len())], VERSIONS[pick(VERSIONS.len())]),
            (6, Some(effect)) => sim.edit::<Playback>(effect).pause(),
            (7, Some(effect)) => sim.edit::<Playback>(effect).play(),
            (8, Some(effect)) => sim.edit::<Playback>(effect).restart(),
            (9, Some(effect)) => {
                _ = sim.world_mut().write_message(EffectBurst::new(effect, Vec3::X))
            }
            _ => {}
        }
        advance(sim, Duration::from_millis(if mix(frame) % 500 == 17 { 5000 } else { 16 }));
    }
    playing.into_iter().for_each(|effect| _ = sim.world_mut().try_despawn(effect));
    handles.iter().for_each(|handle| replace(sim, handle, VERSIONS[0]));
    (0..30).for_each(|_| advance(sim, Duration::from_millis(16)));
}

#[test]
fn memory_is_flat_over_100_000_frames() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default()));
    let mut sim = Sim::of(app, 60.0);
    // Only this thread's memory is counted, so all the work is kept on it.
    sim.world_mut().resource_mut::<MotesSettings>().max_threads = 1;
    run_on_one_thread(sim.world_mut());
    let handles = [(); 3].map(|()| sim.add(read(VERSIONS[0]).unwrap()));
    // The same frames come again and again, so that every list has been at its longest.
    let soak = |sim: &mut Sim, rounds| (0..rounds).for_each(|_| churn(sim, &handles, 10_000));
    soak(&mut sim, 3);
    let entities = sim.all::<Transform>().len();
    let memory = allocation_counter::measure(|| soak(&mut sim, 10));
    // Some thousands of effects have come and gone, so a leak of a byte for each would show.
    assert!(memory.bytes_current < 4096, "it has grown by {} bytes", memory.bytes_current);
    assert_eq!(sim.all::<Transform>().len(), entities);
}

#[test]
fn drawing_and_the_gpu_give_back_what_they_took() {
    let mut studio = Studio::on(Backend::Gpu);
    let view = studio.view_3d();
    let handles = [(); 3].map(|()| studio.add(read(VERSIONS[0]).unwrap()));
    let held = |world: &World| {
        (
            world.resource::<Assets<Mesh>>().len(),
            world.resource::<Assets<StandardMaterial>>().len(),
            *world.resource::<GpuStats>(),
        )
    };
    let (empty, before) = (studio.snap(&view), held(studio.world()));
    churn(&mut studio, &handles, 1000);
    assert!(studio.snap(&view) == empty);
    assert_eq!(held(studio.world()), before);
}

#[test]
fn after_a_day_an_effect_still_moves_smoothly() {
    let mut sim = Sim::new();
    let effect = sim.play_file(
        r#"(emitters: [
            (name: "stream", rate: 100, lifetime: 0.5, velocity: (x: 1)),
            (name: "wanderer", keep_alive: 1, lifetime: Forever, spin: 90, forces: [Wander(change: 1)]),
            (name: "rider", keep_alive: 1, lifetime: Forever, space: Local, position: (x: 1), motion: [Orbit(rate: 90)]),
            (name: "leaf", rate: 0.5, lifetime: 9, forces: [Wind(x: 1, gust: 1), Turbulence(strength: 1, size: 9)]),
        ])"#,
    );
    // The day passes in long steps, and its last ten seconds in ordinary ones.
    sim.edit::<Playback>(effect).speed = 100.0;
    sim.world_mut().resource_mut::<MotesSettings>().step_rate = 1;
    sim.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
    (0..864).for_each(|_| sim.advance(Duration::from_secs(1)));
    sim.edit::<Playback>(effect).speed = 1.0;
    sim.world_mut().resource_mut::<MotesSettings>().step_rate = 60;
    sim.run(10.0);
    near(sim.get::<Playback>(effect).time() as f32, 86_410.0, 0.1);

    let [stream, wanderer, rider, leaf] =
        ["stream", "wanderer", "rider", "leaf"].map(|name| sim.part(effect, name));
    let key = *sim.pool(leaf).columns().key.last().unwrap();
    let mut track = Vec::new();
    sim.watch(2.0, |sim| {
        sim.positions(stream).windows(2).for_each(|pair| near(pair[0].x - pair[1].x, 0.01, 1e-4));
        let drift = sim.velocities(leaf)[sim.pool(leaf).index_of(key).unwrap()];
        track.push((
            sim.positions(wanderer)[0],
            sim.positions(rider)[0],
            sim.pool(wanderer).columns().rotation[0],
            drift,
        ));
    });
    let turn = 90f32.to_radians() / 60.0;
    for [a, b, c] in track.array_windows() {
        near(a.1.distance(b.1), turn, 1e-4);
        near((b.2 - a.2).rem_euclid(std::f32::consts::TAU), turn, 1e-4);
        // A path that takes a second to change course by at most 2 bends by under 20 u/s².
        assert!(a.0 != b.0 && (a.0 - 2.0 * b.0 + c.0).length() * 3600.0 < 20.0);
        // Likewise the push of the gusts and the noise changes by under 5 u/s² in a second.
        assert!((a.3 - 2.0 * b.3 + c.3).length() * 3600.0 < 5.0);
    }
}
