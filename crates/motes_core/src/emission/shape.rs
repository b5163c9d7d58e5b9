//! Samples emitter shapes.

use std::{f32::consts::TAU, sync::Arc};

use bevy_math::{Vec2, Vec3};

use super::{
    cells::{self, Cell},
    skin::{PosedSurface, SkinnedSurface},
    surface::Surface,
};
use crate::{
    effect::Shape,
    lowered::{self, Launch, ShapeKind, Spacing},
    particles::{Newborn, Rgba8, Turn},
    random::{Channel, Rng},
};

const SHAPE: Channel = Channel::Shape;

/// What is worked out once from a picture or a mesh, and shared by an effect's instances.
#[derive(Debug, Default)]
pub struct ShapeTables {
    cells: Vec<Cell>,
    surface: Surface,
    points: Vec<Vec3>,
    /// A character's surface.
    pub skin: Option<PosedSurface>,
}

impl ShapeTables {
    /// `None` for a shape that needs none.
    pub(crate) fn of(shape: &Shape) -> Option<Self> {
        match shape {
            Shape::Mesh(mesh) => Some(Self { surface: Surface::of(mesh), ..Self::default() }),
            Shape::Picture(shape) => Some(Self { cells: cells::cut(shape), ..Self::default() }),
            Shape::Points(points) => Some(Self { points: points.clone(), ..Self::default() }),
            _ => None,
        }
    }

    /// The cells of the picture.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The points of a list.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// The tables of a character's surface, which has no pose yet.
    pub(crate) fn of_skin(surface: Arc<SkinnedSurface>) -> Self {
        Self {
            skin: Some(PosedSurface { surface, joints: Vec::new(), weights: Vec::new() }),
            ..Self::default()
        }
    }

    /// The colour that a birth takes from its cell or its surface.
    pub(crate) fn color(&self, rng: Rng, key: u32) -> Option<Rgba8> {
        match &self.skin {
            Some(skin) => Some(skin.surface.color(|draw| rng.unit(SHAPE, draw))),
            None => self.cell(key).map(|cell| cell.color),
        }
    }

    /// The cell of the birth with this key. Births take the cells in turn.
    pub(crate) fn cell(&self, key: u32) -> Option<&Cell> {
        Some(&self.cells[key.checked_rem(self.cells.len() as u32)? as usize])
    }

    /// The mesh's triangles, each with the part of the area that is in it and all before it.
    pub fn triangles(&self) -> impl Iterator<Item = ([Vec3; 3], f32)> {
        self.surface.triangles()
    }
}

/// A launch, ready for some births.
pub(crate) struct ShapeSampler<'a> {
    pub launch: Launch,
    tables: Option<&'a ShapeTables>,
    /// The cosine of a cone's angle.
    rim: f32,
}

/// The random values of one birth. If births are spaced, its turn gives the first two.
#[derive(Clone, Copy)]
struct Draws {
    rng: Rng,
    spaced: Option<[f32; 2]>,
}

impl Draws {
    #[inline(always)]
    fn unit(self, draw: u32) -> f32 {
        let spaced = self.spaced.and_then(|both| both.get(draw as usize).copied());
        spaced.unwrap_or_else(|| self.rng.unit(SHAPE, draw))
    }

    #[inline(always)]
    fn centered(self) -> Vec3 {
        Vec3::new(self.unit(0), self.unit(1), self.unit(2)) - 0.5
    }

    #[inline(always)]
    fn on_circle(self, draw: u32) -> Vec2 {
        let (sin, cos) = libm::sincosf(TAU * self.unit(draw));
        Vec2::new(cos, sin)
    }

    #[inline(always)]
    fn on_sphere(self) -> Vec3 {
        let z = 2.0 * (self.unit(0) - 0.5);
        (self.on_circle(1) * (1.0 - z * z).sqrt()).extend(z)
    }
}

impl<'a> ShapeSampler<'a> {
    pub fn new(launch: Launch, tables: Option<&'a ShapeTables>) -> Self {
        let is_cone = launch.shape.kind == ShapeKind::Cone;
        let rim = if is_cone { libm::cosf(launch.shape.first.y.to_radians()) } else { 1.0 };
        Self { launch, tables, rim }
    }

