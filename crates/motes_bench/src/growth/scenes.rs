//! The scenes that are played at two sizes.

use bevy::prelude::*;
use bevy_motes::{MeshData, prelude::*};

use super::cost::effect;

const BALL: &str = "lifetime: 99, collision: (mutual: true)";

fn play(world: &mut World, text: &str) {
    let effect = effect(world, text);
    world.spawn(effect);
}

/// The side of a square with room for `count` things, and the place of each, a unit apart.
fn square(count: u32) -> (f32, impl Iterator<Item = Vec3>) {
    let side = (count as f32).sqrt().ceil() as u32;
    let middle = (side - 1) as f32 / 2.0;
    let place =
        move |nth: u32| vec3((nth % side) as f32 - middle, 0.0, (nth / side) as f32 - middle);
    (side as f32, (0..count).map(place))
}

/// Balls of two sizes, all born at one point.
pub fn heap(world: &mut World, balls: u32) {
    let half = format!("{BALL}, bursts: [{0}], capacity: {0}", balls / 2);
    play(world, &format!("(emitters: [({half}, size: 0.2), ({half}, size: 0.01)])"));
}

/// Pellets that fly at 100 u/s through and past a 50×50 cloth.
pub fn pellets(world: &mut World, pellets: u32) {
    let text = format!(
        "(emitters: [({BALL}, bursts: [{pellets}], size: 0.02, position: (z: 6), shape: Box(4, 4, 10),
            velocity: (z: -100))],
          cloths: [(shape: Grid(columns: 50, rows: 50), mutual: true, pins: [Top])])"
    );
    play(world, &text);
}

/// Balls that fall at 100 u/s on a bumpy mesh of 1,352 triangles.
pub fn fast_balls(world: &mut World, balls: u32) {
    const SIDE: u32 = 27;
    let point = |nth: u32| {
        let [x, z] = [nth % SIDE, nth / SIDE].map(|it| it as f32 - 13.0);
        vec3(x, 0.2 * (x.sin() + z.cos()), z)
    };
    let corners = (0..SIDE * (SIDE - 1)).filter(|nth| nth % SIDE < SIDE - 1);
    let indices = corners.flat_map(|at| [0, SIDE, 1, 1, SIDE, SIDE + 1].map(|offset| at + offset));
    let positions = (0..SIDE * SIDE).map(point).collect();
    let mesh = MeshData { positions, indices: indices.collect(), ..default() };
    world.spawn(ParticleCollider::new(ColliderShape::Mesh(mesh.into())));
    let text = format!(
        "(emitters: [({BALL}, bursts: [{balls}], capacity: {balls}, position: (y: 6),
            shape: Box(24, 10, 24), velocity: (y: -100))])"
    );
    play(world, &text);
}

/// A field of pegs, with ten balls falling on each.
pub fn among_colliders(world: &mut World, colliders: u32) {
    let (side, places) = square(colliders);
    for place in places {
        let peg = ParticleCollider::new(ColliderShape::Sphere(0.3));
        world.spawn((peg, Transform::from_translation(place)));
    }
    let text = format!(
        "(emitters: [({BALL}, bursts: [{0}], capacity: {0}, position: (y: 0.6),
            shape: Box({side}, 0.5, {side}), velocity: (y: -2), forces: [Gravity])])",
        10 * colliders
    );
    play(world, &text);
}

/// Cloths in one effect with 50 balls for each, which are 100 units below them.
pub fn far_cloths(world: &mut World, cloths: u32) {
    let (side, places) = square(cloths);
    let cloth = |at: Vec3| {
        let grid = "shape: Grid(columns: 8, rows: 8), mutual: true, pins: [Top]";
        format!("(position: ({}, 100, {}), {grid}),", 4.0 * at.x, 4.0 * at.z)
    };
    let text = format!(
        "(emitters: [({BALL}, bursts: [{0}], capacity: {0}, shape: Box({side}, 2, {side}), speed: 1)],
          cloths: [{1}])",
        50 * cloths,
        places.map(cloth).collect::<String>()
    );
    play(world, &text);
}

/// Emitters 10 units apart, each in a sphere of the scene's in which a vortex turns.
pub fn local_fields(world: &mut World, emitters: u32) {
    let effect = effect(world, "(emitters: [(rate: 100, bursts: [100], speed: 1)])");
    for place in square(emitters).1 {
        let place = Transform::from_translation(10.0 * place);
        let shape = bevy_motes::FieldShape::Sphere(2.0);
        world.spawn((effect.clone(), place));
        world.spawn((ForceField { shape, ..ForceField::new(force::Vortex::default()) }, place));
    }
}

/// Instances at one place, each with a field and a collider of its own.
pub fn own_fields(world: &mut World, instances: u32) {
    let text = "(emitters: [(rate: 100, bursts: [100], speed: 1)], force_fields: [(force: Vortex)],
        colliders: [(position: (y: -0.2))])";
    let effect = effect(world, text);
    world.spawn_batch((0..instances).map(|_| effect.clone()));
}
