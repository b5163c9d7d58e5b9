// The vertex entry point. It follows the text of a custom shader that moves vertices, so its names start with `motes_`.
#import motes::{mesh as motes_look, particle as motes_in, varyings as motes_out}

@vertex
fn motes_vertex(instance: motes_in::Instance, vertex: motes_look::Vertex) -> motes_out::Varyings {
    let out = motes_look::describe(instance, vertex);
#ifdef MOVES_VERTICES
    return motes_moved(out);
#else
    return out;
#endif
}
