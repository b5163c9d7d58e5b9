//! The built-in scenes of balls, springs and cloth.

use bevy::prelude::*;
use bevy_motes::prelude::*;

use crate::harness::*;

fn part(sim: &mut Sim, name: &str) -> Entity {
    let named = sim.all::<Name>();
    named.into_iter().find(|&entity| sim.get::<Name>(entity).as_str() == name).unwrap()
}

/// Each ball's centre and radius.
fn balls(sim: &Sim, pool: Entity) -> Vec<(Vec3, f32)> {
    sim.positions(pool)
        .into_iter()
        .zip(sim.pool(pool).columns().size.iter().map(|size| size / 2.0))
        .collect()
}

#[test]
fn metal_balls() {
    let mut sim = Sim::new();
    let effect = sim.play_scene("metal-balls", &[]);
    let mut counts = Vec::new();
    sim.watch(30.0, |sim| {
        counts.push(sim.pool(effect).len() as f32);
        for (at, radius) in balls(sim, effect) {
            assert!(radius >= 3.0 && (at.xy().abs() + radius).cmple(vec2(640.01, 360.01)).all());
        }
    });
    assert!(counts.iter().all(|&count| count <= 30.0) && mean(counts) > 29.0);
}

#[test]
fn ball_collisions() {
    for seed in 0..8 {
        let mut sim = Sim::new();
        let effect = sim.play_scene("ball-collisions", &[]);
        sim.edit::<Playback>(effect).seed = Some(seed);
        let (mut energies, mut overlapping) = (Vec::new(), [[0; 10]; 10]);
        sim.watch(60.0, |sim| {
            let (balls, velocities) = (balls(sim, effect), sim.velocities(effect));
            let each = balls
                .iter()
                .zip(velocities)
                .map(|((at, r), v)| r * r * (0.5 * v.length_squared() + 360.0 * (at.y + 360.0)));
            energies.push(each.sum::<f32>());
            for (a, &(at, radius)) in balls.iter().enumerate() {
                assert!(
                    (at.xy().abs() + radius).cmple(vec2(641.0, 361.0)).all() && at.z == 0.0,
                    "{at} {radius}"
                );
                for (b, &(other, its_radius)) in balls[..a].iter().enumerate() {
                    let deep = radius + its_radius - at.distance(other) > 0.5;
                    overlapping[a][b] = if deep { overlapping[a][b] + 1 } else { 0 };
                    assert!(overlapping[a][b] < 10);
                }
            }
        });
        energies.iter().for_each(|energy| near(energy / energies[0], 1.0, 0.05));
    }
}

#[test]
fn cloth_rests_as_toxiclibs_has_it() {
    let mut sim = Sim::new();
    let effect = sim.play_scene("cloth", &[("wind", 0.0), ("damping", 1.83)]);
    sim.run(15.0);
    let places = sim.positions(effect);
    let misses: Vec<f32> = (include_str!("data/cloth_rest.csv").lines().skip(1))
        .map(|line| {
            let row: Vec<f32> = line.split(',').map(|cell| cell.trim().parse().unwrap()).collect();
            places[(row[0] * 30.0 + row[1]) as usize].xy().distance(vec2(row[2], row[3]))
        })
        .collect();
    assert_eq!(misses.len(), 900);
    within(mean(misses.iter().map(|miss| miss * miss)).sqrt(), 0.0..=1.0);
    within(misses.into_iter().fold(0.0, f32::max), 0.0..=2.0);
}

#[test]
fn the_cloths_wind_changes_and_reaches_every_corner() {
    let mut sim = Sim::new();
    let effect = sim.play_scene("cloth", &[]);
    sim.run(10.0);
    let mut depths = Vec::new();
    sim.watch(20.0, |sim| depths.push(sim.positions(effect)[899].z));
    within(spread(depths).1, 15.0..=300.0);
}

