//! Sends the frame's instances and emitter table to the GPU, and binds them.

use bevy::{
    core_pipeline::prepass::{MotionVectorPrepass, PreviousViewUniforms},
    ecs::system::SystemParam,
    platform::collections::HashMap,
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
        texture::GpuImage,
        view::ViewUniforms,
    },
};

use motes_core::effect::TextureFilter;

use crate::{
    appearance::key::LookKey,
    bindings::{self, BoundTexture, Sampling, can_bind},
    frame::Frame,
    gpu_draws::GpuDraws,
    instance::Instance,
    pipeline::Pipelines,
    scene_color::SceneColors,
    table::WIDTH,
};

/// A buffer is not shrunk to save fewer bytes than this.
const SLACK_BYTES: u64 = 1 << 21;
/// Likewise for the rows of the emitter table.
const SLACK_ROWS: u64 = 16;

/// The GPU's copy of the frame.
#[derive(Resource, Default)]
pub(crate) struct Uploads {
    pub instances: Option<Buffer>,
    /// The two triangles of each quad, for the looks whose vertices look up their instances.
    pub quad_indices: Option<Buffer>,
    table: Option<TableTexture>,
    /// The bind group of each of the frame's looks whose textures have arrived. One that reads the scene's
    /// colour has one for each view.
    pub looks: HashMap<(usize, Option<Entity>), BindGroup>,
    pub depth_view: Option<BindGroup>,
    pub motion_view: Option<BindGroup>,
}

struct TableTexture {
    texture: Texture,
    view: TextureView,
}

/// Whether something of `size` is too small to hold `needed`, or far too large.
fn needs_resize(size: u64, needed: u64, slack: u64) -> bool {
    size < needed || size > 4 * needed + slack
}

pub(crate) fn write_instances(
    frame: Res<Frame>,
    mut uploads: ResMut<Uploads>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    let bytes: &[u8] = bytemuck::cast_slice(frame.instances.slots());
    let needed = bytes.len() as u64;
    uploads.instances.take_if(|buffer| needs_resize(buffer.size(), needed, SLACK_BYTES));
    if bytes.is_empty() {
        return;
    }
    let buffer = uploads.instances.get_or_insert_with(|| {
        device.create_buffer(&BufferDescriptor {
            label: Some("motes instances"),
            size: needed.next_power_of_two().min(device.limits().max_buffer_size),
            usage: BufferUsages::VERTEX | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    });
    queue.write_buffer(buffer, 0, bytes);
}

pub(crate) fn write_table(
    mut frame: ResMut<Frame>,
    mut uploads: ResMut<Uploads>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    if frame.batches.is_empty() {
        return;
    }
    let rows = frame.table.len().div_ceil(WIDTH).max(1) as u32;
    frame.table.resize(rows as usize * WIDTH, Vec4::ZERO);
    let extent = |height| Extent3d { width: WIDTH as u32, height, depth_or_array_layers: 1 };
    uploads.table.take_if(|it| needs_resize(it.texture.height().into(), rows.into(), SLACK_ROWS));
    let table = uploads.table.get_or_insert_with(|| {
        let texture = device.create_texture(&TextureDescriptor {
            label: Some("motes emitter table"),
            size: extent(rows.next_power_of_two().min(device.limits().max_texture_dimension_2d)),
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TextureFormat::Rgba32Float,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[],
        });
        TableTexture { view: texture.create_view(&default()), texture }
    });
    let row_bytes = (WIDTH * size_of::<Vec4>()) as u32;
    queue.write_texture(
        table.texture.as_image_copy(),
        bytemuck::cast_slice(frame.table.as_slice()),
        TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None },
        extent(rows),
    );
}

/// Keeps indices for as many quads as the GPU back end has room for instances.
pub(crate) fn write_quad_indices(
    frame: Res<Frame>,
    gpu_draws: Res<GpuDraws>,
    device: Res<RenderDevice>,
    mut uploads: ResMut<Uploads>,
) {
    const CORNERS: [u32; 6] = [0, 1, 2, 2, 1, 3];
    let each = size_of_val(&CORNERS) as u64;
    let is_wanted = frame.looks.iter().any(|look| look.program.is_pulled());
    let quads = match &gpu_draws.instances {
        Some(instances) if is_wanted => instances.size() / size_of::<Instance>() as u64,
        _ => 0,
    };
    uploads.quad_indices.take_if(|buffer| needs_resize(buffer.size(), quads * each, SLACK_BYTES));
    if uploads.quad_indices.is_none() && quads > 0 {
        let count = quads.next_power_of_two().min(device.limits().max_buffer_size / each) as u32;
        let indices: Vec<[u32; 6]> = (0..count).map(|nth| CORNERS.map(|it| 4 * nth + it)).collect();
        uploads.quad_indices = Some(device.create_buffer_with_data(&BufferInitDescriptor {
            label: Some("motes quad indices"),
            contents: bytemuck::cast_slice(&indices),
            usage: BufferUsages::INDEX,
        }));
    }
}

/// The samplers that take the place of images' own.
#[derive(Resource, Default)]
pub(crate) struct Samplers(HashMap<Sampling, Sampler>);

/// What bind groups are made from.
#[derive(SystemParam)]
pub(crate) struct Binder<'w> {
    device: Res<'w, RenderDevice>,
    cache: Res<'w, PipelineCache>,
    pipelines: Res<'w, Pipelines>,
    images: Res<'w, RenderAssets<GpuImage>>,
    samplers: ResMut<'w, Samplers>,
    gpu_draws: Res<'w, GpuDraws>,
}

