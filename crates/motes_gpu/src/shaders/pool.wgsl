// The parts of a slot's `Pool` record, and the movement of its emitter.

#define_import_path motes_gpu::pool

#import motes_gpu::math::{IDENTITY, point_out}
#import motes_gpu::records::{
    Collision, Emission, EmitterMotion, ExtraRows, Forces, Init, Integration, Pool_WORDS,
    Pool_collision, Pool_emission, Pool_extra, Pool_forces, Pool_init, Pool_integration,
    Pool_motion, Pool_scripts, Pose, load_Collision, load_Emission, load_EmitterMotion, load_ExtraRows,
    load_Forces, load_Init, load_Integration,
}
#import motes_gpu::words::load_u32

fn integration_of(slot: u32) -> Integration { return load_Integration(slot * Pool_WORDS + Pool_integration); }
fn motion_of(slot: u32) -> EmitterMotion { return load_EmitterMotion(slot * Pool_WORDS + Pool_motion); }
fn forces_of(slot: u32) -> Forces { return load_Forces(slot * Pool_WORDS + Pool_forces); }
fn collision_of(slot: u32) -> Collision { return load_Collision(slot * Pool_WORDS + Pool_collision); }
fn emission_of(slot: u32) -> Emission { return load_Emission(slot * Pool_WORDS + Pool_emission); }
fn init_of(slot: u32) -> Init { return load_Init(slot * Pool_WORDS + Pool_init); }
fn extra_of(slot: u32) -> ExtraRows { return load_ExtraRows(slot * Pool_WORDS + Pool_extra); }
fn scripts_address(slot: u32) -> u32 { return load_u32(slot * Pool_WORDS + Pool_scripts); }

// The frame of a pool's positions and velocities.
fn frame_of(motion: EmitterMotion) -> Pose {
    if motion.is_local {
        return motion.end;
    }
    return IDENTITY;
}

// How far a point of the emitter's frame moves in the world in this step, and how fast.
fn shift_of(motion: EmitterMotion, point: vec3f) -> vec3f { return point_out(motion.end, point) - point_out(motion.start, point); }
fn velocity_of(motion: EmitterMotion, point: vec3f) -> vec3f { return shift_of(motion, point) * motion.measured + motion.given; }
