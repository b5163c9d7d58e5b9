//! Where particles are born, and the direction that `speed` sends them in.

use bevy_math::{Vec2, Vec3};

use super::TriangleMesh;
use crate::{
    format::{Problem, Quantity, check_direction},
    picture::Picture,
};

choice! {
    /// Where particles are born, in the emitter's frame, and the direction that `speed` sends
    /// them in.
    pub enum Shape {
        /// At the emitter, heading in any direction.
        Point,
        /// Along a line, heading up.
        Line(Line),
        /// In a circle, heading outward in its plane. With radius 0 it is a point for 2D.
        Circle(Circle),
        /// In a box, heading up.
        Box(Cuboid),
        /// In the cells of a box, one after another, heading up. Balls born so do not overlap.
        Lattice(Lattice),
        /// In a sphere, heading outward.
        Sphere(Sphere),
        /// In a cone that opens upward, heading along it.
        Cone(Cone),
        /// In the cells of a picture, in their colours, heading along +z. Each cell emits the
        /// whole `rate`, `bursts` and `keep_alive`.
        Picture(Cells),
        /// On the surface of these triangles, heading out of their fronts.
        Mesh(TriangleMesh) = TriangleMesh::square(),
        /// Likewise on a model at rest, such as `"rock.glb"` or `"props.glb#Barrel"`. With an empty path, the
        /// game gives the mesh.
        Model(String),
        /// In the upper half of a sphere, heading outward.
        Hemisphere(Sphere),
        /// In a flat ring or a tube, heading outward.
        Ring(Ring),
        /// At one of these points, heading up.
        Points(Vec<Vec3>) = vec![Vec3::NEG_X, Vec3::X],
        /// On the moving meshes of the scene that the effect is a child of, heading along their normals. They can be
        /// skinned, morphed or rigid. `inherit_velocity` takes the surface's own.
        Character(Character),
    } = Self::Point
}

into_choice!(Shape: Line, Circle, Lattice, Sphere, Cone, Ring, Character);

impl Shape {
    /// Whether its births take a colour from it.
    pub(crate) fn has_colors(&self) -> bool {
        matches!(self, Self::Picture(_) | Self::Character(_))
    }
}

settings! {
    /// Some meshes of the scene that an effect is a child of.
    pub struct Character {
        /// The names of their nodes. With none, it is all that are visible when they are found.
        meshes: Vec<String> = Vec::new(),
        /// Whether `color` is multiplied by the surface's: that of its material, its texture and its vertices.
        colors: bool = true,
    }
}

impl From<Cuboid> for Shape {
    fn from(cuboid: Cuboid) -> Self {
        Self::Box(cuboid)
    }
}

impl From<Cells> for Shape {
    fn from(cells: Cells) -> Self {
        Self::Picture(cells)
    }
}

choice! {
    /// Which part of a shape emits. Births are spread evenly over it.
    #[derive(Copy, Eq)]
    pub enum Fill {
        /// All of it.
        Volume,
        /// Its skin, or a circle's rim.
        Surface,
    } = Self::Volume
}

choice! {
    /// How births are spread over a shape.
    #[derive(Copy, Eq)]
    pub enum Spacing {
        /// Anywhere, at random.
        Random,
        /// Those of each burst, or of a `keep_alive`, at even steps along it. A stream fills its gaps.
        Even,
        /// One after another along it, starting again after so many. `Points` go by their own number.
        InOrder(u32) = 12,
    } = Self::Random
}

settings! {
    /// A cone or a fan of directions.
    #[derive(Copy)]
    pub struct Spread {
        /// The most degrees between a particle's direction and the middle one. 180 is every way.
        angle: f32 = 0.0 => Quantity::ANGLE.within(0.0, 180.0),
        /// Whether it is a fan in the x-y plane, for 2D.
        flat: bool = false,
    }
}

impl From<f32> for Spread {
    fn from(angle: f32) -> Self {
        Self { angle, flat: false }
    }
}

settings! {
    /// A flat ring, or with a `height` a tube.
    pub struct Ring {
        /// Its outer radius.
        radius: f32 = 1.0 => Quantity::LENGTH,
        /// The radius of its hole. Without one that is less than `radius`, only the rim emits.
        inner_radius: f32 = f32::INFINITY => Quantity::LENGTH.or("Unlimited"),
        /// Its full length along `normal`.
        height: f32 = 0.0 => Quantity::LENGTH,
        /// Degrees of it that emit.
        arc: f32 = 360.0 => Quantity::ANGLE.within(0.0, 360.0),
        /// The way it faces: +y to lie on the ground, and +z for 2D.
        normal: Vec3 = Vec3::Y,
    }

    fn check(&self) {
        check_direction("normal", self.normal)
    }
}

