//! A trail, as a ribbon that each particle emits.

use bevy::prelude::*;
use bevy_motes::{EffectEmitter, Inheritance, Look, Parent, Ribbon};

use super::source::Source;
use crate::{amount::short, draft::EmitterDraft};

/// The seconds that its trails reach back, if it has them.
pub(super) fn length(source: &Source) -> Option<f32> {
    source.node.ignore(&["trail_sections", "trail_section_subdivisions"]);
    let seconds = source.node.number("trail_lifetime", 0.3).max(0.01);
    source.node.is_on("trail_enabled").then_some(seconds)
}

/// Hides the particles, and returns the emitter that draws in their place.
pub(super) fn behind(
    head: &mut EmitterDraft,
    seconds: f32,
    ribbon: Ribbon,
    source: &Source,
) -> EffectEmitter {
    source.reading.approximate(
        "trail_enabled",
        "each trail is a flat ribbon along the path, in the colours that its particle had there",
    );
    let emitter = head.part.placement.name.clone();
    let mut trail = EmitterDraft::new(&format!("{emitter} trail"));
    (trail.rate, trail.lifetime, trail.size) =
        (short((8.0 / seconds).clamp(20.0, 60.0)), short(seconds).into(), 1.0.into());
    trail.make_room(source.node.number("amount", 8.0) * trail.rate * seconds);
    trail.part.parent = Parent::Along(Inheritance {
        emitter,
        color: true,
        size: true,
        over_life: true,
        ..default()
    });
    (trail.part.look, head.part.look) = (Look::Ribbon(ribbon), Look::Hidden);
    trail.finish()
}
