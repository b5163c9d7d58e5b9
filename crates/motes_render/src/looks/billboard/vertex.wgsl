// The vertex entry point. It follows the text of a custom shader that moves vertices, so its names start with `motes_`.
#import motes::{billboard as motes_look, particle as motes_in, varyings as motes_out}

@vertex
#ifdef PULLED
// The draw is a list of quads, with four vertices for each instance.
fn motes_vertex(@builtin(vertex_index) index: u32) -> motes_out::Varyings {
    let out = motes_look::describe(index % 4u, motes_in::pull(index / 4u));
#else
fn motes_vertex(@builtin(vertex_index) index: u32, instance: motes_in::Instance) -> motes_out::Varyings {
    let out = motes_look::describe(index, instance);
#endif
#ifdef MOVES_VERTICES
    return motes_moved(out);
#else
    return out;
#endif
}
