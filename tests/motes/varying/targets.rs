//! What follows an anchor, and why particles die.

use bevy_motes::DeathCause;

use super::*;

on_both_back_ends!(targets_follow_anchors_and_deaths_have_causes);

fn targets_follow_anchors_and_deaths_have_causes(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let hero = sim.spawn(Transform::from_xyz(5.0, 0.0, 0.0));
    let mut play = |fields: &str| {
        let effect = sim.play(&format!("collision: (report_deaths: true), {fields}"));
        sim.world_mut().entity_mut(effect).insert(Anchors::default().with("hero", hero));
        effect
    };
    // At this speed a particle goes 10 times the width of the volume in a step.
    let arriving = play(
        r#"bursts: [9], lifetime: 9, shape: Sphere, forces: [Seek(target: "hero", speed: 60, rate: 200)],
        kill: [Below(-99), InsideSphere(radius: 0.05, target: "hero")]"#,
    );
    let resting =
        play(&format!(r#"{ONE}, forces: [Seek(target: "hero", speed: 20, rate: 20, slowing: 3)]"#));
    let circling =
        play(&format!(r#"{ONE}, forces: [Orbit(target: "hero", rate: 200, axis: (0, 0, 1))]"#));
    let beam = play(r#"rate: 60, lifetime: 9, shape: Line(from: (0, 0, 0), target: "hero")"#);
    let mut causes = vec![
        (arriving, DeathCause::KillVolume(1), 9),
        (play("bursts: [2], lifetime: 0.3"), DeathCause::Expired, 2),
        (play(&format!("{ONE}, velocity: (y: 9), kill: [Above(1)]")), DeathCause::KillVolume(0), 1),
        (play(&format!("{ONE}, size: 1, growth: 0.01, min_size: 0.1")), DeathCause::Shrunk, 1),
        (
            play(&format!(r#"{ONE}, on_step: "lifetime = select(9, 0, age > 0.2)""#)),
            DeathCause::Killed,
            1,
        ),
    ];
    let hitting = sim.play_file(&format!(
        "(emitters: [({ONE}, position: (y: 1), velocity: (y: -9), collision: (response: Kill, report_deaths: true))], colliders: [(shape: Plane)])"
    ));
    causes.push((hitting, DeathCause::Hit, 1));
    let own = sim.play_file(&format!(
        r#"(emitters: [({ONE}, forces: [Radial(target: "goal", speed: -9)])], anchors: [(name: "goal", position: (1, 2, 3))])"#
    ));

    let mut deaths = Vec::new();
    let mut collect = |sim: &mut Sim| {
        deaths.extend(sim.world_mut().resource_mut::<Messages<ParticleDied>>().drain());
    };
    sim.watch(2.0, |sim| {
        collect(sim);
        sim.edit::<Transform>(hero).translation.y += 1.0 / 60.0;
    });
    sim.watch(0.5, collect);

    for (effect, cause, count) in causes {
        let own: Vec<_> = deaths.iter().filter(|it| it.source.effect == effect).collect();
        let target = (effect == arriving).then_some(hero);
        assert_eq!(own.len(), count, "{cause:?}");
        own.iter().for_each(|it| assert_eq!((it.cause, it.target), (cause, target)));
    }
    let end = vec3(5.0, 2.0, 0.0);
    near3(sim.positions(resting)[0], end, 0.02);
    near(sim.positions(circling)[0].distance(end), 5.0, 1e-3);
    near3(sim.positions(own)[0], [1.0, 2.0, 3.0], 1e-3);
    for (place, age) in sim.positions(beam).into_iter().zip(sim.pool(beam).columns().age) {
        within(place.x, 0.0..=5.0);
        near(place.y, place.x / 5.0 * (2.5 - age).min(2.0), 0.04);
    }
}
