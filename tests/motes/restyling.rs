//! A parameter is for the births to come. An edit restyles the living, and keeps what they have
//! accumulated.

use bevy::prelude::*;
use bevy_motes::{BirthColor, Rgba8, prelude::*};

use crate::harness::*;

on_both_back_ends!(a_change_does_what_it_says);

/// They share an app, which is slow to start on the GPU.
fn a_change_does_what_it_says(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    a_parameter_is_for_later_births_and_for_immortals(&mut sim);
    an_edit_keeps_growth_turns_and_the_scale_of_birth(&mut sim);
    an_edit_reaches_the_particles_of_bursts_and_of_parents(&mut sim);
}

fn a_parameter_is_for_later_births_and_for_immortals(sim: &mut Sim) {
    let [mortal, immortal] = ["9", "Forever"].map(|lifetime| {
        sim.play_file(&format!(
            r#"(version: 1, parameters: {{"s": (value: 1, range: (0.5, 4))}}, emitters: [(
                bursts: [1, (count: 1, time: 0.995)], lifetime: {lifetime}, size: "s", rotation: "s", spin: 90, growth: 3,
            )])"#
        ))
    });
    for frame in 0..60 {
        for effect in [mortal, immortal] {
            let value = EffectParameters::default().with("s", 1.0 + frame as f32 / 59.0);
            sim.world_mut().entity_mut(effect).insert(value);
        }
        sim.frame();
    }
    for (effect, born_as) in [(mortal, 1.0), (immortal, 2.0)] {
        let columns = sim.pool(effect).columns();
        near(columns.size[0], 3.0 * born_as, 1e-3);
        near(columns.rotation[0].to_degrees(), 90.0 + born_as, 1e-2);
        near(columns.size[1], 2.0 * 3f32.powf(0.005), 1e-3);
    }
}

fn an_edit_keeps_growth_turns_and_the_scale_of_birth(sim: &mut Sim) {
    let effect = sim.play("bursts: [1], lifetime: 9, size: 1, growth: 3, spin: 90");
    sim.edit::<Transform>(effect).scale = Vec3::splat(5.0);
    sim.run(0.5);
    sim.edit::<Transform>(effect).scale = Vec3::ONE;
    let part = sim.emitter(effect);
    let mut emitter = sim.edit::<Emitter>(part);
    (emitter.size, emitter.rotation, emitter.spin) = (2.0.into(), 10.0.into(), 30.0.into());
    sim.run(0.5);
    let columns = sim.pool(effect).columns();
    near(columns.size[0], 2.0 * 3.0 * 5.0, 1e-2);
    near(columns.rotation[0].to_degrees(), 10.0 + 45.0 + 15.0, 1e-2);
}

fn an_edit_reaches_the_particles_of_bursts_and_of_parents(sim: &mut Sim) {
    let effect = sim.play_file(
        r##"(version: 1, emitters: [
            (name: "a", bursts: [1], lifetime: 9, size: 2, color: "#ffff00"),
            (name: "b", parent: OnBirth(emitter: "a", color: true, size: true), bursts: [1], lifetime: 9, size: 0.5),
        ])"##,
    );
    sim.run(0.1);
    let burst = EffectBurst::new(effect, Vec3::X).with_scale(3.0);
    sim.world_mut().write_message(burst.with_tint(Color::srgb(0.0, 1.0, 1.0)));
    sim.run(0.1);
    let [parent, child] = ["a", "b"].map(|name| sim.part(effect, name));
    for (part, size) in [(parent, 4.0), (child, 0.1)] {
        let mut emitter = sim.edit::<Emitter>(part);
        (emitter.size, emitter.lifetime) = (size.into(), 5.0.into());
        emitter.color = BirthColor::Fixed(Color::srgb(1.0, 0.2, 1.0));
    }
    sim.run(0.1);
    let expected = [
        (parent, [4.0, 12.0], [[255, 51, 255, 255], [0, 51, 255, 255]]),
        (child, [0.2, 0.6], [[255, 51, 0, 255], [0, 51, 0, 255]]),
    ];
    for (part, sizes, colors) in expected {
        let columns = sim.pool(part).columns();
        assert_eq!(columns.lifetime, [5.0, 5.0]);
        for index in 0..2 {
            near(columns.size[index], sizes[index], 1e-5);
            assert_eq!(columns.color_of(index), Rgba8(colors[index]));
        }
    }
}
