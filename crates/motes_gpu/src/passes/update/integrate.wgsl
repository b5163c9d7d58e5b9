// The `Integrate` stage for one particle.

#define_import_path motes_gpu::integrate

#import motes_gpu::bindings::has
#import motes_gpu::constants::FORCED
#import motes_gpu::math::TAU
#import motes_gpu::particle::Particle
#import motes_gpu::query::share_of
#import motes_gpu::records::Integration

// Ages are sums of rounded steps. This margin lets a life of 1 s end at 1 s, not a step later.
const ROUNDING: f32 = 1.00001;

// The velocity after a step of gravity, wind and drag.
fn apply_uniform_forces(velocity: vec3f, integration: Integration) -> vec3f { return velocity * integration.kept + integration.acceleration * integration.gain; }

fn integrate(p: ptr<function, Particle>, integration: Integration) {
    let share = share_of(*p);
    if !has(integration.flags, FORCED) {
        let forced = apply_uniform_forces(p.velocity, integration);
        p.velocity = select(forced, mix(p.velocity, forced, share), share < 1.0);
    }
    let dt = integration.dt * share;
    let half_square = 0.5 * dt * dt / max(integration.drag * dt, 1.0);
    p.previous = p.position;
    p.position += p.velocity * (dt + integration.drag * half_square) - integration.acceleration * half_square;
    integrate_spin(p, dt);
}

// Whole turns are dropped, so that an old particle's angle stays precise.
fn integrate_spin(p: ptr<function, Particle>, dt: f32) {
    let angle = p.rotation + p.spin * dt;
    p.rotation = angle - floor(angle / TAU + 0.5) * TAU;
}
