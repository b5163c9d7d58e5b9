// Runs a formula's code for one particle. `op.rs` has the same operations for the CPU.
//
// An instruction is two words: its operation, target and first operand, and then its other two operands.
// A curve has the offset and the number of its spans in place of those.

#define_import_path motes_gpu::machine

#import motes_gpu::constants::{
    OP_ABS, OP_ADD, OP_ATAN2, OP_CURVE, OP_DIVIDE, OP_EQUAL, OP_EXP2, OP_FLOOR, OP_LESS, OP_LIMIT, OP_LOG2,
    OP_MAX, OP_MIN, OP_MULTIPLY, OP_MULTIPLY_ADD, OP_NOISE, OP_RANDOM, OP_SELECT, OP_SIN_TURNS, OP_SQRT,
    OP_SUBTRACT, REGISTERS,
}
#import motes_gpu::math::sin_turns
#import motes_gpu::random::{fraction, hash}
#import motes_gpu::records::{Script, SplineSpan_WORDS, load_SplineSpan}
#import motes_gpu::words::{load_f32, load_u32}

fn gradient_noise(point: vec3f) -> f32 {
    let at = clamp(point + vec3(0.37, 0.21, 0.68), vec3(-1e9), vec3(1e9));
    let t = at - floor(at);
    let weights = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    var sum = 0.0;
    for (var corner = 0u; corner < 8u; corner++) {
        let far = (vec3(corner) >> vec3(0u, 1u, 2u)) & vec3(1u);
        let cell = bitcast<vec3u>(vec3i(floor(at))) + far;
        let bits = hash(dot(cell, vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du)));
        let gradient = vec3(fraction(bits), fraction(bits << 8u), fraction(bits << 16u)) * 2.0 - 1.0;
        let weight = select(1.0 - weights, weights, far == vec3(1u));
        sum += dot(gradient, t - vec3f(far)) * (weight.x * weight.y * weight.z);
    }
    return clamp(sum * 1.5, -1.0, 1.0);
}

fn sample_spline(first: u32, count: u32, at: f32) -> f32 {
    var low = 0u;
    var high = count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if load_f32(first + middle * SplineSpan_WORDS) <= at { low = middle; } else { high = middle; }
    }
    let span = load_SplineSpan(first + low * SplineSpan_WORDS);
    let u = saturate((at - span.start) * span.inverse_width);
    let c = span.coefficients;
    return ((c.w * u + c.z) * u + c.y) * u + c.x;
}

// A compiler may take every number to be finite, so this goes by the bits.
fn without_nan(number: f32) -> f32 {
    let size = bitcast<u32>(number) & 0x7fffffffu;
    let largest = bitcast<f32>((bitcast<u32>(number) & 0x80000000u) | 0x7f7fffffu);
    return select(select(number, largest, size == 0x7f800000u), 0.0, size > 0x7f800000u || size == 0u);
}

fn operand(script: Script, registers: ptr<function, array<f32, REGISTERS>>, place: u32) -> f32 {
    if place < REGISTERS {
        return registers[place];
    }
    return load_f32(script.numbers + place - REGISTERS);
}

// The registers are a bare array, since FXC cannot write to a computed index of one that is in a struct.
fn execute(script: Script, registers: ptr<function, array<f32, REGISTERS>>, rng: u32) {
    for (var nth = 0u; nth < script.instructions.count; nth++) {
        let first = load_u32(script.instructions.start + 2u * nth);
        let second = load_u32(script.instructions.start + 2u * nth + 1u);
        let a = operand(script, registers, first >> 16u);
        let b = operand(script, registers, second & 0xffffu);
        let c = operand(script, registers, second >> 16u);
        var result = 0.0;
        switch first & 0xffu {
            case OP_ADD: { result = a + b; }
            case OP_SUBTRACT: { result = a - b; }
            case OP_MULTIPLY: { result = a * b; }
            case OP_MULTIPLY_ADD: { result = a * b + c; }
            case OP_DIVIDE: { result = select(0.0, a / b, abs(b) > 1e-30); }
            case OP_MIN: { result = min(a, b); }
            case OP_MAX: { result = max(a, b); }
            case OP_ABS: { result = abs(a); }
            case OP_FLOOR: { result = floor(a); }
            case OP_SQRT: { result = sqrt(max(a, 0.0)); }
            case OP_SIN_TURNS: { result = sin_turns(a); }
            case OP_EXP2: { result = exp2(clamp(a, -126.0, 126.0)); }
            case OP_LOG2: { result = log2(max(a, 1.17549435e-38)); }
            case OP_ATAN2: { result = select(0.0, atan2(without_nan(a), b), max(abs(a), abs(b)) > 1e-30); }
            case OP_LESS: { result = f32(a < b); }
            case OP_EQUAL: { result = f32(a == b); }
            case OP_SELECT: { result = select(a, b, c != 0.0); }
            case OP_LIMIT: { result = min(max(without_nan(a), b), c); }
            case OP_RANDOM: { result = fraction(hash(rng + hash(bitcast<u32>(without_nan(a))))); }
            case OP_NOISE: { result = gradient_noise(vec3(a, b, c)); }
            case OP_CURVE: { result = sample_spline(script.spans + (second & 0xffffu), second >> 16u, a); }
            default: {}
        }
        registers[(first >> 8u) & (REGISTERS - 1u)] = result;
    }
}
