//! A pool stores the attributes that it uses, and begins and ends them while it plays.

use bevy_motes::GpuStats;

use super::*;
use crate::reload::replace;

#[test]
fn an_attribute_that_an_edit_begins_starts_from_its_initial_value() {
    // The wanderers turn too, so the rows that they already have must move with them.
    let version = |forces: &str| {
        let own = "bursts: [500], lifetime: 9, shape: Sphere(5), rotation: (10, 90)";
        one_emitter(&format!("{own}, forces: [{forces}]"))
    };
    let mut studio = Studio::new();
    let [before, effect, after] = [(); 3].map(|()| studio.play_on(Backend::Gpu, &version("")));
    let handle = studio.get::<ParticleEffect>(effect).0.clone();
    studio.start();
    studio.run(0.1);
    let born = studio.read_one(effect);
    assert_eq!(born.len(), 500);

    // The second time, a home that was left over from the first would pull them back up.
    for _ in 0..2 {
        let homes = places(&studio.read_one(effect));
        replace(&mut studio, &handle, &version("Wander(extent: (0.1, 0.1, 0.1), change: 2)"));
        studio.run(0.2);
        let now = places(&studio.read_one(effect));
        let offsets = now.iter().zip(&homes).map(|(now, home)| (now - home).abs().max_element());
        within(offsets.fold(0.0, f32::max), 0.01..=0.1001);

        replace(&mut studio, &handle, &version("Gravity(0, -50, 0)"));
        studio.run(0.2);
        replace(&mut studio, &handle, &version("Drag(1000)"));
        studio.run(0.1);
        assert!(places(&studio.read_one(effect))[0].y < homes[0].y - 0.5);
    }
    for effect in [before, effect, after] {
        let pool = studio.read_one(effect);
        assert_eq!(pool.columns().rotation, born.columns().rotation);
    }
}

#[test]
fn a_pools_memory_does_not_depend_on_what_other_effects_store() {
    let mut studio = Studio::new();
    studio.play_on(Backend::Gpu, &one_emitter("bursts: [50000], lifetime: 9, look: Hidden"));
    studio.start();
    studio.run(0.1);
    let alone = studio.world().resource::<GpuStats>().memory;

    let wide = "bursts: [10], lifetime: 9, spin: 9, forces: [Wander], look: Hidden";
    let wide = studio.play_on(Backend::Gpu, &one_emitter(wide));
    studio.start();
    studio.run(0.1);
    assert_eq!(studio.read_one(wide).len(), 10);
    // One more row for each plain particle, in each of the two arenas, would be 1.6 MB.
    within(studio.world().resource::<GpuStats>().memory - alone, 1..=200_000);
}
