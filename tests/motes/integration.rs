//! Each law of motion against its closed form, over its whole range.

use bevy::prelude::*;
use bevy_motes::prelude::*;

use crate::harness::*;

on_both_back_ends!(motion_follows_its_closed_form);

const ONE: &str = "bursts: [1], lifetime: 99";
const RATES: [f32; 7] = [0.01, 1.0, 10.0, 29.0, 31.0, 120.0, 1000.0];

/// The distance and the velocity after `t` seconds of dv/dt = a - k v.
fn dragged(v: f32, a: f32, k: f32, t: f32) -> (f32, f32) {
    let [v, a, k, t] = [v, a, k, t].map(f64::from);
    let gain = -(-k * t).exp_m1() / k;
    ((v * gain + a * (t - gain) / k) as f32, (v * (-k * t).exp() + a * gain) as f32)
}

/// Cases share an app, which is slow to start on the GPU. Each returns what checks it later.
fn motion_follows_its_closed_form(backend: Backend) {
    let mut sim = Sim::on(backend, 10.0);
    let after_a_second = [drag, a_steady_force, damping, growth].map(|case| case(&mut sim));
    let after_ten = [a_speed_limit, an_orbit, far_from_the_origin].map(|case| case(&mut sim));
    sim.run(1.0);
    after_a_second.iter().for_each(|check| check(&sim));
    sim.run(9.0);
    after_ten.iter().for_each(|check| check(&sim));
}

type Check = Box<dyn Fn(&Sim)>;

/// A stream's particles are born at every part of a step, and each must be on the one path.
fn drag(sim: &mut Sim) -> Check {
    let stream = "rate: 97, duration: 0.9, lifetime: 99, velocity: (x: 100)";
    let mut cases = Vec::new();
    for k in RATES {
        let water = format!("(force: Drag({k}), shape: Box(999, 999, 999), falloff: 0)");
        let half = format!("(force: Drag({}), shape: Box(999, 999, 999), falloff: 0)", k / 2.0);
        let pull = "(force: Gravity(0, -10, 0), shape: Sphere(999), falloff: 0)";
        for (forces, fields) in [
            (format!("Gravity(0, -10, 0), Drag({k})"), String::new()),
            ("Gravity(0, -10, 0)".into(), water.clone()),
            (String::new(), format!("{water}, {pull}")),
            (format!("Drag({})", k / 2.0), format!("{pull}, {half}")),
        ] {
            let text = format!(
                "(version: 1, emitters: [({stream}, forces: [{forces}])], force_fields: [{fields}])"
            );
            cases.push((sim.play_file(&text), k, text));
        }
    }
    Box::new(move |sim| {
        for (effect, k, text) in &cases {
            let columns = sim.pool(*effect).columns();
            assert!(columns.age.len() >= 87);
            for (index, &age) in columns.age.iter().enumerate() {
                let [(x, vx), (y, vy)] =
                    [dragged(100.0, 0.0, *k, age), dragged(0.0, -10.0, *k, age)];
                let (at, velocity) = (columns.position_of(index), columns.velocity_of(index));
                let is_near =
                    |found: f32, wanted: f32| (found - wanted).abs() <= 1e-3 * wanted.abs() + 1e-5;
                assert!(is_near(at.x, x) && is_near(at.y, y), "{at} is not ({x}, {y}) in {text}");
                assert!(is_near(velocity.x, vx) && is_near(velocity.y, vy), "{velocity} in {text}");
            }
        }
    })
}

/// A distant attractor is a steady force that does not join the sum of uniform ones.
fn a_steady_force(sim: &mut Sim) -> Check {
    let effect = sim.play(&format!("{ONE}, forces: [Attractor(strength: 10, center: (y: 1e6))]"));
    Box::new(move |sim| {
        near3(sim.positions(effect)[0], Vec3::Y * 5.0, 1e-4);
        near3(sim.velocities(effect)[0], Vec3::Y * 10.0, 1e-4);
    })
}

