//! Samples emitter shapes, for a vector of births at a time.

use bevy_math::{Mat3A, Vec2, Vec3};

use super::{births::Births, tables::ShapeTables};
use crate::{
    lowered::{self, Launch, ShapeKind, Spacing, launch},
    particles::Turn,
    random::{Channel, RngLanes},
    simd::{
        math::{exp2, log2, sin_turns},
        *,
    },
};

const SHAPE: Channel = Channel::Shape;

/// A launch, ready for some births.
pub(crate) struct ShapeSampler<'a> {
    pub launch: Launch,
    pub tables: Option<&'a ShapeTables>,
    /// The keys of all the births.
    pub keys: &'a [u32],
}

/// Where births are on a shape, in the emitter's frame.
pub(crate) struct Spots<S: Simd> {
    pub position: Vec3s<S>,
    pub heading: Vec3s<S>,
    /// How far the shape moves there in the step.
    pub shift: Vec3s<S>,
}

/// The random values of some births. If they are spaced, their turns give the first two.
#[derive(Clone, Copy)]
struct Draws<S: Simd> {
    rng: RngLanes<S>,
    spaced: Option<[Floats<S>; 2]>,
}

impl<S: Simd> Draws<S> {
    #[inline(always)]
    fn unit(self, draw: u32) -> Floats<S> {
        match self.spaced {
            Some(both) if draw < 2 => both[draw as usize],
            _ => self.rng.unit(SHAPE, draw),
        }
    }

    #[inline(always)]
    fn centered(self) -> Vec3s<S> {
        Vec3s { x: self.unit(0) - 0.5, y: self.unit(1) - 0.5, z: self.unit(2) - 0.5 }
    }

    /// A point of the unit sphere at a height, as its two other coordinates.
    #[inline(always)]
    fn round_sphere(self, height: Floats<S>) -> [Floats<S>; 2] {
        let ([cos, sin], across) = (on_circle::<S>(self.unit(1)), other_side::<S>(height));
        [cos * across, sin * across]
    }

    #[inline(always)]
    fn on_sphere(self) -> Vec3s<S> {
        let z = (self.unit(0) - 0.5) * 2.0;
        let [x, y] = self.round_sphere(z);
        Vec3s { x, y, z }
    }
}

/// The numbers of a [`lowered::Shape`], as each birth has them.
#[derive(Clone, Copy)]
struct Sizes<S: Simd> {
    first: Vec3s<S>,
    second: Vec3s<S>,
    thickness: Floats<S>,
    is_hollow: bool,
}

impl<S: Simd> Sizes<S> {
    /// The fraction of a round shape's area or volume that lies nearer its middle than the birth.
    #[inline(always)]
    fn depth(self, dimensions: u32, draws: Draws<S>) -> Floats<S> {
        let hole = -self.thickness + 1.0;
        let hole = if dimensions == 3 { hole * hole * hole } else { hole * hole };
        if self.is_hollow { splat(hole.token(), 1.0) } else { beyond::<S>(hole, draws.unit(2)) }
    }
}