    /// A birth's position and heading, and how far the shape moves there in the step, in the emitter's frame.
    #[inline(always)]
    pub fn sample(&self, rng: Rng, key: u32, &Newborn { turn, share, .. }: &Newborn) -> [Vec3; 3] {
        let Launch { shape, direction, spread, is_flat, .. } = &self.launch;
        // A point has no length to space births along, so its spread is spaced: a fan, or a cone.
        let is_fan = shape.kind == ShapeKind::Point && *direction != Vec3::ZERO;
        let is_spaced = shape.spacing != Spacing::Random;
        let spaced = is_spaced.then(|| spaced(shape, turn, is_fan && *is_flat));
        let (place, mut heading, shift) = match self.tables.and_then(|it| it.skin.as_ref()) {
            Some(skin) => {
                let spot = skin.sample(|draw| rng.unit(SHAPE, draw), share);
                (spot.position, spot.normal, spot.shift)
            }
            None => {
                let (place, heading) = self.on_shape(Draws { rng, spaced }, key, turn);
                (place, heading, Vec3::ZERO)
            }
        };
        if *direction != Vec3::ZERO {
            heading = direction.normalize_or(heading);
        }
        if *spread > 0.0 {
            let random = || [0, 1].map(|draw| rng.unit(Channel::Spread, draw));
            let draws = spaced.filter(|_| is_fan).unwrap_or_else(random);
            heading = strayed(heading, spread.to_radians(), *is_flat, draws);
        }
        [place, heading, shift]
    }

