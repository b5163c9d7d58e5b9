//! The two traits that a look implements.

use std::{fmt::Debug, hash::Hash};

use bevy::{
    mesh::MeshVertexBufferLayoutRef,
    prelude::*,
    render::render_resource::{PrimitiveTopology, RenderPipelineDescriptor},
};
use motes_core::{
    effect::{Blend, DrawOrder},
    format::Setting,
};

use super::given::GivenItem;
use crate::{
    bindings::Bindings,
    instance::{Direction, InstanceLayout, InstanceSource},
    library::LookAssets,
    pass::Pass,
    table::Style,
};

/// A way of drawing particles, as the main world sees it.
///
/// The type that implements it is the look's pipeline key. It holds each setting that changes the
/// shaders or the pipeline, and no other: emitters with equal keys can share a draw call.
pub(crate) trait Look: LookPipeline + Copy + Eq + Hash {
    /// The component that asks for this look.
    type Settings: Component + Setting + Clone;

    /// Registers the components that the look needs. It runs in an app with no renderer too.
    fn build(_app: &mut App) {}

    /// Loads the look's shaders, and adds its systems. It runs only in an app with a renderer.
    fn finish(app: &mut App);

    /// Whether this look draws these settings. Two looks can share a settings component.
    fn accepts(_settings: &Self::Settings, _given: &GivenItem) -> bool {
        true
    }

    /// Works out the layers in which valid settings are drawn. Most looks have one, and a model has one
    /// for each of its meshes. It runs when the settings or an asset that it read change, and in each frame
    /// while one is missing.
    fn resolve(
        settings: &Self::Settings,
        given: &GivenItem,
        assets: &mut LookAssets,
    ) -> Vec<(Self, Description)>;
}

/// A way of drawing particles, as the render world sees it.
pub(crate) trait LookPipeline: Debug + Send + Sync + 'static {
    fn instance_layout(&self) -> InstanceLayout;

    /// The layout of an opaque look while some camera wants motion vectors.
    fn moving_layout(&self) -> InstanceLayout {
        let own = self.instance_layout();
        if own.source != InstanceSource::Particles {
            return own;
        }
        InstanceLayout { can_pull: own.can_pull, ..InstanceLayout::detailed(Direction::Velocity) }
    }

    /// What the shared code must know of how it colours its pixels.
    fn traits(&self) -> Traits {
        Traits::OPAQUE
    }

    fn shaders(&self, server: &AssetServer) -> Shaders;

    /// The look's own shader definitions.
    fn shader_defs(&self, _pass: Pass) -> Vec<&'static str> {
        Vec::new()
    }

    /// Changes a pipeline that is otherwise complete, and draws a quad for each instance. `mesh` is
    /// that of the look's [`Description`]. An error is logged, and the look is not drawn.
    fn specialize(
        &self,
        _descriptor: &mut RenderPipelineDescriptor,
        _pass: Pass,
        _mesh: Option<&MeshLayout>,
    ) -> Result {
        Ok(())
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Traits {
    /// It picks the phase and the blend state, and gives the shaders a `MOTES_*` definition.
    pub blend: Blend,
    /// Whether the shaders read the attributes that an emitter declares.
    pub reads_attributes: bool,
    /// Whether they read the scene's colour, and so are drawn after all else that is blended.
    pub reads_scene: bool,
    pub can_cast_shadows: bool,
}

impl Traits {
    pub const OPAQUE: Self = Self {
        blend: Blend::Opaque,
        reads_attributes: false,
        reads_scene: false,
        can_cast_shadows: false,
    };
}

/// The shaders of a pipeline. Each has one entry point for its stage.
pub(crate) struct Shaders {
    pub vertex: Handle<Shader>,
    pub fragment: Handle<Shader>,
}

impl Shaders {
    /// One file that has both stages.
    pub fn both(shader: Handle<Shader>) -> Self {
        Self { vertex: shader.clone(), fragment: shader }
    }
}

/// What a pipeline depends on in a mesh.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct MeshLayout {
    pub vertices: MeshVertexBufferLayoutRef,
    pub topology: PrimitiveTopology,
    pub winding: Winding,
}

/// Which way the front faces of a look's meshes run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Winding {
    /// As in the mesh, so back faces can be culled.
    Original,
    /// Some instances are mirrored, so the shader must discard back faces.
    Either,
}

/// All that a look works out from its settings, except its pipeline key.
#[derive(Debug)]
pub(crate) struct Description {
    pub bindings: Bindings,
    /// What each instance draws, in place of a quad.
    pub mesh: Option<AssetId<Mesh>>,
    /// `None` if the shaders do not read the emitter table.
    pub style: Option<Style>,
    pub order: DrawOrder,
    /// How far from its position a particle of size 1 can reach.
    pub reach: f32,
    /// The seconds of its flight that a particle is stretched back over.
    pub streak: f32,
    pub casts_shadows: bool,
    pub sort_bias: f32,
    /// Whether a shader may move it anywhere, so that it cannot be culled.
    pub is_unbounded: bool,
}

impl Default for Description {
    fn default() -> Self {
        Self {
            bindings: default(),
            mesh: None,
            style: None,
            order: DrawOrder::YoungOnTop,
            reach: 0.5,
            streak: 0.0,
            casts_shadows: false,
            sort_bias: 0.0,
            is_unbounded: false,
        }
    }
}
