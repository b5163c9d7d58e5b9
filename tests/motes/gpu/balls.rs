//! Contacts between particles. The GPU has a solver of its own, so these go by mechanics.

use super::*;

const ELASTIC: &str = "lifetime: Forever, collision: (mutual: true, restitution: 1, friction: 0)";

#[test]
fn elastic_balls_keep_their_momentum_and_energy() {
    let mut studio = Studio::new();
    let mut play =
        |fields: &str| studio.play_on(Backend::Gpu, &one_emitter(&format!("{ELASTIC}, {fields}")));
    let light = play("bursts: [1], mass: 1, size: 0.2, velocity: (x: 8)");
    let heavy = play("bursts: [1], mass: 3, size: 1.8, position: (x: 5)");
    let apart = play("bursts: [1], size: 1, position: (x: 2), layers: [1]");
    let gas = studio.play_on(Backend::Gpu, &format!(
        "(emitters: [({ELASTIC}, layers: [2], bursts: [512], size: 0.5, velocity: ((-3, 3), (-3, 3), (-3, 3)),
            shape: Lattice(size: (8, 8, 8), x: 8, y: 8, z: 8))], colliders: [(shape: Container(8, 8, 8), layers: [2])])"
    ));
    let energy = |studio: &mut Studio| {
        mean(velocities(&studio.read_one(gas)).iter().map(|it| it.length_squared()))
    };
    studio.start();
    studio.frame();
    let before = energy(&mut studio);
    studio.run(59.0 / 60.0);
    // They meet at 0.5 s, and part at (1 - 3) / 4 and 2 / 4 of the speed.
    for (ball, x) in [(light, 2.0), (heavy, 7.0), (apart, 2.0)] {
        near3(places(&studio.read_one(ball))[0], Vec3::X * x, 1e-2);
    }
    studio.run(2.0);
    near(energy(&mut studio) / before, 1.0, 0.03);
}

#[test]
fn a_pile_comes_to_rest_as_high_as_on_the_cpu() {
    let mut studio = Studio::new();
    let pile = studio.twins(crate::balls::PILE);
    let crowd = "bursts: [100], lifetime: 99, size: 1, layers: [1], collision: (mutual: true), forces: [Drag]";
    let crowd = studio.play_on(Backend::Gpu, &one_emitter(crowd));
    studio.start();
    studio.run(10.0);
    let before = places(&studio.read_one(pile[1]));
    studio.run(1.0);
    let [cpu, gpu] = pile.map(|effect| studio.read_one(effect));
    let (after, sizes) = (places(&gpu), gpu.columns().size);
    near(mean(after.iter().map(|at| at.y)) / mean(places(&cpu).iter().map(|at| at.y)), 1.0, 0.05);
    within(mean(before.iter().zip(&after).map(|(a, b)| a.distance(*b))), 0.0..=1e-3);
    let pairs = (0..1000).flat_map(|a| (0..a).map(move |b| (a, b)));
    let overlaps = pairs.map(|(a, b)| (sizes[a] + sizes[b]) / 2.0 - after[a].distance(after[b]));
    within(mean(overlaps.filter(|&overlap| overlap > 0.0)) / 0.4, 0.0..=0.02);
    // They were born at one point.
    within(mean(places(&studio.read_one(crowd)).iter().map(|at| at.length())), 3.0..=10.0);
}
