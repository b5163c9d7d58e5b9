//! Keeps particles outside the body, in front of their back stops, and within their distances.

use bevy_math::Vec3;

use super::capsule::CapsuleQuery;
use crate::simd::*;

pub(crate) type Columns = [Aligned; 3];

/// A particle that is pushed out of one capsule may end in another, or be drawn back by its limits. So at the end of a
/// step, and before it is drawn, that is done up to this many times.
pub(crate) const SETTLING_PASSES: u32 = 16;

/// Where skinning puts each particle, and which way it faces there.
#[derive(Debug, Default)]
pub(crate) struct SkinnedPlaces {
    pub positions: Columns,
    pub normals: Columns,
}

/// The limits at one moment.
pub(crate) struct Limits<'a> {
    /// The moment is a fraction `t` of the way from the first of these to the second.
    pub places: [&'a SkinnedPlaces; 2],
    pub t: f32,
    /// What positions and capsules are measured from.
    pub origin: Vec3,
    /// Times `factor`, each particle's greatest distance.
    pub freedom: &'a [f32],
    pub factor: f32,
    /// Times `scale`, its distance from the body at rest.
    pub gaps: &'a [f32],
    pub scale: f32,
    /// The share of the lesser of those two that it may go inward.
    pub back_stop: f32,
    pub body: &'a [CapsuleQuery],
    /// An overlap of less than this is not worth another pass.
    pub slop: f32,
}

/// The region that each of a vector of particles may be in: a ball, less what is behind a plane. It is convex and holds
/// the ball's centre, so a point that is moved to the plane and then toward that centre ends within it.
#[derive(Clone, Copy)]
struct Leash<S: Simd> {
    center: Vec3s<S>,
    normal: Vec3s<S>,
    radius: Floats<S>,
    back_stop: Floats<S>,
}

impl<S: Simd> Leash<S> {
    #[inline(always)]
    fn restrain(&self, point: Vec3s<S>) -> Vec3s<S> {
        let (offset, simd) = (point - self.center, self.radius.token());
        let lift = self.normal * max(-(offset.dot(self.normal) + self.back_stop), splat(simd, 0.0));
        let lifted = offset + lift;
        let kept = self.radius / max(lifted.dot(lifted).sqrt(), splat(simd, 1e-12));
        point + lift + lifted * min(kept - 1.0, splat(simd, 0.0))
    }
}

#[inline(always)]
pub(crate) fn load<S: Simd>(lanes: Lanes<S>, [x, y, z]: &Columns) -> Vec3s<S> {
    lanes.load3(&[&x[..], &y[..], &z[..]])
}

#[inline(always)]
pub(crate) fn store<S: Simd>(lanes: Lanes<S>, [x, y, z]: &mut Columns, value: Vec3s<S>) {
    lanes.store3(&mut [&mut x[..], &mut y[..], &mut z[..]], value);
}

impl Limits<'_> {
    /// The skinned places of a vector of particles, and how far they move in the whole step.
    #[inline(always)]
    pub fn places<S: Simd>(&self, lanes: Lanes<S>) -> [Vec3s<S>; 2] {
        let end = load(lanes, &self.places[1].positions);
        let path = end - load(lanes, &self.places[0].positions);
        [end.plus(-self.origin) - path.times(1.0 - self.t), path]
    }

    /// The distance and the back stop always hold afterwards. The body gives way where it leaves no room.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, lanes: Lanes<S>, points: Vec3s<S>, passes: u32) -> Vec3s<S> {
        let (radius, normal) =
            (lanes.load(self.freedom) * self.factor, load(lanes, &self.places[1].normals));
        let normal = normal + (load(lanes, &self.places[0].normals) - normal).times(1.0 - self.t);
        let leash = Leash {
            center: self.places(lanes)[0],
            normal,
            radius,
            back_stop: min(lanes.load(self.gaps) * self.scale, radius) * self.back_stop,
        };
        let mut point = leash.restrain(self.push_out(lanes, points, 1.0).0);
        for pass in 1..passes {
            // Each pass pushes harder, which gets a particle out of the wedge between two limits.
            let (moved, depth) = self.push_out(lanes, point, 1.0 + 0.5 * (pass - 1) as f32);
            let is_inside = depth.simd_gt(self.slop) & radius.simd_gt(0.0);
            if lanes.bits(is_inside) == 0 {
                break;
            }
            point = Vec3s::select(is_inside, leash.restrain(moved), point);
        }
        point
    }

    /// Moves points out of each capsule in turn, by `factor` times their depths, and gives the greatest of those.
    #[inline(always)]
    fn push_out<S: Simd>(
        &self,
        lanes: Lanes<S>,
        mut points: Vec3s<S>,
        factor: f32,
    ) -> (Vec3s<S>, Floats<S>) {
        let mut deepest = splat(lanes.simd, 0.0);
        for capsule in self.body {
            let Some((distance, outward)) = capsule.distances(lanes, points) else { continue };
            points = Vec3s::select(
                distance.simd_lt(0.0),
                points - outward * (distance * factor),
                points,
            );
            deepest = max(deepest, -distance);
        }
        (points, deepest)
    }
}
