// Reads the values that `motes_core::records` writes.

#define_import_path motes_gpu::words

// The records that the CPU has written for this pass. A step's start with a `Pool` for each slot.
@group(0) @binding(1) var<storage, read> parameters: array<u32>;

fn load_u32(at: u32) -> u32 { return parameters[at]; }
fn load_bool(at: u32) -> bool { return parameters[at] != 0u; }
fn load_f32(at: u32) -> f32 { return bitcast<f32>(parameters[at]); }
fn load_vec3f(at: u32) -> vec3f { return vec3(load_f32(at), load_f32(at + 1u), load_f32(at + 2u)); }
fn load_vec4f(at: u32) -> vec4f { return vec4(load_vec3f(at), load_f32(at + 3u)); }

fn load_mat4x3f(at: u32) -> mat4x3f {
    return mat4x3f(load_vec3f(at), load_vec3f(at + 3u), load_vec3f(at + 6u), load_vec3f(at + 9u));
}
