//! An island: the pools that act on each other, and the constraints between their particles.

use super::{
    cloth::{ClothPool, Cloths},
    contact::{Contacts, Continuous},
    sleep::{Sleep, Sleepers},
    solver::{
        ball_pool::BallPool,
        bodies::Bodies,
        constraint_set::ConstraintSet,
        context::{ParallelFor, SolverContext},
        counters::SolverCounters,
        substep_count::SubstepCount,
        substeps::solve,
    },
    spring::{SpringJoint, Springs},
};

/// What an island moves in one step.
pub struct IslandMembers<'a, 'pool> {
    /// The pools whose particles are balls, in order of `id`.
    pub balls: &'a mut [BallPool<'pool>],
    /// The cloths and ropes.
    pub cloths: &'a mut [ClothPool<'pool>],
    /// The springs, whose ends are among the balls or are anchors.
    pub springs: &'a mut [SpringJoint],
    /// Whether they may sleep. Springs, and cloth that a character wears, never do.
    pub may_sleep: bool,
}

/// Solves one group of pools that act on each other.
///
/// Keep it from step to step. It holds the contact impulses that warm-start the next step, and its
/// buffers, so that a steady step allocates nothing.
#[derive(Debug, Default)]
pub struct Island {
    bodies: Bodies,
    springs: Springs,
    contacts: Contacts,
    continuous: Continuous,
    substep_count: SubstepCount,
    counters: SolverCounters,
    sleep: Sleep,
    is_asleep: bool,
}

impl Island {
    /// Advances the members by `dt` seconds, in `substeps` equal parts, or in more if the weight
    /// on its balls needs them.
    pub fn step(
        &mut self,
        members: IslandMembers,
        dt: f32,
        substeps: u32,
        parallel_for: ParallelFor,
    ) {
        let IslandMembers { balls, cloths, springs, may_sleep } = members;
        let may_sleep = may_sleep
            && springs.is_empty()
            && cloths.iter().all(|pool| pool.cloth.garment().is_none());
        self.is_asleep = may_sleep && self.sleep.begin_step(&mut Sleepers { balls, cloths });
        if !self.is_asleep {
            self.solve(
                IslandMembers { balls, cloths, springs, may_sleep },
                dt,
                substeps,
                parallel_for,
            );
        }
        balls.iter_mut().for_each(BallPool::spin);
        if !may_sleep {
            self.sleep.wake();
        } else if !self.is_asleep {
            self.sleep.end_step(&mut Sleepers { balls, cloths }, dt);
        }
    }

    fn solve(&mut self, members: IslandMembers, dt: f32, substeps: u32, parallel_for: ParallelFor) {
        self.bodies.history.begin_step(members.balls);
        if !self.bodies.history.has_survivors() {
            (self.substep_count, self.counters) = Default::default();
        }
        // The contacts decide the number of substeps, which is mostly the same as in the last step.
        let context = |substeps| SolverContext::new(members.balls, dt, substeps, parallel_for);
        let mut step = context(self.counters.substeps.max(substeps));
        self.bodies.gather(&step);
        let demand =
            self.contacts.collide(&self.bodies, &step, substeps, !members.cloths.is_empty());
        let cloth_particles: usize = members.cloths.iter().map(|pool| pool.particles.len()).sum();
        let particles = self.bodies.balls.len() + cloth_particles;
        let substeps = self.substep_count.choose(demand, substeps, particles);
        if substeps != step.substeps {
            step = context(substeps);
            self.bodies.gather(&step);
        }

        let cloth_pairs = members.balls.len() * members.cloths.len();
        let sets: &mut [&mut dyn ConstraintSet] = &mut [
            &mut self.springs.joining(members.springs),
            &mut self.contacts,
            &mut self.continuous,
            &mut Cloths(members.cloths),
        ];
        solve(&mut self.bodies, sets, &step);
        self.bodies.scatter(members.balls);

        self.counters = SolverCounters { substeps, cloth_pairs, ..self.contacts.counters };
        self.counters.add(&self.continuous.counters);
    }

    /// The work that the last step took.
    pub fn counters(&self) -> SolverCounters {
        if self.is_asleep {
            SolverCounters { sleeping: 1, ..SolverCounters::default() }
        } else {
            self.counters
        }
    }

    /// Checks the state that the last step left. It allocates nothing, and takes time in proportion
    /// to the number of constraints. Each cloth has a `validate` of its own.
    ///
    /// # Panics
    ///
    /// If an invariant is broken, which is a fault in the solver.
    pub fn validate(&self) {
        self.bodies.validate();
        self.springs.validate(&self.bodies);
        self.contacts.validate(&self.bodies);
    }
}