impl ShapeSampler<'_> {
    #[inline(always)]
    pub fn sample<S: Simd>(&self, births: &Births<S>) -> Spots<S> {
        let (Launch { shape, direction, spread, is_flat, .. }, simd) =
            (&self.launch, births.lanes.simd);
        let is_aimed = *direction != Vec3::ZERO || births.given.has_any(launch::DIRECTION, 3);
        // A point has no length to space births along, so its spread is spaced: a fan, or a cone.
        let is_fan = shape.kind == ShapeKind::Point && is_aimed;
        let sizes = Sizes {
            first: births.vector(launch::FIRST, Vec3s::splat(simd, shape.first)),
            second: births.vector(launch::SECOND, Vec3s::splat(simd, shape.second)),
            thickness: births.number(launch::THICKNESS, splat(simd, shape.thickness)),
            is_hollow: shape.is_hollow,
        };
        let mut draws = Draws { rng: births.rng, spaced: None };
        if shape.spacing != Spacing::Random {
            draws.spaced = Some(births.each(|lane| {
                let own = lowered::Shape { first: sizes.first.lane(lane), ..*shape };
                spaced(&own, births.records[lane].turn, is_fan && *is_flat)
            }));
        }
        let mut spots = self.on_shape(births, sizes, draws);
        if is_aimed {
            let (aim, length) = births
                .vector(launch::DIRECTION, Vec3s::splat(simd, *direction))
                .direction_and_length();
            spots.heading = Vec3s::select(length.simd_gt(0.0), aim, spots.heading);
        }
        if *spread > 0.0 || births.given.has_any(launch::SPREAD, 1) {
            let degrees =
                max(births.number(launch::SPREAD, splat(simd, *spread)), splat(simd, 0.0));
            let random = [births.rng.unit(Channel::Spread, 0), births.rng.unit(Channel::Spread, 1)];
            let draws = draws.spaced.filter(|_| is_fan).unwrap_or(random);
            spots.heading = strayed(spots.heading, degrees / 360.0, *is_flat, draws);
        }
        spots
    }

    #[inline(always)]
    fn on_shape<S: Simd>(&self, births: &Births<S>, sizes: Sizes<S>, draws: Draws<S>) -> Spots<S> {
        let (shape, simd, Sizes { first, second, .. }) =
            (&self.launch.shape, births.lanes.simd, sizes);
        let (zero, up) = (Vec3s::splat(simd, Vec3::ZERO), Vec3s::splat(simd, Vec3::Y));
        let (position, heading) = match shape.kind {
            ShapeKind::Point => (zero, draws.on_sphere()),
            ShapeKind::Line => (first + (second - first) * draws.unit(0), up),
            ShapeKind::Circle | ShapeKind::Ring => {
                let (is_ring, facing) =
                    (shape.kind == ShapeKind::Ring, Mat3A::from_quat(shape.facing));
                let [y, x] = on_circle::<S>(first.y / 360.0 * (draws.unit(0) - 0.5));
                let heading = Vec3s { x, y, z: zero.z }.mapped(&facing);
                if is_ring {
                    let hole = min(second.x / max(first.x, splat(simd, 1e-30)), splat(simd, 1.0));
                    let raised = Vec3s::splat(simd, facing.z_axis.into())
                        * (first.z * (draws.unit(3) - 0.5));
                    (
                        heading * (first.x * beyond::<S>(hole * hole, draws.unit(2)).sqrt())
                            + raised,
                        heading,
                    )
                } else {
                    (heading * (first.x * sizes.depth(2, draws).sqrt()), heading)
                }
            }
            ShapeKind::Box => (in_box(births, sizes, draws), up),
            ShapeKind::Sphere | ShapeKind::Hemisphere => {
                let heading = if shape.kind == ShapeKind::Sphere {
                    draws.on_sphere()
                } else {
                    let y = draws.unit(0);
                    let [x, z] = draws.round_sphere(y);
                    Vec3s { x, y, z }
                };
                (heading * (first.x * exp2::<S>(log2::<S>(sizes.depth(3, draws)) / 3.0)), heading)
            }
            ShapeKind::Cone => in_cone(births, sizes, draws),
            ShapeKind::Lattice
            | ShapeKind::Cells
            | ShapeKind::Triangles
            | ShapeKind::Points
            | ShapeKind::Skin => {
                let units = Vec3s::<S> { x: draws.unit(0), y: draws.unit(1), z: draws.unit(2) };
                let [x, y, z, i, j, k, u, v, w] = births.each(|lane| {
                    let [a, b, c] =
                        self.look_up(births, lane, [first, second, units].map(|it| it.lane(lane)));
                    [a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z]
                });
                return Spots {
                    position: Vec3s { x, y, z },
                    heading: Vec3s { x: i, y: j, z: k },
                    shift: Vec3s { x: u, y: v, z: w },
                };
            }
        };
        Spots { position, heading, shift: zero }
    }

    /// One birth's position, heading and shift on a shape that is a list of cells, points or triangles.
    fn look_up<S: Simd>(
        &self,
        births: &Births<S>,
        lane: usize,
        [first, second, units]: [Vec3; 3],
    ) -> [Vec3; 3] {
        let (shape, born, key) =
            (&self.launch.shape, &births.records[lane], self.keys[births.lanes.start + lane]);
        if let Some(skin) = self.tables.and_then(|it| it.skin.as_ref()) {
            let spot = skin.sample(|draw| births.rng.lane(lane).unit(SHAPE, draw), born.share);
            return [spot.position, spot.normal, spot.shift];
        }
        let scattered = shape.scatter * (units - 0.5);
        let (position, heading) = match shape.kind {
            ShapeKind::Lattice => {
                let [x, y, z] = second.as_uvec3().to_array();
                let cell = bevy_math::uvec3(key % x, key / x / z % y, key / x % z).as_vec3();
                (((cell + (0.5 + scattered)) / second - 0.5) * first, Vec3::Y)
            }
            ShapeKind::Cells => {
                let cell = self.tables.and_then(|tables| tables.cell(key));
                (
                    (cell.map_or(Vec2::ZERO, |cell| cell.center) + scattered.truncate())
                        .extend(0.0),
                    Vec3::Z,
                )
            }
            ShapeKind::Points => {
                let points = self.tables.map_or(&[][..], ShapeTables::points);
                let nth = match shape.spacing {
                    Spacing::Random => (units.x * points.len() as f32) as usize,
                    Spacing::Even | Spacing::InOrder => {
                        born.turn.nth as usize % points.len().max(1)
                    }
                };
                (points.get(nth).copied().unwrap_or_default(), Vec3::Y)
            }
            _ => self
                .tables
                .map_or((Vec3::ZERO, Vec3::Y), |it| it.surface.sample(|draw| units[draw as usize])),
        };
        [position, heading, Vec3::ZERO]
    }
}

