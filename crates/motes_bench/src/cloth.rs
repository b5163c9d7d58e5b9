//! A 100×100 cloth of 1 m and 1 kg, hung by an edge: stretch springs only, 16 substeps.

use crate::{app::MainWorld, measure::Side, rapier::Rapier};

const SIDE: u32 = 100;
const SUBSTEPS: u32 = 16;
const WARM_UP: f32 = 2.0;

fn describe(count: usize, reach: f32) -> String {
    format!("{count} particles, the farthest {reach:.2} m from the pinned edge")
}

pub fn motes() -> Box<dyn Side> {
    use bevy::prelude::*;
    use bevy_motes::{ClothGrid, ClothShape, Selection, prelude::*};
    let cloth = Cloth {
        shape: ClothShape::Grid(ClothGrid {
            across: Vec3::X,
            down: Vec3::Z,
            columns: SIDE,
            rows: SIDE,
        }),
        pins: vec![Selection::Top.into()],
        mass: bevy_motes::ClothMass::Total(1.0),
        shear: 0.0,
        bend: 0.0,
        damping: 0.0,
        substeps: SUBSTEPS,
        ..default()
    };
    let setup =
        |app: &mut App| _ = app.add_plugins(MotesPlugin::default()).world_mut().spawn(cloth);
    Box::new(MainWorld::new("bevy_motes", WARM_UP, setup, |app| {
        let world = app.world_mut();
        let pool = world.query::<&Particles>().single(world).expect("there is one cloth");
        let reach = (0..pool.len()).map(|index| pool.columns().position_of(index).yz().length());
        format!(
            "{}, hash {:016x}",
            describe(pool.len(), reach.fold(0.0, f32::max)),
            pool.state_hash()
        )
    }))
}

pub fn rapier() -> Box<dyn Side> {
    use rapier3d::prelude::*;
    let along = |index: u32| index as f32 / (SIDE - 1) as f32;
    let all = || 0..SIDE * SIDE;
    let places = all().map(|index| Vector::new(along(index / SIDE), 0.0, along(index % SIDE)));
    let down = all().filter(|index| index % SIDE + 1 < SIDE).map(|index| [index, index + 1]);
    let across = all().filter(|index| index / SIDE + 1 < SIDE).map(|index| [index, index + SIDE]);
    let cloth = SoftBodyBuilder::new(places.collect())
        .edges(down.chain(across).collect())
        .pinned_particles(all().step_by(SIDE as usize))
        .mass(1.0)
        .no_surface_collider()
        // One pass over the springs in each substep, as Motes makes.
        .additional_pgs_iterations(0)
        .can_sleep(false);
    let mut world = PhysicsWorld::new();
    world.integration_parameters.num_solver_iterations = SUBSTEPS as usize;
    world.insert_soft_body(cloth);
    Box::new(Rapier::new(world, WARM_UP, |world| {
        let (_, cloth) = world.soft_bodies.iter().next().expect("there is one cloth");
        let reach = cloth.particle_positions().map(|at| at.y.hypot(at.z));
        describe(cloth.particle_positions().len(), reach.fold(0.0, f32::max))
    }))
}
