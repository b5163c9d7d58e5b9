//! Cloth and rope.

use bevy_color::Color;
use bevy_ecs::{component::Component, reflect::ReflectComponent};
use bevy_math::Vec3;

use super::{
    Billboard, BoneChain, CharacterMesh, Force, Region, Skinning, SpringLook, TriangleMesh,
};
use crate::{
    format::{Problem, Quantity, check_direction},
    picture::Picture,
};

settings! {
    /// Particles joined by springs: a cloth or a rope.
    ///
    /// Its entity's transform places it at the start, scales it, and carries the pins that follow
    /// nothing else. Its particles are in the entity's `Particles`, in world space. A
    /// `ClothSurface`, a `Billboard` or a `SpringLook` beside it draws it. Any change but to its
    /// shape keeps it where it is.
    #[derive(Component)]
    #[reflect(Component)]
    pub struct Cloth {
        /// Its particles at rest, in its own frame.
        shape: ClothShape = ClothShape::default(),
        /// What holds it. A `Character` cloth with none hangs from its `Top`.
        pins: Vec<Pin> = Vec::new(),
        /// How it keeps to its character, if it has one.
        skin: Skinning = Skinning::default(),
        /// Its mass, in kilograms.
        mass: ClothMass = ClothMass::default() => Quantity::MASS,
        /// The stiffness of each spring between neighbours. A square grid is as stiff at any
        /// resolution. At `Unlimited` the cloth keeps its length, unless it can tear: then it is as
        /// stiff as `substeps` allow.
        stretch: f32 = f32::INFINITY => Quantity::STIFFNESS.at_least(1e-6),
        /// The stiffness of each spring across a grid's squares. At 0 there are none.
        shear: f32 = 20.0 => Quantity::STIFFNESS,
        /// The stiffness of each spring that resists folding. At 0 there are none.
        bend: f32 = 2.0 => Quantity::STIFFNESS,
        /// Multiplies each spring's length at rest. Below 1, a pinned cloth is taut.
        rest_length: f32 = 1.0 => Quantity::FACTOR,
        /// After a second, exp(-damping) of the speed is left.
        damping: f32 = 0.5 => Quantity::RATE,
        /// How finely a step is cut. The cost rises in proportion, and the greatest stiffness with
        /// the square. A cloth that can neither stretch nor tear takes more while it is thrown about.
        substeps: u32 = 16 => Quantity::SUBSTEPS,
        /// No particle gets farther from its nearest pin than this many times the distance along
        /// the cloth. At `Unlimited`, a cloth that can neither stretch nor tear tethers itself.
        tether: f32 = f32::INFINITY => Quantity::FACTOR.at_least(1.0).or("Unlimited"),
        /// A spring between neighbours tears when stretched by this fraction of its length.
        tear_strain: f32 = f32::INFINITY => Quantity::STRAIN,
        /// Forces on this cloth alone.
        forces: Vec<Force> = vec![Force::default()],
        /// The air round it.
        air: Air = Air::default(),
        /// It stays half of this away from colliders and balls.
        thickness: f32 = 0.02 => Quantity::LENGTH,
        /// The Coulomb coefficient against colliders and balls.
        friction: f32 = 0.3 => Quantity::FACTOR,
        /// Whether it pushes, and is pushed by, `mutual` particles on its layers.
        mutual: bool = false,
        /// Whether it keeps out of itself, by about its spacing. It costs several times the springs.
        self_collision: bool = false,
        /// The diameter of its particles, when they are drawn.
        size: f32 = 0.02 => Quantity::LENGTH,
        /// Its colour.
        color: Color = Color::WHITE,
    }

    fn check_fields(shape, pins) {
        if shape.vertex_count() > Cloth::MAX_PARTICLES {
            return Err(Problem::expected("a mesh of at most 1048576 vertices", shape.vertex_count()));
        }
        if pins.len() > MAX_PINS {
            return Err(Problem::expected(format!("at most {MAX_PINS} pins"), pins.len()));
        }
        let vertices = shape.vertices();
        for (index, pin) in pins.iter().enumerate().filter(|_| !shape.is_worn()) {
            pin.on.check_against(shape, &vertices).map_err(|found| {
                Problem::expected(format!("`pins[{index}]` to select some of the cloth"), found)
            })?;
        }
        Ok(())
    }
}

