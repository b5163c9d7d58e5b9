//! Particles that are entities. Each is a view of a particle in a pool, so that every kernel is
//! written once, over columns.

mod copy;
pub(crate) mod hand_spawned;
mod key_index;
pub(crate) mod list;
mod particle;
pub(crate) mod place;
pub(crate) mod sync;

pub use self::particle::{EmittedBy, Particle};
pub(crate) use self::{list::ParticleEntities, particle::ParticleRef};
