//! Particles that rain on hills of 50,000 triangles, and bounce.

use std::collections::VecDeque;

use bevy::{
    mesh::VertexAttributeValues,
    prelude::*,
    tasks::{ComputeTaskPool, ParallelSliceMut},
};
use bevy_motes::prelude::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rapier3d::parry::{
    math::{Pose, Vector},
    query::{ShapeCastOptions, cast_shapes},
    shape::{Ball, TriMesh},
};

use crate::{
    app::{FRAME, MainWorld},
    measure::{Side, milliseconds},
};

const WIDTH: f32 = 100.0;
/// Particles are born in a square of this side, at this height.
const SKY: (f32, f32) = (70.0, 6.0);
const LIFE: f32 = 4.0;
const RADIUS: f32 = 0.02;
const RESTITUTION: f32 = 0.6;

fn height(x: f32, z: f32) -> f32 {
    1.5 * (0.3 * x).sin() * (0.25 * z).cos() + 0.25 * (1.3 * x + 0.9 * z).sin()
}

/// A grid of 159 by 159 squares.
fn hills() -> Mesh {
    let mut mesh = Plane3d::default().mesh().size(WIDTH, WIDTH).subdivisions(158).build();
    if let Some(VertexAttributeValues::Float32x3(all)) =
        mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        all.iter_mut().for_each(|[x, y, z]| *y = height(*x, *z));
    }
    mesh
}

fn describe(positions: impl Iterator<Item = Vec3>) -> String {
    let heights: Vec<_> = positions
        .filter(|at| at.xz().abs().max_element() < WIDTH / 2.0)
        .map(|at| at.y - height(at.x, at.z))
        .collect();
    let (mean, under) = (
        heights.iter().sum::<f32>() / heights.len() as f32,
        heights.iter().filter(|&&it| it < -0.1).count(),
    );
    format!(
        "{} over the hills, {mean:.2} above the ground on average, {under} under it",
        heights.len()
    )
}

pub fn motes(plugin: MotesPlugin, count: u32) -> Box<dyn Side> {
    let emitter = Emitter {
        rate: count as f32 / LIFE,
        capacity: 2 * count,
        lifetime: LIFE.into(),
        shape: shape::Cuboid { size: vec3(SKY.0, 0.0, SKY.0), ..default() }.into(),
        speed: 0.0.into(),
        size: (2.0 * RADIUS).into(),
        forces: vec![force::Gravity::default().into()],
        collision: Collision { restitution: RESTITUTION, friction: 0.0, ..default() },
        ..default()
    };
    let setup = |app: &mut App| {
        let world = app.add_plugins(plugin).world_mut();
        let mesh = Mesh3d(world.add_asset(hills()));
        world.spawn((mesh, ModelCollider));
        world.spawn((emitter, Transform::from_xyz(0.0, SKY.1, 0.0)));
    };
    Box::new(MainWorld::new("bevy_motes", LIFE + 0.5, setup, |app| {
        let world = app.world_mut();
        let pool = world.query::<&Particles>().single(world).expect("there is one emitter");
        describe((0..pool.len()).map(|index| pool.columns().position_of(index)))
    }))
}

/// One cast for each particle in a step. After a hit it goes on untested.
struct Parry {
    hills: TriMesh,
    /// Positions and velocities, from the oldest.
    particles: VecDeque<(Vector, Vector)>,
    count: usize,
    random: Xoshiro256PlusPlus,
}

pub fn parry(count: u32) -> Box<dyn Side> {
    let mesh = hills();
    let positions = mesh
        .attribute(Mesh::ATTRIBUTE_POSITION)
        .and_then(|it| it.as_float3())
        .expect("it has positions");
    let indices: Vec<_> =
        mesh.indices().expect("it has indices").iter().map(|it| it as u32).collect();
    let hills =
        TriMesh::new(positions.iter().map(|&at| at.into()).collect(), indices.as_chunks().0.into())
            .expect("it is valid");
    let mut side = Parry {
        hills,
        particles: default(),
        count: count as usize,
        random: SeedableRng::seed_from_u64(1),
    };
    (0..(LIFE * 60.0) as u32 + 30).for_each(|_| side.step());
    Box::new(side)
}

impl Parry {
    fn step(&mut self) {
        let dt = FRAME.as_secs_f32();
        for _ in 0..(self.count as f32 / LIFE * dt).round() as u32 {
            let [x, z] = [(); 2].map(|()| SKY.0 * self.random.random_range(-0.5..0.5));
            self.particles.push_back((Vector::new(x, SKY.1, z), Vector::ZERO));
        }
        self.particles.drain(..self.particles.len().saturating_sub(self.count));
        let (hills, ball) = (&self.hills, Ball::new(RADIUS));
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(dt)
        };
        let (older, younger) = self.particles.as_mut_slices();
        for mut part in [older, younger] {
            part.par_chunk_map_mut(ComputeTaskPool::get(), 2048, |_, chunk| {
                for (position, velocity) in chunk {
                    velocity.y -= 9.81 * dt;
                    let cast = cast_shapes(
                        &Pose::IDENTITY,
                        Vector::ZERO,
                        hills,
                        &Pose::from_translation(*position),
                        *velocity,
                        &ball,
                        options,
                    );
                    let mut left = dt;
                    if let Ok(Some(hit)) = cast {
                        *position += *velocity * hit.time_of_impact;
                        *velocity -=
                            hit.normal1 * (1.0 + RESTITUTION) * velocity.dot(hit.normal1).min(0.0);
                        left -= hit.time_of_impact;
                    }
                    *position += *velocity * left;
                }
            });
        }
    }
}

impl Side for Parry {
    fn name(&self) -> &'static str {
        "parry3d"
    }

    fn frame(&mut self) -> f64 {
        milliseconds(|| self.step())
    }

    fn evidence(&mut self) -> String {
        describe(self.particles.iter().map(|(at, _)| at.to_array().into()))
    }
}