impl Binder<'_> {
    fn sampler(&mut self, sampling: Sampling) -> Sampler {
        self.samplers
            .0
            .entry(sampling)
            .or_insert_with(|| self.device.create_sampler(&sampling.descriptor()))
            .clone()
    }

    fn bind(
        &mut self,
        look: &LookKey,
        table: &TextureView,
        scene: Option<&TextureView>,
    ) -> Option<BindGroup> {
        let mut textures = Vec::new();
        for &BoundTexture { slot, image, sampling } in &*look.bindings.textures {
            let image = self.images.get(image)?;
            if !can_bind(&image.texture, &self.device) {
                error_once!(
                    "a particle texture must be one 2D layer, in a format that can be filtered"
                );
                return None;
            }
            let (view, own) = (image.texture_view.clone(), image.sampler.clone());
            textures.push((
                slot.binding(),
                view,
                if sampling == default() { own } else { self.sampler(sampling) },
            ));
        }
        if let Some(scene) = scene {
            let smooth = self.sampler(Sampling { filter: TextureFilter::Linear, ..default() });
            textures.push((bindings::SCENE_COLOR, scene.clone(), smooth));
        }

        let entry = |binding, resource| BindGroupEntry { binding, resource };
        let mut entries = vec![entry(bindings::TABLE, table.into_binding())];
        if look.program.is_pulled() {
            entries.push(entry(
                bindings::INSTANCES,
                self.gpu_draws.instances.as_ref()?.as_entire_binding(),
            ));
        }
        for (binding, view, sampler) in &textures {
            entries.extend([
                entry(*binding, view.into_binding()),
                entry(binding + 1, sampler.into_binding()),
            ]);
        }
        let layout = self.cache.get_bind_group_layout(&look.layout().layout());
        Some(self.device.create_bind_group("motes look", &layout, &entries))
    }
}

pub(crate) fn bind_looks(
    frame: Res<Frame>,
    scenes: Res<SceneColors>,
    mut binder: Binder,
    uploads: ResMut<Uploads>,
) {
    let Uploads { table, looks, .. } = uploads.into_inner();
    looks.clear();
    let Some(table) = table.as_ref().filter(|_| !frame.batches.is_empty()) else { return };
    for (index, look) in frame.looks.iter().enumerate() {
        if !look.program.variant.reads_scene {
            looks.extend(binder.bind(look, &table.view, None).map(|group| ((index, None), group)));
            continue;
        }
        for (&view, copy) in &scenes.0 {
            let group = binder.bind(look, &table.view, Some(&copy.default_view));
            looks.extend(group.map(|group| ((index, Some(view)), group)));
        }
    }
}

pub(crate) fn bind_depth_view(
    frame: Res<Frame>,
    binder: Binder,
    views: Res<ViewUniforms>,
    last_views: Option<Res<PreviousViewUniforms>>,
    motion_cameras: Query<(), With<MotionVectorPrepass>>,
    mut uploads: ResMut<Uploads>,
) {
    (uploads.depth_view, uploads.motion_view) = (None, None);
    let Some(view) = views.uniforms.binding().filter(|_| !frame.batches.is_empty()) else { return };
    let bind = |layout, entries: &[BindGroupEntry]| {
        let layout = binder.cache.get_bind_group_layout(layout);
        Some(binder.device.create_bind_group("motes view", &layout, entries))
    };
    uploads.depth_view =
        bind(&binder.pipelines.depth_view_layout, &BindGroupEntries::single(view.clone()));
    if let Some(last_view) = last_views.as_ref().and_then(|views| views.uniforms.binding())
        && !motion_cameras.is_empty()
    {
        let entries = BindGroupEntries::with_indices(((0, view), (2, last_view)));
        uploads.motion_view = bind(&binder.pipelines.motion_view_layout, &entries);
    }
}
