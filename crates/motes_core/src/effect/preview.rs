//! How `motes` stages an effect. A game reads only whether its camera is `Flat`, which keeps a cloth's
//! gusts in the plane.

use bevy_color::Color;
use bevy_math::{Vec2, Vec3};

use super::{ColliderShape, MapSource, SolidShape};
use crate::format::{Quantity, check_direction};

settings! {
    /// How `motes` stages an effect.
    pub struct Preview {
        /// The view.
        camera: Viewpoint = Viewpoint::default(),
        /// The colour behind everything.
        background: Color = Color::srgb_u8(16, 17, 22),
        /// The colour that the sky takes low down, in 3D. With alpha 0 it is all `background`.
        horizon: Color = Color::NONE,
        /// The distance at which the scenery has faded into the horizon, in 3D.
        haze: f32 = f32::INFINITY => Quantity::REACH,
        /// The strength of the glow round bright things. Above 0, the camera is HDR.
        bloom: f32 = 0.0 => Quantity::FRACTION,
        /// The directional light.
        sun: Sun = Sun::default(),
        /// Light from all round. At 1, a surface shows about its own colour.
        ambient: f32 = 0.15 => Quantity::FACTOR,
        /// The time that its picture in the gallery shows.
        moment: f32 = 3.0 => Quantity::TIME.within(0.0, 600.0).usually(0.0, 20.0),
        /// A glTF scene that the effect is a child of, as it would be in a game.
        model: PreviewModel = PreviewModel::default(),
        /// Scenery.
        props: Vec<Prop> = Vec::new(),
        /// Parameters that follow the pointer.
        pointer: Vec<Pointer> = Vec::new(),
    }
}

settings! {
    /// A character or a level to try an effect on.
    pub struct PreviewModel {
        /// The glTF file.
        path: String = String::new(),
        /// The name of the animation that it plays, in a loop.
        clip: String = String::new(),
        /// The name of the bone that the effect is a child of. With none, it is a child of the whole scene.
        bone: String = String::new(),
        /// Whether its meshes are drawn.
        visible: bool = true,
    }
}

choice! {
    /// A preview's camera.
    pub enum Viewpoint {
        /// A 3D camera that looks at a point.
        Orbit(Orbit),
        /// A 2D camera. It mixes colours in sRGB, as a paint program does.
        Flat(Flat),
    } = Self::Orbit(Orbit::default())
}

settings! {
    /// A 3D camera that looks at a point.
    pub struct Orbit {
        /// How far it is from the target.
        distance: f32 = 8.0 => Quantity::SPACING.usually(0.5, 100.0),
        /// The point that it looks at.
        target: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// Degrees round the target: 0 is on +z, and 90 is on +x.
        yaw: f32 = 0.0 => Quantity::ANGLE,
        /// Degrees above the target.
        pitch: f32 = 15.0 => Quantity::ANGLE.within(-89.0, 89.0),
        /// The vertical field of view.
        fov: f32 = 45.0 => Quantity::ANGLE.within(1.0, 170.0),
        /// How fast it circles the target.
        turn: f32 = 0.0 => Quantity::TURNING,
        /// How far it rises and falls.
        bob: f32 = 0.0 => Quantity::LENGTH,
        /// Seconds for one rise and fall.
        bob_period: f32 = 10.0 => Quantity::PERIOD,
    }
}

settings! {
    /// A 2D camera.
    pub struct Flat {
        /// The width and height that always fit in the view.
        size: Vec2 = Vec2::new(640.0, 360.0) => Quantity::SPACING,
        /// The point in the middle.
        center: Vec2 = Vec2::ZERO => Quantity::POSITION,
    }
}

settings! {
    /// A directional light.
    pub struct Sun {
        /// The way its light travels.
        direction: Vec3 = Vec3::new(0.5, -1.0, -0.6),
        /// At 1, a surface that faces it shows about its own colour.
        strength: f32 = 1.0 => Quantity::FACTOR,
        /// Its colour.
        color: Color = Color::WHITE,
        /// Whether it casts shadows.
        shadows: bool = true,
    }

    fn check(&self) {
        check_direction("direction", self.direction)
    }
}

