//! How particles that live in the world follow their entity's scale.
//!
//! A pose's matrix is taken as an *orientation*, a rotation with any mirror, times a *stretch*,
//! which alone decides lengths.

use bevy_math::{Mat3A, Quat, Vec3, Vec3A, Vec3Swizzles};

use crate::{particles::Particles, pose::Pose};

/// Below this fraction of its distance from the origin, a shape has been bent and spun by rounding.
const ROUNDING: f32 = 2e-4;
/// A stretch that differs from the last by less than this fraction is taken to be the same.
const TOLERANCE: f32 = 1e-4;
/// A scale below this has no shape left to measure. A model in millimetres is above it.
const VANISHED: f32 = 5e-4;
/// For this many seconds after its last change, a scale counts as being on its way.
const SETTLING_TIME: f64 = 0.25;

fn orientation_of(pose: &Pose) -> Mat3A {
    Mat3A::from_quat(pose.rotation) * Mat3A::from_diagonal(pose.signs())
}

/// An upper triangle with no negative number on its diagonal.
pub(super) fn stretch_of(pose: &Pose) -> Mat3A {
    let triangle = Pose { rotation: Quat::IDENTITY, ..*pose }.to_world().matrix3;
    Mat3A::from_diagonal(pose.signs()) * triangle
}

/// Whether a pose is scaled to next to nothing in the plane of a 2D game.
pub(super) fn is_collapsed(pose: &Pose) -> bool {
    pose.scale.xy().abs().min_element() < VANISHED
}

/// A jump from one pose to another, which keeps every distance and may be a mirror.
#[derive(Debug, Clone, Copy)]
pub struct Jump {
    from: Vec3,
    to: Vec3,
    turn: Mat3A,
}

impl Jump {
    pub(super) fn between(from: &Pose, to: &Pose) -> Self {
        let turn = if from.rotation == to.rotation && from.signs() == to.signs() {
            Mat3A::IDENTITY
        } else {
            orientation_of(to) * orientation_of(from).transpose()
        };
        Self { from: from.translation, to: to.translation, turn }
    }

    /// The jump, if an axis has changed sign on the way.
    pub(super) fn of_flip(from: &Pose, to: &Pose) -> Option<Self> {
        from.is_flip_of(to).then(|| Self::between(from, to))
    }

    /// Where a point goes.
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.to + self.vector(point - self.from)
    }

    /// What a velocity becomes.
    pub fn vector(&self, vector: Vec3) -> Vec3 {
        self.turn * vector
    }

    /// Moves the particles, and turns their velocities.
    pub fn apply(&self, pool: &mut Particles) {
        for velocity in &mut pool.before_forces {
            *velocity = self.turn * *velocity;
        }
        let mut columns = pool.columns_mut();
        for index in 0..columns.len() {
            columns.set_position(index, self.point(columns.position_of(index)));
            columns.set_velocity(index, self.turn * columns.velocity_of(index));
        }
        columns.save_previous();
    }
}

/// A change of stretch, and how it moves particles.
///
/// They are scaled about a centre, but none moves farther than it would at rest. What gravity has
/// done to something tiny, its sag and its fall, is so kept as it is and not magnified.
#[derive(Debug, Clone, Copy)]
pub struct Growth {
    orientation: Mat3A,
    old: Mat3A,
    /// The new stretch minus the old.
    change: Mat3A,
    /// How far the growth of its ancestors moves the entity.
    carry: Vec3A,
    /// The centre in the world, and at rest.
    center: [Vec3A; 2],
}

impl Growth {
    /// The same growth, for particles that are turned as `pose` is.
    pub(super) fn turned_as(self, pose: &Pose) -> Self {
        Self { orientation: orientation_of(pose), ..self }
    }

    /// Takes the particles along as the entity moves by `moved`, as far as growth about a pivot can
    /// explain that. The pivot is no farther than `root` from the entity, which is at these poses
    /// before and after.
    pub fn carried(self, moved: Vec3, root: Vec3, [before, after]: [&Pose; 2]) -> Self {
        let measurable = if is_collapsed(after) { before } else { after };
        let reach = self.change * measurable.to_local().transform_point3(root);
        Self { carry: moved.clamp_length_max(reach.length()).into(), ..self }
    }

    /// Centres it among some particles, each given by its position and by that at rest.
    pub fn about(self, particles: impl Iterator<Item = (Vec3, Vec3)>) -> Self {
        let (mut sums, mut count) = ([Vec3::ZERO.as_dvec3(); 2], 0.0f64);
        for (position, rest) in particles {
            sums = [sums[0] + position.as_dvec3(), sums[1] + rest.as_dvec3()];
            count += 1.0;
        }
        Self { center: sums.map(|sum| (sum / count.max(1.0)).as_vec3a()), ..self }
    }