    #[inline(always)]
    fn on_shape(&self, draws: Draws, key: u32, turn: Turn) -> (Vec3, Vec3) {
        let shape @ &lowered::Shape { first, second, scatter, .. } = &self.launch.shape;
        match shape.kind {
            ShapeKind::Point => (Vec3::ZERO, draws.on_sphere()),
            ShapeKind::Line => (first + (second - first) * draws.unit(0), Vec3::Y),
            ShapeKind::Circle => in_circle(shape, depth(shape, 2, draws), draws),
            ShapeKind::Ring => {
                let hole = (second.x / first.x.max(1e-30)).min(1.0);
                let (place, heading) = in_circle(shape, beyond(hole * hole, draws.unit(2)), draws);
                (place + shape.facing * Vec3::Z * first.z * (draws.unit(3) - 0.5), heading)
            }
            ShapeKind::Box => (in_box(shape, draws), Vec3::Y),
            ShapeKind::Lattice => {
                let [x, y, z] = second.as_uvec3().to_array();
                let cell = bevy_math::uvec3(key % x, key / x / z % y, key / x % z).as_vec3();
                (((cell + (0.5 + scatter * draws.centered())) / second - 0.5) * first, Vec3::Y)
            }
            ShapeKind::Sphere | ShapeKind::Hemisphere => {
                let mut heading = draws.on_sphere();
                if shape.kind == ShapeKind::Hemisphere {
                    let up = draws.unit(0);
                    let across = draws.on_circle(1) * (1.0 - up * up).sqrt();
                    heading = Vec3::new(across.x, up, across.y);
                }
                (heading * first.x * libm::cbrtf(depth(shape, 3, draws)), heading)
            }
            ShapeKind::Cone => in_cone(shape, self.rim, draws),
            ShapeKind::Triangles | ShapeKind::Skin => self
                .tables
                .map_or((Vec3::ZERO, Vec3::Y), |it| it.surface.sample(|draw| draws.unit(draw))),
            ShapeKind::Cells => {
                let cell = self.tables.and_then(|tables| tables.cell(key));
                let center = cell.map_or(Vec2::ZERO, |cell| cell.center);
                ((center + draws.centered().truncate() * scatter).extend(0.0), Vec3::Z)
            }
            ShapeKind::Points => {
                let points = self.tables.map_or(&[][..], ShapeTables::points);
                let nth = match shape.spacing {
                    Spacing::Random => (draws.unit(0) * points.len() as f32) as usize,
                    Spacing::Even | Spacing::InOrder => turn.nth as usize % points.len().max(1),
                };
                (points.get(nth).copied().unwrap_or_default(), Vec3::Y)
            }
        }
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

/// A heading that has strayed by at most an angle. Each direction is as likely.
fn strayed(heading: Vec3, angle: f32, is_flat: bool, draws: [f32; 2]) -> Vec3 {
    if is_flat {
        let (sin, cos) = libm::sincosf(2.0 * angle * (draws[0] - 0.5));
        return Vec2::new(cos, sin).rotate(heading.truncate()).extend(heading.z);
    }
    let half = libm::sinf(0.5 * angle);
    let drop = 2.0 * half * half * draws[0];
    let ((sin, cos), (u, v)) = (libm::sincosf(TAU * draws[1]), heading.any_orthonormal_pair());
    heading * (1.0 - drop) + (u * cos + v * sin) * (drop * (2.0 - drop)).max(0.0).sqrt()
}

/// A draw, squeezed into the part from `least` to 1.
#[inline(always)]
fn beyond(least: f32, draw: f32) -> f32 {
    least + (1.0 - least) * draw
}

/// The fraction of a round shape's area or volume that lies nearer its middle than the birth.
#[inline(always)]
fn depth(shape: &lowered::Shape, dimensions: u32, draws: Draws) -> f32 {
    let hole = 1.0 - shape.thickness;
    let hole = hole * hole * if dimensions == 3 { hole } else { 1.0 };
    if shape.is_hollow { 1.0 } else { beyond(hole, draws.unit(2)) }
}

fn in_circle(shape: &lowered::Shape, depth: f32, draws: Draws) -> (Vec3, Vec3) {
    let (sin, cos) = libm::sincosf(shape.first.y.to_radians() * (draws.unit(0) - 0.5));
    let heading = shape.facing * Vec3::new(sin, cos, 0.0);
    (heading * shape.first.x * depth.sqrt(), heading)
}

fn in_box(shape: &lowered::Shape, draws: Draws) -> Vec3 {
    let (size, mut point) = (shape.first, draws.centered());
    if !shape.is_hollow && shape.thickness == 1.0 {
        return point * size;
    }
    // Push the point out to a pair of faces. A skin has them in proportion to their area, and a shell
    // has as much under each.
    let mut weights = Vec3::new(size.y * size.z, size.z * size.x, size.x * size.y);
    let mut scale = 1.0;
    if !shape.is_hollow {
        let hole = 1.0 - shape.thickness;
        weights = Vec3::select(size.cmpgt(Vec3::ZERO), Vec3::ONE, Vec3::ZERO);
        let dimensions = weights.element_sum().max(1.0);
        scale = libm::powf(beyond(libm::powf(hole, dimensions), draws.unit(4)), 1.0 / dimensions);
    }
    let pick = draws.unit(3) * weights.element_sum();
    let axis = usize::from(pick >= weights.x) + usize::from(pick >= weights.x + weights.y);
    point[axis] = 0.5f32.copysign(point[axis]);
    point * size * scale
}

/// A birth's place on the disc and its heading go together, so paths fan out without crossing.
#[inline(always)]
fn in_cone(shape: &lowered::Shape, rim: f32, draws: Draws) -> (Vec3, Vec3) {
    let [radius, angle, length] = shape.first.to_array();
    let (around, depth) = (draws.on_circle(0), depth(shape, 2, draws));
    let outward = Vec3::new(around.x, 0.0, around.y);
    let cos = 1.0 - depth * (1.0 - rim);
    let heading = outward * (1.0 - cos * cos).max(0.0).sqrt() + Vec3::Y * cos;
    let on_disc = outward * radius * depth.sqrt();
    if length == 0.0 {
        return (on_disc, heading);
    }

    // A cone widens, so even births crowd toward its far end: by the square of the distance
    // from the apex for its volume, and by the distance for its side.
    let power = if shape.is_hollow { 2.0 } else { 3.0 };
    let widening = length * libm::sinf(angle.to_radians()).max(0.0);
    let narrow = radius / (radius + widening).max(f32::MIN_POSITIVE);
    let mut along = draws.unit(3);
    if widening > 0.0 && narrow < 0.999 {
        along = (libm::powf(beyond(libm::powf(narrow, power), along), 1.0 / power) - narrow)
            / (1.0 - narrow);
    }
    (on_disc + heading * length * along, heading)
}
