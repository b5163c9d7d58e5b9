// Searches a tree of colliders or force fields, which `parameters/tree.rs` writes.

#define_import_path motes_gpu::tree

#import motes_gpu::constants::NONE
#import motes_gpu::records::{Node_WORDS, load_Node}

// The address of the next item that is on one of `layers` and may reach into a box, or `NONE`.
// `cursor` starts at the root.
fn next_item(cursor: ptr<function, u32>, low: vec3f, high: vec3f, layers: u32) -> u32 {
    var item = NONE;
    while *cursor != NONE && item == NONE {
        let node = load_Node(*cursor);
        let is_near = (node.layers & layers) != 0u && all(low <= node.high) && all(high >= node.low);
        item = select(NONE, node.item, is_near);
        *cursor = select(node.next, *cursor + Node_WORDS, is_near && node.item == NONE);
    }
    return item;
}
