// The `Force` stage, for pools that feel more than gravity, wind and drag.

#import motes_gpu::bindings::{has, state, stride}
#import motes_gpu::constants::{FORCED, GROUP, NEWBORN, SOLVED}
#import motes_gpu::integrate::apply_uniform_forces
#import motes_gpu::math::at_most
#import motes_gpu::modules::update_force
#import motes_gpu::particle::{fetch, store}
#import motes_gpu::pool::{forces_of, frame_of, init_of, integration_of, motion_of}
#import motes_gpu::query::{drift_of, share_of, takes_part}
#import motes_gpu::records::{Force_WORDS, load_Force}

@compute @workgroup_size(GROUP)
fn apply_forces(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.total; index += stride()) {
        if !takes_part(index, FORCED) {
            continue;
        }
        var p = fetch(index);
        let integration = integration_of(p.slot);
        let forces = forces_of(p.slot);
        let motion = motion_of(p.slot);
        let frame = frame_of(motion);
        p.distance += length(drift_of(p, motion, integration.dt)) * share_of(p);

        let before = p.velocity;
        p.velocity = apply_uniform_forces(before, integration);
        for (var nth = 0u; nth < forces.update.count; nth++) {
            update_force(&p, load_Force(forces.update.start + nth * Force_WORDS), frame, init_of(p.slot).seed);
        }
        p.velocity = at_most(p.velocity, forces.max_speed);
        if has(integration.flags, SOLVED) {
            // The solver spreads the change over its substeps.
            p.previous = before;
        } else if has(p.flags, NEWBORN) {
            p.velocity = mix(at_most(before, forces.max_speed), p.velocity, p.age);
        }
        store(index, p);
    }
}