/// The first two draws of a birth that is spaced. Those of a stream are Roberts's R2 sequence, and the second
/// of a group goes by the golden ratio, which makes a Fibonacci lattice.
fn spaced(shape: &lowered::Shape, turn: Turn, is_flat_fan: bool) -> [f32; 2] {
    let unit = |nth: u32, step: u32| (nth.wrapping_mul(step) >> 8) as f32 / (1 << 24) as f32;
    let count = if shape.spacing == Spacing::InOrder { shape.period } else { turn.count };
    let Some(nth) = turn.nth.checked_rem(count) else {
        return [unit(turn.nth, 0xc13f_a9a9), unit(turn.nth, 0x91e1_0da5)];
    };
    let is_round = matches!(shape.kind, ShapeKind::Circle | ShapeKind::Ring);
    let (place, count) = (nth as f32, count as f32);
    let along = if is_round && shape.first.y >= 360.0 {
        (place / count + 0.5).fract()
    } else if (is_round || is_flat_fan || shape.kind == ShapeKind::Line) && count > 1.0 {
        place / (count - 1.0)
    } else {
        (place + 0.5) / count
    };
    [along, unit(nth, 0x9e37_79b9)]
}

/// The cosine and the sine of so many whole turns.
#[inline(always)]
fn on_circle<S: Simd>(turns: Floats<S>) -> [Floats<S>; 2] {
    [sin_turns::<S>(turns + 0.25), sin_turns::<S>(turns)]
}

/// The sine that goes with a cosine.
#[inline(always)]
fn other_side<S: Simd>(side: Floats<S>) -> Floats<S> {
    max(-(side * side) + 1.0, splat(side.token(), 0.0)).sqrt()
}

/// A draw, squeezed into the part from `least` to 1.
#[inline(always)]
fn beyond<S: Simd>(least: Floats<S>, draw: Floats<S>) -> Floats<S> {
    least + (-least + 1.0) * draw
}

/// The same for a length, where what is even is its area or its volume.
fn beyond_in(dimensions: f32, least: f32, draw: f32) -> f32 {
    let least = libm::powf(least, dimensions);
    libm::powf(least + (1.0 - least) * draw, 1.0 / dimensions)
}

/// The cosine and the sine of an angle from an axis, within which lies a `share` of a cone's directions.
#[inline(always)]
fn in_cap<S: Simd>(turns: Floats<S>, share: Floats<S>) -> [Floats<S>; 2] {
    let half = sin_turns::<S>(turns * 0.5);
    let drop = half * half * share * 2.0;
    [-drop + 1.0, max(drop * (-drop + 2.0), splat(drop.token(), 0.0)).sqrt()]
}

