//! Puts an island that has come to rest to sleep, and wakes it when anything that acts on it changes.
//!
//! An island is watched for a window of time. If it has stood still, it is stopped dead, its inputs are
//! noted, and it is solved for one more window. If it stands still through that too, those inputs are
//! an equilibrium, and any step that has exactly the same ones is skipped. So nothing has to know what
//! can wake an island: a gust, a touch and a game's own system all change a bit of them.

use bevy_math::{
    Vec3, Vec3A,
    bounding::{Aabb3d, BoundingVolume, IntersectsVolume},
};

use super::{cloth::ClothPool, solver::ball_pool::BallPool};
use crate::{
    collision::{Collider, ColliderSet, world_box},
    effect::{Collision, Mass},
    particles::{Bounds, Particles},
    pose::Pose,
    step::StepContext,
};

/// In seconds.
const WINDOW: f32 = 0.5;
/// A ball that stays within this fraction of its size stands still. So does a cloth, by the side of its square.
const TOLERANCE: f32 = 1e-3;
/// It must also move less than this fraction of a free fall. So what is weightless drifts on, however slowly.
const FALL_TOLERANCE: f32 = 0.01;

/// The pools of an island.
pub(super) struct Sleepers<'a, 'pool> {
    pub balls: &'a mut [BallPool<'pool>],
    pub cloths: &'a mut [ClothPool<'pool>],
}

/// All that a step reads of one pool.
struct Member<'a> {
    settings: Settings,
    particles: &'a Particles,
    masses: &'a [f32],
    colliders: ColliderSet<'a>,
    context: &'a StepContext,
    /// How far beyond its centre a particle touches, in the world.
    padding: f32,
    /// How far a particle may move in a window, in the pool's frame.
    tolerance: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Settings {
    count: usize,
    youngest: Option<u32>,
    dt: f64,
    scale: f32,
    frame: Pose,
    layers: u32,
    kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Balls(Collision, Mass),
    /// With the count of its edits.
    Cloth(u32),
}

impl<'a> Member<'a> {
    fn new(
        particles: &'a Particles,
        context: &'a StepContext,
        colliders: ColliderSet<'a>,
        layers: u32,
        kind: Kind,
    ) -> Self {
        let (count, youngest) = (particles.len(), particles.columns().key.last().copied());
        let settings = Settings {
            count,
            youngest,
            dt: context.dt,
            scale: context.scale,
            frame: context.pool_pose(),
            layers,
            kind,
        };
        Self { settings, particles, masses: &[], colliders, context, padding: 0.0, tolerance: 0.0 }
    }

    /// All but its positions. The velocities are those that the forces have left.
    fn columns(&self) -> impl Iterator<Item = &'a [f32]> + use<'a> {
        let columns = self.particles.columns();
        columns.velocity.into_iter().chain([columns.size, self.masses])
    }

    fn reach(&self) -> Aabb3d {
        let columns = self.particles.columns();
        let Bounds { min, max, .. } = Bounds::of_points(columns.position, self.context.simd);
        let size = Bounds::of_points([columns.size; 3], self.context.simd).max.x;
        let frame = self.context.pool_pose();
        let margin = match self.settings.kind {
            Kind::Balls(collision, _) => size * collision.radius * frame.size_scale(),
            Kind::Cloth(_) => self.padding,
        };
        world_box(&frame, min.into(), max.into()).grow(Vec3A::splat(margin))
    }
}

fn free_fall_tolerance(acceleration: Vec3) -> f32 {
    FALL_TOLERANCE * 0.5 * acceleration.length() * WINDOW * WINDOW
}

