//! The render passes that particles are drawn in.

use bevy::{pbr::MeshPipelineKey, sprite_render::Mesh2dPipelineKey};

/// A pass of some view, with all of the view's settings that its pipelines depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Pass {
    /// The one pass of a 2D camera. It has no lights and no depth.
    Main2d(Mesh2dPipelineKey),
    /// The opaque or the transparent pass of a 3D camera.
    Main3d(MeshPipelineKey),
    /// The depth and normal prepass of a 3D camera.
    Prepass(MeshPipelineKey),
    /// A light's shadow map.
    Shadow,
}

impl Pass {
    /// Whether shaders can read the scene's lights and depth.
    pub fn is_main_3d(self) -> bool {
        matches!(self, Self::Main3d(_))
    }
}
