// The vertex entry point. It follows the text of a custom shader that moves vertices, so its names start with `motes_`.
#import motes::{ribbon as motes_look, particle as motes_in, varyings as motes_out}

@vertex
fn motes_vertex(@builtin(vertex_index) index: u32, own: motes_in::Instance, next: motes_look::Next) -> motes_out::Varyings {
    let out = motes_look::describe(index, own, next);
#ifdef MOVES_VERTICES
    return motes_moved(out);
#else
    return out;
#endif
}
