//! What a model is made of.

use bevy::{math::Affine3A, prelude::*};
use bevy_mesh::Mesh;

/// One mesh of a model, in its place.
#[derive(Debug, Clone)]
pub struct Primitive {
    /// Its vertices.
    pub mesh: Handle<Mesh>,
    /// Its `StandardMaterial`, if the app has a renderer.
    pub material: Option<UntypedHandle>,
    /// The map from the mesh to the model.
    pub place: Affine3A,
}

impl From<Handle<Mesh>> for Primitive {
    fn from(mesh: Handle<Mesh>) -> Self {
        Self { mesh, material: None, place: Affine3A::IDENTITY }
    }
}