const MAX_PINS: usize = 256;

choice! {
    /// A cloth's particles at rest.
    pub enum ClothShape {
        /// A rectangle. Particle `i * rows + j` is in column `i` and row `j`.
        Grid(ClothGrid),
        /// A rope.
        Line(Rope),
        /// A particle for each distinct position of a mesh, and a spring for each edge. Doubled
        /// and empty triangles are dropped.
        Mesh(TriangleMesh) = TriangleMesh::square(),
        /// A mesh of the scene that its effect is a child of, such as a character's cape. That mesh itself
        /// is drawn, with its own material. It does not tear.
        Character(CharacterMesh),
        /// A chain of that scene's bones, such as a tail or a plume. They swing, and are written back to the skeleton.
        Bones(BoneChain),
    } = Self::Grid(ClothGrid::default())
}

settings! {
    /// A rectangle of cloth, with its top left corner at the cloth's position.
    pub struct ClothGrid {
        /// From its left edge to its right.
        across: Vec3 = Vec3::X => Quantity::POSITION,
        /// From its top edge to its bottom.
        down: Vec3 = Vec3::NEG_Y => Quantity::POSITION,
        /// Particles from left to right.
        columns: u32 = 20 => Quantity::COUNT.within(2.0, 1024.0).usually(2.0, 100.0),
        /// Particles from top to bottom.
        rows: u32 = 20 => Quantity::COUNT.within(2.0, 1024.0).usually(2.0, 100.0),
    }

    fn check(&self) {
        check_direction("across × down", self.across.cross(self.down))
    }
}

settings! {
    /// A rope that starts at the cloth's position.
    pub struct Rope {
        /// From its start, which is its `Top`, to its end, which is its `Bottom`.
        along: Vec3 = Vec3::NEG_Y => Quantity::POSITION,
        /// How many particles.
        count: u32 = 20 => Quantity::COUNT.within(2.0, 65_536.0).usually(2.0, 100.0),
    }

    fn check(&self) {
        check_direction("along", self.along)
    }
}

impl ClothShape {
    /// The position of each vertex, in the order that pins count them.
    #[doc(hidden)]
    pub fn vertices(&self) -> Vec<Vec3> {
        let steps = |count: u32| (0..count).map(move |index| index as f32 / (count - 1) as f32);
        match self {
            Self::Grid(grid) => steps(grid.columns)
                .flat_map(|u| steps(grid.rows).map(move |v| grid.across * u + grid.down * v))
                .collect(),
            Self::Line(rope) => steps(rope.count).map(|t| rope.along * t).collect(),
            Self::Mesh(mesh) => mesh.data().positions.clone(),
            Self::Character(_) | Self::Bones(_) => Vec::new(),
        }
    }

    /// Whether it is a part of a character.
    #[doc(hidden)]
    pub fn is_worn(&self) -> bool {
        matches!(self, Self::Character(_) | Self::Bones(_))
    }
}

choice! {
    /// A cloth's mass. A plain number is short for `Total`.
    #[derive(Copy)]
    pub enum ClothMass {
        /// Shared by area, so that the cloth behaves alike at any resolution.
        Total(f32) = 0.3,
        /// The same for every particle.
        Each(f32) = 0.001,
    } = Self::Total(0.3), or Total
}

settings! {
    /// Holds some of a cloth's particles.
    pub struct Pin {
        /// Which particles.
        on: Selection = Selection::Top,
        /// The name of what they move with: an entry of `Anchors`, or else a part of the same
        /// effect. While there is no such thing, they move with the cloth's own entity.
        follow: String = String::new(),
        /// Whether a pin that is added while running holds its particles where they are then,
        /// and not at their place in the shape.
        in_place: bool = false,
    }
}

