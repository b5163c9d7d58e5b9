//! What a model is made of.

use bevy::{math::Affine3A, prelude::*};

/// One mesh of a model, in its place.
#[derive(Debug, Clone)]
pub(crate) struct Primitive {
    pub mesh: Handle<Mesh>,
    pub material: Option<Handle<StandardMaterial>>,
    pub place: Affine3A,
}

impl From<Handle<Mesh>> for Primitive {
    fn from(mesh: Handle<Mesh>) -> Self {
        Self { mesh, material: None, place: Affine3A::IDENTITY }
    }
}
