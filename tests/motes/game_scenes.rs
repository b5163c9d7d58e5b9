//! The checks of the scenes that a game would ship.

use bevy::prelude::*;
use bevy_motes::{MotesSettings, SimdLevel, prelude::*};

use crate::harness::*;

#[test]
fn the_campfire_is_burning_on_its_first_frame() {
    let mut sim = Sim::new();
    let fire = sim.play_scene("campfire", &[]);
    sim.frame();
    // Rate × mean lifetime.
    for (name, expected) in [("smoke", 9.0 * 4.0), ("flames", 15.0 * 0.8), ("embers", 40.0 * 1.8)] {
        near(sim.pool(sim.part(fire, name)).len() as f32, expected, 0.2 * expected);
    }
    let [light] = sim.all::<PointLight>()[..] else { panic!("expected one light") };
    let mut strengths = Vec::new();
    sim.watch(20.0, |sim| strengths.push(sim.get::<PointLight>(light).intensity / 70_000.0));
    let (mean, sd) = spread(strengths);
    near(mean, 1.0, 0.05);
    within(sd, 0.08..=0.25 / 3f32.sqrt());
}

#[test]
fn the_impact_plays_once_and_its_debris_comes_to_rest() {
    let mut sim = Sim::new();
    let impact = sim.play_scene("impact", &[]);
    let mut bounced = 0;
    let mut falling = std::collections::HashSet::new();
    sim.watch(1.35, |sim| {
        let sparks = sim.pool(sim.part(impact, "sparks")).columns();
        for (&key, &rise) in sparks.key.iter().zip(sparks.velocity[1]) {
            if rise < 0.0 {
                falling.insert(key);
            } else {
                bounced += usize::from(falling.remove(&key));
            }
        }
        assert!(sparks.position[1].iter().all(|&y| y > 0.0));
    });
    assert!(bounced > 10);
    let debris = sim.pool(sim.part(impact, "debris")).columns();
    let resting = (0..16).filter(|&index| debris.velocity_of(index).length() < 1e-4);
    assert!(
        resting.clone().count() > 8
            && resting.into_iter().all(|index| debris.spin[index].abs() < 0.01)
    );
    sim.run(0.7);
    assert!(sim.get::<Playback>(impact).is_finished());
}

#[test]
fn twelve_hits_in_a_frame_give_twelve_impacts_along_their_normals() {
    let mut sim = Sim::new();
    let impacts = sim.play_scene("impact", &[]);
    sim.world_mut().entity_mut(impacts).insert(Playback::on_demand());
    let normals: Vec<Vec3> =
        (0..12).map(|nth| Quat::from_rotation_z(nth as f32 * 0.5) * Vec3::Y).collect();
    let place = |nth: usize| vec3(0.0, 20.0, 10.0 * nth as f32);
    for (nth, normal) in normals.iter().enumerate() {
        sim.world_mut().write_message(EffectBurst::new(impacts, place(nth)).with_normal(*normal));
    }
    sim.frame();
    let (flashes, sparks) =
        (sim.positions(sim.part(impacts, "flash")), sim.velocities(sim.part(impacts, "sparks")));
    assert_eq!((flashes.len(), sparks.len()), (12, 12 * 70));
    for (nth, spray) in sparks.chunks(70).enumerate() {
        near3(flashes[nth], place(nth) + 0.12 * normals[nth], 1e-4);
        near3(spray.iter().sum::<Vec3>().normalize(), normals[nth], 0.3);
    }
    assert_eq!(sim.all::<PointLight>().len(), 4);
}

#[test]
fn rain_splashes_once_for_each_drop_and_stays_out_from_under_the_roof() {
    let mut sim = Sim::new();
    let rain = sim.play_scene("rain", &[]);
    let mut died = 0;
    sim.watch(1.0, |sim| {
        let [drops, splashes] = ["drops", "splashes"].map(|name| sim.part(rain, name));
        within(sim.pool(drops).len(), 49_500..=50_500);
        let last = std::mem::replace(&mut died, sim.pool(drops).tally().died);
        assert!(last == 0 || sim.pool(splashes).tally().born == last);
        let sheltered = |at: &Vec3| at.xz().abs().max_element() < 2.0 && at.y < 2.99;
        assert!(
            sim.positions(drops)
                .iter()
                .all(|at| !sheltered(at) && at.y >= 0.0 && at.xz().abs().max_element() <= 10.0)
        );
        assert!(
            sim.positions(splashes)
                .iter()
                .all(|at| !sheltered(at) && (at.y.abs() < 1e-3 || (at.y - 3.0).abs() < 1e-3))
        );
    });
    let drizzle = sim.play_scene("rain", &[("intensity", 0.1)]);
    sim.frame();
    within(sim.pool(sim.part(drizzle, "drops")).len(), 4900..=5100);
}

#[test]
fn the_missile_leaves_no_gaps_at_speed_and_its_trail_outlives_it() {
    let mut sim = Sim::at(30.0);
    let missile = sim.spawn(Transform::default());
    let effect = sim.play_scene("magic-missile", &[("circle", 0.0), ("turning", 0.0)]);
    sim.world_mut().entity_mut(effect).insert(Follows::new(missile));
    sim.watch(0.2, |sim| sim.edit::<Transform>(missile).translation.z -= 100.0 / 30.0);
    let trail = sim.positions(sim.part(effect, "trail"));
    within(trail.len(), 166..=167);
    trail.windows(2).for_each(|pair| near(pair[0].distance(pair[1]), 0.1, 0.01));

    sim.world_mut().despawn(missile);
    sim.run(0.5);
    assert_eq!(sim.pool(sim.part(effect, "trail")).len(), trail.len());
    sim.run(1.0);
    assert!(!sim.exists(effect) && sim.all::<PointLight>().is_empty());
}

