//! Runs a program's ops on the CPU.
//!
//! An op works on one chunk of particles and touches nothing else, so the caller may cut a pool into
//! chunks, share them among threads, and stop between any two phases. The bits are the same.

use super::{
    age::{age, grow},
    behavior::Behavior,
    compile::{InitOp, Op},
    fields::ForceFields,
    integrate::{Fused, add_carried, integrate, recover_previous},
    kill::kill,
    pool_forces::{Mover, PoolForces},
    speed_limit::limit_speed,
};
use crate::{
    collision::{Colliders, Filter, Hits, NearbyColliders, sweep},
    effect::{Collision, Response},
    particles::{Attribute, Bounds, ColumnsMut, Particles, follow_velocity, mark_dead},
    random::Channel,
    step::{Phase, Phases, StepContext},
};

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
    /// Those that it meets, from the phase in which it first moves.
    pub nearby: &'a NearbyColliders,
    /// How much of its size a particle collides with.
    pub radius: f32,
    /// Where to leave its hits, if anything wants them.
    pub hits: Option<&'a Hits>,
}

/// How a chunk fared.
#[derive(Debug, Clone, Copy, Default)]
pub struct ChunkResult {
    /// The bounds of where `Op::Integrate` and `Op::Collide` have put its particles.
    pub bounds: Bounds,
    /// Set if it left the region that its colliders were listed for. It has then stopped, with these
    /// phases left to take once they have been listed again.
    pub escaped: Option<Phases>,
}

impl Execution<'_> {
    /// Readies a pool for some phases.
    pub fn begin(&self, pool: &mut Particles, phases: Phases) {
        if phases.contains(Phase::Force) {
            let is_swept = !self.nearby.list().is_empty();
            let needs_previous =
                self.mover == Mover::Solver || is_swept || self.forces.hides_path();
            pool.store_if(Attribute::Previous, needs_previous);
        }
        if let Some(hits) = self.hits.filter(|_| self.ops(phases).any(|op| op == Op::OnHit)) {
            hits.sort();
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
        let (mut fused, mut result) = (Fused::default(), ChunkResult::default());
        if phases.contains(Phase::Force) {
            let mut ops = self.ops(phases);
            let is_plain =
                ops.next() == Some(Op::UniformForces) && ops.next() == Some(Op::Integrate);
            fused.forces = is_plain && chunk.previous[0].is_empty();
            if !fused.forces {
                self.apply_forces(chunk);
            }
        }
        let mut ops = self.ops(phases);
        let mut is_swept = false;
        while let Some(op) = ops.next() {
            match op {
                Op::UniformForces | Op::Force(_) | Op::ForceFields => {}
                Op::LimitSpeed => limit_speed(chunk, behavior.max_speed, step),
                Op::Integrate => {
                    let mut rest = ops.clone();
                    fused.ages_and_marks =
                        rest.next() == Some(Op::Age) && rest.next() == Some(Op::MarkDead);
                    result.bounds = integrate(chunk, uniform, &self.forces.decay, step, fused);
                    add_carried(chunk);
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
                    let ends =
                        sweep(chunk, &rule, self.colliders, self.nearby, uniform, step, self.hits);
                    result.bounds.merge(ends);
                    is_swept = true;
                }
                Op::Kill => behavior.kill_zones(step).for_each(|zone| kill(chunk, &zone, step)),
                Op::Age => age(chunk, step),
                Op::OnHit => self.on_hit(chunk),
                Op::OnStep => self.on_step(chunk),
                Op::Grow => grow(chunk, behavior.growth, behavior.min_size, step),
                Op::MarkDead => mark_dead(chunk, step.simd),
            }
        }
        // A sweep does this itself, since it knows which particles are stuck.
        if phases.contains(Phase::Collide) && !is_swept && result.escaped.is_none() {
            follow_velocity(chunk, &[], step.simd);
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
        let mut bounds = before;
        for op in self.ops(phases) {
            let keeps_bounds = match op {
                Op::Integrate => {
                    bounds = Some(measured);
                    !pool.stored().contains(Attribute::Carried)
                }
                Op::Collide => {
                    bounds.iter_mut().for_each(|bounds| bounds.merge(measured));
                    true
                }
                Op::OnHit | Op::OnStep => !self.behavior.scripts.is_some_and(|it| it.moves()),
                Op::Kill | Op::Age | Op::MarkDead => true,
                Op::UniformForces | Op::Force(_) | Op::ForceFields | Op::LimitSpeed | Op::Grow => {
                    false
                }
            };
            if !keeps_bounds {
                bounds = None;
            }
        }
        pool.bounds = bounds;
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
        let mut columns = chunk.newborn_alone();
        for op in &self.behavior.program.init {
            match *op {
                InitOp::Launch => self.launch(values, &mut columns),
                InitOp::Lifetime => {
                    let lifetime = (values.settings.lifetime, Channel::Lifetime);
                    values.draw_lengths(
                        columns.lifetime,
                        columns.newborn,
                        lifetime,
                        self.step.simd,
                    );
                }
                InitOp::Size => values.set_sizes(&mut columns, self.step.simd),
                InitOp::Color => values.set_colors(&mut columns),
                InitOp::Rotation => {
                    values.fill(columns.rotation, columns.newborn, |rng, _| values.rotation(rng));
                }
                InitOp::Spin => {
                    values.fill(columns.spin, columns.newborn, |rng, _| values.spin(rng))
                }
                InitOp::OnBirth => self.on_birth(values, &mut columns),
                InitOp::Force(index) => self.init_force(index, &mut columns),
            }
        }
    }
}