choice! {
    /// A piece of scenery. Particles do not feel it.
    pub enum Prop {
        /// Lines on the floor.
        Grid(Grid),
        /// A lit floor that takes shadows.
        Floor(Floor),
        /// A lit solid.
        Body(Body),
        /// A lit shape of any proportions, which can have a texture.
        Piece(Piece),
        /// A line.
        Line(Stroke),
        /// A line with a head.
        Arrow(Stroke),
    } = Self::Grid(Grid::default())
}

settings! {
    /// A square grid of lines at y = 0.
    pub struct Grid {
        /// How far it reaches from the origin.
        extent: f32 = 5.0 => Quantity::SPACING,
        /// The distance between lines. At most 500 are drawn each way.
        spacing: f32 = 1.0 => Quantity::SPACING,
        /// The colour of the lines.
        color: Color = Color::srgb_u8(56, 60, 72),
    }
}

settings! {
    /// A level, lit disc.
    pub struct Floor {
        /// Its radius.
        radius: f32 = 50.0 => Quantity::SPACING.usually(0.5, 500.0),
        /// Its height.
        height: f32 = 0.0 => Quantity::POSITION,
        /// Its colour.
        color: Color = Color::srgb_u8(60, 62, 70),
        /// A picture that multiplies that.
        texture: MapSource = MapSource::None,
        /// The width of one repeat of it.
        tile: f32 = 2.0 => Quantity::SPACING,
    }
}

settings! {
    /// A lit solid that casts shadows, in 3D.
    pub struct Body {
        /// Its shape.
        shape: ColliderShape = ColliderShape::Sphere(0.5) => Quantity::SPACING,
        /// Where it stands.
        position: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// How it is turned, in degrees about x, then y, then z.
        tilt: Vec3 = Vec3::ZERO => Quantity::ANGLE,
        /// Its colour.
        color: Color = Color::srgb_u8(110, 114, 126),
    }
}

settings! {
    /// A piece of scenery that casts shadows, in 3D.
    pub struct Piece {
        /// Its shape. A `Model` is not shown.
        shape: SolidShape = SolidShape::Cube,
        /// Its width, height and depth.
        size: Vec3 = Vec3::ONE => Quantity::SPACING,
        /// Where it stands.
        position: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// How it is turned, in degrees about x, then y, then z.
        tilt: Vec3 = Vec3::ZERO => Quantity::ANGLE,
        /// Its colour.
        color: Color = Color::srgb_u8(110, 114, 126),
        /// A picture that multiplies that.
        texture: MapSource = MapSource::None,
        /// How many times that repeats.
        tiling: Vec2 = Vec2::ONE => Quantity::SPACING,
        /// Light given off, as a multiple of the colour.
        emissive: f32 = 0.0 => Quantity::FACTOR.usually(0.0, 40.0),
        /// From a tight highlight to none.
        roughness: f32 = 0.95 => Quantity::FRACTION,
        /// How many there are, evenly round a circle about the y axis.
        copies: u32 = 1 => Quantity::COUNT.within(1.0, 256.0).usually(1.0, 24.0),
        /// How much the copies differ, in their places, sizes and angles.
        scatter: f32 = 0.0 => Quantity::FRACTION,
    }
}

settings! {
    /// A line from a point along a vector.
    pub struct Stroke {
        /// The vector.
        along: Vec3 = Vec3::Y,
        /// The point.
        from: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// Multiplies the vector, which lets it show a parameter in other units.
        scale: f32 = 1.0,
        /// Its colour.
        color: Color = Color::WHITE,
    }
}

choice! {
    /// Sets the named parameter from the pointer.
    pub enum Pointer {
        /// Its range runs from the left of the view to the right.
        Across(String),
        /// Its range runs from the bottom of the view to the top.
        Up(String),
        /// The x of the last click, in the world.
        ClickX(String),
        /// The y of the last click, in the world.
        ClickY(String),
        /// The time of the last click, in seconds since the effect started.
        ClickTime(String),
    } = Self::Across(String::new())
}

impl Pointer {
    /// The name of the parameter that it sets.
    pub fn parameter(&self) -> &str {
        let (Self::Across(name)
        | Self::Up(name)
        | Self::ClickX(name)
        | Self::ClickY(name)
        | Self::ClickTime(name)) = self;
        name
    }
}
