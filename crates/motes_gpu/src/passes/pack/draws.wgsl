// Fills in the instances of indirect draws, which only the GPU knows.

#import motes_gpu::constants::GROUP

struct Call {
    // As `draw_indirect` or `draw_indexed_indirect` reads them.
    arguments: array<u32, 5>,
    first_batch: u32,
    end_batch: u32,
    slots_each: u32,
    // The instances to leave off the end.
    spare: u32,
    // Which two of the arguments to fill in: how many to draw, and the first to draw.
    places: array<u32, 2>,
    // What one particle adds to those two.
    scale: u32,
}

// It starts with a row for each batch, as `pack.wgsl` leaves them.
@group(0) @binding(0) var<storage, read> instances: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> calls: array<Call>;

@compute @workgroup_size(GROUP)
fn count_instances(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&calls) {
        let call = &calls[id.x];
        let first = instances[call.first_batch].x / call.slots_each;
        let end = instances[call.end_batch].x / call.slots_each;
        call.arguments[call.places[0]] = (max(end - first, call.spare) - call.spare) * call.scale;
        call.arguments[call.places[1]] = first * call.scale;
    }
}
