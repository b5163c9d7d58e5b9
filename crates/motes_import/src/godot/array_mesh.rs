//! Meshes that are given vertex by vertex: an `ArrayMesh`, or an OBJ file.

use bevy::{asset::RenderAssetUsages, prelude::*};
use bevy_mesh::{Indices, Mesh, PrimitiveTopology};

use super::value::Value;

/// Bits of a surface's `format`.
mod bit {
    pub const COLOR: u64 = 1 << 3;
    pub const UV: u64 = 1 << 4;
    pub const COMPRESSED: u64 = 1 << 29;
    /// Since Godot 4.2, all the positions come before the normals.
    pub const POSITIONS_FIRST: u64 = 1 << 35;
}

const TRIANGLES: f32 = 3.0;

/// Its normals are worked out from its triangles.
fn build(positions: Vec<Vec3>, uvs: Vec<Vec2>, indices: Vec<u32>) -> Option<Mesh> {
    let is_whole = indices.len().is_multiple_of(3)
        && indices.iter().all(|&it| (it as usize) < positions.len());
    let has_uvs = uvs.len() == positions.len();
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions);
    if has_uvs {
        mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, uvs);
    }
    is_whole.then(|| mesh.with_inserted_indices(Indices::U32(indices)).with_computed_normals())
}

pub(super) fn of_obj(text: &str) -> Option<Mesh> {
    let (models, _) =
        tobj::load_obj_buf(&mut text.as_bytes(), &tobj::GPU_LOAD_OPTIONS, |_| Ok(default()))
            .ok()?;
    let (mut positions, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    for tobj::Model { mesh, .. } in models {
        indices.extend(mesh.indices.iter().map(|it| it + positions.len() as u32));
        positions.extend(mesh.positions.as_chunks().0.iter().map(|&it| Vec3::from_array(it)));
        uvs.extend(mesh.texcoords.as_chunks().0.iter().map(|&[u, v]| vec2(u, 1.0 - v)));
    }
    build(positions, uvs, indices)
}

/// `N` numbers from the start of each of `count` records. Compressed ones are 16-bit fractions.
fn records<const N: usize>(
    bytes: &[u8],
    count: usize,
    stride: usize,
    offset: usize,
    is_compressed: bool,
) -> Option<Vec<[f32; N]>> {
    let read = |nth: usize| {
        let record =
            bytes.get(nth * stride + offset..)?.get(..N * if is_compressed { 2 } else { 4 })?;
        let fraction =
            |part: usize| f32::from(u16::from_le_bytes(record.as_chunks().0[part])) / 65_535.0;
        Some(std::array::from_fn(|part| {
            if is_compressed {
                fraction(part)
            } else {
                f32::from_le_bytes(record.as_chunks().0[part])
            }
        }))
    };
    (0..count).map(read).collect()
}

pub(super) fn of_surface(surface: &Value) -> Option<Mesh> {
    let (&Value::Number(format), bytes) =
        (surface.entry("format")?, surface.entry("vertex_data")?.bytes()?)
    else {
        return None;
    };
    let (has, count) =
        (|bit: u64| format as u64 & bit != 0, surface.entry("vertex_count")?.number()? as usize);
    if surface.entry("primitive")?.number()? != TRIANGLES || !(1..=bytes.len() / 8).contains(&count)
    {
        return None;
    }
    let is_compressed = has(bit::COMPRESSED);
    let stride = if !has(bit::POSITIONS_FIRST) {
        bytes.len() / count
    } else if is_compressed {
        8
    } else {
        12
    };
    let bounds: [f32; 6] = surface.entry("aabb")?.array()?;
    let place = |at: [f32; 3]| {
        if is_compressed {
            Vec3::from_slice(&bounds) + Vec3::from(at) * Vec3::from_slice(&bounds[3..])
        } else {
            at.into()
        }
    };
    let positions =
        records(bytes, count, stride, 0, is_compressed)?.into_iter().map(place).collect();

    let attributes =
        surface.entry("attribute_data").and_then(Value::bytes).filter(|_| has(bit::UV));
    let uvs = attributes.and_then(|all| {
        records(all, count, all.len() / count, if has(bit::COLOR) { 4 } else { 0 }, is_compressed)
    });
    let range = surface
        .entry("uv_scale")
        .and_then(Value::array::<4>)
        .map_or(Vec2::ZERO, |it| Vec2::from_slice(&it));
    let unpack = |uv: [f32; 2]| {
        if is_compressed && range != Vec2::ZERO {
            (Vec2::from(uv) - 0.5) * range
        } else {
            uv.into()
        }
    };

    let mut indices: Vec<u32> = match surface.entry("index_data").and_then(Value::bytes) {
        Some(bytes) if count <= 1 << 16 => {
            bytes.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it).into()).collect()
        }
        Some(bytes) => bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect(),
        None => (0..count as u32).collect(),
    };
    // Godot's fronts are clockwise.
    indices.reverse();
    build(positions, uvs.into_iter().flatten().map(unpack).collect(), indices)
}
