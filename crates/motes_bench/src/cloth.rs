//! A 100×100 cloth of 1 m and 1 kg, hung by an edge: stretch springs only, 16 substeps.

use bevy::math::Vec3;
use bevy_motes::MotesPlugin;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

use crate::{app::MainWorld, measure::Side, options::Options, stepped::Stepped};

const SUBSTEPS: u32 = 16;
const WARM_UP: f32 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Grid,
    /// Triangles, with their vertices and faces in no order. Each cell has a diagonal spring too.
    Mesh,
}

pub struct Sheet {
    form: Form,
    side: u32,
    /// The vertex at each place of the grid.
    numbers: Vec<u32>,
}

fn describe(count: usize, reach: f32) -> String {
    format!("{count} particles, the farthest {reach:.2} m from the pinned edge")
}

fn shuffle<T>(items: &mut [T]) {
    items.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
}

impl Sheet {
    pub fn new(options: &Options, form: Form) -> Self {
        let side = options.scaled(100 * 100).isqrt();
        let mut numbers: Vec<u32> = (0..side * side).collect();
        if form == Form::Mesh {
            shuffle(&mut numbers);
        }
        Self { form, side, numbers }
    }

    fn places(&self) -> Vec<Vec3> {
        let mut places = vec![Vec3::ZERO; self.numbers.len()];
        for (index, &number) in (0..).zip(&self.numbers) {
            let at = Vec3::new((index / self.side) as f32, 0.0, (index % self.side) as f32);
            places[number as usize] = at / (self.side - 1) as f32;
        }
        places
    }

    /// The vertices at some offsets from each place, where they are all in the grid.
    fn each<const N: usize>(&self, offsets: [(u32, u32); N]) -> impl Iterator<Item = [u32; N]> {
        let side = self.side;
        (0..side * side).filter_map(move |index| {
            let cells = offsets.map(|(i, j)| (index / side + i, index % side + j));
            let is_inside = cells.iter().all(|&(i, j)| i.max(j) < side);
            is_inside.then(|| cells.map(|(i, j)| self.numbers[(i * side + j) as usize]))
        })
    }

    fn pinned(&self) -> impl Iterator<Item = u32> {
        self.numbers.iter().copied().step_by(self.side as usize)
    }

    pub fn motes(self, plugin: MotesPlugin) -> Box<dyn Side> {
        use bevy::prelude::*;
        use bevy_motes::{ClothGrid, ClothShape, MeshData, Selection, prelude::*};
        let (columns, rows) = (self.side, self.side);
        let shape = match self.form {
            Form::Grid => {
                ClothShape::Grid(ClothGrid { across: Vec3::X, down: Vec3::Z, columns, rows })
            }
            Form::Mesh => {
                let upper = self.each([(0, 0), (0, 1), (1, 0)]);
                let mut faces: Vec<_> = upper.chain(self.each([(1, 0), (0, 1), (1, 1)])).collect();
                shuffle(&mut faces);
                let mut mesh = MeshData::default();
                (mesh.positions, mesh.indices) = (self.places(), faces.concat());
                ClothShape::Mesh(mesh.into())
            }
        };
        let cloth = Cloth {
            shape,
            pins: vec![Selection::Indices(self.pinned().collect()).into()],
            mass: bevy_motes::ClothMass::Total(1.0),
            shear: 0.0,
            bend: 0.0,
            damping: 0.0,
            substeps: SUBSTEPS,
            ..default()
        };
        let setup = |app: &mut App| _ = app.add_plugins(plugin).world_mut().spawn(cloth);
        Box::new(MainWorld::new("bevy_motes", WARM_UP, setup, |app| {
            let world = app.world_mut();
            let pool = world.query::<&Particles>().single(world).expect("there is one cloth");
            let reach =
                (0..pool.len()).map(|index| pool.columns().position_of(index).yz().length());
            format!(
                "{}, hash {:016x}",
                describe(pool.len(), reach.fold(0.0, f32::max)),
                pool.state_hash()
            )
        }))
    }

    pub fn rapier(self) -> Box<dyn Side> {
        use rapier3d::prelude::*;
        let diagonals = self.each([(0, 1), (1, 0)]).filter(|_| self.form == Form::Mesh);
        let edges = self.each([(0, 0), (0, 1)]).chain(self.each([(0, 0), (1, 0)])).chain(diagonals);
        let cloth =
            SoftBodyBuilder::new(self.places().iter().map(|at| at.to_array().into()).collect())
                .edges(edges.collect())
                .pinned_particles(self.pinned())
                .mass(1.0)
                .no_surface_collider()
                // One pass over the springs in each substep, as Motes makes.
                .additional_pgs_iterations(0)
                .can_sleep(false);
        let mut world = PhysicsWorld::new();
        world.integration_parameters.num_solver_iterations = SUBSTEPS as usize;
        world.insert_soft_body(cloth);
        let evidence = |world: &mut PhysicsWorld| {
            let (_, cloth) = world.soft_bodies.iter().next().expect("there is one cloth");
            let reach = cloth.particle_positions().map(|at| at.y.hypot(at.z));
            describe(cloth.particle_positions().len(), reach.fold(0.0, f32::max))
        };
        Stepped { name: "rapier3d", world, step: |it| it.step(), evidence }.warmed_up(WARM_UP)
    }
}
