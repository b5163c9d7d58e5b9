//! Sends the frame's instances and emitter table to the GPU, and binds them.

use bevy::{
    core_pipeline::prepass::{MotionVectorPrepass, PreviousViewUniforms},
    ecs::system::SystemParam,
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
        texture::{FallbackImage, GpuImage},
        view::ViewUniforms,
    },
};

use crate::{
    appearance::key::LookKey, frame::Frame, gpu_draws::GpuDraws, instance::Instance,
    pipeline::Pipelines, table::WIDTH,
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
    /// The bind group of each of the frame's looks. `None` while its texture is missing.
    pub looks: Vec<Option<BindGroup>>,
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

/// What bind groups are made from.
#[derive(SystemParam)]
pub(crate) struct Binder<'w> {
    device: Res<'w, RenderDevice>,
    cache: Res<'w, PipelineCache>,
    pipelines: Res<'w, Pipelines>,
    images: Res<'w, RenderAssets<GpuImage>>,
    fallback: Res<'w, FallbackImage>,
    gpu_draws: Res<'w, GpuDraws>,
}

impl Binder<'_> {
    fn bind(&self, look: &LookKey, table: &TextureView) -> Option<BindGroup> {
        let image = match look.texture {
            Some(texture) => self.images.get(texture)?,
            None => &self.fallback.d2,
        };
        if !can_bind(image, &self.device) {
            error_once!(
                "a particle texture must be one 2D layer, in a format that can be filtered"
            );
            return None;
        }
        let mut entries =
            DynamicBindGroupEntries::sequential((table, &image.texture_view, &image.sampler));
        if look.program.is_pulled() {
            let instances = self.gpu_draws.instances.as_ref()?;
            entries = entries.extend_sequential((instances.as_entire_binding(),));
        }
        let layout = self.cache.get_bind_group_layout(self.pipelines.layout_of(&look.program));
        Some(self.device.create_bind_group("motes look", &layout, &entries))
    }
}

pub(crate) fn bind_looks(frame: Res<Frame>, binder: Binder, uploads: ResMut<Uploads>) {
    let Uploads { table, looks, .. } = uploads.into_inner();
    looks.clear();
    if let Some(table) = table
        && !frame.batches.is_empty()
    {
        looks.extend(frame.looks.iter().map(|look| binder.bind(look, &table.view)));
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

/// Binding any other kind of texture is a validation error, and Bevy quits on those.
fn can_bind(image: &GpuImage, device: &RenderDevice) -> bool {
    let texture = &image.texture;
    texture.dimension() == TextureDimension::D2
        && texture.depth_or_array_layers() == 1
        && texture.sample_count() == 1
        && texture.usage().contains(TextureUsages::TEXTURE_BINDING)
        && texture.format().sample_type(None, Some(device.features()))
            == Some(TextureSampleType::Float { filterable: true })
}