/// A heading that has strayed by at most so many turns. Each direction is as likely.
#[inline(always)]
fn strayed<S: Simd>(
    heading: Vec3s<S>,
    turns: Floats<S>,
    is_flat: bool,
    draws: [Floats<S>; 2],
) -> Vec3s<S> {
    let Vec3s { x, y, z } = heading;
    if is_flat {
        let [cos, sin] = on_circle::<S>(turns * 2.0 * (draws[0] - 0.5));
        return Vec3s { x: x * cos - y * sin, y: x * sin + y * cos, z };
    }
    // Two directions across it, by Duff et al., "Building an Orthonormal Basis, Revisited".
    let one = splat(z.token(), 1.0);
    let sign = z.simd_lt(0.0).select(-one, one);
    let a = -one / (sign + z);
    let u = Vec3s::<S> { x: sign * x * x * a + 1.0, y: sign * x * y * a, z: -sign * x };
    let v = Vec3s::<S> { x: x * y * a, y: sign + y * y * a, z: -y };
    let ([along, across], [cos, sin]) = (in_cap::<S>(turns, draws[0]), on_circle::<S>(draws[1]));
    heading * along + (u * cos + v * sin) * across
}

#[inline(always)]
fn in_box<S: Simd>(births: &Births<S>, sizes: Sizes<S>, draws: Draws<S>) -> Vec3s<S> {
    let (Sizes { first: size, thickness, is_hollow, .. }, mut point) = (sizes, draws.centered());
    if is_hollow || births.lanes.bits(!thickness.simd_eq(1.0)) != 0 {
        let (inner, picks) = (point, [draws.unit(3), draws.unit(4)]);
        point = births.each_vector(|lane| {
            let thickness = (!is_hollow).then_some(thickness[lane]);
            in_shell(inner.lane(lane), size.lane(lane), thickness, picks.map(|it| it[lane]))
        });
    }
    Vec3s { x: point.x * size.x, y: point.y * size.y, z: point.z * size.z }
}

/// Pushes a point of the unit cube out to a pair of faces. A skin, which has no thickness, has them in
/// proportion to their area, and a shell has as much under each.
fn in_shell(mut point: Vec3, size: Vec3, thickness: Option<f32>, picks: [f32; 2]) -> Vec3 {
    let (weights, scale) = match thickness {
        Some(1.0) => return point,
        Some(thickness) => {
            let weights = Vec3::select(size.cmpgt(Vec3::ZERO), Vec3::ONE, Vec3::ZERO);
            (weights, beyond_in(weights.element_sum().max(1.0), 1.0 - thickness, picks[1]))
        }
        None => (Vec3::new(size.y * size.z, size.z * size.x, size.x * size.y), 1.0),
    };
    let pick = picks[0] * weights.element_sum();
    let axis = usize::from(pick >= weights.x) + usize::from(pick >= weights.x + weights.y);
    point[axis] = 0.5f32.copysign(point[axis]);
    point * scale
}

/// A birth's place on the disc and its heading go together, so paths fan out without crossing.
#[inline(always)]
fn in_cone<S: Simd>(births: &Births<S>, sizes: Sizes<S>, draws: Draws<S>) -> (Vec3s<S>, Vec3s<S>) {
    let Vec3s { x: radius, y: angle, z: length } = sizes.first;
    let ([x, z], depth) = (on_circle::<S>(draws.unit(0)), sizes.depth(2, draws));
    let [y, across] = in_cap::<S>(angle / 360.0, depth);
    let heading = Vec3s { x: x * across, y, z: z * across };
    let on_disc = Vec3s { x, y: splat(x.token(), 0.0), z } * (radius * depth.sqrt());
    if births.lanes.bits(!length.simd_eq(0.0)) == 0 {
        return (on_disc, heading);
    }

    // A cone widens, so even births crowd toward its far end: by the square of the distance
    // from the apex for its volume, and by the distance for its side.
    let (dimensions, draw) = (if sizes.is_hollow { 2.0 } else { 3.0 }, draws.unit(3));
    let widenings = length * sin_turns::<S>(angle / 360.0);
    let [along] = births.each(|lane| {
        let narrow = radius[lane] / (radius[lane] + widenings[lane]).max(f32::MIN_POSITIVE);
        if widenings[lane] > 0.0 && narrow < 0.999 {
            [(beyond_in(dimensions, narrow, draw[lane]) - narrow) / (1.0 - narrow)]
        } else {
            [draw[lane]]
        }
    });
    (on_disc + heading * (length * along), heading)
}
