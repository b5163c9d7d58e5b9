//! Keeps cloths within the budget. A cloth is laid out whole, or else waits for room.

use bevy::prelude::*;
use motes_core::{effect::Cloth, particles::Particles};

use super::{emitter::EmitterState, state::OverBudget};
use crate::settings::MotesSettings;

pub(crate) fn admit_cloths(
    cloths: Query<
        (NameOrEntity, &Cloth, &Particles, Has<OverBudget>),
        Or<(Changed<Cloth>, With<OverBudget>)>,
    >,
    pools: Query<(&Particles, Option<&EmitterState>)>,
    settings: Res<MotesSettings>,
    mut has_warned: Local<bool>,
    mut commands: Commands,
) {
    let count_room = || {
        let heavy = pools.iter().filter(|(_, emitter)| emitter.is_none_or(EmitterState::is_heavy));
        settings.heavy_budget.saturating_sub(heavy.map(|(pool, _)| pool.len()).sum())
    };
    let mut room = None;
    for (name, cloth, pool, is_waiting) in &cloths {
        // One that is too large by itself is left to its own check, which names the field.
        let count = Some(cloth.shape.vertex_count()).filter(|&it| it <= Cloth::MAX_PARTICLES);
        let needed = (count.unwrap_or(0) as usize).saturating_sub(pool.len());
        let fits = needed == 0 || needed <= *room.get_or_insert_with(count_room);
        if fits {
            room = room.map(|room| room - needed);
            if is_waiting {
                commands.entity(name.entity).try_remove::<OverBudget>();
            }
        } else if !is_waiting {
            commands.entity(name.entity).try_insert(OverBudget);
            if !std::mem::replace(&mut *has_warned, true) {
                warn!(
                    "cloth {name} waits for room for {needed} particles: the game may have {} that \
                     are entities, `mutual` or cloth (`MotesSettings::heavy_budget`)",
                    settings.heavy_budget
                );
            }
        }
    }
}
