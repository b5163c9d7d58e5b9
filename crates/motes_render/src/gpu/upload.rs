//! Sends the frame's particles and emitter table to the GPU, and binds them.

use bevy::{
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
        texture::{FallbackImage, GpuImage},
        view::ViewUniforms,
    },
};

use super::{frame::Frame, pack::Instance, pipeline::Pipelines, resident::Resident, table::WIDTH};

#[derive(Resource, Default)]
pub(super) struct Uploads {
    pub instances: Option<Buffer>,
    /// The two triangles of each pulled sprite.
    pub triangles: Option<Buffer>,
    table: Option<(Texture, TextureView)>,
    /// For each of the frame's looks. `None` while its texture is missing.
    pub looks: Vec<Option<BindGroup>>,
    pub depth_view: Option<BindGroup>,
}

/// Whether something of `size` should be replaced to hold `needed`.
fn misfits(size: u64, needed: u64, slack: u64) -> bool {
    size < needed || size > 4 * needed + slack
}

pub(super) fn upload(
    mut frame: ResMut<Frame>,
    mut uploads: ResMut<Uploads>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) {
    let (bytes, limits): (&[u8], _) = (bytemuck::cast_slice(frame.instances()), device.limits());
    uploads.instances.take_if(|buffer| misfits(buffer.size(), bytes.len() as u64, 1 << 21));
    if !bytes.is_empty() {
        let buffer = uploads.instances.get_or_insert_with(|| {
            device.create_buffer(&BufferDescriptor {
                label: Some("motes instances"),
                size: (bytes.len() as u64).next_power_of_two().min(limits.max_buffer_size),
                usage: BufferUsages::VERTEX | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        queue.write_buffer(buffer, 0, bytes);
    }
    if frame.batches.is_empty() {
        return;
    }

    let rows = frame.table.0.len().div_ceil(WIDTH).max(1) as u32;
    frame.table.0.resize(rows as usize * WIDTH, Vec4::ZERO);
    let extent = |height| Extent3d { width: WIDTH as u32, height, depth_or_array_layers: 1 };
    uploads.table.take_if(|(texture, _)| misfits(texture.height().into(), rows.into(), 16));
    let (texture, _) = uploads.table.get_or_insert_with(|| {
        let texture = device.create_texture(&TextureDescriptor {
            label: Some("motes emitter table"),
            size: extent(rows.next_power_of_two().min(limits.max_texture_dimension_2d)),
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TextureFormat::Rgba32Float,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let view = texture.create_view(&default());
        (texture, view)
    });
    let row_bytes = (WIDTH * size_of::<Vec4>()) as u32;
    queue.write_texture(
        texture.as_image_copy(),
        bytemuck::cast_slice(&frame.table.0),
        TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None },
        extent(rows),
    );
}

/// Keeps indices for as many sprites as the GPU back end has room for.
pub(super) fn list_triangles(
    (frame, resident): (Res<Frame>, Res<Resident>),
    device: Res<RenderDevice>,
    mut uploads: ResMut<Uploads>,
) {
    const CORNERS: [u32; 6] = [0, 1, 2, 2, 1, 3];
    let each = size_of_val(&CORNERS) as u64;
    let is_wanted = frame.looks.iter().any(|look| look.program.is_pulled());
    let instances = resident.instances.as_ref().filter(|_| is_wanted);
    let sprites = instances.map_or(0, |it| it.size() / size_of::<Instance>() as u64);
    uploads.triangles.take_if(|buffer| misfits(buffer.size(), sprites * each, 1 << 21));
    if uploads.triangles.is_none() && sprites > 0 {
        let count = sprites.next_power_of_two().min(device.limits().max_buffer_size / each) as u32;
        let indices: Vec<[u32; 6]> = (0..count).map(|nth| CORNERS.map(|it| 4 * nth + it)).collect();
        uploads.triangles = Some(device.create_buffer_with_data(&BufferInitDescriptor {
            label: Some("motes triangles"),
            contents: bytemuck::cast_slice(&indices),
            usage: BufferUsages::INDEX,
        }));
    }
}

pub(super) fn bind(
    (frame, pipelines, cache): (Res<Frame>, Res<Pipelines>, Res<PipelineCache>),
    (images, fallback): (Res<RenderAssets<GpuImage>>, Res<FallbackImage>),
    (device, views, resident): (Res<RenderDevice>, Res<ViewUniforms>, Res<Resident>),
    mut uploads: ResMut<Uploads>,
) {
    let Uploads { table, looks, depth_view, .. } = &mut *uploads;
    looks.clear();
    let Some((_, table)) = table.as_ref().filter(|_| !frame.batches.is_empty()) else { return };

    looks.extend(frame.looks.iter().map(|look| {
        let image = look.texture.map_or(Some(&fallback.d2), |texture| images.get(texture))?;
        if !is_plain(image, &device) {
            error_once!(
                "a particle texture must be one 2D layer, in a format that can be filtered"
            );
            return None;
        }
        let entries = BindGroupEntries::sequential((table, &image.texture_view, &image.sampler));
        let mut entries = entries.to_vec();
        if look.program.is_pulled() {
            let resource = resident.instances.as_ref()?.as_entire_binding();
            entries.push(BindGroupEntry { binding: 3, resource });
        }
        let layout = cache.get_bind_group_layout(pipelines.layout_of(&look.program));
        Some(device.create_bind_group("motes look", &layout, &entries))
    }));

    let layout = cache.get_bind_group_layout(&pipelines.depth_view_layout);
    *depth_view = views.uniforms.binding().map(|view| {
        device.create_bind_group("motes depth view", &layout, &BindGroupEntries::single(view))
    });
}

/// Binding any other kind of texture is a validation error, and Bevy quits on those.
fn is_plain(image: &GpuImage, device: &RenderDevice) -> bool {
    let texture = &image.texture;
    texture.dimension() == TextureDimension::D2
        && texture.depth_or_array_layers() == 1
        && texture.sample_count() == 1
        && texture.usage().contains(TextureUsages::TEXTURE_BINDING)
        && texture.format().sample_type(None, Some(device.features()))
            == Some(TextureSampleType::Float { filterable: true })
}
