//! The constraint sets of a cloth. To add one, implement `set::ClothConstraintSet` in a new file,
//! and add it to `list`.

mod ball_contacts;
mod buckling;
mod candidate;
mod collider_contacts;
mod collider_response;
mod edges;
mod embedded;
mod face;
mod face_tree;
mod friction;
mod gaps;
pub(super) mod list;
mod pins;
mod self_contacts;
pub(super) mod set;
mod skin;
mod spans;
mod spot;
mod squeezes;
mod tethers;
mod wedges;
