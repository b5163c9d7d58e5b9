//! Modules: the behaviours that an effect lists. Each is one folder with `settings.rs`, its SIMD
//! kernel in `kernel.rs`, and the same kernel for the GPU in `kernel.wgsl`.

#[macro_use]
mod registry;
mod kernel;
mod lanes;
mod start;
mod uniform;
mod volume;

pub use self::{
    kernel::{ForceContext, ForceKind, ForceModule, Table},
    uniform::{Decay, UniformForces},
    volume::FieldVolume,
};
pub(crate) use self::{
    lanes::ForcePass,
    start::{BLOCK, BlockStart},
};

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
}