#[cfg(test)]
mod tests {
    use bevy_math::{Quat, Vec3};

    use super::*;
    use crate::{
        collision::{Collider, ColliderSet, Colliders, Filter, prepare},
        dynamics::{
            cloth::{ClothInstance, TopologyCache},
            spring::SpringEnd,
        },
        effect::{Cloth, ClothMass, ColliderShape, Collision, Mass, SpringSettings},
        modules::UniformForces,
        particles::{Attribute, Particles},
        pose::Pose,
        step::StepContext,
    };

    /// Four balls in a row along z. The first two overlap, and all fly at a cloth in the plane z = 0.
    fn row_of_balls() -> Particles {
        let mut pool = Particles::default();
        pool.store(Attribute::Previous.into());
        pool.append(4, 0);
        let mut columns = pool.columns_mut();
        columns.size.fill(0.2);
        for (index, z) in [-0.2, -0.39, -0.7, -1.0].into_iter().enumerate() {
            columns.set_position(index, Vec3::new(0.5, -0.5, z));
            columns.set_velocity(index, Vec3::Z);
        }
        pool
    }

    /// Steps the balls, a spring between two of them and a free cloth for a second, validating each
    /// step. The balls weigh 1 kg each, and so do the cloth's 400 particles together. Returns the
    /// momentum along z of the balls, and of the cloth.
    fn momenta_after_a_second(wall: Option<Collider>) -> [f32; 2] {
        let all = &Colliders { all: Vec::from_iter(wall), ..Colliders::default() };
        let colliders = ColliderSet { colliders: all, indices: &[0][..all.all.len()] };
        let context = StepContext { dt: 1.0 / 60.0, ..StepContext::default() };
        let (uniform, layers) = (UniformForces::default(), 1);
        let mut balls = row_of_balls();
        let (mut cloth, mut cloth_pool) = (ClothInstance::default(), Particles::default());
        let mass = ClothMass::Each(0.0025);
        let settings = Cloth { mass, mutual: true, self_collision: true, ..Cloth::default() };
        cloth.update(&settings, &mut cloth_pool, &Pose::IDENTITY, &mut TopologyCache::default());
        let mut springs = [SpringJoint {
            ends: [SpringEnd::Particle(0, 2), SpringEnd::Particle(0, 3)],
            settings: SpringSettings::default(),
            rest_length: 0.25,
            length: 0.0,
        }];
        let mut island = Island::default();
        island.validate();
        for _ in 0..60 {
            let ball_pool = BallPool {
                id: 0,
                particles: &mut balls,
                collision: Collision { mutual: true, ..Collision::default() },
                mass: Mass::Each(1.0),
                masses: &[],
                filter: Filter { layers, ..Filter::default() },
                uniform,
                context: &context,
                colliders,
                hits: None,
            };
            let particles = &mut cloth_pool;
            let cloth_pool = ClothPool {
                cloth: &mut cloth,
                particles,
                layers,
                uniform,
                context: &context,
                colliders,
            };
            let members = IslandMembers {
                balls: &mut [ball_pool],
                cloths: &mut [cloth_pool],
                springs: &mut springs,
                may_sleep: true,
            };
            island.step(members, context.dt as f32, 16, &|_, count, job| (0..count).for_each(job));
            island.validate();
            cloth.validate();
        }
        let speed = |pool: &Particles| pool.columns().velocity[2].iter().sum::<f32>();
        [speed(&balls), 0.0025 * speed(&cloth_pool)]
    }

    #[test]
    fn contacts_springs_and_cloth_exchange_momentum_and_conserve_it() {
        let [balls, cloth] = momenta_after_a_second(None);
        assert!(cloth > 0.1, "the balls gave the cloth {cloth}");
        assert!((balls + cloth - 4.0).abs() < 0.02, "{balls} + {cloth}");
    }

    #[test]
    fn a_wall_behind_the_cloth_stops_the_balls() {
        // The plane's normal is turned from +y to -z.
        let rotation = Quat::from_rotation_arc(Vec3::Y, Vec3::NEG_Z);
        let pose = Pose::new(Vec3::Z * 0.05, rotation, Vec3::ONE);
        let wall = Collider {
            id: 0,
            shape: prepare(&ColliderShape::Plane).unwrap(),
            from: pose,
            to: pose,
        };
        let [balls, _] = momenta_after_a_second(Some(wall));
        assert!(balls < 0.1, "the balls kept {balls}");
    }
}
