//! How many substeps the contacts between balls need.
//!
//! A soft contact is a spring of stiffness m ω², where m is its effective mass and ω h is fixed. So
//! under a force F it overlaps by F h² / (m (ω h)²), and n substeps divide that by n². A contact's
//! load is F / (m r), for the smaller radius r. It is the same at any number of substeps.

use bevy_math::{DVec3, Vec3A};

use super::{
    narrow_phase::{COLLIDER_BIT, RangeContacts},
    packet::Softness,
};
use crate::dynamics::solver::{
    bodies::Bodies, buffers::clear_for, context::SolverContext, substep_count::SubstepDemand,
};

/// A contact at rest should overlap by at most this many radii.
const RESTING_OVERLAP: f32 = 0.12;
/// A heavy ball should sink at most this many radii into a light one that it runs into.
const IMPACT_OVERLAP: f32 = 0.25;
/// A chain of contacts in a pile carries up to about this many times the weight straight above it.
const CONCENTRATION: f32 = 3.0;

/// Gathers the worst of a step's contacts.
#[derive(Debug, Default)]
pub(super) struct Loads {
    /// The greatest load that a contact bore in the last step.
    measured: f32,
    /// The greatest load that one ball's own weight is about to put on a lighter one.
    predicted: f32,
    /// The substeps that the worst impact needs.
    impact: f32,
    /// How many contacts overlap by more than a radius.
    deep_overlaps: usize,
    /// Whether any ball touches something that it cannot move.
    is_supported: bool,
    /// For each ball, its number of contacts. It is empty if the masses are all much the same.
    contact_counts: Vec<u8>,
}

impl Loads {
    pub fn begin(&mut self, bodies: &Bodies, has_cloth: bool) {
        let inverse_masses = bodies.all.iter().map(|body| body.inverse_mass);
        let (least, most) = inverse_masses
            .fold((f32::MAX, 0.0f32), |(least, most), it| (least.min(it), most.max(it)));
        (self.measured, self.predicted, self.impact) = (0.0, 0.0, 0.0);
        self.deep_overlaps = 0;
        self.is_supported = has_cloth || least == 0.0;
        let count = if most > 2.0 * least { bodies.balls.len() } else { 0 };
        clear_for(&mut self.contact_counts, count);
        self.contact_counts.resize(count, 0);
    }

    /// Adds what a range's contacts bore in the last step, whose substeps were of `h` seconds.
    pub fn add_loads(&mut self, range: &RangeContacts, h: f32) {
        if h > 0.0 {
            self.measured = self.measured.max(range.max_load / h);
        }
        self.deep_overlaps += range.deep_overlaps;
        self.is_supported |= !range.surface_velocities.is_empty();
        if !self.contact_counts.is_empty() {
            for ball in range.contacts.iter().flat_map(|contact| [contact.a, contact.b]) {
                if let Some(count) = self.contact_counts.get_mut(ball as usize) {
                    *count = count.saturating_add(1);
                }
            }
        }
    }

    /// Adds the contacts at which a heavy ball presses a light one against something else. The load
    /// that such a contact has borne grows only as the heavy ball sinks in, which is too late.
    ///
    /// The heavy ball, of ρ effective masses, swings on the contact at about √(2 / ρ) radians in a
    /// substep. At a speed v it sinks by v h √(ρ / 2).
    pub fn add_mass_ratios(
        &mut self,
        range: &RangeContacts,
        bodies: &Bodies,
        step: &SolverContext,
    ) {
        if self.contact_counts.is_empty() || self.is_heap(bodies) {
            return;
        }
        for contact in range.contacts.iter().filter(|contact| contact.b & COLLIDER_BIT == 0) {
            let (a, b, normal) =
                (contact.a as usize, contact.b as usize, Vec3A::from(contact.normal));
            let is_a_heavier = bodies.all[a].inverse_mass < bodies.all[b].inverse_mass;
            let (heavy, light, normal) =
                if is_a_heavier { (a, b, normal) } else { (b, a, -normal) };
            let ratio = 1.0 + bodies.all[light].inverse_mass / bodies.all[heavy].inverse_mass;
            let radius = bodies.balls[a].radius.min(bodies.balls[b].radius);
            if self.contact_counts[light] < 2 || !ratio.is_finite() || radius <= 0.0 {
                continue;
            }
            let [speed, light_speed] = [heavy, light].map(|it| bodies.all[it].velocity.dot(normal));
            let travel = speed.min(speed - light_speed) * step.dt;
            if travel > contact.base_separation {
                let sinking = travel * (0.5 * ratio - 1.0).max(0.0).sqrt();
                self.impact = self.impact.max(sinking / (IMPACT_OVERLAP * radius));
            }
            if contact.base_separation < RESTING_OVERLAP * radius {
                let weight = ratio * bodies.balls[heavy].velocity_gain.dot(normal) / step.h;
                let share = weight / f32::from(self.contact_counts[heavy]);
                self.predicted = self.predicted.max(share / radius);
            }
        }
    }

    /// Whether many balls were born on top of each other. Nothing rests in such a heap until it has opened.
    fn is_heap(&self, bodies: &Bodies) -> bool {
        self.deep_overlaps > 8 + bodies.balls.len() / 8
    }

    pub fn demand(&self, bodies: &Bodies, step: &SolverContext, least: u32) -> SubstepDemand {
        if self.is_heap(bodies) {
            return SubstepDemand::default();
        }
        let substeps_for =
            |load: f32| step.dt * (load / (RESTING_OVERLAP * Softness::STIFFNESS)).sqrt();
        let mut load = self.measured.max(self.predicted);
        if substeps_for(load) > least as f32 {
            load = load.min(self.max_weight(bodies, step));
        }
        SubstepDemand { load: substeps_for(load), impact: self.impact }
    }

    /// The greatest load that the balls' weight can explain.
    ///
    /// Any more comes from a collider that crushes them, or from a heap that was born overlapping.
    /// Stiffer contacts would only raise that load further.
    fn max_weight(&self, bodies: &Bodies, step: &SolverContext) -> f32 {
        let balls = bodies.balls.iter().zip(&bodies.all);
        let balls = balls.filter(|(ball, body)| {
            ball.layers != 0 && ball.radius > 0.0 && body.inverse_mass > 0.0
        });
        let (mut count, mut center, mut gain) = (0.0f64, DVec3::ZERO, DVec3::ZERO);
        let (mut total_mass, mut min_mass, mut max_mass) = (0.0, f32::MAX, 0.0f32);
        let mut min_radius = f32::MAX;
        for (ball, body) in balls.clone() {
            let mass = 1.0 / body.inverse_mass;
            count += 1.0;
            center += ball.start.as_dvec3();
            gain += ball.velocity_gain.as_dvec3();
            total_mass += mass;
            (min_mass, max_mass) = (min_mass.min(mass), max_mass.max(mass));
            min_radius = min_radius.min(ball.radius);
        }
        let center = (center / count).as_vec3a();
        // Balls that fall together weigh nothing.
        let falling = if self.is_supported { Vec3A::ZERO } else { (gain / count).as_vec3a() };

        // The greatest acceleration, and the greatest of that times the depth along it.
        let (mut acceleration, mut head) = (0.0f32, 0.0f32);
        for (ball, _) in balls {
            let own = (ball.velocity_gain - falling) / step.h;
            acceleration = acceleration.max(own.length());
            head = head.max(2.0 * own.dot(ball.start - center).abs());
        }
        let column = max_mass * (acceleration + head / (2.0 * min_radius));
        let weight = (CONCENTRATION * column).min(total_mass * acceleration);
        weight * (2.0 / min_mass) / min_radius
    }
}
