// Hashed random values, which are those of `motes_core`.

#define_import_path motes_gpu::random

#import motes_gpu::math::sin_turns
#import motes_gpu::records::Value

// An integer hash: two rounds of xorshift and multiplication.
fn hash(word: u32) -> u32 {
    var x = (word ^ (word >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

// The random generator of one particle. It has no state: each value is a hash of this, a channel
// and the number of the draw in that channel.
fn rng_of(seed: u32, particle_seed: u32) -> u32 { return hash(hash(particle_seed) ^ seed); }
fn random_bits(rng: u32, channel: u32, draw: u32) -> u32 { return hash(rng + (channel * 8u + draw + 1u) * 0x9e3779b9u); }
fn fraction(word: u32) -> f32 { return f32(word >> 8u) / 16777216.0; }
fn random_unit(rng: u32, channel: u32, draw: u32) -> f32 { return fraction(random_bits(rng, channel, draw)); }

// The point of the unit circle that is so many turns round.
fn circle_at(turns: f32) -> vec2f { return vec2(sin_turns(turns + 0.25), sin_turns(turns)); }

// A normal value comes from the Box-Muller transform.
fn draw_value(value: Value, rng: u32, channel: u32) -> f32 {
    var amount = random_unit(rng, channel, 0u);
    if value.is_normal {
        amount = sqrt(max(-2.0 * log(1.0 - amount), 0.0)) * circle_at(random_unit(rng, channel, 1u)).x;
    }
    return value.base + value.spread * amount;
}
