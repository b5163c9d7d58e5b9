//! Joins a pool's particles into strips. `ribbons.wgsl` in `motes_gpu` does the same on the GPU.

use bevy::{ecs::query::QueryData, prelude::*};
use motes_core::{effect::Ribbon, lowered::StripStyle, particles::Moment};
use motes_ecs::{MotesSettings, SubEmitter, jobs};

use super::layout::{Point, bend, lay_out, retract_tail};
use crate::{
    appearance::resolve::Appearance,
    gpu_draws::Lead,
    instance::{GeneratedInstances, Instance, bounds_around},
    pool::{Pool, PoolItem},
};

/// A point costs about as much as a simple pass over this many particles.
const POINT_COST: usize = 32;

/// The working state of an entity with a `Ribbon`.
#[derive(Component, Debug, Default)]
#[require(GeneratedInstances)]
pub(super) struct Strips {
    pub lead: Lead,
    /// `None` unless the entity is drawn as a ribbon.
    pub style: Option<StripStyle>,
    /// Each particle's strand and index, sorted so that each strand's are together, oldest first.
    sorted: Vec<(u32, u32)>,
    /// The strip that is being traced.
    points: Vec<Point>,
}

/// A strip's extra point, at the place where its next particle would be born.
#[derive(Clone, Copy)]
struct Head {
    position: Vec3,
    /// The emitter's +y, if it is the emitter that is there.
    up: Option<Vec3>,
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
        emitter.strips.style = None;
        let Some(look) = &emitter.appearance.look else { return };
        let Some(ribbon) = look.settings::<Ribbon>() else { return };
        let lead = lead_of(&emitter);
        let instances = &mut *emitter.instances;
        emitter.strips.lead = lead;
        let (pool, peak) = (&emitter.pool, emitter.pool.size_over_life().peak());
        let style = StripStyle::new(ribbon, pool.step.drawn_time(), peak, pool.pose().size_scale());
        emitter.strips.style = Some(style);
        emitter.strips.trace(&style, &emitter.pool, instances, |it| head_of(lead, it, &parents));

        let points = instances.view::<Point>();
        let size = points
            .iter()
            .map(|point| point.base.size * point.direction.length())
            .fold(0.0, f32::max);
        let reach = size * peak * look.reach;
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
        Some(strand) => Lead::Emitter {
            strand,
            position: pool.origin(),
            up: pool.pose().stretched_up(),
            is_ahead: pool.is_origin_ahead(),
        },
        None => Lead::Loose,
    }
}

/// The head of one strand. In a sub-emitter, a strand's number is the key of its parent particle.
fn head_of(lead: Lead, strand: u32, parents: &Query<Pool>) -> Option<Head> {
    match lead {
        Lead::Emitter { strand: open, position, up, is_ahead } if open == strand => {
            Some(Head { position, up: Some(up), is_ahead })
        }
        Lead::Parent { emitter, ends } => {
            let parent = parents.get(emitter).ok()?;
            let columns = parent.particles.columns();
            let index = parent.particles.index_of(strand).filter(|&it| columns.age[it] < ends)?;
            let position = parent.frame().point(parent.step.drawn_position(&columns, index));
            Some(Head { position, up: None, is_ahead: false })
        }
        Lead::Emitter { .. } | Lead::Loose => None,
    }
}

impl Strips {
    /// Replaces `out` with the points of every strip that has at least two.
    fn trace(
        &mut self,
        style: &StripStyle,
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
                let direction =
                    frame.vector(columns.stretched_up_of(index)) / frame.size_scale().max(1e-9);
                push_point(points, Point { base, direction, age, random, ..default() }, style);
            }
            if let (Some(head), Some(&youngest)) = (head, points.last()) {
                let base = Instance { position: head.position, life: 0.0, ..youngest.base };
                let direction = head.up.filter(|_| style.is_free).unwrap_or(youngest.direction);
                push_point(points, Point { base, direction, age: 0.0, ..youngest }, style);
            }
            if points.len() >= 2 {
                retract_tail(points, step.dt());
                if style.noise.strength > 0.0 {
                    bend(points, &style.noise);
                }
                lay_out(points, style);
                out.extend(points);
            }
        }
    }
}

/// Adds a point. One at the place of the last replaces it, since a piece needs a direction.
fn push_point(strip: &mut Vec<Point>, point: Point, style: &StripStyle) {
    let is_turned =
        |last: &Point| style.is_free && !last.direction.abs_diff_eq(point.direction, 1e-6);
    match strip.last_mut() {
        Some(last)
            if last.base.position.abs_diff_eq(point.base.position, 1e-6) && !is_turned(last) =>
        {
            *last = point
        }
        _ => strip.push(point),
    }
}