impl Sleepers<'_, '_> {
    fn members(&self) -> impl Iterator<Item = Member<'_>> {
        let balls = self.balls.iter().map(|pool| {
            let kind = Kind::Balls(pool.collision, pool.mass);
            Member {
                masses: pool.masses,
                tolerance: free_fall_tolerance(pool.uniform.acceleration),
                ..Member::new(
                    pool.particles,
                    pool.context,
                    pool.colliders,
                    pool.filter.layers,
                    kind,
                )
            }
        });
        balls.chain(self.cloths.iter().map(|pool| {
            let (kind, side) = (
                Kind::Cloth(pool.cloth.edits()),
                pool.cloth.spacing() * (pool.particles.len() as f32).sqrt(),
            );
            Member {
                padding: pool.cloth.settings().thickness * pool.context.scale
                    + pool.cloth.spacing(),
                tolerance: free_fall_tolerance(pool.uniform.acceleration).min(TOLERANCE * side),
                ..Member::new(pool.particles, pool.context, pool.colliders, pool.layers, kind)
            }
        }))
    }

    fn positions(&self) -> impl Iterator<Item = &[f32]> {
        self.members().flat_map(|it| it.particles.columns().position)
    }

    fn pins(&self) -> impl Iterator<Item = Vec3> {
        self.cloths.iter().flat_map(|pool| pool.cloth.pin_targets())
    }

    fn colliders_within(&self, reach: Option<Aabb3d>) -> impl Iterator<Item = &Collider> {
        let is_near = move |it: &&Collider| {
            it.swept_box().zip(reach).is_none_or(|(own, reach)| own.intersects(&reach))
        };
        self.members().flat_map(|member| member.colliders.iter()).filter(is_near)
    }

    fn pools(&mut self) -> impl Iterator<Item = &mut Particles> {
        let balls = self.balls.iter_mut().map(|pool| &mut *pool.particles);
        balls.chain(self.cloths.iter_mut().map(|pool| &mut *pool.particles))
    }

    fn stop(&mut self) {
        for pool in self.pools() {
            let mut columns = pool.columns_mut();
            columns.velocity.iter_mut().for_each(|axis| axis.fill(0.0));
            columns.save_previous();
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum State {
    /// It has moved in this window.
    #[default]
    Moving,
    Still,
    /// It is still, and began this window with no velocity.
    Stopped,
    Asleep,
}

/// Whether an island sleeps, and its inputs at the start of the window.
#[derive(Debug, Default)]
pub(super) struct Sleep {
    state: State,
    /// The seconds of the window that have passed.
    elapsed: f32,
    settings: Vec<Settings>,
    /// Each axis of each pool in turn, and likewise its other columns.
    positions: Vec<f32>,
    columns: Vec<f32>,
    pins: Vec<Vec3>,
    reach: Option<Aabb3d>,
    colliders: Vec<Collider>,
}

impl Sleep {
    pub fn wake(&mut self) {
        (self.state, self.elapsed) = (State::Moving, 0.0);
    }

    /// Returns whether the island sleeps through this step. If so, it takes back what the forces did.
    pub fn begin_step(&mut self, island: &mut Sleepers) -> bool {
        if self.state == State::Asleep {
            if self.has_same_surroundings(island)
                && are_same(island.positions(), &self.positions)
                && are_same(island.members().flat_map(|it| it.columns()), &self.columns)
            {
                island.stop();
                return true;
            }
            self.wake();
        }
        if self.elapsed == 0.0 {
            self.note_inputs(island);
            if self.state == State::Moving {
                self.state = State::Still;
            }
        }
        false
    }

    /// Call it after a step that was solved.
    pub fn end_step(&mut self, island: &mut Sleepers, dt: f32) {
        if self.state != State::Moving
            && !(self.has_same_surroundings(island) && self.is_in_place(island))
        {
            self.state = State::Moving;
        }
        self.elapsed += dt;
        if self.elapsed < WINDOW {
            return;
        }
        self.elapsed = 0.0;
        self.state = match self.state {
            State::Moving => return,
            State::Still => State::Stopped,
            State::Stopped | State::Asleep => {
                self.restore_positions(island);
                State::Asleep
            }
        };
        island.stop();
    }

    fn note_inputs(&mut self, island: &Sleepers) {
        self.settings.clear();
        self.settings.extend(island.members().map(|it| it.settings));
        self.positions.clear();
        island.positions().for_each(|it| self.positions.extend_from_slice(it));
        self.columns.clear();
        island
            .members()
            .flat_map(|it| it.columns())
            .for_each(|it| self.columns.extend_from_slice(it));
        self.pins.clear();
        self.pins.extend(island.pins());
        self.reach = island.members().map(|it| it.reach()).reduce(|all, own| all.merge(&own));
        self.colliders.clear();
        self.colliders.extend(island.colliders_within(self.reach).cloned());
    }

    fn has_same_surroundings(&self, island: &Sleepers) -> bool {
        island.members().map(|it| it.settings).eq(self.settings.iter().copied())
            && island.pins().eq(self.pins.iter().copied())
            && island.colliders_within(self.reach).eq(&self.colliders)
    }

    /// The pools must have the counts that were noted.
    fn is_in_place(&self, island: &Sleepers) -> bool {
        let mut noted = &self.positions[..];
        island.members().all(|member| {
            let columns = member.particles.columns();
            let tolerance = |size: f32| match member.settings.kind {
                Kind::Balls(..) => member.tolerance.min(TOLERANCE * size),
                Kind::Cloth(_) => member.tolerance,
            };
            columns.position.iter().all(|axis| {
                let pairs = axis.iter().zip(noted.split_off(..axis.len()).unwrap_or_default());
                pairs
                    .zip(columns.size)
                    .all(|((now, then), &size)| (now - then).abs() <= tolerance(size))
            })
        })
    }

    fn restore_positions(&self, island: &mut Sleepers) {
        let mut noted = &self.positions[..];
        for axis in island.pools().flat_map(|pool| pool.columns_mut().position) {
            axis.copy_from_slice(noted.split_off(..axis.len()).unwrap_or_default());
        }
    }
}

/// Whether some columns, end to end, have the bits that were noted.
fn are_same<'a>(mut columns: impl Iterator<Item = &'a [f32]>, noted: &[f32]) -> bool {
    let mut noted: &[u32] = bytemuck::cast_slice(noted);
    columns.all(|own| noted.split_off(..own.len()) == Some(bytemuck::cast_slice(own)))
}
