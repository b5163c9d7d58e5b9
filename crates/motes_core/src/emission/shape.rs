//! Samples emitter shapes.

use bevy_math::{Quat, UVec3, Vec3};

use super::{
    cells::{self, Cell},
    surface::Surface,
};
use crate::{
    effect::shape::{Circle, Cone, Cuboid, Fill, Lattice, Shape},
    random::{Channel, Rng},
};

const SHAPE: Channel = Channel::Shape;

/// What is worked out once from a picture or a mesh, and shared by an effect's instances.
#[derive(Debug, Default)]
pub struct ShapeTables {
    cells: Vec<Cell>,
    surface: Surface,
}

impl ShapeTables {
    /// `None` for a shape that needs none.
    pub(crate) fn of(shape: &Shape) -> Option<Self> {
        match shape {
            Shape::Mesh(mesh) => Some(Self { surface: Surface::of(mesh), ..Self::default() }),
            Shape::Picture(shape) => Some(Self { cells: cells::cut(shape), ..Self::default() }),
            _ => None,
        }
    }

    /// The cells of the picture.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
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

/// A shape, ready for some births.
pub(crate) struct ShapeSampler<'a> {
    shape: &'a Shape,
    tables: Option<&'a ShapeTables>,
    /// The cosine of a cone's angle.
    rim: f32,
}

impl<'a> ShapeSampler<'a> {
    pub fn new(shape: &'a Shape, tables: Option<&'a ShapeTables>) -> Self {
        let rim =
            if let Shape::Cone(cone) = shape { libm::cosf(cone.angle.to_radians()) } else { 1.0 };
        Self { shape, tables, rim }
    }

    /// A birth's position and heading, in the emitter's frame.
    #[inline(always)]
    pub fn sample(&self, rng: Rng, key: u32) -> (Vec3, Vec3) {
        match self.shape {
            Shape::Point => (Vec3::ZERO, rng.on_sphere(SHAPE)),
            Shape::Line(line) => (line.from + (line.to - line.from) * rng.unit(SHAPE, 0), Vec3::Y),
            Shape::Circle(circle) => in_circle(circle, rng),
            Shape::Box(cuboid) => (in_box(cuboid, rng), Vec3::Y),
            Shape::Lattice(lattice) => {
                let Lattice { size, x, y, z, scatter } = *lattice;
                let cell = UVec3::new(key % x, key / x / z % y, key / x % z).as_vec3();
                let within =
                    Vec3::from([0, 1, 2].map(|draw| 0.5 + scatter * rng.centered(SHAPE, draw)));
                (((cell + within) / UVec3::new(x, y, z).as_vec3() - 0.5) * size, Vec3::Y)
            }
            Shape::Sphere(sphere) => {
                let heading = rng.on_sphere(SHAPE);
                (heading * sphere.radius * libm::cbrtf(depth(sphere.fill, rng)), heading)
            }
            Shape::Cone(cone) => in_cone(cone, self.rim, rng),
            Shape::Mesh(_) | Shape::Model(_) => {
                self.tables.map_or((Vec3::ZERO, Vec3::Y), |tables| tables.surface.sample(rng))
            }
            Shape::Picture(cells) => {
                let offset = Vec3::new(rng.centered(SHAPE, 0), rng.centered(SHAPE, 1), 0.0);
                let cell = self.tables.and_then(|tables| tables.cell(key));
                let center = cell.map_or(Vec3::ZERO, |cell| cell.center.extend(0.0));
                (center + offset * cells.cell * cells.scatter, Vec3::Z)
            }
        }
    }
}

/// The fraction of a round shape's area or volume that lies nearer its middle than the birth.
fn depth(fill: Fill, rng: Rng) -> f32 {
    match fill {
        Fill::Volume => rng.unit(SHAPE, 2),
        Fill::Surface => 1.0,
    }
}

fn in_circle(circle: &Circle, rng: Rng) -> (Vec3, Vec3) {
    let (sin, cos) = libm::sincosf(circle.arc.to_radians() * rng.centered(SHAPE, 0));
    let facing = Quat::from_rotation_arc(Vec3::Z, circle.normal.normalize());
    let heading = facing * Vec3::new(sin, cos, 0.0);
    (heading * circle.radius * depth(circle.fill, rng).sqrt(), heading)
}

fn in_box(cuboid: &Cuboid, rng: Rng) -> Vec3 {
    let size = cuboid.size;
    let mut point = Vec3::from([0, 1, 2].map(|draw| rng.centered(SHAPE, draw)));
    if cuboid.fill == Fill::Surface {
        // Push the point out to a pair of faces, chosen in proportion to their area.
        let areas = Vec3::new(size.y * size.z, size.z * size.x, size.x * size.y);
        let pick = rng.unit(SHAPE, 3) * areas.element_sum();
        let axis = usize::from(pick >= areas.x) + usize::from(pick >= areas.x + areas.y);
        point[axis] = 0.5f32.copysign(point[axis]);
    }
    point * size
}

/// A birth's place on the disc and its heading go together, so paths fan out without crossing.
#[inline(always)]
fn in_cone(cone: &Cone, rim: f32, rng: Rng) -> (Vec3, Vec3) {
    let (around, depth) = (rng.on_circle(SHAPE, 0), depth(cone.fill, rng));
    let outward = Vec3::new(around.x, 0.0, around.y);
    let cos = 1.0 - depth * (1.0 - rim);
    let heading = outward * (1.0 - cos * cos).max(0.0).sqrt() + Vec3::Y * cos;
    let on_disc = outward * cone.radius * depth.sqrt();
    if cone.length == 0.0 {
        return (on_disc, heading);
    }

    // A cone widens, so even births crowd toward its far end: by the square of the distance
    // from the apex for its volume, and by the distance for its side.
    let power = if cone.fill == Fill::Volume { 3.0 } else { 2.0 };
    let widening = cone.length * libm::sinf(cone.angle.to_radians()).max(0.0);
    let narrow = cone.radius / (cone.radius + widening).max(f32::MIN_POSITIVE);
    let mut along = rng.unit(SHAPE, 3);
    if widening > 0.0 && narrow < 0.999 {
        let start = libm::powf(narrow, power);
        along = (libm::powf(start + (1.0 - start) * along, 1.0 / power) - narrow) / (1.0 - narrow);
    }
    (on_disc + heading * cone.length * along, heading)
}
