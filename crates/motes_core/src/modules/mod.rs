//! Modules: the behaviours that an effect lists. Each is one folder with `settings.rs`, its SIMD
//! kernel in `kernel.rs`, and the same kernel for the GPU in `kernel.wgsl`.

#[macro_use]
mod registry;
pub mod arguments;
mod kernel;
mod lanes;
mod start;
mod uniform;
mod volume;

pub use self::{
    kernel::{ForceContext, ForceKind, ForceModule, Table, Target},
    uniform::{Decay, UniformForces},
    volume::FieldVolume,
};
pub(crate) use self::{lanes::ForcePass, start::Start};

// Each line is `Variant(Settings) in folder`, and its comment is the variant's help text.
forces! {
    /// A constant acceleration.
    Gravity(Gravity) in gravity,
    /// An acceleration that can gust.
    Wind(Wind) in wind,
    /// Slows particles in proportion to their speed.
    Drag(Drag) in drag,
    /// Pulls toward a point.
    Attractor(Attractor) in attractor,
    /// Swirls about an axis.
    Vortex(Vortex) in vortex,
    /// Perlin noise, which gathers and scatters particles.
    Turbulence(Noise) in turbulence,
    /// The curl of Perlin noise, which swirls particles without gathering them.
    Curl(Noise) in curl,
    /// A wave that travels outward from a point.
    Ripple(Ripple) in ripple,
    /// Follows a 3D texture.
    VectorField(VectorField) in vector_field,
    /// Keeps each particle at its birthplace plus a smooth offset of its own.
    Wander(Wander) in wander,
    /// Slows particles at a constant rate until they stop.
    Damping(Damping) in damping,
    /// Speeds particles up along their own velocity, or slows them.
    Thrust(Thrust) in thrust,
    /// Slows particles in proportion to the square of their speed, as air does.
    QuadraticDrag(QuadraticDrag) in quadratic_drag,
    /// Slows the particles that are over a speed toward it.
    SpeedLimit(SpeedLimit) in speed_limit,
    /// Turns particles along curl noise, and leaves their speed as it is.
    Steer(Steer) in steer,
    /// Homes in on a point or a target, and can slow to arrive there.
    Seek(Seek) in seek,
    /// Moves particles at a velocity, beside their own.
    Velocity(AddedVelocity) in velocity,
    /// Carries particles round an axis, each at its own radius.
    Orbit(OrbitalVelocity) in orbit,
    /// Moves particles away from a point, or toward it.
    Radial(RadialVelocity) in radial,
}

impl From<settings::AddedVelocity> for Force {
    fn from(settings: settings::AddedVelocity) -> Self {
        Self::Velocity(settings)
    }
}

impl From<settings::OrbitalVelocity> for Force {
    fn from(settings: settings::OrbitalVelocity) -> Self {
        Self::Orbit(settings)
    }
}

impl From<settings::RadialVelocity> for Force {
    fn from(settings: settings::RadialVelocity) -> Self {
        Self::Radial(settings)
    }
}
