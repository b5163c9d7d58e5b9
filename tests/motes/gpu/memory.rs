//! The memory that is set aside, and what happens when the device has too little.

use bevy::render::settings::{WgpuLimits, WgpuSettings};
use bevy_motes::{FallbackReason, GpuStats};

use super::*;

const BUFFER_BYTES: u64 = 1 << 22;

fn fallbacks(studio: &Studio, effects: &[Entity]) -> Vec<Option<FallbackReason>> {
    effects.iter().map(|&effect| studio.status(effect).fallback()).collect()
}

/// Plays bursts on the GPU, one after another. Each must end up whole, on one back end or the other.
#[track_caller]
fn play_bursts(studio: &mut Studio, counts: &[u64], fields: &str) -> Vec<Option<FallbackReason>> {
    studio.clear();
    let mut effects = Vec::new();
    for count in counts {
        let text =
            format!("bursts: [{count}], capacity: {count}, lifetime: 9, size: 0.01, {fields}");
        effects.push(studio.play_on(Backend::Gpu, &one_emitter(&text)));
        studio.start();
        studio.run(0.07);
        studio.start();
    }
    for (&effect, &count) in effects.iter().zip(counts) {
        let pool = studio.pool(effect);
        assert_eq!((pool.live() as u64, pool.tally().dropped), (count, 0), "{fields}");
    }
    assert!(studio.should_exit().is_none());
    fallbacks(studio, &effects)
}

#[test]
fn what_does_not_fit_in_a_buffer_moves_to_the_cpu_whole() {
    use FallbackReason::{GpuFull, TooLarge};

    let small = WgpuLimits { max_storage_buffer_binding_size: BUFFER_BYTES, ..default() };
    let mut studio = Studio::limited(WgpuSettings { constrained_limits: Some(small), ..default() });
    studio.view_2d();
    let studio = &mut studio;

    // A plain particle takes 48 bytes, and one that rotates 64.
    let (plain, rotating) = ("look: Hidden", "look: Hidden, spin: 9");
    assert_eq!(play_bursts(studio, &[85_000], plain), [None]);
    let too_large = |needed, bytes| [Some(TooLarge { needed, room: BUFFER_BYTES / bytes })];
    assert_eq!(play_bursts(studio, &[90_000], plain), too_large(90_000, 48));
    assert_eq!(play_bursts(studio, &[70_000], rotating), too_large(70_000, 64));
    let together = play_bursts(studio, &[40_000, 40_000, 40_000, 100], plain);
    assert_eq!(together, [None, None, Some(GpuFull), None]);

    // A ball takes some 650 bytes of working memory, and a stretched sprite 64 to draw.
    let balls = "look: Hidden, shape: Sphere(50), collision: (mutual: true, substeps: 1)";
    assert_eq!(play_bursts(studio, &[4000, 4000], balls), [None, Some(GpuFull)]);
    let stretched = "position: (99, 0, 0), look: Billboard(facing: Velocity)";
    assert_eq!(play_bursts(studio, &[40_000, 40_000], stretched), [None, Some(GpuFull)]);
}

/// The most memory that an effect takes in its last frames, over what its particles need then.
fn overhead(studio: &mut Studio, emitters: &str, bytes_each: [usize; 2]) -> f32 {
    studio.clear();
    let effect = studio.play_on(Backend::Gpu, &format!("(emitters: [{emitters}])"));
    studio.start();
    let mut memory = 0;
    for frame in 0..24 {
        // The four steps of a frame are recorded before any of them is read back.
        studio.advance(std::time::Duration::from_secs_f64(4.0 / 60.0));
        if frame >= 20 {
            memory = memory.max(studio.world().resource::<GpuStats>().memory);
        }
    }
    let pools = studio.read(effect);
    assert!(pools.iter().all(|pool| pool.tally().dropped == 0));
    // There are two arenas.
    let need: usize = pools.iter().zip(bytes_each).map(|(pool, each)| 2 * each * pool.len()).sum();
    memory as f32 / need as f32
}

#[test]
fn sub_emitters_take_memory_for_their_births_and_lose_none() {
    let mut studio = Studio::new();
    let parent = r#"(name: "p", rate: 2000, lifetime: 1, velocity: (x: 6), look: Hidden)"#;
    let child = "capacity: 4000000, look: Hidden";
    let sparks =
        format!(r#"{parent}, (parent: OnDeath("p"), bursts: [200], lifetime: 0.1, {child})"#);
    let trails =
        format!(r#"{parent}, (parent: Along("p"), per_distance: 25, lifetime: 0.1, {child})"#);
    let overheads = [sparks, trails].map(|emitters| overhead(&mut studio, &emitters, [48, 64]));
    assert!(overheads.iter().all(|&overhead| overhead < 5.0), "{overheads:?}");

    // Every parent dies in one step, so the births wait for memory. They are those of the CPU.
    studio.clear();
    let surge = format!(
        r#"(emitters: [(name: "p", bursts: [500], lifetime: 0.2, speed: 3, look: Hidden),
        (parent: OnDeath("p"), bursts: [300], lifetime: 9, shape: Sphere(1), {child})])"#
    );
    let twins = studio.twins(&surge);
    studio.start();
    studio.run(0.35);
    let [cpu, gpu] = twins.map(|effect| studio.read(effect).remove(1));
    assert_eq!((gpu.len(), gpu.tally()), (150_000, cpu.tally()));
    for (own, other) in places(&gpu).into_iter().zip(places(&cpu)) {
        near3(own, other, 1e-3);
    }
}
