//! Joins a pool's particles into strips. `ribbons.wgsl` in `motes_gpu` does the same on the GPU.

use bevy::{ecs::query::QueryData, prelude::*};
use bytemuck::{Pod, Zeroable};
use motes_core::{
    effect::{Facing, Ribbon, RibbonUv},
    particles::Moment,
};
use motes_ecs::{MotesSettings, SubEmitter, jobs};

use crate::{
    appearance::resolve::Appearance,
    gpu_draws::Lead,
    instance::{GeneratedInstances, Instance, bounds_around},
    pool::{Pool, PoolItem},
};

/// A point costs about as much as a simple pass over this many particles.
const POINT_COST: usize = 32;

/// A point of a strip, in the world, as `ribbon.wgsl` reads it. A strip runs from its tail to its
/// head.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Point {
    base: Instance,
    /// Toward the head, or across the strip if it does not turn to the camera.
    direction: Vec3,
    age: f32,
    random: f32,
    /// From 0 at the head to 1 at the tail.
    along: f32,
    /// The texture coordinate along the strip.
    u: f32,
    /// 1 if the next point is of the same strip, and otherwise 0.
    joined: f32,
}

/// The working state of an entity with a `Ribbon`.
#[derive(Component, Debug, Default)]
#[require(GeneratedInstances)]
pub(super) struct Strips {
    pub lead: Lead,
    /// Each particle's strand and index, sorted so that each strand's are together, oldest first.
    sorted: Vec<(u32, u32)>,
    /// The strip that is being traced.
    points: Vec<Point>,
}