#[test]
fn fireworks_burst_twice_and_alike_on_any_machine() {
    let hashes = [(60.0, 1, SimdLevel::Baseline), (144.0, 8, SimdLevel::Widest)].map(
        |(fps, threads, simd)| {
            let mut sim = Sim::at(fps);
            let mut settings = sim.world_mut().resource_mut::<MotesSettings>();
            (settings.max_threads, settings.simd) = (threads, simd);
            let show = sim.play_scene("fireworks", &[("rockets", 5.0)]);
            sim.run(5.0);
            sim.world_mut().entity_mut(show).get_mut::<Playback>().unwrap().stop();
            let hashes = ["stars", "trails", "exhaust", "crackle"]
                .map(|name| sim.pool(sim.part(show, name)).state_hash());
            sim.run(5.0);
            let born = |name| sim.pool(sim.part(show, name)).tally().born;
            assert_eq!(["rockets", "stars", "crackle"].map(born), [25, 25 * 130, 25 * 130 * 9]);
            assert!(born("trails") > 25 * 130 * 33 && sim.get::<Playback>(show).is_finished());
            hashes
        },
    );
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn the_aura_keeps_its_radii_for_a_minute_in_its_teams_colour() {
    let mut sim = Sim::new();
    let aura = sim.play_scene("aura", &[]);
    sim.edit::<EffectParameters>(aura).set_color("team", Srgba::RED);
    sim.frame();
    let [orbs, streaks] = ["orbs", "streaks"].map(|name| sim.part(aura, name));
    let radii = |sim: &Sim| -> Vec<f32> {
        let places = [orbs, streaks].map(|part| sim.positions(part)).concat();
        places.iter().map(|it| it.xz().length()).collect()
    };
    let first = radii(&sim);
    assert_eq!(first.len(), 3 + 160);
    sim.watch(60.0, |sim| {
        radii(sim).into_iter().zip(&first).for_each(|(now, first)| near(now / first, 1.0, 0.01));
    });
    for pair in sim.positions(orbs).windows(2) {
        near(pair[0].distance(pair[1]), 1.1 * 3f32.sqrt(), 0.01);
    }
    for (place, velocity) in sim.positions(streaks).into_iter().zip(sim.velocities(streaks)) {
        near(place.xz().normalize().dot(velocity.xz().normalize()), 0.0, 0.05);
    }
    assert_eq!(sim.pool(orbs).columns().shaded_color_of(0).0, [255, 64, 64, 255]);
}

#[test]
fn all_twenty_coins_are_collected() {
    let mut sim = Sim::new();
    let effect = sim.play_scene("coins", &[]);
    sim.run(0.85);
    let [coins, player] = ["coins", "player"].map(|name| sim.part(effect, name));
    assert!(sim.velocities(coins).iter().all(|it| it.length() < 1e-4));
    sim.edit::<Playback>(effect).stop();
    let mut deaths = Vec::new();
    sim.watch(4.0, |sim| {
        deaths.extend(sim.world_mut().resource_mut::<Messages<ParticleDied>>().drain());
    });
    assert_eq!(deaths.iter().map(|it| it.target).collect::<Vec<_>>(), [Some(player); 20]);
}

#[test]
fn the_attractor_follows_lorenzs_equations() {
    let mut sim = Sim::new();
    let effect = sim.play_scene("attractor", &[]);
    sim.start();
    let places = |sim: &Sim| -> Vec<Vec3> {
        let columns = sim.pool(effect).columns();
        assert_eq!(columns.key.len(), 200_000);
        (0..1000).map(|index| columns.position_of(index)).collect()
    };
    let before = places(&sim);
    sim.run(0.1);
    let flow =
        |p: Vec3| vec3(10.0 * (p.y - p.x), p.x * (28.0 - p.z) - p.y, p.x * p.y - 2.667 * p.z);
    for (start, end) in before.into_iter().zip(places(&sim)) {
        // A hundred steps of the midpoint method, over a quarter of 0.1.
        let exact = (0..100).fold(start, |p, _| p + 2.5e-4 * flow(p + 1.25e-4 * flow(p)));
        near3(end, exact, 0.1 * start.distance(exact) + 0.02);
    }
}

#[test]
fn leaves_flutter_and_come_to_lie_flat() {
    let mut sim = Sim::new();
    let effect = sim.play_scene("leaves", &[]);
    sim.run(1.0);
    let pool = sim.pool(effect);
    let (columns, mut tilts) = (pool.columns(), [Vec::new(), Vec::new()]);
    for (index, &aloft) in pool.attribute("aloft").unwrap().iter().enumerate() {
        let normal = columns.orientation_of(index) * Vec3::Z;
        tilts[usize::from(aloft > 0.0)].push(normal.angle_between(Vec3::Y).to_degrees());
    }
    assert!(tilts[0].len() > 300 && tilts[0].iter().all(|&tilt| tilt < 0.1));
    assert!(mean(tilts[1].clone()) > 25.0);
}
