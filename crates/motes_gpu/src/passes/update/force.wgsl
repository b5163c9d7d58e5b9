// The `Force` stage, for pools that feel more than gravity, wind and drag.

#import motes_gpu::bindings::{has, state, stride}
#import motes_gpu::constants::{FORCED, GROUP, NEWBORN, NONE, SOLVED}
#import motes_gpu::integrate::{decay_of, decay_over, drift}
#import motes_gpu::math::{at_most, point_out}
#import motes_gpu::modules::{ForceStep, age_of, take_field_drag, update_force}
#import motes_gpu::particle::{Particle, fetch, store}
#import motes_gpu::pool::{forces_of, frame_of, init_of, integration_of, motion_of}
#import motes_gpu::query::{drift_of, share_of, takes_part}
#import motes_gpu::records::{Force_WORDS, Integration, load_Force}
#import motes_gpu::scripts::{Around, run_script}
#import motes_gpu::tree::next_item

// Solves the step again with the particle's own drag, as `program/own_drag.rs` does.
fn apply_field_drag(p: ptr<function, Particle>, before: vec3f, rate: f32, integration: Integration) {
    if rate <= 0.0 {
        return;
    }
    let is_free = !has(integration.flags, SOLVED);
    let time = integration.dt * select(1.0, max(share_of(*p), 1e-6), is_free);
    let own = decay_over(integration.drag, time);
    let total = decay_over(integration.drag + rate, time);
    let change = ((p.velocity - before) / integration.gain - before * rate) * total.gain;
    p.velocity = before + change * (integration.gain / own.gain);
    p.position += change * select(0.0, total.late - own.late, is_free);
}

// Without `has_formulas`, the compiler leaves the interpreter out.
fn apply_all(first: u32, has_formulas: bool) {
    for (var index = first; index < state.total; index += stride()) {
        if !takes_part(index, FORCED) {
            continue;
        }
        var p = fetch(index);
        let integration = integration_of(p.slot);
        let forces = forces_of(p.slot);
        let motion = motion_of(p.slot);
        let frame = frame_of(motion);
        p.distance += length(drift_of(p, motion, integration.dt)) * share_of(p);

        // The solver finds here what the forces did, and spreads that over its substeps.
        let is_free = !has(integration.flags, SOLVED);
        let before = p.velocity - p.carried * f32(is_free);
        p.carried = vec3(0.0);
        p.previous = select(before, p.position, is_free);
        // A newborn waits for the forces where it was born.
        if is_free && !has(p.flags, NEWBORN) {
            p.position = drift(p.position, before * integration.early, integration.early_dither);
        }
        p.velocity = before * integration.kept + integration.acceleration * integration.gain;
        let step = ForceStep(
            frame, forces.scale, init_of(p.slot).seed, integration.gain, before,
            select(0.0, integration.early, is_free), select(1.0, max(share_of(p), 1e-6), is_free),
            integration.dt,
        );
        // Its own forces and its fields' share one loop, so that the modules are compiled once.
        let place = point_out(frame, p.position);
        var fields = forces.fields;
        var nth = 0u;
        loop {
            var address = NONE;
            if nth == forces.first_steering {
                address = next_item(&fields, place, place, forces.layers);
                if address == NONE {
                    apply_field_drag(&p, before, take_field_drag(), integration);
                }
            }
            if address == NONE {
                if nth == forces.update.count {
                    break;
                }
                address = forces.update.start + nth * Force_WORDS;
                nth++;
            }
            let force = load_Force(address);
            if has_formulas && force.script != NONE {
                var seen = p;
                seen.velocity = before;
                seen.age = age_of(p);
                run_script(force.script, &seen, Around(share_of(p), 0.0, array<f32, 6>(), vec3(0.0)));
            }
            update_force(&p, force, step);
        }
        p.velocity = at_most(p.velocity, forces.max_speed);
        if is_free && has(p.flags, NEWBORN) {
            let decay = decay_of(p, integration);
            p.velocity = mix(before, p.velocity, decay.gain / integration.gain);
            p.position += before * decay.early;
        }
        store(index, p);
    }
}

@compute @workgroup_size(GROUP)
fn apply_forces(@builtin(global_invocation_id) id: vec3u) { apply_all(id.x, false); }

@compute @workgroup_size(GROUP)
fn apply_formulas(@builtin(global_invocation_id) id: vec3u) { apply_all(id.x, true); }
