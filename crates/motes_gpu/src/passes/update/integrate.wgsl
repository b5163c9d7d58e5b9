// Moves a free particle, by position Verlet with exact drag, as `program/integrate.rs` does.

#define_import_path motes_gpu::integrate

#import motes_gpu::bindings::has
#import motes_gpu::constants::{FORCED, NEWBORN}
#import motes_gpu::math::{TAU, direction_or}
#import motes_gpu::particle::Particle
#import motes_gpu::query::share_of
#import motes_gpu::records::{Decay, Integration}

// Ages are sums of rounded steps. This margin lets a life of 1 s end at 1 s, not a step later.
const ROUNDING: f32 = 1.00001;

fn decay_over(drag: f32, time: f32) -> Decay {
    let z = drag * time;
    var second = 0.5 - z * (1.0 / 6.0 - z * (1.0 / 24.0 - z * (1.0 / 120.0 - z * (1.0 / 720.0 - z / 5040.0))));
    var first = 1.0 - z * second;
    var kept = 1.0 - z * first;
    if z >= 0.5 {
        kept = exp(-z);
        first = (1.0 - kept) / z;
        second = (1.0 - first) / z;
    }
    let late = time * second / first;
    return Decay(kept, time * first, time - late, late);
}

// The decay over the part of the step that a particle lives through.
fn decay_of(p: Particle, integration: Integration) -> Decay {
    if has(p.flags, NEWBORN) {
        return decay_over(integration.drag, integration.dt * share_of(p));
    }
    return Decay(integration.kept, integration.gain, integration.early, integration.late);
}

// Moves a position. `dither` is in units of its last bit.
fn drift(position: vec3f, way: vec3f, dither: f32) -> vec3f {
    let power_of_two = bitcast<vec3f>(bitcast<vec3u>(position) & vec3(0xff800000u));
    let dithered = way + power_of_two * (dither * 1.1920929e-7);
    return select(position + dithered, position, dithered * way <= vec3(0.0));
}

// A pool that is `FORCED` has taken its first drift and its forces already.
fn integrate(p: ptr<function, Particle>, integration: Integration) {
    let decay = decay_of(*p, integration);
    let dither = vec2(integration.early_dither, integration.late_dither) * f32(!has(p.flags, NEWBORN));
    if !has(integration.flags, FORCED) {
        p.previous = p.position;
        p.position = drift(p.position, p.velocity * decay.early, dither.x);
        p.velocity = p.velocity * decay.kept + integration.acceleration * decay.gain;
    }
    p.position = drift(p.position, p.velocity * decay.late, dither.y);
    p.velocity += p.carried;
    integrate_spin(p, integration.dt * share_of(*p));
}

// Whole turns are dropped, so that an old particle's angle stays precise.
fn integrate_spin(p: ptr<function, Particle>, dt: f32) {
    let angle = p.rotation + p.spin * dt;
    p.rotation = angle - floor(angle / TAU + 0.5) * TAU;
}

// Sets the heading at the end of a step, as `particles/heading.rs` does.
fn follow_velocity(p: ptr<function, Particle>, is_stuck: bool) {
    let has_stopped = is_stuck || dot(p.velocity, p.velocity) < 1e-8;
    p.heading = select(p.velocity, direction_or(p.heading, vec3(0.0)) * 1e-5, has_stopped);
}
