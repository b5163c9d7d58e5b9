//! Particles drawn as spheres or meshes.

use bevy_ecs::{component::Component, reflect::ReflectComponent};
use bevy_math::Vec3;

use super::{Billboard, Blend, DrawOrder, Facing, Flipbook, Shading, SpriteShape};
use crate::{
    format::{Problem, Quantity, Setting, check_direction},
    shader::Wgsl,
};

settings! {
    /// Spheres or meshes, lit by the scene's lights. A 2D camera has none, and lights them from above.
    ///
    /// It takes the place of a `Billboard` on the same emitter.
    #[derive(Component)]
    #[reflect(Component)]
    #[doc(alias = "mesh")]
    pub struct Solid {
        /// What is drawn.
        shape: SolidShape = SolidShape::Sphere,
        /// Up to 16 shapes in place of that one. Each particle takes one of them, at random.
        shapes: Vec<SolidShape> = Vec::new(),
        /// What is painted on it, by its UVs. `Square` is plain.
        texture: SpriteShape = SpriteShape::Square,
        /// How it mixes with what is behind it. `Opaque` leaves that to a model's material. To fade, use `Alpha`.
        blend: Blend = Blend::Opaque,
        /// Whether the scene's lights fall on it.
        lit: bool = true,
        /// Whether the backs of its triangles are drawn.
        two_sided: bool = false,
        /// Whether a model has its own material, which takes the place of the next four.
        own_material: bool = true,
        /// From a tight highlight to none.
        roughness: f32 = 0.5 => Quantity::FRACTION,
        /// From plastic to metal.
        metallic: f32 = 0.0 => Quantity::FRACTION,
        /// The strength of the highlight on what is not metal.
        reflectance: f32 = 0.5 => Quantity::FRACTION,
        /// Light given off, as a multiple of the colour.
        emissive: f32 = 0.0 => Quantity::FACTOR.usually(0.0, 40.0),
        /// Which way it points. With `Velocity` or `Surface`, it is its `axis` that points so.
        facing: Facing = Facing::Free => Quantity::NUMBER.usually(0.0, 0.25),
        /// The axis that `rotation` and `spin` turn a mesh about. Only in `Local` space, or with an
        /// `orientation`, does a mesh also turn with its emitter.
        axis: Vec3 = Vec3::Y,
        /// Whether each mesh starts at an angle of its own, and turns about an axis of its own in
        /// place of `axis`.
        tumble: bool = false,
        /// Whether it casts shadows, which draws it again for each shadow map. In 2D a sphere has
        /// a soft shadow below it.
        shadows: bool = true,
        /// As for a billboard.
        brightness: f32 = 1.0 => Quantity::FACTOR.usually(0.0, 40.0),
        /// As for a billboard.
        flipbook: Flipbook = Flipbook::default(),
        /// As for a billboard.
        order: DrawOrder = DrawOrder::YoungOnTop,
        /// As for a billboard.
        soft: f32 = 0.0 => Quantity::LENGTH,
        /// As for a billboard.
        shader: Wgsl = Wgsl::default(),
        ..
        /// Masks, erosion, scrolling and the rest.
        shading: Shading,
    }

    fn check(&self) {
        if self.shapes.len() > 16 {
            return Err(Problem::expected("at most 16 `shapes`", self.shapes.len()));
        }
        if self.all_shapes().contains(&SolidShape::Model(String::new())) {
            return Err(Problem::expected("the path of a mesh", "none"));
        }
        check_direction("axis", self.axis)?;
        self.paint().check(Quantity::NUMBER)
    }
}

impl Solid {
    /// The shapes that its particles take.
    #[doc(hidden)]
    pub fn all_shapes(&self) -> &[SolidShape] {
        if self.shapes.is_empty() { std::slice::from_ref(&self.shape) } else { &self.shapes }
    }

    /// The billboard that is painted as this is.
    #[doc(hidden)]
    pub fn paint(&self) -> Billboard {
        let Self { blend, facing, brightness, flipbook, order, lit, soft, shadows, .. } = *self;
        Billboard {
            shape: self.texture.clone(),
            shader: self.shader.clone(),
            shading: self.shading.clone(),
            blend,
            facing,
            brightness,
            flipbook,
            order,
            lit,
            soft,
            shadows,
            ..Billboard::default()
        }
    }
}

choice! {
    /// The shape of a solid particle. At size 1, each built-in one fits a cube of side 1.
    #[derive(Eq, Hash)]
    pub enum SolidShape {
        /// A sphere. A plain one is exact, at the cost of one square.
        Sphere,
        /// A cube.
        Cube,
        /// A tetrahedron.
        Tetrahedron,
        /// An upright cylinder.
        Cylinder,
        /// A cone that points up.
        Cone,
        /// A glTF file with its materials: all of `"barrel.glb"`, the node or the mesh that is named in
        /// `"props.glb#Barrel"`, or `"rock.glb#Mesh0/Primitive0"`. Or any other mesh that the game can load.
        Model(String),
        /// A lump of stone.
        Rock,
        /// A square that faces +z.
        Quad,
        /// A flat ring that faces up, with a hole half as wide. A texture runs round it, with its top outward.
        Ring,
        /// An upright cylinder with no ends. A texture runs round it.
        Tube,
    } = Self::Sphere
}
