//! The same seed gives the same bits.

use std::collections::HashSet;

use bevy::{
    ecs::schedule::{LogLevel, ScheduleBuildSettings},
    prelude::*,
};
use bevy_motes::{MotesSettings, SimdLevel, prelude::*};

use crate::harness::*;

/// Enough particles to be shared among threads, under every kernel.
pub const BUSY: &str = "rate: 150001, capacity: 999999, lifetime: (0.1, 0.9), shape: Cone(angle: 40, radius: 1), \
    speed: (mean: 5, sd: 2), spin: (-90, 90), color: Random, kill: [Below(-0.2), InsideSphere(radius: 0.3, center: (0, 2, 0))], \
    forces: [Gravity, Drag(0.3), Wind(x: 1, gust: 1), Attractor(falloff: 2), Vortex(pull: 2), Turbulence(octaves: 2), \
    Curl, Ripple(every: 0.3), Wander(0, 0, 1), Damping(0.5)]";

/// Likewise for what varies, with every operation of a formula.
const VARIED: &str = r#"rate: 100001, capacity: 999999, lifetime: (0.5, 0.9), shape: Ring(radius: (1, 2)), speed: 1, spread: 30,
    attributes: {"heat": (mean: 1, sd: 1)}, angular_velocity: ((0, 90), 9, 9), size: [(0, 1, SineOut), (1, 2)],
    on_step: "heat = atan2(heat, pow(age, 0.3)) % 0.7 + select(noise(position), log(speed), life < random(3))",
    forces: [Wind(x: "sin(9 * position.y) / heat"), Drag((0, 2)), Orbit(rate: "99 * exp(-age)"), Radial, Steer, Seek,
        Thrust, QuadraticDrag, SpeedLimit, Velocity(y: "sqrt(age)")]"#;

fn hash_after_a_second(fields: &str, fps: f64, configure: impl FnOnce(&mut MotesSettings)) -> u64 {
    let mut sim = Sim::at(fps);
    configure(&mut sim.world_mut().resource_mut());
    let effect = sim.play(fields);
    sim.edit::<Playback>(effect).seed = Some(7);
    sim.run(1.0);
    assert!(sim.pool(effect).len() > 65_536);
    sim.pool(effect).state_hash()
}

#[test]
fn threads_frame_rate_and_simd_level_change_no_bit() {
    for fields in [BUSY, VARIED] {
        let reference = hash_after_a_second(fields, 60.0, |_| {});
        assert_eq!(hash_after_a_second(fields, 60.0, |it| it.max_threads = 1), reference);
        for level in [SimdLevel::Baseline, SimdLevel::Sse4, SimdLevel::Avx2] {
            assert_eq!(hash_after_a_second(fields, 60.0, |it| it.simd = level), reference);
        }
        for fps in [30.0, 144.0, 11.0] {
            assert_eq!(
                hash_after_a_second(fields, fps, |_| {}),
                reference,
                "at {fps} frames a second"
            );
        }
    }
}

/// There are enough of them for each pass over the pools to be shared.
#[test]
fn threads_change_no_bit_of_many_small_emitters_that_share_a_budget() {
    let hashes = |max_threads| {
        let mut sim = Sim::new();
        let mut settings = sim.world_mut().resource_mut::<MotesSettings>();
        (settings.max_threads, settings.budget) = (max_threads, 15_000);
        let effect = sim.add(read(one_emitter("rate: 60, speed: 1, lifetime: 1")).unwrap());
        let effects: Vec<Entity> =
            (0..1200).map(|_| sim.spawn(ParticleEffect(effect.clone()))).collect();
        sim.run(0.1);
        for &effect in effects.iter().step_by(2) {
            sim.edit::<Transform>(effect).translation.x = 50.0;
        }
        sim.run(0.3);
        assert_eq!(effects.iter().map(|&it| sim.pool(it).len()).sum::<usize>(), 15_000);
        for (nth, &effect) in effects.iter().enumerate() {
            assert_eq!(sim.positions(effect).iter().any(|at| at.x > 49.0), nth % 2 == 0);
        }
        effects.iter().map(|&it| sim.pool(it).state_hash()).collect::<Vec<u64>>()
    };
    assert!(hashes(1) == hashes(usize::MAX));
}

#[test]
fn instances_differ_unless_they_share_a_seed() {
    let mut sim = Sim::new();
    let effects: Vec<Entity> = (0..12).map(|_| sim.play("rate: 100, speed: 1")).collect();
    for &effect in &effects[10..] {
        sim.edit::<Playback>(effect).seed = Some(5);
    }
    sim.run(0.5);
    let hashes: Vec<u64> = effects.iter().map(|&effect| sim.pool(effect).state_hash()).collect();
    assert_eq!(hashes[10], hashes[11]);
    assert_eq!(hashes.iter().collect::<HashSet<_>>().len(), 11);
}

#[test]
fn the_stages_run_in_their_order_with_no_ambiguity() {
    #[derive(Resource, Default)]
    struct Seen(Vec<(usize, f32, f32, f32)>);
    fn note(pool: Single<&Particles>, mut seen: ResMut<Seen>) {
        let first = |column: &[f32]| {
            column.first().map_or(0.0, |value| value.signum() * f32::from(*value != 0.0))
        };
        let columns = pool.columns();
        seen.0.push((
            pool.len(),
            first(columns.velocity[0]),
            first(columns.position[0]),
            first(columns.age),
        ));
    }

    use MotesSystems::*;
    let mut sim = Sim::new();
    sim.init_resource::<Seen>();
    for pair in [Spawn, Force, Integrate, Collide, Age, Despawn].windows(2) {
        sim.add_systems(MotesStep, note.after(pair[0]).before(pair[1]));
    }
    sim.add_systems(MotesStep, note.after(Despawn));
    sim.edit_schedule(MotesStep, |schedule| {
        schedule.set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..default()
        });
    });
    sim.play("bursts: [1], lifetime: 0.001, forces: [Wind(1)]");
    sim.frame();
    let expected = [
        (1, 0.0, 0.0, 0.0),
        (1, 1.0, 0.0, 0.0),
        (1, 1.0, 1.0, 0.0),
        (1, 1.0, 1.0, 0.0),
        (1, 1.0, 1.0, 1.0),
        (0, 0.0, 0.0, 0.0),
    ];
    assert_eq!(sim.world().resource::<Seen>().0, expected);
}
