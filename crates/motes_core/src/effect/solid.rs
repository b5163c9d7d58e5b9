//! Particles drawn as spheres or meshes.

use bevy_ecs::{component::Component, reflect::ReflectComponent};
use bevy_math::Vec3;

use crate::format::{Problem, Quantity, check_direction};

settings! {
    /// Opaque spheres or meshes, lit by the scene's lights. A 2D camera has none, and lights them
    /// from above.
    ///
    /// It takes the place of a `Billboard` on the same emitter.
    #[derive(Component)]
    #[reflect(Component)]
    #[doc(alias = "mesh")]
    pub struct Solid {
        /// What is drawn.
        shape: SolidShape = SolidShape::Sphere,
        /// From a tight highlight to none.
        roughness: f32 = 0.5 => Quantity::FRACTION,
        /// From plastic to metal.
        metallic: f32 = 0.0 => Quantity::FRACTION,
        /// The strength of the highlight on what is not metal.
        reflectance: f32 = 0.5 => Quantity::FRACTION,
        /// Light given off, as a multiple of the colour.
        emissive: f32 = 0.0 => Quantity::FACTOR.usually(0.0, 40.0),
        /// The axis that `rotation` and `spin` turn a mesh about. Only in `Local` space does a mesh
        /// also turn with its emitter.
        axis: Vec3 = Vec3::Y,
        /// Whether each mesh starts at an angle of its own, and turns about an axis of its own in
        /// place of `axis`.
        tumble: bool = false,
        /// Whether it casts shadows, which draws it again for each shadow map. In 2D a sphere has
        /// a soft shadow below it.
        shadows: bool = true,
    }

    fn check(&self) {
        match &self.shape {
            SolidShape::Model(path) if path.is_empty() => {
                Err(Problem::expected("the path of a mesh", "none"))
            }
            _ => check_direction("axis", self.axis),
        }
    }
}

choice! {
    /// The shape of a solid particle. At size 1, each built-in one fits a cube of side 1.
    #[derive(Eq, Hash)]
    pub enum SolidShape {
        /// An exact sphere, at the cost of one square.
        Sphere,
        /// A cube.
        Cube,
        /// A tetrahedron.
        Tetrahedron,
        /// An upright cylinder.
        Cylinder,
        /// A cone that points up.
        Cone,
        /// A mesh asset that the game can load, such as `"rock.glb#Mesh0/Primitive0"`. `motes`
        /// has no mesh loaders, so it neither checks nor shows one.
        Model(String),
    } = Self::Sphere
}
