//! Which constraint sets a cloth has, and their order.

use super::{
    ball_contacts::BallContacts, collider_contacts::ColliderContacts, edges::EdgeConstraints,
    pins::PinConstraints, self_contacts::SelfContacts, set::ClothConstraintSet,
    skin::SkinConstraints, spans::SpanConstraints, tethers::TetherConstraints,
};

/// The sets, in the order that they run in each phase.
///
/// Pins come first, because the others read the velocities and masses that they set. A later set
/// overrides an earlier one, so colliders come late, and a substep never ends inside one. Only a character's
/// skin overrides them, since it takes its cloth wherever it goes.
pub(crate) fn constraint_sets() -> Vec<Box<dyn ClothConstraintSet>> {
    vec![
        Box::new(PinConstraints),
        Box::new(SpanConstraints::default()),
        Box::new(EdgeConstraints::default()),
        Box::new(TetherConstraints::default()),
        Box::new(SelfContacts::default()),
        Box::new(BallContacts::default()),
        Box::new(ColliderContacts::default()),
        Box::new(SkinConstraints::default()),
    ]
}
