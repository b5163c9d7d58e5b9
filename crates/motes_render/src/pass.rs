//! The render passes that particles are drawn in.

use bevy::{pbr::MeshPipelineKey, sprite_render::Mesh2dPipelineKey};
use motes_core::effect::Blend;

/// A pass of some view, with all of the view's settings that its pipelines depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Pass {
    /// The one pass of a 2D camera. It has no lights and no depth.
    Main2d(Mesh2dPipelineKey),
    /// The opaque or the transparent pass of a 3D camera.
    Main3d(MeshPipelineKey),
    /// The depth, normal and motion vector prepass of a 3D camera.
    Prepass(MeshPipelineKey),
    /// A light's shadow map.
    Shadow,
}

impl Pass {
    /// Whether shaders can read the scene's lights and depth.
    pub fn is_main_3d(self) -> bool {
        matches!(self, Self::Main3d(_))
    }

    /// Whether the view is a mirror's, in which front faces run clockwise.
    pub fn inverts_culling(self) -> bool {
        matches!(self, Self::Main3d(view) | Self::Prepass(view) if view.contains(MeshPipelineKey::INVERT_CULLING))
    }

    pub fn has_fog(self) -> bool {
        matches!(self, Self::Main3d(view) if view.contains(MeshPipelineKey::DISTANCE_FOG))
    }

    pub fn writes_motion(self) -> bool {
        matches!(self, Self::Prepass(view) if view.contains(MeshPipelineKey::MOTION_VECTOR_PREPASS))
    }

    /// Whether a blend goes through the view's order-independent transparency. That has one alpha for
    /// a fragment, so it cannot tint what is behind.
    pub fn sorts_fragments(self, blend: Blend) -> bool {
        matches!(self, Self::Main3d(view) if view.contains(MeshPipelineKey::OIT_ENABLED))
            && !matches!(blend, Blend::Opaque | Blend::Multiply)
    }
}
