//! The dynamics of particles that act on each other: balls in contact, springs and cloth.
//!
//! Pools that interact form an [`Island`], which is stepped as a whole, in substeps. Contacts
//! between balls are warm-started soft impulses, as in Erin Catto's Box2D 3, which lets a pile come
//! to rest. Springs use velocity Verlet.
//! Cloth uses extended position-based dynamics (XPBD) with one pass in each
//! substep, after Macklin et al., "Small Steps in Physics Simulation".
//!
//! | Module | Holds |
//! |---|---|
//! | `island` | The island, and the list of its constraint sets |
//! | `sleep` | When an island at rest is skipped |
//! | `solver` | The bodies, the `ConstraintSet` trait and the substep loop |
//! | `contact` | The contacts of balls with each other and with colliders, and the sweeps of fast ones |
//! | `spring` | Springs between single particles |
//! | [`cloth`] | Cloth and rope, with constraint sets of their own |
//! | `spatial_hash` | The grid that finds overlapping spheres |

pub mod cloth;
mod contact;
mod island;
mod sleep;
mod solver;
mod spatial_hash;
mod spring;

pub use island::{Island, IslandMembers};
pub use solver::{
    ball_pool::BallPool,
    context::ParallelFor,
    counters::SolverCounters,
    forces::{SubstepForces, save_velocities},
    substep_count::usual_sizes,
};
pub use spring::{SpringEnd, SpringJoint};