fn damping(sim: &mut Sim) -> Check {
    let effect = sim.play(&format!("{ONE}, velocity: (x: 6), forces: [Damping(12)]"));
    Box::new(move |sim| near(sim.positions(effect)[0].x, 6.0 * 6.0 / (2.0 * 12.0), 1e-4))
}

fn growth(sim: &mut Sim) -> Check {
    let effect = sim.play("rate: 97, duration: 0.9, lifetime: 99, size: 1, growth: 10");
    Box::new(move |sim| {
        let columns = sim.pool(effect).columns();
        for (size, &age) in columns.size.iter().zip(columns.age) {
            near(size / 10f32.powf(age), 1.0, 1e-4);
        }
    })
}

/// It falls freely until it reaches the limit, which leaves it v² / 2g behind one that always had.
fn a_speed_limit(sim: &mut Sim) -> Check {
    let cases = [0.0, 0.001, 0.05, 1.0, 20.0].map(|limit: f32| {
        (limit, sim.play(&format!("{ONE}, max_speed: {limit}, forces: [Gravity(0, -10, 0)]")))
    });
    Box::new(move |sim| {
        for (limit, effect) in cases {
            let fallen = 10.0 * limit - limit * limit / 20.0;
            near(-sim.positions(effect)[0].y, fallen, 1e-3 * fallen + 1e-7);
        }
    })
}

/// A pull of v² / r keeps it on a circle.
fn an_orbit(sim: &mut Sim) -> Check {
    let pull = "Attractor(strength: 2, center: (x: -2))";
    let effect = sim.play(&format!("{ONE}, velocity: (y: 2), forces: [{pull}]"));
    let expected = 2.0 * (Vec2::from_angle(10.0) - Vec2::X);
    Box::new(move |sim| near3(sim.positions(effect)[0], expected.extend(0.0), 2e-3))
}

fn far_from_the_origin(sim: &mut Sim) -> Check {
    let mut cases = Vec::new();
    for x in [100.0, 8192.0, 10_000.0, -30_000.0f32] {
        for speed in [0.0, 0.002, 0.02, -0.02, 0.7f32] {
            let effect = sim.play(&format!("{ONE}, position: (x: {x}), velocity: (x: {speed})"));
            cases.push((effect, x, speed));
        }
    }
    Box::new(move |sim| {
        for &(effect, x, speed) in &cases {
            let last_bit = x.abs().next_up() - x.abs();
            let tolerance = if speed == 0.0 { 0.0 } else { 3.0 * last_bit };
            near(sim.positions(effect)[0].x - x, 10.0 * speed, tolerance);
        }
    })
}

#[test]
fn a_particle_that_a_system_holds_against_gravity_does_not_creep() {
    fn hold(mut pools: Query<&mut Particles>) {
        for mut pool in &mut pools {
            pool.columns_mut().velocity[1].fill(0.0);
        }
    }
    let mut sim = Sim::new();
    sim.add_systems(MotesStep, hold.after(MotesSystems::Force).before(MotesSystems::Integrate));
    let effect = sim.play(&format!("{ONE}, forces: [Gravity]"));
    sim.run(5.0);
    assert_eq!(sim.positions(effect), [Vec3::ZERO]);
}

#[test]
fn a_particle_that_a_system_moves_before_integrate_is_not_swept_on_the_way() {
    fn wrap(mut pools: Query<&mut Particles>) {
        for mut pool in &mut pools {
            pool.columns_mut().position[0].iter_mut().filter(|x| **x > 1.0).for_each(|x| *x -= 9.0);
        }
    }
    let mut sim = Sim::new();
    sim.add_systems(MotesStep, wrap.after(MotesSystems::Force).before(MotesSystems::Integrate));
    sim.spawn((
        ParticleCollider::new(ColliderShape::Sphere(1.0)),
        Transform::from_xyz(-2.0, 0.0, 0.0),
    ));
    let effect = sim.play(&format!("{ONE}, velocity: (x: 2)"));
    sim.run(1.0);
    near(sim.positions(effect)[0].x, 2.0 - 9.0, 1e-4);
}