impl Pin {
    /// Makes the pin move with the anchor of this name.
    pub fn following(self, anchor: impl Into<String>) -> Self {
        Self { follow: anchor.into(), ..self }
    }
}

impl From<Selection> for Pin {
    fn from(on: Selection) -> Self {
        Self { on, ..Self::default() }
    }
}

choice! {
    /// Some of a cloth's particles.
    pub enum Selection {
        /// A grid's first row, a rope's start, or a mesh's highest vertices. On a character, the top tenth of each piece.
        Top,
        /// A grid's last row, a rope's end, or a mesh's lowest vertices.
        Bottom,
        /// A grid's first column, or a mesh's vertices of least x.
        Left,
        /// A grid's last column, or a mesh's vertices of greatest x.
        Right,
        /// Those with these numbers. For a mesh they are the numbers of its vertices.
        Indices(Vec<u32>) = vec![0],
        /// Those that rest within a box, in the cloth's frame.
        Region(Region),
        /// A mesh's vertices whose red, green and blue are each within 0.1 of this colour's.
        Color(Color),
    } = Self::Top
}

impl Selection {
    /// The numbers of the vertices that it selects.
    #[doc(hidden)]
    pub fn select(&self, shape: &ClothShape, vertices: &[Vec3]) -> Vec<usize> {
        let all = |test: &dyn Fn(usize) -> bool| (0..vertices.len()).filter(|&i| test(i)).collect();
        let extreme = |way: Vec3| {
            let along = || vertices.iter().map(|vertex| vertex.dot(way));
            let (least, most) =
                (along().fold(f32::MAX, f32::min), along().fold(f32::MIN, f32::max));
            all(&|i| vertices[i].dot(way) >= most - 1e-4 * (most - least))
        };
        let rows =
            if let ClothShape::Grid(grid) = shape { grid.rows as usize } else { vertices.len() };
        match (self, shape) {
            (Self::Indices(list), _) => list.iter().map(|&index| index as usize).collect(),
            (Self::Region(region), _) => {
                all(&|i| (vertices[i] - region.center).abs().cmple(region.size / 2.0).all())
            }
            (Self::Color(wanted), ClothShape::Mesh(mesh)) => {
                let rgb = |color: &Color| bevy_color::ColorToComponents::to_vec3(color.to_srgba());
                let colors = &mesh.data().colors;
                all(&|i| colors.get(i).is_some_and(|own| rgb(own).abs_diff_eq(rgb(wanted), 0.1)))
            }
            (Self::Top, ClothShape::Mesh(_)) => extreme(Vec3::Y),
            (Self::Bottom, ClothShape::Mesh(_)) => extreme(Vec3::NEG_Y),
            (Self::Left, ClothShape::Mesh(_)) => extreme(Vec3::NEG_X),
            (Self::Right, ClothShape::Mesh(_)) => extreme(Vec3::X),
            (Self::Top, _) => all(&|i| i % rows == 0),
            (Self::Bottom, _) => all(&|i| i % rows == rows - 1),
            (Self::Left, ClothShape::Grid(_)) => all(&|i| i < rows),
            (Self::Right, ClothShape::Grid(_)) => all(&|i| i >= vertices.len() - rows),
            _ => Vec::new(),
        }
    }

    fn check_against(&self, shape: &ClothShape, vertices: &[Vec3]) -> Result<(), String> {
        match self.select(shape, vertices).into_iter().max() {
            None if matches!(shape, ClothShape::Line(_)) => {
                Err("that it selects nothing; a rope's ends are `Top` and `Bottom`".into())
            }
            None => Err("that it selects nothing".into()),
            Some(last) if last >= vertices.len() => {
                Err(format!("index {last}, and the cloth's last is {}", vertices.len() - 1))
            }
            Some(_) => Ok(()),
        }
    }
}

