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

use crate::{
    appearance::key::Variant,
    draw::{Draw2d, Draw3d, DrawDepth},
    frame::batch::Batch,
    pass::Pass,
};

/// The keys that Bevy has worked out for each view.
#[derive(SystemParam)]
pub(super) struct ViewKeys<'w> {
    in_2d: Option<Res<'w, bevy::sprite_render::ViewKeyCache>>,
    in_3d: Option<Res<'w, bevy::pbr::ViewKeyCache>>,
}

/// One of Bevy's phases, as particles use it. The defaults are those of the opaque 3D phase.
pub(super) trait Phase: CachedRenderPipelinePhaseItem {
    /// The render command that draws its items.
    type Command: 'static;

    /// The pass in which a view draws this phase.
    fn pass(view: &RetainedViewEntity, keys: &ViewKeys) -> Option<Pass> {
        keys.in_3d.as_ref()?.get(view).copied().map(Pass::Main3d)
    }

    /// Whether a look needs a pipeline for this phase.
    fn draws(look: &Variant) -> bool {
        look.blend == Blend::Opaque
    }

    /// Whether a batch of such a look is drawn in it.
    fn includes(batch: &Batch) -> bool {
        batch.is_shown
    }
}

/// A phase whose items are drawn from back to front.
pub(super) trait Sorted: Phase + SortedPhaseItem {
    fn item(batch: &Batch, entity: (Entity, MainEntity), with: ItemPipeline) -> Self;
    fn entity_mut(&mut self) -> &mut Entity;
}

/// A phase whose items are grouped by pipeline.
pub(super) trait Binned: Phase + BinnedPhaseItem {
    fn keys(with: ItemPipeline) -> (Self::BatchSetKey, Self::BinKey);
}

/// How an item is drawn.
#[derive(Clone, Copy)]
pub(super) struct ItemPipeline {
    pub pipeline: CachedRenderPipelineId,
    pub draw_function: DrawFunctionId,
    /// How much nearer than it is a sorted item counts.
    pub depth_bias: f32,
}

impl Phase for Transparent2d {
    type Command = Draw2d;

    fn pass(view: &RetainedViewEntity, keys: &ViewKeys) -> Option<Pass> {
        keys.in_2d.as_ref()?.get(&view.main_entity).copied().map(Pass::Main2d)
    }

    fn draws(_: &Variant) -> bool {
        true
    }
}

impl Sorted for Transparent2d {
    fn item(batch: &Batch, entity: (Entity, MainEntity), with: ItemPipeline) -> Self {
        Self {
            sort_key: FloatOrd(batch.z + batch.sort_bias),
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

    fn draws(look: &Variant) -> bool {
        look.blend != Blend::Opaque
    }
}

impl Sorted for Transparent3d {
    fn item(batch: &Batch, entity: (Entity, MainEntity), with: ItemPipeline) -> Self {
        Self {
            sorting_info: TransparentSortingInfo3d::Sorted {
                mesh_center: batch.anchor,
                depth_bias: with.depth_bias + batch.sort_bias,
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

/// A bin's key names a mesh, which particle items do not use.
fn no_mesh() -> bevy::asset::UntypedAssetId {
    AssetId::<Mesh>::invalid().untyped()
}

impl Phase for Opaque3d {
    type Command = Draw3d;
}

impl Binned for Opaque3d {
    fn keys(
        ItemPipeline { pipeline, draw_function, .. }: ItemPipeline,
    ) -> (Self::BatchSetKey, Self::BinKey) {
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
        keys.in_3d.as_ref()?.get(view).copied().map(Pass::Prepass)
    }
}

impl Binned for Opaque3dPrepass {
    fn keys(
        ItemPipeline { pipeline, draw_function, .. }: ItemPipeline,
    ) -> (Self::BatchSetKey, Self::BinKey) {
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

    fn draws(look: &Variant) -> bool {
        look.can_cast_shadows
    }

    fn includes(batch: &Batch) -> bool {
        batch.casts_shadows
    }
}

impl Binned for Shadow {
    fn keys(
        ItemPipeline { pipeline, draw_function, .. }: ItemPipeline,
    ) -> (Self::BatchSetKey, Self::BinKey) {
        let (material_bind_group_index, slabs) = default();
        let set = ShadowBatchSetKey { pipeline, draw_function, material_bind_group_index, slabs };
        (set, ShadowBinKey { asset_id: no_mesh() })
    }
}
