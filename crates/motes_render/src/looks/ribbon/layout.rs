//! Shapes one strip: its tail, its bends and its corners. `ribbons.wgsl` in `motes_gpu` does the same on the GPU.

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};
use motes_core::{
    lowered::{StripNoise, StripStyle},
    random::mix,
};

use crate::instance::Instance;

/// A point faces along the chord from so many widths behind it to as many ahead. So the strip begins to turn
/// before a corner, and its pieces do not cross on the inside.
const CORNER_REACH: f32 = 1.5;
/// To keep its width it is wider where it turns, by at most this factor.
const MAX_MITER: f32 = 1.5;

/// A point of a strip, in the world, as `ribbon.wgsl` reads it. A strip runs from its tail to its
/// head.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Point {
    pub base: Instance,
    /// Toward the head, or across the strip if it does not turn to the camera. Its length multiplies the width.
    pub direction: Vec3,
    pub age: f32,
    pub random: f32,
    /// From 0 at the head to 1 at the tail.
    pub along: f32,
    /// The texture coordinate along the strip.
    pub u: f32,
    /// 1 if the next point is of the same strip, and otherwise 0.
    pub joined: f32,
}

/// Slides the tail toward its neighbour as it nears the end of its life, so that a strip shortens
/// smoothly. A particle is last drawn up to two steps before it dies, and on average one.
pub(super) fn retract_tail(strip: &mut [Point], dt: f32) {
    let [tail, next, ..] = strip else { return };
    let seconds_left = tail.age / tail.base.life - tail.age - dt;
    let part = 1.0 - seconds_left / (tail.age - next.age);
    if part > 0.0 && tail.age > next.age {
        tail.base.position = tail.base.position.lerp(next.base.position, part.min(0.99));
    }
}

/// Gives each point its distance from the tail, in `along`, and returns the last.
fn measure(strip: &mut [Point]) -> f32 {
    let (mut total, mut last) = (0.0, strip[0].base.position);
    for point in strip {
        total += point.base.position.distance(std::mem::replace(&mut last, point.base.position));
        point.along = total;
    }
    total
}

/// The point that is so far from the tail. `index` moves up to the start of its piece.
fn point_along(strip: &[Point], index: &mut usize, wanted: f32) -> Vec3 {
    while *index + 2 < strip.len() && strip[*index + 1].along < wanted {
        *index += 1;
    }
    let (a, b) = (&strip[*index], &strip[*index + 1]);
    let part = (wanted - a.along) / (b.along - a.along).max(1e-20);
    a.base.position.lerp(b.base.position, part.clamp(0.0, 1.0))
}

/// Four octaves of value noise, which is zero at both ends.
fn noise_at(noise: &StripNoise, seed: u32, along: f32) -> Vec3 {
    let mut sum = Vec3::ZERO;
    for octave in 0..4 {
        let count = (noise.bends + 1) << octave;
        let place = along * count as f32;
        let parts = vec2(place.fract(), noise.fraction);
        let t = if noise.is_smooth { parts * parts * (3.0 - 2.0 * parts) } else { parts };
        for (later, weight) in [(0, 1.0 - t.y), (1, t.y)] {
            let own = mix(seed
                .wrapping_add(noise.tick.wrapping_add(later).wrapping_mul(4))
                .wrapping_add(octave));
            let node = |nth: u32| {
                let bits = mix(own.wrapping_add(nth));
                let value = (uvec3(bits, bits >> 10, bits >> 20) & 1023).as_vec3() / 511.5 - 1.0;
                if nth == 0 || nth >= count { Vec3::ZERO } else { value }
            };
            let fineness = 1 << (octave * if noise.is_smooth { 2 } else { 1 });
            sum += node(place as u32).lerp(node(place as u32 + 1), t.x) * weight / fineness as f32;
        }
    }
    sum * noise.strength
}

/// Moves the points across the line between the two ends.
pub(super) fn bend(strip: &mut [Point], noise: &StripNoise) {
    let total = measure(strip).max(1e-12);
    let [tail, middle @ .., head] = strip else { return };
    let line = (head.base.position - tail.base.position).normalize_or_zero();
    for point in middle {
        let offset = noise_at(noise, mix(point.random.to_bits()), point.along / total);
        point.base.position += offset - line * offset.dot(line);
    }
}

/// Works out each point's direction, and its place along the strip. A point comes with its emitter's +y as
/// its direction.
pub(super) fn lay_out(strip: &mut [Point], style: &StripStyle) {
    debug_assert!(strip.len() >= 2);
    let (total, last) = (measure(strip), strip.len() - 1);
    let widest = strip.iter().map(|point| point.base.size * style.widest).fold(0.0, f32::max);
    // `ahead` and `behind` are the directions of the two pieces that meet at a point, and are zero beyond the ends.
    let (mut before, mut after, mut behind) = (0, 0, Vec3::ZERO);
    for index in 0..=last {
        let Point { base, along, direction: up, .. } = strip[index];
        let ahead = (strip[last.min(index + 1)].base.position - base.position).normalize_or_zero();
        let reach = (CORNER_REACH * widest).min(along).min(total - along);
        let chord = point_along(strip, &mut after, along + reach)
            - point_along(strip, &mut before, along - reach);
        let tangent = chord.normalize_or((ahead + behind).normalize_or(behind));
        let cosine = tangent.dot(ahead + behind)
            / (ahead.length_squared() + behind.length_squared()).max(1.0);
        let miter = 1.0 / cosine.max(1.0 / MAX_MITER);
        strip[index].direction = match style {
            _ if style.axis != Vec3::ZERO => style.axis,
            _ if style.is_free => up,
            _ if style.lies_flat => tangent.cross(up).normalize_or_zero() * miter,
            _ => tangent * miter,
        };
        behind = ahead;
    }
    for (index, point) in strip.iter_mut().enumerate() {
        let from_head = total - point.along;
        point.along = from_head / total.max(1e-12);
        point.joined = (index < last).into();
        point.u = match style {
            _ if style.tile > 0.0 => from_head / style.tile,
            _ if style.follows_life => point.base.life.min(1.0),
            _ => point.along,
        };
    }
}