settings! {
    /// A straight line.
    pub struct Line {
        /// One end.
        from: Vec3 = Vec3::NEG_X => Quantity::POSITION,
        /// The other end.
        to: Vec3 = Vec3::X => Quantity::POSITION,
        /// The name of an anchor that takes the place of `to`.
        target: String = String::new(),
    }
}

settings! {
    /// A circle, or a slice of one.
    pub struct Circle {
        /// Its radius.
        radius: f32 = 1.0 => Quantity::LENGTH,
        /// Degrees of it that emit, centred on +y when it faces +z.
        arc: f32 = 360.0 => Quantity::ANGLE.within(0.0, 360.0),
        /// The way it faces: +z for 2D, and +y to lie on the ground.
        normal: Vec3 = Vec3::Z,
        /// The disc, or its rim.
        fill: Fill = Fill::Volume,
        /// How deep the part that emits is, as a fraction of the way from the skin to the middle.
        thickness: f32 = 1.0 => Quantity::FRACTION,
    }

    fn check(&self) {
        check_direction("normal", self.normal)
    }
}

settings! {
    /// A box about the emitter.
    pub struct Cuboid {
        /// Its full width, height and depth.
        size: Vec3 = Vec3::ONE => Quantity::LENGTH,
        /// The inside, or the faces.
        fill: Fill = Fill::Volume,
        /// How deep the part that emits is, as a fraction of the way from the skin to the middle.
        thickness: f32 = 1.0 => Quantity::FRACTION,
    }
}

settings! {
    /// A box about the emitter, cut into cells. Births take them in turn: along x, then z, then y.
    pub struct Lattice {
        /// Its full width, height and depth.
        size: Vec3 = Vec3::ONE => Quantity::LENGTH,
        /// How many cells along x.
        x: u32 = 1 => Quantity::COUNT.at_least(1.0),
        /// How many cells along y.
        y: u32 = 1 => Quantity::COUNT.at_least(1.0),
        /// How many cells along z.
        z: u32 = 1 => Quantity::COUNT.at_least(1.0),
        /// How far from its cell's centre a particle may be born: 1 is anywhere in the cell.
        scatter: f32 = 0.0 => Quantity::FRACTION,
    }
}

settings! {
    /// A sphere about the emitter.
    pub struct Sphere {
        /// Its radius.
        radius: f32 = 1.0 => Quantity::LENGTH,
        /// The inside, or the skin.
        fill: Fill = Fill::Volume,
        /// How deep the part that emits is, as a fraction of the way from the skin to the middle.
        thickness: f32 = 1.0 => Quantity::FRACTION,
    }
}

settings! {
    /// A cone that opens along +y from a disc at the emitter.
    pub struct Cone {
        /// Degrees between its axis and its side.
        angle: f32 = 25.0 => Quantity::ANGLE.within(0.0, 180.0),
        /// The radius of the disc.
        radius: f32 = 0.0 => Quantity::LENGTH,
        /// How far along its heading a particle may be born.
        length: f32 = 0.0 => Quantity::LENGTH,
        /// The inside, or the side.
        fill: Fill = Fill::Volume,
        /// How deep the part that emits is, as a fraction of the way from the skin to the middle.
        thickness: f32 = 1.0 => Quantity::FRACTION,
    }
}

settings! {
    /// A picture in the x-y plane, cut into square cells. A transparent cell emits nothing.
    pub struct Cells {
        /// A PNG or JPEG.
        picture: Picture = Picture::default(),
        /// The picture is scaled to fit this width and height, about the emitter.
        fit: Vec2 = Vec2::ONE => Quantity::SPACING,
        /// The side of a cell.
        cell: f32 = 0.05 => Quantity::SPACING,
        /// How far from its cell's centre a particle may be born: 1 is anywhere in the cell.
        scatter: f32 = 1.0 => Quantity::FRACTION,
    }

    fn check(&self) {
        self.picture.check_readable()?;
        let cells = (self.fit / self.cell).ceil().element_product();
        if cells > 4e6 {
            return Err(Problem::expected("at most 4 million cells; raise `cell`", cells));
        }
        Ok(())
    }
}
