//! Ribbons: joins a pool's particles into strips.

use bevy::prelude::*;
use motes_core::{
    Particles, Rgba8,
    effect::{Facing, Ribbon, RibbonUv, Shape},
};
use motes_ecs::{EmitterState, MotesSettings, PoolStep, SubEmitter, jobs, track::Track};

use super::look::Drawn;

/// A point costs about as much as a simple pass over this many particles.
const POINT_COST: usize = 32;

/// A point of a strip, in the world.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Point {
    pub position: Vec3,
    pub size: f32,
    pub life: f32,
    pub age: f32,
    pub color: Rgba8,
    pub random: f32,
    /// Toward the head, or across the strip if it does not turn to the camera.
    pub direction: Vec3,
    /// From 0 at the head to 1 at the tail.
    pub along: f32,
    /// The texture coordinate along the strip.
    pub u: f32,
    /// Whether the next point is of the same strip.
    pub joined: bool,
}

/// What an entity with a `Ribbon` draws in this frame: each strip from its tail to its head.
#[derive(Component, Debug, Default)]
pub(crate) struct Strips {
    pub points: Vec<Point>,
    pub lead: Lead,
    /// Each particle's strand and index.
    sorted: Vec<(u32, u32)>,
}

type Pool<'a> = (&'a Particles, &'a PoolStep, &'a EmitterState, &'a Track);

pub(crate) fn trace(
    mut ribbons: Query<(&mut Strips, &Drawn, Pool, &Transform, Option<&SubEmitter>)>,
    parents: Query<Pool>,
    settings: Res<MotesSettings>,
) {
    let work = ribbons.iter().map(|(_, _, (pool, ..), ..)| POINT_COST * pool.len()).sum();
    jobs::run(&settings, work, ribbons.iter_mut(), |(strips, drawn, pool, place, child)| {
        let strips = strips.into_inner();
        strips.points.clear();
        let Some(ribbon) = drawn.look.as_ref().and_then(|look| look.style.ribbon.as_deref()) else {
            return;
        };
        strips.lead = Lead::of(pool, place, child);
        let lead = strips.lead;
        strips.trace(ribbon, pool, |own| match lead {
            Lead::Parent { emitter, ends } => {
                parents.get(emitter).map_or(Head::Loose, |it| parent_head(it, own, ends))
            }
            Lead::Emitter { strand, position, is_ahead: true } if strand == own => {
                Head::Ahead(position)
            }
            Lead::Emitter { strand, position, .. } if strand == own => Head::Level(position),
            _ => Head::Loose,
        });
    });
}

/// A strip reaches to where its next particle would be born, if that place is known.
#[derive(Debug, Clone, Copy, Default)]
pub enum Lead {
    /// It is not.
    #[default]
    Loose,
    /// It is at the emitter.
    Emitter {
        /// The one strip that the emitter is drawing out.
        strand: u32,
        /// In the world.
        position: Vec3,
        /// Whether that is a step ahead of the particles, as they are drawn.
        is_ahead: bool,
    },
    /// Each strip's is at the particle that leaves it behind.
    Parent {
        /// The emitter of those particles.
        emitter: Entity,
        /// The age at which they leave no more.
        ends: f32,
    },
}

impl Lead {
    fn of((_, step, state, track): Pool, place: &Transform, child: Option<&SubEmitter>) -> Self {
        let settings = state.settings();
        let lead = match child {
            Some(child) => (child.trailed().filter(|_| place.translation == Vec3::ZERO))
                .map(|emitter| Self::Parent { emitter, ends: settings.delay + settings.duration }),
            None => step.open_strand(state).map(|strand| Self::Emitter {
                strand,
                position: track.now.translation,
                is_ahead: !track.is_level,
            }),
        };
        lead.filter(|_| settings.shape == Shape::Point).unwrap_or_default()
    }
}

enum Head {
    Loose,
    /// It is a step ahead of the particles, as they are drawn.
    Ahead(Vec3),
    /// It is at their moment.
    Level(Vec3),
}