/// A strip's extra point, at the place where its next particle would be born.
#[derive(Clone, Copy)]
struct Head {
    position: Vec3,
    /// Whether that place is a step ahead of the particles, as they are drawn.
    is_ahead: bool,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct RibbonEmitter {
    strips: &'static mut Strips,
    instances: &'static mut GeneratedInstances,
    appearance: &'static Appearance,
    pool: Pool,
    transform: &'static Transform,
    sub_emitter: Option<&'static SubEmitter>,
}

pub(super) fn generate(
    mut emitters: Query<RibbonEmitter>,
    parents: Query<Pool>,
    settings: Res<MotesSettings>,
) {
    let work = emitters.iter().map(|emitter| POINT_COST * emitter.pool.particles.len()).sum();
    jobs::run(&settings, work, emitters.iter_mut(), |mut emitter| {
        let Some(look) = &emitter.appearance.look else { return };
        let Some(ribbon) = look.settings::<Ribbon>() else { return };
        let lead = lead_of(&emitter);
        let instances = &mut *emitter.instances;
        emitter.strips.lead = lead;
        emitter.strips.trace(ribbon, &emitter.pool, instances, |it| head_of(lead, it, &parents));

        let points = instances.view::<Point>();
        let size = points.iter().map(|point| point.base.size).fold(0.0, f32::max);
        let reach = size * emitter.pool.size_over_life().peak() * look.reach;
        instances.bounds = bounds_around(points.iter().map(|point| point.base.position), reach);
    });
}

/// The place of the next birth is known only if the emitter's shape is a point.
fn lead_of(emitter: &RibbonEmitterItem) -> Lead {
    let pool = &emitter.pool;
    if !pool.emits_from_a_point() {
        return Lead::Loose;
    }
    if let Some(sub_emitter) = emitter.sub_emitter {
        return match sub_emitter.trailed() {
            Some(parent) if emitter.transform.translation == Vec3::ZERO => {
                Lead::Parent { emitter: parent, ends: pool.emission_end() }
            }
            _ => Lead::Loose,
        };
    }
    match pool.open_strand() {
        Some(strand) => {
            Lead::Emitter { strand, position: pool.origin(), is_ahead: pool.is_origin_ahead() }
        }
        None => Lead::Loose,
    }
}

/// The head of one strand. In a sub-emitter, a strand's number is the key of its parent particle.
fn head_of(lead: Lead, strand: u32, parents: &Query<Pool>) -> Option<Head> {
    match lead {
        Lead::Emitter { strand: open, position, is_ahead } if open == strand => {
            Some(Head { position, is_ahead })
        }
        Lead::Parent { emitter, ends } => {
            let parent = parents.get(emitter).ok()?;
            let columns = parent.particles.columns();
            let index = parent.particles.index_of(strand).filter(|&it| columns.age[it] < ends)?;
            let position = parent.frame().point(parent.step.drawn_position(&columns, index));
            Some(Head { position, is_ahead: false })
        }
        Lead::Emitter { .. } | Lead::Loose => None,
    }
}

impl Strips {
    /// Replaces `out` with the points of every strip that has at least two.
    fn trace(
        &mut self,
        ribbon: &Ribbon,
        pool: &PoolItem,
        out: &mut GeneratedInstances,
        head_of: impl Fn(u32) -> Option<Head>,
    ) {
        let (columns, frame, step) = (pool.particles.columns(), pool.frame(), pool.step);
        // The head reaches the emitter, so the youngest points need not.
        let moment = Moment { reach: 0.0, ..step.moment() };
        out.clear();
        self.sorted.clear();
        self.sorted.extend(columns.strand.iter().copied().zip(0..));
        self.sorted.sort_unstable();

        for members in self.sorted.chunk_by(|(a, _), (b, _)| a == b) {
            let (strand, _) = members[0];
            let (head, random) = (head_of(strand), pool.random(strand));
            let points = &mut self.points;
            points.clear();
            for index in members.iter().map(|&(_, index)| index as usize) {
                // A particle that is born after the moment that is drawn belongs to the strip only
                // if the head is ahead of that moment too.
                let age = columns.age[index] - step.rewind();
                if age < 0.0 && !head.is_some_and(|head| head.is_ahead) {
                    continue;
                }
                let age = age.max(0.0);
                let base = Instance {
                    position: frame.point(moment.position_of(&columns, index)),
                    size: columns.size[index]
                        * columns.scale_of(index).y.abs()
                        * frame.size_scale(),
                    life: age / columns.lifetime[index].max(f32::MIN_POSITIVE),
                    color: columns.shaded_color_of(index),
                    ..default()
                };
                let direction = frame.vector(columns.up_of(index)).normalize_or(Vec3::Y);
                push_point(points, Point { base, direction, age, random, ..default() });
            }
            if let (Some(head), Some(&youngest)) = (head, points.last()) {
                let base = Instance { position: head.position, life: 0.0, ..youngest.base };
                push_point(points, Point { base, age: 0.0, ..youngest });
            }
            if points.len() >= 2 {
                retract_tail(points, step.dt());
                lay_out(points, ribbon);
                out.extend(points);
            }
        }
    }
}

/// Adds a point. One at the place of the last replaces it, since a piece needs a direction.
fn push_point(strip: &mut Vec<Point>, point: Point) {
    match strip.last_mut() {
        Some(last) if last.base.position.abs_diff_eq(point.base.position, 1e-6) => *last = point,
        _ => strip.push(point),
    }
}

/// Slides the tail toward its neighbour as it nears the end of its life, so that a strip shortens
/// smoothly. A particle is last drawn up to two steps before it dies, and on average one.
fn retract_tail(strip: &mut [Point], dt: f32) {
    let [tail, next, ..] = strip else { return };
    let seconds_left = tail.age / tail.base.life - tail.age - dt;
    let part = 1.0 - seconds_left / (tail.age - next.age);
    if part > 0.0 && tail.age > next.age {
        tail.base.position = tail.base.position.lerp(next.base.position, part.min(0.99));
    }
}

/// Works out each point's direction, and its place along the strip. A point comes with its
/// surface's normal as its direction.
fn lay_out(strip: &mut [Point], ribbon: &Ribbon) {
    debug_assert!(strip.len() >= 2);
    // This goes from the head to the tail. `ahead` and `behind` are the directions of the two pieces
    // that meet at a point, and are zero beyond the ends.
    let (mut distance, mut ahead) = (0.0, Vec3::ZERO);
    for index in (0..strip.len()).rev() {
        let piece = strip[index].base.position - strip[index.saturating_sub(1)].base.position;
        let (behind, length) = piece.normalize_and_length();
        let behind = if length > 0.0 { behind } else { Vec3::ZERO };
        let tangent = (ahead + behind).normalize_or(behind);
        let point = &mut strip[index];
        point.direction = match ribbon.facing {
            Facing::Axis(axis) => axis.normalize(),
            Facing::Surface => tangent.cross(point.direction).normalize_or_zero(),
            _ => tangent,
        };
        point.along = distance;
        point.joined = (ahead != Vec3::ZERO).into();
        distance += length;
        ahead = behind;
    }
    for point in strip {
        let from_head = point.along;
        point.along /= distance.max(1e-12);
        point.u = match ribbon.uv {
            RibbonUv::Tile(length) => from_head / length,
            RibbonUv::Life => point.base.life.min(1.0),
            _ => point.along,
        };
    }
}
