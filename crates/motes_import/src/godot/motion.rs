//! Forces, and the motions that are added to a particle's own.

use bevy::prelude::*;
use bevy_motes::{
    Shape, Space,
    force::{
        AddedVelocity, Attractor, Damping, Gravity, OrbitalVelocity, QuadraticDrag, RadialVelocity,
        SpeedLimit, Steer, Thrust, Vortex, Wind,
    },
    shape::{Circle, Fill, Sphere},
};

use super::source::{Processor, Source};
use crate::{
    amount::{Amount, short, short_vector},
    draft::{Dimensions, EmitterDraft},
};

pub(super) fn convert(source: &Source, draft: &mut EmitterDraft) {
    if source.is_local {
        draft.space = Space::Local;
    }
    // A sub-emitter has no place of its own, and its forces still centre on its node.
    let center =
        source.frame.rotation.inverse() * (source.frame.position - draft.part.placement.position);
    let center = if center.length() < 2e-3 { Vec3::ZERO } else { short_vector(center) };
    gravity(source, draft);
    accelerations(source, center, draft);
    turbulence(source, draft);
    orbit(source, center, draft);
    added_velocities(source, center, draft);
}

/// What turns one of its accelerations into the effect's.
fn acceleration_scale(source: &Source) -> f32 {
    source.pace * source.pace * source.space_scale()
}

fn gravity(source: &Source, draft: &mut EmitterDraft) {
    let scale = if source.is_local { source.frame.scale } else { Vec3::ONE };
    let gravity = source.gravity * scale * source.pace * source.pace;
    let acceleration = short_vector(if source.is_flat() { gravity.with_z(0.0) } else { gravity });
    if acceleration == Vec3::ZERO {
        return;
    }
    let Vec3 { x, y, z } = acceleration;
    let is_turned = source.is_local && source.frame.tilt() != Vec3::ZERO;
    draft.forces.push(if is_turned {
        Wind { x, y, z, space: Space::Local, ..default() }.into()
    } else {
        Gravity { acceleration }.into()
    });
}

fn accelerations(source: &Source, center: Vec3, draft: &mut EmitterDraft) {
    let scale = acceleration_scale(source);
    draft.add_force("acceleration", &source.amount("linear_accel").times(scale), |acceleration| {
        Thrust { acceleration }
    });
    draft.add_force("strength", &source.amount("radial_accel").times(-scale), |strength| {
        Attractor { strength, center, ..default() }
    });

    // In the plane it goes from +x toward +y, which on a screen is clockwise. In space it goes round the way up.
    let to_own = if source.is_local { Quat::IDENTITY } else { source.frame.rotation.inverse() };
    let faint = if source.processor == Processor::Gpu { Vec3::NEG_Y } else { Vec3::ZERO };
    let axis = if source.is_planar {
        Vec3::Z
    } else {
        short_vector(to_own * -source.gravity.normalize_or(faint))
    };
    let sense = if source.dimensions == Dimensions::Two {
        -source.handedness()
    } else {
        source.handedness()
    };
    let swirl = source.amount("tangential_accel").times(sense * scale);
    if axis != Vec3::ZERO {
        draft.add_force("strength", &swirl, |strength| Vortex {
            strength,
            center,
            axis,
            ..default()
        });
    }

    let damping = source.amount("damping");
    let damping = Amount { min: damping.min.max(0.0), max: damping.max.max(0.0), ..damping };
    if source.process.is_on("particle_flag_damping_as_friction") {
        draft.add_force(
            "coefficient",
            &damping.times(0.05 / source.space_scale()),
            |coefficient| QuadraticDrag { coefficient },
        );
    } else {
        draft.add_force("deceleration", &damping.times(scale), |deceleration| Damping {
            deceleration,
        });
    }
    if let Some(curve) = source.process.curve("velocity_limit_curve") {
        let limit = Amount { curve: Some(curve), ..(source.pace * source.space_scale()).into() };
        draft.add_force("speed", &limit, |speed| SpeedLimit { speed, rate: f32::INFINITY });
        source.reading.approximate(
            "velocity_limit_curve",
            "the speed over the limit is lost, and Godot keeps it for later",
        );
    }
}

