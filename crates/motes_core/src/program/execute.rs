//! Runs a program's ops on the CPU.
//!
//! An op works on one chunk of particles and touches nothing else, so the caller may cut a pool into
//! chunks, share them among threads, and stop between any two phases. The bits are the same.

use bevy_math::Vec3;

use super::{
    age::{age, grow},
    behavior::Behavior,
    compile::{InitOp, Op},
    fields::ForceFields,
    integrate::{Fused, integrate, recover_previous, rest_velocity},
    kill::kill,
    speed_limit::limit_speed,
};
use crate::{
    collision::{Colliders, Filter, Hits, NearbyColliders, Search, sweep, world_box},
    effect::{Collision, Response},
    modules::{FieldVolume, Force, ForceContext, ForcePass, UniformForces},
    particles::{Attribute, Bounds, ColumnsMut, Particles, mark_dead},
    simd::dispatch,
    step::{Phase, Phases, Space, StepContext},
};

/// What moves a pool's particles.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mover {
    /// Each moves by itself, in `Op::Integrate`.
    #[default]
    Program,
    /// They act on each other, so their island's solver moves them.
    Solver,
}

/// What a pool works out about its forces once in a step.
#[derive(Debug, Clone, Copy, Default)]
pub struct PoolForces {
    /// The sum of its own uniform forces and of its force fields'.
    pub uniform: UniformForces,
    /// Whether any other force field may act on it.
    pub has_fields: bool,
}

impl PoolForces {
    /// Sums the forces on a pool.
    pub fn of(
        behavior: &Behavior,
        fields: &ForceFields,
        filter: Filter,
        step: &StepContext,
    ) -> Self {
        let mut sum = Self::default();
        let mut add = |force: &Force, context: ForceContext| {
            let UniformForces { acceleration, drag } = force.uniform(&context);
            sum.uniform.acceleration += acceleration * context.scale;
            sum.uniform.drag += drag;
        };
        for (index, force) in behavior.forces.iter().enumerate() {
            add(force, behavior.force_context(index, step));
        }
        if !fields.broad_phase.is_empty() {
            sum.has_fields = fields.broad_phase.depends_on_place(filter);
            for field in fields.query(filter, Search::Nowhere) {
                if field.is_uniform() {
                    add(&field.force, field.context(step));
                } else {
                    sum.has_fields = true;
                }
            }
        }
        if step.space == Space::Local {
            sum.uniform.acceleration =
                step.to.to_local().transform_vector3(sum.uniform.acceleration);
        }
        sum
    }

    /// The velocity that a unit of a force's acceleration gives. It follows the uniform forces, and
    /// gives only as much as their drag leaves by the end of the step.
    pub fn gain(&self, context: &ForceContext) -> f32 {
        self.uniform.decay(context.step.dt).1 as f32 * context.scale
    }

    /// The velocity at the end of the step of a particle that does not move in it. It is not zero
    /// under gravity, since `Op::Integrate` follows the parabola that ends with that velocity.
    pub fn rest_velocity(&self, step: &StepContext, mover: Mover) -> Vec3 {
        match mover {
            Mover::Program => rest_velocity(&self.uniform, step),
            Mover::Solver => Vec3::ZERO,
        }
    }
}

/// All that one pool's ops read in a step.
#[derive(Clone, Copy)]
pub struct Execution<'a> {
    /// Its program and its numbers.
    pub behavior: Behavior<'a>,
    /// Its clock and its poses.
    pub step: &'a StepContext,
    /// What moves it.
    pub mover: Mover,
    /// Its layers and its effect.
    pub filter: Filter,
    /// Its sum of forces, from the `Force` phase on.
    pub forces: &'a PoolForces,
    /// Every force field.
    pub fields: &'a ForceFields,
    /// Every collider.
    pub colliders: &'a Colliders,
    /// Those that it meets, from the `Integrate` phase on.
    pub nearby: &'a NearbyColliders,
    /// How much of its size a particle collides with.
    pub radius: f32,
    /// Where to leave its hits, if anything wants them.
    pub hits: Option<&'a Hits>,
}

/// How a chunk fared.
#[derive(Debug, Clone, Copy, Default)]
pub struct ChunkResult {
    /// Its bounds, if `Op::Integrate` ran.
    pub bounds: Bounds,
    /// Set if it left the region that its colliders were listed for. It has then stopped, with these
    /// phases left to take once they have been listed again.
    pub escaped: Option<Phases>,
}

