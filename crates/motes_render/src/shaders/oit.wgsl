// Order-independent transparency: the camera keeps a list of fragments for each pixel, and sorts and
// blends them once all are drawn.
#define_import_path motes::oit

#ifdef OIT_ENABLED
#import bevy_core_pipeline::oit::pack_24bit_depth_8bit_alpha
#import bevy_pbr::{
    mesh_view_bindings::{oit_atomic_counter, oit_heads, oit_nodes, oit_nodes_capacity, view},
    mesh_view_types::OitFragmentNode,
    rgb9e5::vec3_to_rgb9e5_,
}
#ifdef DEPTH_PREPASS
#import bevy_pbr::prepass_utils::prepass_depth
#endif

// Adds a premultiplied colour to its pixel's list, and returns what is left to blend at once, beneath
// all that is listed. Bevy's `oit_draw` loses a fragment when the lists are full, which thick smoke
// soon makes them. Here it is returned whole.
fn enlist(frag_coord: vec4<f32>, color: vec4<f32>) -> vec4<f32> {
    let pixel = u32(floor(frag_coord.x) + floor(frag_coord.y) * view.viewport.z);
#ifdef MOTES_ADD
    // Light is drawn last, and has a place in the order only among what hides it.
    if atomicLoad(&oit_heads[pixel]) == 0u {
        return color;
    }
#endif
#ifdef DEPTH_PREPASS
    if frag_coord.z < prepass_depth(frag_coord, 0u) {
        return vec4(0.0);
    }
#endif
    if all(color < vec4(vec3(1e-4), 0.5 / 255.0)) {
        return color;
    }
    let node = atomicAdd(&oit_atomic_counter, 1u);
    if node >= oit_nodes_capacity {
        return color;
    }

    // A node has straight colour and 8 bits of alpha. Light that hides nothing takes the least alpha.
    let alpha = max(round(color.a * 255.0), 1.0) / 255.0;
    var fragment: OitFragmentNode;
    fragment.color = vec3_to_rgb9e5_(color.rgb / alpha);
    fragment.depth_alpha = pack_24bit_depth_8bit_alpha(frag_coord.z, alpha);
    fragment.next = atomicExchange(&oit_heads[pixel], node + 1u) - 1u;
    oit_nodes[node] = fragment;
    return vec4(0.0);
}
#endif