/// In each step it turns the velocity some of the way toward the noise.
fn turbulence(source: &Source, draft: &mut EmitterDraft) {
    let process = &source.process;
    if process.is_on("turbulence_enabled") {
        let influence = source.range("turbulence_influence", 0.1);
        let rate = |share: f32| -(1.0 - share.clamp(0.0, 0.95)).ln() * source.step_rate();
        let rate = Amount {
            curve: process.curve("turbulence_influence_over_life"),
            ..Amount::between(rate(influence.min), rate(influence.max))
        };
        let frequency = 4.0
            * (1.0 - (process.number("turbulence_noise_scale", 9.0) / 10.0).max(0.0).powf(0.25));
        let size = short(source.space_scale() / frequency.abs().max(1e-3));
        let drift = process.vector("turbulence_noise_speed", Vec3::ZERO).length()
            + process.number("turbulence_noise_speed_random", 0.2).abs();
        let axes = if source.is_flat() { vec3(1.0, 1.0, 0.0) } else { Vec3::ONE };
        draft.add_force("rate", &rate, |rate| Steer {
            rate,
            size,
            change: short(drift.min(3.0)),
            axes,
        });
        source
            .reading
            .approximate("turbulence_enabled", "the noise is another, of the same size and pull");
        if !source.range("turbulence_initial_displacement", 0.0).is_zero() {
            source
                .reading
                .drop("turbulence_initial_displacement", "the noise does not move births");
        }
    }
    process.ignore_group("turbulence_");
}

/// It is in turns a second. In space it needs a curve, which has a part for each axis.
fn orbit(source: &Source, center: Vec3, draft: &mut EmitterDraft) {
    let rate = source.range("orbit_velocity", 0.0).times(360.0 * source.pace * source.handedness());
    let curves = source.process.curves("orbit_velocity_curve");
    if source.is_planar {
        let sense = if source.dimensions == Dimensions::Two { 1.0 } else { -1.0 };
        let rate = Amount { curve: curves.and_then(|[first, ..]| first), ..rate.times(sense) };
        draft.add_force("rate", &rate, |rate| OrbitalVelocity {
            rate,
            axis: Vec3::Z,
            center,
            ..default()
        });
    } else if source.processor == Processor::Gpu {
        let center = center + pivot(source);
        for (axis, curve) in Vec3::AXES.into_iter().zip(curves.into_iter().flatten()) {
            if curve.as_ref().is_some_and(|it| it.keys.iter().any(|key| key.value != 0.0)) {
                draft.add_force("rate", &Amount { curve, ..rate.clone() }, |rate| {
                    OrbitalVelocity { rate, axis, center, ..default() }
                });
            }
        }
    }
}

fn pivot(source: &Source) -> Vec3 {
    short_vector(
        source.y_up(source.process.vector("velocity_pivot", Vec3::ZERO)) * source.frame.scale,
    )
}

fn added_velocities(source: &Source, center: Vec3, draft: &mut EmitterDraft) {
    let (scale, pivot) = (source.pace * source.space_scale(), pivot(source));
    let outward = source.amount("radial_velocity").times(scale);
    draft.add_force("speed", &outward, |speed| RadialVelocity {
        speed,
        center: center + pivot,
        ..default()
    });
    // At the very centre, Godot picks a direction at random.
    if !outward.is_zero() && draft.shape == Shape::Point && center + pivot == Vec3::ZERO {
        let (radius, fill) = (0.001, Fill::Surface);
        draft.shape = if source.is_flat() {
            Circle { radius, fill, ..default() }.into()
        } else {
            Sphere { radius, fill, ..default() }.into()
        };
    }

    let speed = source.range("directional_velocity", 0.0).times(scale);
    let Some(curves) =
        source.process.curves("directional_velocity_curve").filter(|_| !speed.is_zero())
    else {
        return;
    };
    let signs = source.y_up(Vec3::ONE).to_array();
    let parts = ["x", "y", "z"].into_iter().zip(signs).zip(curves).take(if source.is_flat() {
        2
    } else {
        3
    });
    let parts = parts.filter(|(_, curve)| curve.is_some()).map(|((axis, sign), curve)| {
        let amount = Amount { curve, ..speed.times(sign) };
        // One draw serves all the axes.
        (
            axis,
            if speed.constant().is_some() {
                amount.varying()
            } else {
                amount.scaling(format!("{sign} * {}", speed.formula(3)).as_str().into())
            },
        )
    });
    let space = draft.space;
    draft.add_varying_force(AddedVelocity { space, ..default() }, parts);
}
