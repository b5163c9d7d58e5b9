//! A game's own material, with bindings of its own.

use std::{any::TypeId, marker::PhantomData};

use bevy::{
    asset::UntypedAssetId,
    ecs::{
        entity_disabling::Disabled,
        system::{
            SystemParamItem,
            lifetimeless::{SRes, SResMut},
        },
    },
    platform::collections::HashMap,
    prelude::*,
    render::{
        RenderApp,
        render_asset::{PrepareAssetError, RenderAsset, RenderAssetPlugin},
        render_resource::{
            AsBindGroup, AsBindGroupError, BindGroup, BindGroupLayoutDescriptor, PipelineCache,
        },
        renderer::RenderDevice,
        texture::GpuImage,
    },
    shader::ShaderRef,
};
use motes_core::shader::Wgsl;
use motes_ecs::MotesUpdate;

use crate::appearance::given::GameMaterial;

/// A material for particles that has a game's own uniforms and textures, as Bevy's `Material` has for meshes.
/// Add a [`ParticleMaterialPlugin`] for it, and an [`EmitterMaterial`] beside a `Billboard`, a `Ribbon` or a `Solid`.
///
/// Its shader is like one that an effect file names: it defines `shade`, and may define `move_vertex`. It can
/// also `#import`, and declares its bindings in `@group(#{MATERIAL_BIND_GROUP})`.
pub trait ParticleMaterial: Asset + AsBindGroup + Clone {
    /// The WGSL.
    fn shader() -> ShaderRef;
}

/// On an emitter: shades its particles with this material, in place of its look's `shader`.
#[derive(Component, Debug, Clone, Deref, DerefMut)]
pub struct EmitterMaterial<M: ParticleMaterial>(pub Handle<M>);

/// Lets emitters have an [`EmitterMaterial`] of this type.
pub struct ParticleMaterialPlugin<M>(PhantomData<fn() -> M>);

impl<M> Default for ParticleMaterialPlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: ParticleMaterial> Plugin for ParticleMaterialPlugin<M> {
    fn build(&self, app: &mut App) {
        app.init_asset::<M>().add_plugins(RenderAssetPlugin::<Prepared<M>, GpuImage>::default());
        app.add_observer(|removed: On<Remove, EmitterMaterial<M>>, mut commands: Commands| {
            commands.entity(removed.entity).try_remove::<GameMaterial>();
        });
    }

    fn finish(&self, app: &mut App) {
        let Some(render) = app.get_sub_app_mut(RenderApp) else { return };
        render.init_resource::<GameMaterials>();
        app.add_systems(PostUpdate, erase::<M>.before(MotesUpdate));
    }
}

/// Gives each emitter that has an `M` a [`GameMaterial`], with the present text of its shader.
fn erase<M: ParticleMaterial>(
    emitters: Query<(Entity, &EmitterMaterial<M>, Option<&GameMaterial>), Allow<Disabled>>,
    (server, shaders): (Res<AssetServer>, Res<Assets<Shader>>),
    mut loaded: Local<Option<(Handle<Shader>, Option<Wgsl>)>>,
    mut events: MessageReader<AssetEvent<Shader>>,
    mut commands: Commands,
) {
    let (handle, wgsl) = loaded.get_or_insert_with(|| match M::shader() {
        ShaderRef::Default => (Handle::default(), Some(Wgsl::default())),
        ShaderRef::Handle(handle) => (handle, None),
        ShaderRef::Path(path) => (server.load(path), None),
    });
    let has_changed = events.read().filter(|event| event.is_modified(&*handle)).count() > 0;
    if let Some(shader) = shaders.get(&*handle).filter(|_| has_changed || wgsl.is_none()) {
        *wgsl = Some(Wgsl::unchecked(shader.source.as_str()).named(&shader.path));
    }
    for (entity, material, old) in &emitters {
        let id = material.id().untyped();
        if old.is_none_or(|old| old.id != id || old.shader != *wgsl) {
            commands.entity(entity).try_insert(GameMaterial {
                id,
                shader_id: handle.id().untyped(),
                shader: wgsl.clone(),
            });
        }
    }
}

/// The render world's copies of the materials of every type.
#[derive(Resource, Default)]
pub(crate) struct GameMaterials {
    pub layouts: HashMap<TypeId, BindGroupLayoutDescriptor>,
    pub groups: HashMap<UntypedAssetId, BindGroup>,
}

struct Prepared<M>(PhantomData<fn() -> M>);

impl<M: ParticleMaterial> RenderAsset for Prepared<M> {
    type SourceAsset = M;
    type Param = (SRes<RenderDevice>, SRes<PipelineCache>, SResMut<GameMaterials>, M::Param);

    fn prepare_asset(
        material: M,
        id: AssetId<M>,
        (device, cache, all, param): &mut SystemParamItem<Self::Param>,
        _: Option<&Self>,
    ) -> Result<Self, PrepareAssetError<M>> {
        let layout = M::bind_group_layout_descriptor(device);
        match material.as_bind_group(&layout, device, cache, param) {
            Ok(prepared) => _ = all.groups.insert(id.untyped(), prepared.bind_group),
            Err(AsBindGroupError::RetryNextUpdate) => {
                return Err(PrepareAssetError::RetryNextUpdate(material));
            }
            Err(other) => return Err(PrepareAssetError::AsBindGroupError(other)),
        }
        all.layouts.insert(TypeId::of::<M>(), layout);
        Ok(Self(PhantomData))
    }

    fn unload_asset(id: AssetId<M>, (_, _, all, _): &mut SystemParamItem<Self::Param>) {
        all.groups.remove(&id.untyped());
    }
}