    /// Where a particle goes, given its position and that at rest.
    pub fn point(&self, position: Vec3, rest: Vec3) -> Vec3 {
        let [center, rest_center] = self.center;
        let rest = rest.to_vec3a() - rest_center;
        let offset = self.orientation.transpose() * (position.to_vec3a() - center);
        // Back substitution undoes the old stretch. Along an axis where rounding has left nothing
        // of the shape, or that was negligible, the shape at rest stands in.
        let (radius, rounding) = (rest.length(), ROUNDING * center.abs().max_element());
        let mut local = Vec3A::ZERO;
        for axis in (0..3).rev() {
            let scale = self.old.col(axis)[axis];
            let is_lost = scale * radius <= rounding || scale <= 0.01 * self.change.col(axis)[axis];
            local[axis] =
                if is_lost { rest[axis] } else { (offset - self.old * local)[axis] / scale };
        }
        // The farther a particle is beyond its distance at rest, the more it moves as one at rest.
        let length = local.length();
        if length > radius {
            local = rest.lerp(local * (radius / length), radius / length);
        }
        let shift = self.change * (rest_center + local);
        position + (self.carry + self.orientation * shift).to_vec3()
    }
}

/// The pose that some particles and their springs are scaled for.
#[derive(Debug, Clone, Copy, Default)]
pub struct ScaleTracker {
    /// Its stretch is the one that was last taken, and the rest is as it was last seen.
    pose: Pose,
    /// Until this time, it is on its way from or to a small scale.
    changing_until: f64,
}

impl ScaleTracker {
    /// For particles that are laid out at `pose`, at `time`.
    pub fn new(pose: &Pose, time: f64) -> Self {
        let is_small = pose.scale.xy().abs().min_element() < 0.1;
        Self { pose: *pose, changing_until: if is_small { time + SETTLING_TIME } else { 0.0 } }
    }

    /// The pose that the particles are scaled for.
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// Its rotation, with any mirror.
    pub(super) fn orientation(&self) -> Mat3A {
        orientation_of(&self.pose)
    }

    /// Adds `offset` to its position.
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.pose.translation += offset;
    }

    /// The jump to `pose`, if that is a mirror image of the last.
    pub fn flip_to(&self, pose: &Pose) -> Option<Jump> {
        Jump::of_flip(&self.pose, pose)
    }

    /// The growth to `pose`, if that has another stretch than the last.
    pub fn growth_to(&self, pose: &Pose) -> Option<Growth> {
        let (old, new) = (stretch_of(&self.pose), stretch_of(pose));
        if new.abs_diff_eq(old, TOLERANCE * self.pose.scale.abs().max_element()) {
            return None;
        }
        let (carry, center) = (Vec3A::ZERO, [Vec3A::ZERO; 2]);
        Some(Growth { orientation: orientation_of(pose), old, change: new - old, carry, center })
    }

    /// Takes the pose at `time`, and returns the growth to it.
    pub fn follow(&mut self, pose: &Pose, time: f64) -> Option<Growth> {
        let Some(growth) = self.growth_to(pose) else {
            // Changes that are too small to take must add up, so the old stretch is kept.
            let kept = Mat3A::from_diagonal(pose.signs()) * stretch_of(&self.pose);
            let scale = Vec3::new(kept.x_axis.x, kept.y_axis.y, kept.z_axis.z);
            let shear = Vec3::new(kept.y_axis.x, kept.z_axis.x, kept.z_axis.y);
            self.pose = Pose { scale, shear, ..*pose };
            return None;
        };
        let (old, new) = (self.pose.scale.abs(), pose.scale.abs());
        if (old.cmpne(new) & new.cmplt(Vec3::splat(0.9))).any() {
            self.changing_until = time + SETTLING_TIME;
        }
        self.pose = *pose;
        Some(growth)
    }

    /// Whether the scale is not on its way from or to nothing at `time`. While it is, springs neither break
    /// nor buckle, since their load is the same then and their length is not.
    pub fn is_steady(&self, time: f64) -> bool {
        time >= self.changing_until && !is_collapsed(&self.pose)
    }

    /// A velocity at the start, in the world. What starts from nothing gets it at full size.
    pub fn start_velocity(&self, velocity: Vec3) -> Vec3 {
        if is_collapsed(&self.pose) {
            orientation_of(&self.pose) * velocity
        } else {
            self.pose.vector(velocity)
        }
    }
}
