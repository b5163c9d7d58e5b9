//! The pass of the looks that read the scene's colour. It follows Bevy's transparent pass, so they see fire and
//! smoke as well, and a camera that shows none of them copies nothing.

use bevy::{
    camera::{MainPassResolutionOverride, Viewport},
    ecs::entity::EntityHashMap,
    prelude::*,
    render::{
        camera::ExtractedCamera,
        render_phase::{SortedPhaseItem, ViewSortedRenderPhases},
        render_resource::*,
        renderer::{RenderContext, RenderDevice, ViewQuery},
        texture::{CachedTexture, TextureCache},
        view::{ExtractedView, ViewDepthTexture, ViewTarget},
    },
};

use crate::bindings::can_bind;

/// The items of those looks, which would otherwise be in Bevy's phase `P`.
#[derive(Resource, Deref, DerefMut)]
pub(crate) struct LatePhases<P: SortedPhaseItem>(ViewSortedRenderPhases<P>);

impl<P: SortedPhaseItem> Default for LatePhases<P> {
    fn default() -> Self {
        Self(default())
    }
}

/// For each view that has such items, the texture that its picture is copied to.
#[derive(Resource, Default)]
pub(crate) struct SceneColors(pub EntityHashMap<CachedTexture>);

pub(crate) fn forget_copies(mut copies: ResMut<SceneColors>) {
    copies.0.clear();
}

pub(crate) fn prepare_copies<P: SortedPhaseItem>(
    views: Query<(Entity, &ExtractedView, &ViewTarget)>,
    phases: Res<LatePhases<P>>,
    device: Res<RenderDevice>,
    mut textures: ResMut<TextureCache>,
    mut copies: ResMut<SceneColors>,
) {
    for (entity, _, target) in
        views.iter().filter(|(_, view, _)| phases.contains_key(&view.retained_view_entity))
    {
        let picture = target.main_texture();
        if !picture.usage().contains(TextureUsages::COPY_SRC) || !can_bind(picture, &device) {
            warn_once!(
                "particles that read the scene's colour are not drawn, since the camera's cannot be copied"
            );
            continue;
        }
        let descriptor = TextureDescriptor {
            label: Some("motes scene colour"),
            size: picture.size(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: picture.format(),
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[],
        };
        copies.0.insert(entity, textures.get(&device, descriptor));
    }
}

pub(crate) fn draw_late<P: SortedPhaseItem>(
    world: &World,
    view: ViewQuery<(
        &ExtractedCamera,
        &ExtractedView,
        &ViewTarget,
        &ViewDepthTexture,
        Option<&MainPassResolutionOverride>,
    )>,
    phases: Res<LatePhases<P>>,
    copies: Res<SceneColors>,
    mut context: RenderContext,
) {
    let entity = view.entity();
    let (camera, extracted, target, depth, resolution) = view.into_inner();
    let Some((phase, copy)) =
        phases.get(&extracted.retained_view_entity).zip(copies.0.get(&entity))
    else {
        return;
    };
    let picture = target.main_texture();
    context.command_encoder().copy_texture_to_texture(
        picture.as_image_copy(),
        copy.texture.as_image_copy(),
        picture.size(),
    );

    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("motes refraction"),
        color_attachments: &[Some(target.get_color_attachment())],
        depth_stencil_attachment: Some(depth.get_attachment(StoreOp::Store)),
        ..default()
    });
    if let Some(viewport) =
        Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution)
    {
        pass.set_camera_viewport(&viewport);
    }
    if let Err(why) = phase.render(&mut pass, world, entity) {
        error_once!("cannot draw particles that read the scene's colour: {why}");
    }
}