settings! {
    /// The air round a cloth. It drags the cloth along, and lifts it by the angle that they meet at.
    /// With no `wind` and no `gusts` it is left out and costs nothing, but on a `Character`, which runs through it.
    pub struct Air {
        /// The mean velocity of the wind, in the world.
        wind: Vec3 = Vec3::ZERO => Quantity::VELOCITY,
        /// The speed of the gusts: Perlin noise, mostly level, that the wind carries along. In 2D
        /// they stay in the plane.
        gusts: f32 = 0.0 => Quantity::VELOCITY.at_least(0.0),
        /// The width of a gust.
        gust_size: f32 = 2.0 => Quantity::SPACING,
        /// About how many times a second the gusts change shape.
        gust_change: f32 = 0.5 => Quantity::RATE,
        /// The density of the air: 1.2 if a unit is a metre.
        density: f32 = 1.2 => Quantity::of("kg/u³").at_least(0.0).usually(0.0, 5.0),
        /// The drag coefficient of a surface that faces the flow.
        drag: f32 = 1.2 => Quantity::FACTOR,
        /// The lift coefficient; a surface at 45° gets half of it.
        lift: f32 = 1.0 => Quantity::FACTOR,
    }
}

choice! {
    /// How a cloth is drawn.
    pub enum ClothLook {
        /// As a lit, two-sided surface. A rope is a line of its thickness.
        Surface(ClothSurface),
        /// As a sprite at each particle.
        Dots(Billboard),
        /// As a line for each spring between neighbours.
        Springs(SpringLook),
        /// Not at all.
        Hidden,
    } = Self::Surface(ClothSurface::default())
}

settings! {
    /// Draws a cloth as an opaque, two-sided mesh in its colour, with shadows. In code a rope needs a `SpringLook`.
    ///
    /// Motes gives the entity a `Mesh3d` and keeps it current. If you give it a
    /// `MeshMaterial3d<StandardMaterial>`, that is used and these fields are not. For another
    /// kind of material, add `OwnMaterial` too. With a `Mesh2d`, or no 3D camera, it is 2D.
    #[derive(Component)]
    #[reflect(Component)]
    pub struct ClothSurface {
        /// From a tight highlight to none.
        roughness: f32 = 0.85 => Quantity::FRACTION,
        /// What is printed on it.
        print: Print = Print::Plain,
    }
}

choice! {
    /// What is printed on a cloth. The cloth's colour multiplies it.
    pub enum Print {
        /// Nothing.
        Plain,
        /// A PNG or JPEG.
        Texture(Picture),
    } = Self::Plain
}

impl Cloth {
    /// Turns the mesh of this name into cloth. Put it on a glTF scene's root, or on a child of that.
    pub fn of_mesh(name: impl Into<String>) -> Self {
        let mesh = CharacterMesh { mesh: name.into(), ..CharacterMesh::default() };
        Self { shape: ClothShape::Character(mesh), ..Self::default() }
    }

    /// Likewise makes the bone of this name swing, with all that hang from it.
    #[doc(alias = "spring bones")]
    pub fn of_bones(root: impl Into<String>) -> Self {
        Self {
            shape: ClothShape::Bones(BoneChain { root: root.into(), ..BoneChain::default() }),
            ..Self::default()
        }
    }

    /// Whether it is to keep its length with no `tether` of the file's.
    pub(crate) fn is_inextensible(&self) -> bool {
        [self.stretch, self.tear_strain, self.tether] == [f32::INFINITY; 3]
    }

    /// The most particles in one cloth.
    #[doc(hidden)]
    pub const MAX_PARTICLES: u64 = 1 << 20;
}

impl ClothShape {
    #[doc(hidden)]
    pub fn vertex_count(&self) -> u64 {
        match self {
            Self::Grid(grid) => u64::from(grid.columns) * u64::from(grid.rows),
            Self::Line(rope) => rope.count.into(),
            Self::Mesh(mesh) => mesh.data().positions.len() as u64,
            Self::Character(mesh) => mesh.particles.into(),
            Self::Bones(_) => 16,
        }
    }
}
