//! The one contact query, which the sweep of free particles and the solver both use.

mod crowd;
mod flight;
mod shapes;
mod sweep;

use std::sync::{Arc, Mutex, PoisonError};

use bevy_math::{Quat, Vec3, Vec3A};

pub use crowd::Crowd;
pub use shapes::{prepare, triangle_distance};
pub use sweep::collide;

use crate::Pose;

/// A solid, as a set of convex pieces in its own frame. `scale` is the scale of that frame, and
/// points and distances are in world units.
pub trait ContactQuery: Send + Sync + std::fmt::Debug {
    /// Calls `each` with every piece that may reach into the box from `min` to `max`.
    fn pieces(&self, scale: Vec3A, min: Vec3A, max: Vec3A, each: &mut dyn FnMut(u32));

    /// The distance from a piece to a point, negative inside, and the outward direction there.
    fn distance(&self, scale: Vec3A, piece: u32, point: Vec3A) -> (f32, Vec3A);

    /// What it cannot reach beyond.
    fn extent(&self, scale: Vec3A) -> Extent;

    /// Its shape, if a few numbers describe it. The GPU can test only those.
    fn primitive(&self, _scale: Vec3A) -> Option<Primitive> {
        None
    }
}

/// A solid that a few numbers describe, in its own frame.
#[derive(Debug, Clone, Copy)]
pub enum Primitive {
    /// All below y = 0.
    Plane,
    /// All within a radius of a box of these half sizes.
    Rounded(Vec3A, f32),
    /// All outside a box of these half sizes.
    Container(Vec3A),
}

/// A cheap bound on a solid, in its own frame.
#[derive(Debug, Clone, Copy)]
pub enum Extent {
    /// It is within a box of these half sizes.
    Within(Vec3A),
    /// It is outside a box of these half sizes.
    Outside(Vec3A),
    /// It is below y = 0.
    Below,
}

/// A collider during one step.
#[derive(Debug, Clone)]
pub struct Obstacle {
    /// Identifies it from step to step, and in [`Hit`].
    pub id: u64,
    /// Its shape.
    pub shape: Arc<dyn ContactQuery>,
    /// Its pose at the start of the step.
    pub from: Pose,
    /// Its pose at the end of the step.
    pub to: Pose,
}

/// An obstacle's place at one moment.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Frame {
    origin: Vec3A,
    rotation: Quat,
}

impl Frame {
    /// The same place, for points that are measured from `origin`.
    pub fn measured_from(self, origin: Vec3A) -> Self {
        Self { origin: self.origin - origin, ..self }
    }

    pub fn local(&self, point: Vec3A) -> Vec3A {
        self.rotation.conjugate() * (point - self.origin)
    }

    pub fn world(&self, local: Vec3A) -> Vec3A {
        self.origin + self.direction(local)
    }

    pub fn direction(&self, local: Vec3A) -> Vec3A {
        self.rotation * local
    }

    /// How far a point that is fixed to the obstacle moves between this frame and `later`.
    pub fn carry(&self, later: &Self, point: Vec3A) -> Vec3A {
        let slide = later.origin - self.origin;
        if later.rotation == self.rotation {
            return slide;
        }
        slide + later.rotation * self.local(point) - (point - self.origin)
    }
}

impl Obstacle {
    /// Its place a fraction `t` through the step.
    pub(crate) fn frame(&self, t: f32) -> Frame {
        let pose = self.from.lerp(&self.to, t);
        Frame { origin: pose.translation.into(), rotation: pose.rotation }
    }

    pub(crate) fn scale(&self) -> Vec3A {
        self.to.scale.into()
    }

    /// The distance from a piece to a point in the world, and the outward direction there.
    pub(crate) fn distance(&self, frame: &Frame, piece: u32, point: Vec3A) -> (f32, Vec3A) {
        let (distance, normal) = self.shape.distance(self.scale(), piece, frame.local(point));
        (distance, frame.direction(normal))
    }

    /// Calls `each` with the pieces that come within `reach` of a still point during the step.
    pub(crate) fn near(
        &self,
        ends: &[Frame; 2],
        point: Vec3A,
        reach: f32,
        mut each: impl FnMut(Touch),
    ) {
        let local = ends[0].local(point);
        let carried = ends[0].carry(&ends[1], point);
        let reach = reach + carried.length();
        if matches!(self.shape.extent(self.scale()), Extent::Within(half) if local.abs().cmpgt(half + reach).any())
        {
            return;
        }
        self.shape.pieces(self.scale(), local - reach, local + reach, &mut |piece| {
            let (distance, normal) = self.shape.distance(self.scale(), piece, local);
            if distance < reach {
                each(Touch { piece, distance, normal: ends[0].direction(normal), carried });
            }
        });
    }
}

/// A piece of an obstacle near a point, at the start of the step.
pub(crate) struct Touch {
    pub piece: u32,
    pub distance: f32,
    pub normal: Vec3A,
    /// How far the obstacle moves there in the step.
    pub carried: Vec3A,
}

/// The obstacles that one pool meets, among all that there are.
#[derive(Debug, Clone, Copy, Default)]
pub struct Obstacles<'a> {
    /// Every obstacle.
    pub all: &'a [Obstacle],
    /// Indices into `all`, in order.
    pub met: &'a [u32],
    /// The tree of `all`, if there are many.
    pub crowd: Option<&'a Crowd>,
}

impl<'a> Obstacles<'a> {
    pub(crate) fn iter(self) -> impl Iterator<Item = &'a Obstacle> {
        self.met.iter().map(move |&index| &self.all[index as usize])
    }
}

/// A particle's meeting with an obstacle, in the world.
#[derive(Debug, Clone, Copy)]
pub struct Hit {
    /// The particle's key.
    pub key: u32,
    /// The obstacle's id.
    pub obstacle: u64,
    /// The point on the obstacle's surface.
    pub position: Vec3,
    /// Out of the surface.
    pub normal: Vec3,
    /// How fast the two were closing.
    pub speed: f32,
    /// The particle's velocity, mirrored in the surface.
    pub leaving: Vec3,
    /// Its place among the hits as they were found, which keeps one particle's in order.
    pub(crate) nth: usize,
}

impl Hit {
    /// A hit of the particle with this key, among hits in order of key.
    pub fn of(hits: &[Self], key: u32) -> Option<&Self> {
        hits[..hits.partition_point(|hit| hit.key <= key)].last().filter(|hit| hit.key == key)
    }

    /// Near enough to be at the hit, and far enough out to be on the right side of a triangle.
    pub(crate) fn just_outside(&self) -> Vec3 {
        self.position + self.normal * (1e-4 + 4e-6 * self.position.abs().max_element())
    }
}

/// Where threads leave a pool's hits.
#[derive(Debug, Default)]
pub struct Hits(Mutex<Vec<Hit>>);

impl Hits {
    pub(crate) fn push(&self, hit: Hit) {
        let mut hits = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let nth = hits.len();
        hits.push(Hit { nth, ..hit });
    }

    /// The hits in order of key, whichever thread found them. The caller clears them.
    pub fn sorted(&mut self) -> &mut Vec<Hit> {
        let hits = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        hits.sort_unstable_by_key(|hit| (hit.key, hit.nth));
        hits
    }
}

/// A hit slower than this is resting contact: the particle could not rise for three steps.
pub(crate) fn resting_speed(acceleration: Vec3A, dt: f32) -> f32 {
    3.0 * acceleration.length() * dt
}
