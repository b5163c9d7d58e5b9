//! The contact solver, which works on eight contacts at a time.

use std::f32::consts::TAU;

use bevy_math::Vec3;
use fearless_simd::f32x8;

use super::constraint::{Contact, Impulse};
use crate::{
    dynamics::solver::bodies::Body,
    simd::{eight::*, *},
};

/// The natural frequency of a contact, in cycles for each substep. A stiffer contact is unstable.
const FREQUENCY: f32 = 0.25;
/// The damping ratio of a contact. It is far above 1, so an overlap opens gently and does not ring.
const DAMPING_RATIO: f32 = 5.0;

/// The coefficients of a soft constraint, which acts as a damped spring that is integrated
/// implicitly (Catto, "Solver2D").
#[derive(Clone, Copy)]
pub(super) struct Softness {
    /// The speed of separation that is asked for, for each unit of overlap.
    bias_rate: f32,
    /// Scales the accumulated impulse. Below 1, the contact yields under load.
    mass_scale: f32,
}

impl Softness {
    /// At rest, a contact that bears a force F overlaps by F / (m ω²), with m its effective mass.
    /// This is ω² h².
    pub const STIFFNESS: f32 = TAU * FREQUENCY * TAU * FREQUENCY;

    /// A rigid contact that does not correct overlap.
    pub const RIGID: Self = Self { bias_rate: 0.0, mass_scale: 1.0 };

    /// With angular frequency ω and damping ratio ζ, the bias rate is ω / (2ζ + ωh), and the mass
    /// scale is a / (1 + a), where a = ωh (2ζ + ωh).
    pub fn new(h: f32) -> Self {
        let omega_h = TAU * FREQUENCY;
        let a = omega_h * (2.0 * DAMPING_RATIO + omega_h);
        Self { bias_rate: omega_h / (2.0 * DAMPING_RATIO + omega_h) / h, mass_scale: a / (1.0 + a) }
    }
}

/// Which contacts of a packet may apply an impulse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Solve {
    All,
    /// Only those that have a normal impulse already.
    Active,
}

/// Eight contacts that share no body, with a lane for each. An unused lane has no mass, and joins
/// the dummy body to itself.
#[derive(Debug, Clone, Default)]
#[repr(align(32))]
pub(super) struct Packet {
    /// The indices of the bodies `a`, and of the bodies `b`.
    pub bodies: [[u32; LANES]; 2],
    inverse_masses: [Stored; 2],
    normal: [Stored; 3],
    tangent_impulse: [Stored; 3],
    normal_impulse: Stored,
    base_separation: Stored,
    effective_mass: Stored,
    friction: Stored,
    /// A bit for each contact that has applied an impulse at any time in this step.
    pub touched: u8,
}

impl Packet {
    #[inline]
    pub fn empty(dummy_body: u32) -> Self {
        Self { bodies: [[dummy_body; LANES]; 2], ..Self::default() }
    }

    #[inline]
    pub fn set(
        &mut self,
        lane: usize,
        contact: &Contact,
        impulse: Impulse,
        inverse_masses: [f32; 2],
    ) {
        self.bodies[0][lane] = contact.a;
        self.bodies[1][lane] = contact.b;
        self.inverse_masses[0][lane] = inverse_masses[0];
        self.inverse_masses[1][lane] = inverse_masses[1];
        for axis in 0..3 {
            self.normal[axis][lane] = contact.normal[axis];
        }
        self.base_separation[lane] = contact.base_separation;
        self.effective_mass[lane] = contact.effective_mass;
        self.friction[lane] = contact.friction;
        self.set_impulse(lane, impulse);
    }

    #[inline]
    pub fn contact(&self, lane: usize) -> Contact {
        let [x, y, z] = &self.normal;
        Contact {
            normal: Vec3::new(x[lane], y[lane], z[lane]),
            a: self.bodies[0][lane],
            b: self.bodies[1][lane],
            base_separation: self.base_separation[lane],
            effective_mass: self.effective_mass[lane],
            friction: self.friction[lane],
        }
    }

    #[inline]
    pub fn impulse(&self, lane: usize) -> Impulse {
        let [x, y, z] = &self.tangent_impulse;
        Impulse { normal: self.normal_impulse[lane], tangent: Vec3::new(x[lane], y[lane], z[lane]) }
    }

