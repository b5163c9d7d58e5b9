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

use crate::{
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
    /// A component with which a game gives the look an asset of its own, or [`NoOverride`].
    type Override: Component;

    /// Registers the components that the look needs. It runs in an app with no renderer too.
    fn build(_app: &mut App) {}

    /// Loads the look's shaders, and adds its systems. It runs only in an app with a renderer.
    fn finish(app: &mut App);

    /// Whether this look draws these settings. Two looks can share a settings component.
    fn accepts(_settings: &Self::Settings, _given: Option<&Self::Override>) -> bool {
        true
    }

    /// Works out how valid settings are drawn. It runs when they change, and in each frame while the
    /// last result [`is_loading`](Description::is_loading).
    fn resolve(
        settings: &Self::Settings,
        given: Option<&Self::Override>,
        assets: &mut LookAssets,
    ) -> (Self, Description);
}

/// The [`Look::Override`] of a look that has none. No entity has it.
#[derive(Component)]
pub(crate) struct NoOverride;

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

    /// It picks the phase and the blend state, and gives the shaders a `MOTES_*` definition.
    fn blend(&self) -> Blend {
        Blend::Opaque
    }

    /// Whether the shaders read the attributes that an emitter declares.
    fn reads_attributes(&self) -> bool {
        false
    }

    /// Whether the shaders can draw into a shadow map.
    fn can_cast_shadows(&self) -> bool {
        false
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
    /// Some instances are mirrored. Under `EITHER_WINDING`, the shader must discard back faces.
    Either,
}

/// All that a look works out from its settings, except its pipeline key.
#[derive(Debug)]
pub(crate) struct Description {
    pub texture: Option<Handle<Image>>,
    /// What each instance draws, in place of a quad.
    pub mesh: Option<Handle<Mesh>>,
    /// Whether an asset has yet to arrive, so that the numbers here are provisional.
    pub is_loading: bool,
    /// `None` if the shaders do not read the emitter table.
    pub style: Option<Style>,
    pub order: DrawOrder,
    /// How far from its position a particle of size 1 can reach.
    pub reach: f32,
    /// The seconds of its flight that a particle is stretched back over.
    pub streak: f32,
    pub casts_shadows: bool,
}

impl Default for Description {
    fn default() -> Self {
        Self {
            texture: None,
            mesh: None,
            is_loading: false,
            style: None,
            order: DrawOrder::YoungOnTop,
            reach: 0.5,
            streak: 0.0,
            casts_shadows: false,
        }
    }
}
