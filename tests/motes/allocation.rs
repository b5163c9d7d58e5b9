//! A steady effect allocates nothing.

use bevy_motes::{MotesSettings, prelude::*};

use crate::harness::*;

#[test]
fn a_step_of_a_steady_effect_allocates_nothing() {
    let mut sim = Sim::new();
    // Only this thread's allocations are counted, and the task pool makes some of its own.
    sim.world_mut().resource_mut::<MotesSettings>().max_threads = 1;
    let effect = sim.play_file(
        r#"(emitters: [
            (name: "a", rate: 6000, lifetime: 1, speed: 3, position: (y: 1), spin: 9, color: Random, forces: [Gravity, Curl, Drag]),
            (name: "b", keep_alive: 60, lifetime: 0.5, forces: [Wander], kill: [Below(-9)], growth: 0.9),
            (parent: Along("b"), rate: 60, lifetime: 0.2),
            (rate: 600, lifetime: 0.5, speed: 2, position: (y: 1), forces: [Gravity]),
            (bursts: [27], lifetime: Forever, shape: Lattice(x: 3, y: 3, z: 3), position: (y: 1), forces: [Gravity], collision: (mutual: true)),
            (parent: OnDeath("a"), bursts: [2], lifetime: 0.1),
        ], structures: [(particles: [(name: "a"), (name: "b", at: (x: 1))], springs: [[("a", "b")]])],
        cloths: [(position: (y: 3))], colliders: [(shape: Plane)], force_fields: [(force: Vortex, shape: Sphere(2))])"#,
    );
    sim.run(10.0);
    let born = sim.pool(effect).tally().born;
    let counted = allocation_counter::measure(|| {
        (0..120).for_each(|_| sim.world_mut().run_schedule(MotesStep))
    });
    assert_eq!((counted.count_total, sim.pool(effect).tally().born - born), (0, 12_000));
}