    #[inline]
    pub fn set_impulse(&mut self, lane: usize, impulse: Impulse) {
        self.normal_impulse[lane] = impulse.normal;
        for axis in 0..3 {
            self.tangent_impulse[axis][lane] = impulse.tangent[axis];
        }
    }

    /// A bit for each contact that has a normal impulse.
    #[inline(always)]
    pub fn active<S: Simd>(&self, simd: S) -> u8 {
        f32x8::simd_from(simd, self.normal_impulse).simd_gt(0.0).to_bitmask() as u8
    }

    /// Applies the stored impulses again.
    #[inline(always)]
    pub fn warm_start<S: Simd>(&self, simd: S, bodies: &mut [Body]) {
        let normal_impulse = f32x8::simd_from(simd, self.normal_impulse);
        let impulse = Vec3x8::load(simd, &self.normal) * normal_impulse
            + Vec3x8::load(simd, &self.tangent_impulse);
        let velocities = self.velocities(simd, bodies);
        self.apply(simd, bodies, velocities, impulse);
    }

    /// One Gauss-Seidel iteration on the accumulated impulses.
    ///
    /// With m the effective mass, s the separation and vₙ the normal velocity, the normal impulse
    /// becomes λₙ = max(0, mass_scale × (λₙ - m (vₙ + bias_rate × s))). The tangent impulse becomes
    /// λₜ - m vₜ, which stops the sliding, clamped to the Coulomb cone |λₜ| ≤ μ λₙ.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        simd: S,
        bodies: &mut [Body],
        softness: Softness,
        h: f32,
        which: Solve,
    ) {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let normal = Vec3x8::load(simd, &self.normal);
        let old_tangent = Vec3x8::load(simd, &self.tangent_impulse);
        let old_normal = f32x8::simd_from(simd, self.normal_impulse);
        let mass = f32x8::simd_from(simd, self.effective_mass);
        let [a, b] = &self.bodies;
        let delta = Vec3x8::gather(simd, |lane| {
            bodies[b[lane] as usize].delta_position - bodies[a[lane] as usize].delta_position
        });
        let separation = f32x8::simd_from(simd, self.base_separation) + delta.dot(normal);
        let velocities = self.velocities(simd, bodies);
        let velocity = velocities[1] - velocities[0];
        let normal_velocity = velocity.dot(normal);

        // A speculative contact is rigid, and lets the bodies close by just their separation.
        let is_speculative = separation.simd_gt(0.0);
        let bias_rate = is_speculative.select(one / h, one * softness.bias_rate);
        let mass_scale = is_speculative.select(one, one * softness.mass_scale);
        let unclamped = old_normal - mass * (normal_velocity + separation * bias_rate);
        let mut new_normal = max(mass_scale * unclamped, zero);
        if which == Solve::Active {
            new_normal = old_normal.simd_gt(0.0).select(new_normal, zero);
        }

        let sticking = old_tangent - (velocity - normal * normal_velocity) * mass;
        let max_friction = f32x8::simd_from(simd, self.friction) * new_normal;
        let new_tangent =
            sticking * min(max_friction / (sticking.dot(sticking).sqrt() + 1e-30), one);

        let change = normal * (new_normal - old_normal) + (new_tangent - old_tangent);
        self.apply(simd, bodies, velocities, change);
        self.normal_impulse = new_normal.to_array();
        self.tangent_impulse = new_tangent.stored();
    }

    /// The velocities of the bodies `a`, and of the bodies `b`.
    #[inline(always)]
    fn velocities<S: Simd>(&self, simd: S, bodies: &[Body]) -> [Vec3x8<S>; 2] {
        let [a, b] = &self.bodies;
        [
            Vec3x8::gather(simd, |lane| bodies[a[lane] as usize].velocity),
            Vec3x8::gather(simd, |lane| bodies[b[lane] as usize].velocity),
        ]
    }

    /// Gives `impulse` to the bodies `b`, and its opposite to the bodies `a`.
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        simd: S,
        bodies: &mut [Body],
        [a, b]: [Vec3x8<S>; 2],
        impulse: Vec3x8<S>,
    ) {
        let a = (a - impulse * self.inverse_masses[0].simd_into(simd)).vectors();
        let b = (b + impulse * self.inverse_masses[1].simd_into(simd)).vectors();
        for lane in 0..LANES {
            bodies[self.bodies[0][lane] as usize].velocity = a[lane];
            bodies[self.bodies[1][lane] as usize].velocity = b[lane];
        }
    }
}
