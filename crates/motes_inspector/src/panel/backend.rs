//! Shows where the selected effect is simulated, and switches it. The file is not changed.

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use motes_core::effect::Backend;
use motes_ecs::{BackendStatus, PlayState, Playback};

/// After a switch, a paused effect is simulated again up to its time, or this many seconds if less.
const MAX_REPLAY: f64 = 20.0;

pub(super) fn show(ui: &mut Ui, roots: &[Entity], world: &mut World) {
    let Some(&status) = roots.first().and_then(|&root| world.get::<BackendStatus>(root)) else {
        return;
    };
    let is_switched = roots.iter().any(|&root| world.get::<Backend>(root).is_some());
    ui.label("Runs on")
        .on_hover_text("For the running instances. The effect's `backend` is what is saved");
    for (backend, name) in [(Backend::Cpu, "CPU"), (Backend::Gpu, "GPU")] {
        if ui.selectable_label(status.running() == backend, name).clicked() {
            for &root in roots {
                switch(world.entity_mut(root), backend);
            }
        }
    }
    if is_switched && ui.small_button("As saved").clicked() {
        for &root in roots {
            world.entity_mut(root).remove::<Backend>();
        }
    }
}

pub(super) fn explain(ui: &mut Ui, roots: &[Entity], world: &World) {
    if let Some(why) = roots.first().and_then(|&root| world.get::<BackendStatus>(root)?.fallback())
    {
        ui.colored_label(ui.visuals().warn_fg_color, format!("Not on the GPU, since {why}."));
    }
}

fn switch(mut root: EntityWorldMut, backend: Backend) {
    let playback = root.insert(backend).get_mut::<Playback>();
    if let Some(mut playback) = playback.filter(|it| it.state() == PlayState::Paused) {
        let time = playback.time().min(MAX_REPLAY);
        playback.seek(time);
    }
}
