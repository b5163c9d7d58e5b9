//! The components with which a game gives a look assets of its own.

use bevy::{asset::UntypedAssetId, ecs::query::QueryData, prelude::*};
use motes_core::shader::Wgsl;

/// On an emitter: draws this image in place of its look's shape or texture.
#[derive(Component, FromTemplate, Debug, Clone, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
pub struct ParticleTexture(pub Handle<Image>);

/// On an emitter: takes its flipbook's frames from this atlas, in place of its columns and rows. A sprite's
/// `size` is the height of the first frame that it plays.
#[derive(Component, FromTemplate, Debug, Clone, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
pub struct ParticleAtlas(pub Handle<TextureAtlasLayout>);

/// On an emitter with a `Solid`: draws this mesh in place of the solid's shapes. Each particle scales it by
/// its size.
#[derive(Component, FromTemplate, Debug, Clone, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
pub struct ParticleMesh(pub Handle<Mesh>);

/// An entity's `EmitterMaterial`, whatever its type.
#[derive(Component, Debug, Clone, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct GameMaterial {
    pub id: UntypedAssetId,
    pub shader_id: UntypedAssetId,
    /// `None` until that has loaded.
    pub shader: Option<Wgsl>,
}

#[derive(QueryData)]
pub(crate) struct Given {
    pub texture: Option<Ref<'static, ParticleTexture>>,
    pub atlas: Option<Ref<'static, ParticleAtlas>>,
    pub mesh: Option<Ref<'static, ParticleMesh>>,
    pub standard: Option<Ref<'static, MeshMaterial3d<StandardMaterial>>>,
    pub material: Option<Ref<'static, GameMaterial>>,
}

impl GivenItem<'_, '_> {
    /// For each component that is there, whether it has changed.
    pub fn changes(&self) -> [Option<bool>; 5] {
        [
            self.texture.as_ref().map(Ref::is_changed),
            self.atlas.as_ref().map(Ref::is_changed),
            self.mesh.as_ref().map(Ref::is_changed),
            self.standard.as_ref().map(Ref::is_changed),
            self.material.as_ref().map(Ref::is_changed),
        ]
    }
}
