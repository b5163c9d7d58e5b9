//! Rates over time, and bursts with a random count, delay or chance.

use super::*;

on_both_back_ends!(births_follow_the_integral_of_the_rate_and_the_draws_of_bursts);

fn births_follow_the_integral_of_the_rate_and_the_draws_of_bursts(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let mut play = |fields: &str| sim.play(&format!("lifetime: 9, {fields}"));
    let ramp = "rate: [(0, 0), (1, 200)]";
    let counts = [
        (play(ramp), 300.0, 1.5),
        (play(&format!("{ramp}, duration: 0.5, looping: true")), 4.0 * 25.0, 2.5),
        (play(r#"rate: "100 * sin(pi * time)""#), 200.0 / std::f32::consts::PI, 1.5),
        (play("bursts: [(count: 1, times: 1000, every: 0.001, chance: 0.3)]"), 300.0, 50.0),
        (play("bursts: [(count: (2, 8), times: 400, every: 0.001)]"), 2000.0, 140.0),
    ];
    let mut child = |fields: &str| {
        let effect = sim.play_file(&format!(
            r#"(emitters: [(lifetime: 9, parent: OnBirth("a"), {fields}), (name: "a", bursts: [1000], lifetime: 9)])"#
        ));
        sim.edit::<Playback>(effect).seed = Some(1);
        effect
    };
    let delayed = child("bursts: [1], delay: (0.5, 1.5)");
    let timed = child("bursts: [(count: 1, time: (0.5, 1.5))]");
    let chancy = child("bursts: [(count: 1, chance: 0.25)]");
    let ramped = child("rate: [(0, 0), (1, 20)], duration: 1");
    sim.run(2.0);

    for (effect, expected, tolerance) in counts {
        near(sim.pool(effect).len() as f32, expected, tolerance);
    }
    for effect in [delayed, timed] {
        is_uniform(sim.pool(effect).columns().age.iter().copied(), 0.5, 1.5);
    }
    near(sim.pool(chancy).len() as f32, 250.0, 45.0);
    near(sim.pool(ramped).len() as f32, 10_000.0, 1000.0);
    // Births in proportion to t come at 2/3 on average.
    near(mean(sim.pool(ramped).columns().age.iter().copied()), 2.0 - 2.0 / 3.0, 0.06);
}
