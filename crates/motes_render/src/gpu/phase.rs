//! What each of Bevy's render phases draws of the particles, and how its items are made.

use bevy::{
    core_pipeline::{
        core_2d::Transparent2d,
        core_3d::{
            Opaque3d, Opaque3dBatchSetKey, Opaque3dBinKey, Transparent3d, TransparentSortingInfo3d,
        },
        prepass::{Opaque3dPrepass, OpaqueNoLightmap3dBatchSetKey, OpaqueNoLightmap3dBinKey},
    },
    ecs::system::SystemParam,
    math::FloatOrd,
    pbr::{Shadow, ShadowBatchSetKey, ShadowBinKey},
    prelude::*,
    render::{
        render_phase::*, render_resource::CachedRenderPipelineId, sync_world::MainEntity,
        view::RetainedViewEntity,
    },
};
use motes_core::effect::Blend;

use super::{
    draw::{Draw2d, Draw3d, DrawDepth},
    frame::Batch,
    pipeline::Pass,
};
use crate::scene::key::LookKey;

/// The keys that Bevy has worked out for each view.
#[derive(SystemParam)]
pub(super) struct ViewKeys<'w> {
    flat: Option<Res<'w, bevy::sprite_render::ViewKeyCache>>,
    deep: Option<Res<'w, bevy::pbr::ViewKeyCache>>,
}

/// One of Bevy's phases, as particles use it.
pub(super) trait Phase: CachedRenderPipelinePhaseItem {
    type Command: 'static;

    fn pass(view: &RetainedViewEntity, keys: &ViewKeys) -> Option<Pass> {
        keys.deep.as_ref()?.get(view).copied().map(Pass::Main)
    }

    fn draws(look: &LookKey) -> bool {
        look.program.blend == Blend::Opaque
    }

    fn includes(_: &Batch) -> bool {
        true
    }
}

pub(super) trait Sorted: Phase + SortedPhaseItem {
    fn item(batch: &Batch, entity: (Entity, MainEntity), with: Program) -> Self;
    fn entity_mut(&mut self) -> &mut Entity;
}

pub(super) trait Binned: Phase + BinnedPhaseItem {
    fn keys(with: Program) -> (Self::BatchSetKey, Self::BinKey);
}

#[derive(Clone, Copy)]
pub(super) struct Program {
    pub pipeline: CachedRenderPipelineId,
    pub draw_function: DrawFunctionId,
}

impl Phase for Transparent2d {
    type Command = Draw2d;

    fn pass(view: &RetainedViewEntity, keys: &ViewKeys) -> Option<Pass> {
        keys.flat.as_ref()?.get(&view.main_entity).copied().map(Pass::Flat)
    }

    fn draws(_: &LookKey) -> bool {
        true
    }
}

impl Sorted for Transparent2d {
    fn item(batch: &Batch, entity: (Entity, MainEntity), with: Program) -> Self {
        Self {
            sort_key: FloatOrd(batch.z),
            entity,
            pipeline: with.pipeline,
            draw_function: with.draw_function,
            batch_range: 0..1,
            extracted_index: usize::MAX,
            extra_index: PhaseItemExtraIndex::None,
            indexed: false,
        }
    }

    fn entity_mut(&mut self) -> &mut Entity {
        &mut self.entity.0
    }
}

impl Phase for Transparent3d {
    type Command = Draw3d;

    fn draws(look: &LookKey) -> bool {
        look.program.blend != Blend::Opaque
    }
}

impl Sorted for Transparent3d {
    fn item(batch: &Batch, entity: (Entity, MainEntity), with: Program) -> Self {
        Self {
            sorting_info: TransparentSortingInfo3d::Sorted {
                mesh_center: batch.anchor,
                depth_bias: 0.0,
            },
            distance: 0.0,
            pipeline: with.pipeline,
            entity,
            draw_function: with.draw_function,
            batch_range: 0..1,
            extra_index: PhaseItemExtraIndex::None,
            indexed: false,
        }
    }

    fn entity_mut(&mut self) -> &mut Entity {
        &mut self.entity.0
    }
}

fn no_mesh() -> bevy::asset::UntypedAssetId {
    AssetId::<Mesh>::invalid().untyped()
}

impl Phase for Opaque3d {
    type Command = Draw3d;
}

impl Binned for Opaque3d {
    fn keys(Program { pipeline, draw_function }: Program) -> (Self::BatchSetKey, Self::BinKey) {
        let (material_bind_group_index, slabs) = default();
        let set = Opaque3dBatchSetKey {
            pipeline,
            draw_function,
            material_bind_group_index,
            slabs,
            lightmap_slab: None,
        };
        (set, Opaque3dBinKey { asset_id: no_mesh() })
    }
}

impl Phase for Opaque3dPrepass {
    type Command = DrawDepth;

    fn pass(view: &RetainedViewEntity, keys: &ViewKeys) -> Option<Pass> {
        keys.deep.as_ref()?.get(view).copied().map(Pass::Prepass)
    }
}

impl Binned for Opaque3dPrepass {
    fn keys(Program { pipeline, draw_function }: Program) -> (Self::BatchSetKey, Self::BinKey) {
        let (material_bind_group_index, slabs) = default();
        let set = OpaqueNoLightmap3dBatchSetKey {
            pipeline,
            draw_function,
            material_bind_group_index,
            slabs,
        };
        (set, OpaqueNoLightmap3dBinKey { asset_id: no_mesh() })
    }
}

impl Phase for Shadow {
    type Command = DrawDepth;

    fn pass(_: &RetainedViewEntity, _: &ViewKeys) -> Option<Pass> {
        Some(Pass::Shadow)
    }

    fn draws(look: &LookKey) -> bool {
        look.program.is_solid()
    }

    fn includes(batch: &Batch) -> bool {
        batch.casts_shadows
    }
}

impl Binned for Shadow {
    fn keys(Program { pipeline, draw_function }: Program) -> (Self::BatchSetKey, Self::BinKey) {
        let (material_bind_group_index, slabs) = default();
        let set = ShadowBatchSetKey { pipeline, draw_function, material_bind_group_index, slabs };
        (set, ShadowBinKey { asset_id: no_mesh() })
    }
}
