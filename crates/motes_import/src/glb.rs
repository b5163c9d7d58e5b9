//! Writes a mesh as a glTF file.

use bevy::math::Vec3;
use bevy_mesh::{Mesh, VertexAttributeValues};
use serde_json::json;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;

/// Its positions, normals, UVs and indices. `None` if it has no triangles, or a number that is not finite.
pub(crate) fn encode(mesh: &Mesh) -> Option<Vec<u8>> {
    let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3()?;
    let indices: Vec<_> = mesh.indices()?.iter().flat_map(|it| (it as u32).to_le_bytes()).collect();
    let points = positions.iter().map(|&it| Vec3::from(it));
    let (min, max) = (points.clone().reduce(Vec3::min)?, points.clone().reduce(Vec3::max)?);
    if indices.is_empty() || !points.clone().all(Vec3::is_finite) {
        return None;
    }
    let bytes = |attribute| mesh.attribute(attribute).map(VertexAttributeValues::get_bytes);
    let count = positions.len();
    let streams = [
        (
            "POSITION",
            bytes(Mesh::ATTRIBUTE_POSITION),
            json!({ "componentType": FLOAT, "count": count, "type": "VEC3", "min": min.to_array(), "max": max.to_array() }),
        ),
        (
            "NORMAL",
            bytes(Mesh::ATTRIBUTE_NORMAL),
            json!({ "componentType": FLOAT, "count": count, "type": "VEC3" }),
        ),
        (
            "TEXCOORD_0",
            bytes(Mesh::ATTRIBUTE_UV_0),
            json!({ "componentType": FLOAT, "count": count, "type": "VEC2" }),
        ),
    ];
    let mut views = vec![json!({ "buffer": 0, "byteLength": indices.len() })];
    let mut accessors = vec![
        json!({ "bufferView": 0, "componentType": UNSIGNED_INT, "count": indices.len() / 4, "type": "SCALAR" }),
    ];
    let (mut buffer, mut attributes) = (indices, json!({}));
    for (name, bytes, mut accessor) in streams {
        let Some(bytes) = bytes else { continue };
        (attributes[name], accessor["bufferView"]) = (views.len().into(), views.len().into());
        views.push(json!({ "buffer": 0, "byteOffset": buffer.len(), "byteLength": bytes.len() }));
        accessors.push(accessor);
        buffer.extend(bytes);
    }
    let document = json!({
        "asset": { "version": "2.0" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": attributes, "indices": 0 }] }],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": buffer.len() }],
    });
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header =
        [*b"glTF", word(2), word(28 + text.len() + buffer.len()), word(text.len()), *b"JSON"];
    Some([header.as_flattened(), &text, &word(buffer.len()), b"BIN\0", &buffer].concat())
}