#[test]
fn trampoline() {
    for parameters in [&[][..], &[("weight", 30.0), ("balls", 20.0)]] {
        let mut sim = Sim::new();
        sim.play_scene("trampoline", parameters);
        sim.frame();
        let (mat, pool) = (part(&mut sim, "mat"), part(&mut sim, "balls"));
        let (mut dip, mut throw) = (0.0f32, 0.0f32);
        sim.watch(15.0, |sim| {
            let faces = sim.get::<motes_ecs::ClothState>(mat).instance.faces();
            let mat = sim.positions(mat);
            dip = mat.iter().fold(dip, |dip, at| dip.max(0.9 - at.y));
            throw =
                sim.velocities(pool).iter().fold(throw, |throw, velocity| throw.max(velocity.y));
            for (at, _) in balls(sim, pool) {
                // From above the mat, a line straight up crosses it an even number of times.
                let crossings = faces.iter().filter(|face| {
                    let [a, b, c] = face.map(|vertex| mat[vertex as usize] - at);
                    let shares =
                        [(b, c), (c, a), (a, b)].map(|(from, to)| from.xz().perp_dot(to.xz()));
                    let shares = Vec3::from(shares) / Vec3::from(shares).element_sum();
                    shares.min_element() >= 0.0 && shares.dot(vec3(a.y, b.y, c.y)) > 0.0
                });
                assert!(crossings.count() % 2 == 0, "a ball is under the mat at {at}");
            }
        });
        assert!(dip > 0.1 && throw > 3.0, "{dip} {throw}");
    }
}

#[test]
fn bridge() {
    let sag = |load: f32| {
        let mut sim = Sim::new();
        sim.play_scene("bridge", &[("load", load)]);
        sim.frame();
        let (springs, middle) = (sim.all::<Spring>().len(), part(&mut sim, "a4"));
        sim.run(8.0);
        (-sim.get::<Particle>(middle).position.y, springs - sim.all::<Spring>().len())
    };
    let ((slight, broken), (collapsed, snapped)) = (sag(600.0), sag(4000.0));
    within(slight, 0.1..=0.8);
    assert!(broken == 0 && snapped > 0 && collapsed > 2.0 * slight);
}

#[test]
fn flag() {
    let whole = 2 * 42 * 28;
    for (wind, tears) in [(9.0, false), (40.0, true)] {
        let mut sim = Sim::new();
        let effect = sim.play_scene("flag", &[("wind", wind)]);
        let mut tips = Vec::new();
        sim.watch(15.0, |sim| tips.push(sim.positions(effect)[42 * 29]));
        let faces = sim.get::<motes_ecs::ClothState>(sim.emitter(effect)).instance.faces().len();
        assert_eq!(faces < whole, tears, "{faces} at {wind}");
        assert!(
            mean(tips.iter().map(|tip| tip.x)) > 1.2
                && spread(tips.iter().map(|tip| tip.z)).1 > 0.1
        );
    }
}

#[test]
fn cape() {
    let mut sim = Sim::new();
    sim.play_scene("cape", &[]);
    sim.frame();
    let (cape, torso) = (part(&mut sim, "cape"), part(&mut sim, "torso"));
    let limbs = sim.all::<ParticleCollider>();
    // Two teleports fall in this time.
    sim.watch(13.0, |sim| {
        let (pool, step) = (sim.pool(cape), sim.get::<PoolStep>(cape));
        let places: Vec<Vec3> =
            (0..pool.len()).map(|index| step.drawn_position(&pool.columns(), index)).collect();
        let body = sim.get::<Transform>(torso);
        assert!(places.iter().all(|at| at.distance(body.translation) < 1.8));
        // Its middle stays behind the figure, whose back is +z.
        assert!((places[5 * 13 + 6] - body.translation).dot(*body.back()) > 0.1);
        assert!(sim.velocities(cape).iter().all(|velocity| velocity.length() < 30.0));
        for &limb in &limbs {
            let ColliderShape::Capsule(capsule) = sim.get::<ParticleCollider>(limb).shape else {
                continue;
            };
            let local = sim.get::<Transform>(limb).compute_affine().inverse();
            for at in places[13..].iter().map(|&at| local.transform_point3(at)) {
                let on_axis = Vec3::Y * at.y.clamp(-capsule.length / 2.0, capsule.length / 2.0);
                assert!(at.distance(on_axis) > capsule.radius);
            }
        }
    });
}

#[test]
fn ball_pit() {
    let mut sim = Sim::new();
    let effect = sim.play_scene("ball-pit", &[]);
    sim.run(8.0);
    let places = sim.positions(effect);
    assert_eq!(places.len(), 10_000);
    assert!(
        places.iter().all(|at| at.xz().abs().max_element() < 1.96 && (0.04..1.8).contains(&at.y))
    );
    let swirl =
        places.iter().zip(sim.velocities(effect)).map(|(at, velocity)| at.cross(velocity).y);
    assert!(mean(swirl) > 0.05);
}