impl Execution<'_> {
    /// Readies a pool for some phases.
    pub fn begin(&self, pool: &mut Particles, phases: Phases) {
        if phases.contains(Phase::Integrate) {
            let needs_previous = self.mover == Mover::Solver || !self.nearby.list().is_empty();
            pool.store_if(Attribute::Previous, needs_previous);
        }
        if phases.contains(Phase::Despawn) {
            pool.prepare_dead_mask();
        }
    }

    /// Takes a chunk through some phases. The chunk must start at a multiple of 64.
    pub fn run(&self, chunk: &mut ColumnsMut, phases: Phases) -> ChunkResult {
        if phases.contains(Phase::Spawn) && !chunk.newborn.is_empty() {
            self.init(chunk);
        }
        let (step, behavior, uniform) = (self.step, &self.behavior, &self.forces.uniform);
        let (mut ops, mut result) = (self.ops(phases), ChunkResult::default());
        let mut fused = Fused::default();
        while let Some(op) = ops.next() {
            match op {
                Op::UniformForces => {
                    let update = uniform.velocity_update(step.dt);
                    if ops.clone().next() == Some(Op::Integrate) {
                        fused.velocity_update = update;
                    } else if let Some(update) = update {
                        dispatch!(step.simd.get(), simd => update.apply(simd, chunk, 0));
                    }
                }
                Op::Force(index) => {
                    let context = behavior.force_context(index, step);
                    behavior.forces[index].update(&context, &self.pass(&context, None), chunk);
                }
                Op::ForceFields => self.apply_fields(chunk),
                Op::LimitSpeed => limit_speed(chunk, behavior.max_speed, step),
                Op::Integrate => {
                    fused.ages_and_marks = ops.clone().eq([Op::Age, Op::MarkDead]);
                    result.bounds = integrate(chunk, uniform, step, fused);
                    if !self.nearby.covers(&result.bounds, step) {
                        // A hit does not depend on age, but may kill, so the dead are marked again.
                        let again = Phases::of(&[Phase::Collide, Phase::Despawn]);
                        let left = phases.starting_at(Phase::Collide);
                        result.escaped = Some(if fused.ages_and_marks { again } else { left });
                    }
                    if fused.ages_and_marks || result.escaped.is_some() {
                        break;
                    }
                }
                Op::Collide => {
                    let rule = Collision { radius: self.radius, ..*behavior.collision };
                    sweep(chunk, &rule, self.colliders, self.nearby, uniform, step, self.hits);
                }
                Op::Kill => kill(chunk, behavior.kill, step),
                Op::Age => age(chunk, step),
                Op::Grow => grow(chunk, behavior.growth, behavior.min_size, step),
                Op::MarkDead => mark_dead(chunk, step.simd),
            }
        }
        result
    }

    /// Readies a pool that has moved, and only then been found to be near colliders.
    pub fn recover_paths(&self, pool: &mut Particles) {
        if !self.nearby.list().is_empty() && !pool.stored().contains(Attribute::Previous) {
            pool.store(Attribute::Previous.into());
            recover_previous(&mut pool.columns_mut(), &self.forces.uniform, self.step);
        }
    }

    /// Ends some phases. `before` is what the pool knew of its bounds before them, and `measured`
    /// is the union of its chunks'.
    pub fn finish(
        &self,
        pool: &mut Particles,
        phases: Phases,
        before: Option<Bounds>,
        measured: Bounds,
    ) {
        pool.bounds = self.ops(phases).fold(before, |known, op| match op {
            Op::Integrate => Some(measured),
            _ => known.filter(|_| op.keeps_bounds()),
        });
        if phases.contains(Phase::Age) {
            pool.forget_newborn();
        }
    }

    /// Whether some phases have anything to do to the particles that were born before this step.
    pub fn has_ops(&self, phases: Phases) -> bool {
        self.ops(phases).next().is_some()
    }

    /// The ops of some phases that have anything to do in this step.
    #[inline]
    fn ops(&self, phases: Phases) -> impl Iterator<Item = Op> + Clone {
        let is_solved = self.mover == Mover::Solver;
        // The solver bounces its own particles, but leaves sticking and dying to the sweep.
        let solver_collides = is_solved && self.behavior.collision.response == Response::Bounce;
        let is_idle = move |op: Op| match op {
            Op::ForceFields => !self.forces.has_fields,
            Op::Integrate => is_solved,
            Op::Collide => solver_collides || self.nearby.list().is_empty(),
            _ => false,
        };
        let ops = self.behavior.program.update.iter().copied();
        ops.filter(move |&op| phases.contains(op.phase()) && !is_idle(op))
    }

    fn init(&self, chunk: &mut ColumnsMut) {
        let Some(values) = &self.behavior.initializer else { return };
        let mut columns = chunk.reborrow();
        columns.split_off_front(columns.first_new());
        for op in &self.behavior.program.init {
            match *op {
                InitOp::Launch => values.launch(&mut columns, self.step),
                InitOp::Lifetime => {
                    values.fill(columns.lifetime, columns.newborn, |rng, _| values.lifetime(rng));
                }
                InitOp::Size => values.set_sizes(&mut columns),
                InitOp::Color => values.set_colors(&mut columns),
                InitOp::Rotation => {
                    values.fill(columns.rotation, columns.newborn, |rng, _| values.rotation(rng));
                }
                InitOp::Spin => {
                    values.fill(columns.spin, columns.newborn, |rng, _| values.spin(rng))
                }
                InitOp::Force(index) => {
                    let context = self.behavior.force_context(index, self.step);
                    let pass = ForcePass::new(self.step, None, 0.0, Vec3::ZERO, self.behavior.seed);
                    self.behavior.forces[index].init(&context, &pass, &mut columns);
                }
            }
        }
    }

    fn apply_fields(&self, chunk: &mut ColumnsMut) {
        let mut search = Search::Nowhere;
        if self.fields.broad_phase.depends_on_place(self.filter) {
            let positions = chunk.position.each_ref().map(|axis| &**axis);
            let Bounds { min, max, .. } = Bounds::of_points(positions, self.step.simd);
            search = Search::Within(world_box(&self.step.pool_pose(), min.into(), max.into()));
        }
        for field in self.fields.query(self.filter, search).filter(|field| !field.is_uniform()) {
            let context = field.context(self.step);
            field.force.update(&context, &self.pass(&context, field.volume.as_ref()), chunk);
        }
    }

    fn pass<'a>(&self, context: &ForceContext, volume: Option<&'a FieldVolume>) -> ForcePass<'a> {
        let rest = self.forces.rest_velocity(self.step, self.mover);
        ForcePass::new(self.step, volume, self.forces.gain(context), rest, self.behavior.seed)
    }
}