fn parent_head((pool, step, _, track): Pool, key: u32, ends: f32) -> Head {
    let columns = pool.columns();
    let index = pool.index_of(key).filter(|&index| columns.age[index] < ends);
    let place = |index| track.drawn_frame(step.space()).point(step.drawn_position(&columns, index));
    index.map_or(Head::Loose, |index| Head::Level(place(index)))
}

impl Strips {
    fn trace(
        &mut self,
        ribbon: &Ribbon,
        (pool, step, state, track): Pool,
        head: impl Fn(u32) -> Head,
    ) {
        let (columns, frame) = (pool.columns(), track.drawn_frame(step.space()));
        self.sorted.clear();
        self.sorted.extend(columns.strand.iter().copied().zip(0..));
        self.sorted.sort_unstable();

        for strand in self.sorted.chunk_by(|a, b| a.0 == b.0) {
            let (first, head, random) =
                (self.points.len(), head(strand[0].0), state.random(strand[0].0));
            let mut add = |point: Point| match self.points[first..].last_mut() {
                Some(last) if last.position.abs_diff_eq(point.position, 1e-6) => *last = point,
                _ => self.points.push(point),
            };
            let mut youngest = None;
            for index in strand.iter().map(|&(_, index)| index as usize) {
                let age = columns.age[index] - step.rewind();
                if age >= 0.0 || matches!(head, Head::Ahead(_)) {
                    add(*youngest.insert(Point {
                        position: frame.point(step.drawn_position(&columns, index)),
                        size: columns.size[index] * frame.size_scale(),
                        life: age.max(0.0) / columns.lifetime[index].max(f32::MIN_POSITIVE),
                        age: age.max(0.0),
                        color: columns.color_of(index),
                        random,
                        direction: frame.rotation * columns.up_of(index),
                        ..default()
                    }));
                }
            }
            if let (Head::Ahead(position) | Head::Level(position), Some(like)) = (head, youngest) {
                add(Point { position, life: 0.0, age: 0.0, ..like });
            }
            match &mut self.points[first..] {
                [] | [_] => self.points.truncate(first),
                strip => {
                    draw_in_tail(strip, 2.0 * step.dt());
                    lay_out(strip, ribbon);
                }
            }
        }
    }
}

/// Slides the tail toward its neighbour as it nears its end, so that a strip shortens smoothly. A
/// particle is last drawn up to `lead` seconds before it dies.
fn draw_in_tail(strip: &mut [Point], lead: f32) {
    let [tail, next, ..] = strip else { return };
    let left = tail.age / tail.life - tail.age - lead / 2.0;
    let part = 1.0 - left / (tail.age - next.age);
    if part > 0.0 && tail.age > next.age {
        tail.position = tail.position.lerp(next.position, part.min(0.99));
    }
}

/// Works out each point's direction, and its place along the strip.
fn lay_out(strip: &mut [Point], ribbon: &Ribbon) {
    let (mut distance, mut ahead) = (0.0, Vec3::ZERO);
    for index in (0..strip.len()).rev() {
        let (behind, length) = (strip[index].position - strip[index.saturating_sub(1)].position)
            .normalize_and_length();
        let behind = if length > 0.0 { behind } else { Vec3::ZERO };
        let (tangent, point) = ((ahead + behind).normalize_or(behind), &mut strip[index]);
        point.direction = match ribbon.facing {
            Facing::Axis(axis) => axis.normalize(),
            Facing::Surface => tangent.cross(point.direction).normalize_or_zero(),
            _ => tangent,
        };
        (point.along, point.joined) = (distance, ahead != Vec3::ZERO);
        (distance, ahead) = (distance + length, behind);
    }
    for point in strip {
        let from_head = point.along;
        point.along /= distance.max(1e-12);
        point.u = match ribbon.uv {
            RibbonUv::Tile(length) => from_head / length,
            RibbonUv::Life => point.life.min(1.0),
            _ => point.along,
        };
    }
}
