//! Shows where the selected effect is simulated, and switches it. The file is not changed.

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use motes_core::effect::Backend;
use motes_ecs::{BackendStatus, PlayState, Playback};

/// A paused effect is simulated again up to its moment, and for at most this many seconds.
const MAX_REPLAY: f64 = 20.0;

pub(super) fn show(ui: &mut Ui, players: &[Entity], world: &mut World) {
    let Some(&status) = players.first().and_then(|&player| world.get::<BackendStatus>(player))
    else {
        return;
    };
    let is_switched = players.iter().any(|&player| world.get::<Backend>(player).is_some());
    ui.horizontal(|ui| {
        ui.label("Runs on")
            .on_hover_text("For the running instances. The effect's `backend` is what is saved");
        for (backend, name) in [(Backend::Cpu, "CPU"), (Backend::Gpu, "GPU")] {
            if ui.selectable_label(status.running() == backend, name).clicked() {
                players.iter().for_each(|&player| switch(world.entity_mut(player), backend));
            }
        }
        if is_switched && ui.small_button("As saved").clicked() {
            players.iter().for_each(|&player| _ = world.entity_mut(player).remove::<Backend>());
        }
    });
    if let Some(why) = status.fallback() {
        ui.colored_label(ui.visuals().warn_fg_color, format!("Not on the GPU, since {why}."));
    }
}

fn switch(mut player: EntityWorldMut, backend: Backend) {
    let playback = player.insert(backend).get_mut::<Playback>();
    if let Some(mut playback) = playback.filter(|it| it.state() == PlayState::Paused) {
        let time = playback.time().min(MAX_REPLAY);
        playback.seek(time);
    }
}
