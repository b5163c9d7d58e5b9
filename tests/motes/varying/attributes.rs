//! An emitter's own attributes, and the statements that assign to them.

use super::*;

on_both_back_ends!(
    attributes_are_assigned_inherited_and_reported,
    a_reload_keeps_attributes_by_name
);

fn attributes_are_assigned_inherited_and_reported(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let effect = sim.play_file(
        r#"(
            emitters: [
                (
                    name: "ball", bursts: [1], lifetime: 1.5, position: (y: 2), velocity: (y: -4), size: 0.001,
                    attributes: {"heat": 5, "bounces": 0, "impact": (0, 0, 0)},
                    on_birth: "heat *= 2; velocity.x = heat",
                    on_step: "heat -= 4 * dt",
                    on_hit: "bounces += 1; impact = hit_speed * normal; velocity.x = 0",
                    collision: (restitution: 0.5, friction: 0, report_hits: true, report_deaths: true),
                ),
                (
                    name: "heir", parent: OnDeath("ball"), bursts: [2], lifetime: 9,
                    attributes: {"own": 7, "impact": (1, 1, 1), "heat": 0}, size: "heat",
                ),
                (
                    name: "stranger", parent: OnDeath(emitter: "ball", attributes: false), bursts: [1], lifetime: 9,
                    attributes: {"heat": -1},
                ),
            ],
            colliders: [(shape: Plane)],
        )"#,
    );
    let (mut hits, mut deaths) = (Vec::new(), Vec::new());
    let mut collect = |sim: &mut Sim| {
        hits.extend(sim.world_mut().resource_mut::<Messages<ParticleHit>>().drain());
        deaths.extend(sim.world_mut().resource_mut::<Messages<ParticleDied>>().drain());
    };
    sim.watch(1.0, &mut collect);
    let [ball, heir, stranger] = ["ball", "heir", "stranger"].map(|name| sim.part(effect, name));
    near(sim.attribute(ball, "heat")[0], 6.0, 1e-3);
    assert_eq!(sim.attribute(ball, "bounces"), [1.0]);
    near3(sim.positions(ball)[0], [5.0, 1.0, 0.0], 0.01);
    sim.watch(1.0, collect);

    let ([hit], [death]) = (&hits[..], &deaths[..]) else { panic!("{hits:?} {deaths:?}") };
    near(hit.attributes.get("heat").unwrap(), 8.0, 0.07);
    assert_eq!(hit.attributes.get("bounces"), Some(1.0));
    near(death.attributes.get("impact.y").unwrap(), 4.0, 1e-3);
    assert_eq!(death.attributes.get("nothing"), None);
    assert_eq!(sim.attribute(heir, "own"), [7.0; 2]);
    near(sim.attribute(heir, "impact.y")[1], 4.0, 1e-3);
    near(sim.drawn_sizes(heir)[1], 4.0, 0.07);
    assert_eq!(sim.attribute(stranger, "heat"), [-1.0]);
}

fn a_reload_keeps_attributes_by_name(backend: Backend) {
    let version = |attributes: &str| one_emitter(&format!("{ONE}, attributes: {{{attributes}}}"));
    let mut sim = Sim::on(backend, 60.0);
    let handle = sim.add(read(version(r#""gone": (1, 2, 3, 4), "kept": 5"#)).unwrap());
    let effect = sim.spawn(ParticleEffect(handle.clone()));
    sim.run(0.1);
    crate::reload::replace(&mut sim, &handle, &version(r#""new": 8, "kept": 0"#));
    sim.run(0.1);
    assert_eq!(["new", "kept"].map(|name| sim.attribute(effect, name)), [[0.0], [5.0]]);
}

#[test]
fn a_game_can_set_an_attribute() {
    let mut sim = Sim::new();
    let effect =
        sim.play(&format!(r#"{ONE}, attributes: {{"push": 0}}, forces: [Wind(x: "push")]"#));
    sim.frame();
    let emitter = sim.emitter(effect);
    sim.edit::<Particles>(emitter).attribute_mut("push").unwrap()[0] = 3.0;
    sim.run(1.0);
    near(sim.velocities(effect)[0].x, 3.0, 1e-3);
}
