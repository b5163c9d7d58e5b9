// Picks a point of a character's moving surface, as `emission/skin.rs` does.

#define_import_path motes_gpu::skin

#import motes_gpu::bindings::{real, tables, vector_in}
#import motes_gpu::constants::SHAPE
#import motes_gpu::math::{Y, direction_or, times_color}
#import motes_gpu::random::random_unit
#import motes_gpu::records::{Skin, SkinTexture_WORDS, Span, load_Skin, load_SkinTexture}
#import motes_gpu::words::{load_f32, load_mat4x3f}

struct ShapeSample {
    position: vec3f,
    heading: vec3f,
    // How far the shape moves there in the step.
    shift: vec3f,
}

struct SurfacePoint {
    face: u32,
    weights: vec3f,
}

// Any point of some triangles, each as likely. A triangle has `stride` rows, and the first ends with the fraction of
// the whole area that lies in it and in all before it.
fn pick_point(rows: Span, stride: u32, draws: vec3f) -> SurfacePoint {
    var low = 0u;
    var high = max(rows.count / stride, 1u) - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if real(tables[rows.start + stride * middle].w) <= draws.x { low = middle + 1u; } else { high = middle; }
    }
    let at = select(draws.yz, 1.0 - draws.yz, draws.y + draws.z > 1.0);
    return SurfacePoint(low, vec3(1.0 - at.x - at.y, at));
}

fn pick_on_skin(skin: Skin, rng: u32) -> SurfacePoint {
    return pick_point(skin.faces, 1u, vec3(random_unit(rng, SHAPE, 0u), random_unit(rng, SHAPE, 1u), random_unit(rng, SHAPE, 2u)));
}

// `share` of the step is left at the birth.
fn on_skin(address: u32, rng: u32, share: f32) -> ShapeSample {
    let skin = load_Skin(address);
    let point = pick_on_skin(skin, rng);
    var start = vec3(0.0);
    var end = vec3(0.0);
    var normal = vec3(0.0);
    for (var corner = 0u; corner < 3u; corner++) {
        let row = skin.vertices + 4u * tables[skin.faces.start + point.face][corner];
        var rest_start = vector_in(tables[row]);
        var rest_end = rest_start;
        for (var nth = tables[row].w; nth < tables[row + 1u].w; nth++) {
            let morph = tables[skin.morphs + nth];
            rest_start += vector_in(morph) * load_f32(skin.weights + 2u * morph.w);
            rest_end += vector_in(morph) * load_f32(skin.weights + 2u * morph.w + 1u);
        }
        let first_three = vector_in(tables[row + 2u]);
        let weights = vec4(first_three, 1.0 - dot(first_three, vec3(1.0))) * point.weights[corner];
        let joints = (tables[row + 3u].zzww >> vec4(0u, 16u, 0u, 16u)) & vec4(0xffffu);
        for (var nth = 0u; nth < 4u; nth++) {
            let later = load_mat4x3f(skin.joints + 24u * joints[nth] + 12u);
            start += load_mat4x3f(skin.joints + 24u * joints[nth]) * vec4(rest_start, 1.0) * weights[nth];
            end += later * vec4(rest_end, 1.0) * weights[nth];
            normal += later * vec4(vector_in(tables[row + 1u]), 0.0) * weights[nth];
        }
    }
    return ShapeSample(end - (end - start) * share, direction_or(normal, Y), end - start);
}

fn color_on_skin(address: u32, rng: u32) -> u32 {
    let skin = load_Skin(address);
    let point = pick_on_skin(skin, rng);
    var color = vec4(0.0);
    var uv = vec2(0.0);
    for (var corner = 0u; corner < 3u; corner++) {
        let row = skin.vertices + 4u * tables[skin.faces.start + point.face][corner];
        color += unpack4x8unorm(tables[row + 2u].w) * point.weights[corner];
        uv += bitcast<vec2f>(tables[row + 3u].xy) * point.weights[corner];
    }
    var texel = 0xffffffffu;
    for (var nth = 0u; nth < skin.textures.count; nth++) {
        let own = load_SkinTexture(skin.textures.start + nth * SkinTexture_WORDS);
        if point.face < own.end {
            let size = vec2(own.width, own.height);
            let at = min(vec2u(fract(uv) * vec2f(size)), max(size, vec2(1u)) - 1u);
            let index = at.y * own.width + at.x;
            texel = select(texel, tables[own.row + index / 4u][index % 4u], own.width > 0u);
            break;
        }
    }
    return times_color(pack4x8unorm(color), texel);
}
