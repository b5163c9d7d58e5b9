//! Playing, stepping and scrubbing. It acts on every instance of the selected effect.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use motes_ecs::{PlayState, Playback};

use super::{actions::Action, backend};
use crate::{
    instances,
    state::{GizmoMode, Inspector},
    widgets::named,
};

pub(super) fn show(ui: &mut Ui, inspector: &mut Inspector, world: &mut World) {
    let roots = inspector
        .selected
        .map(|subject| instances::effect_roots(subject, world))
        .unwrap_or_default();
    let first = roots.first().and_then(|&root| world.get::<Playback>(root)).cloned();
    let mut changes: Vec<Box<dyn Fn(&mut Playback)>> = Vec::new();
    let shown = first.clone().unwrap_or_default();

    ui.add_enabled_ui(first.is_some(), |ui| {
        ui.horizontal(|ui| {
            let icon = if shown.state() == PlayState::Paused { "▶" } else { "⏸" };
            for (action, icon) in [
                (Action::Restart, "⏮"),
                (Action::PlayOrPause, icon),
                (Action::Step, "⏭"),
                (Action::Stop, "⏹"),
            ] {
                action.button(ui, Some(icon), inspector, world);
            }
            if let Some(time) = timeline(ui, shown.time()) {
                changes.push(Box::new(move |playback| {
                    playback.pause();
                    playback.seek(time);
                }));
            }
        });
    });
    ui.horizontal(|ui| {
        ui.add_enabled_ui(first.is_some(), |ui| {
            let mut speed = shown.speed;
            ui.label("Speed");
            let drag = egui::DragValue::new(&mut speed)
                .speed(0.01)
                .range(0.0..=100.0)
                .clamp_existing_to_range(false);
            if named(ui.add(drag.suffix("×")), "playback speed").changed() {
                changes.push(Box::new(move |playback| playback.speed = speed));
            }

            let (mut fixed, mut seed) = (shown.seed.is_some(), shown.seed.unwrap_or(0));
            let switch = ui
                .checkbox(&mut fixed, "Seed")
                .on_hover_text("With a seed, it plays the same way every time");
            let drag = egui::DragValue::new(&mut seed).speed(0.05).update_while_editing(false);
            let seed_box = named(ui.add_enabled(fixed, drag), "playback seed");
            if switch.changed() || seed_box.changed() {
                changes.push(Box::new(move |playback| playback.seed = fixed.then_some(seed)));
            }
        });
        let menu = egui::ComboBox::from_id_salt("gizmos")
            .selected_text(format!("Gizmos: {:?}", inspector.gizmos));
        let menu = menu.show_ui(ui, |ui| {
            for mode in [GizmoMode::Off, GizmoMode::Selected, GizmoMode::All] {
                ui.selectable_value(&mut inspector.gizmos, mode, format!("{mode:?}"));
            }
        });
        named(menu.response, "gizmos");
    });
    backend::show(ui, &roots, world);

    for &root in &roots {
        if let Some(mut playback) = world.get_mut::<Playback>(root) {
            for change in &changes {
                change(&mut playback);
            }
        }
    }
}

/// Returns the time that the user has scrubbed to.
fn timeline(ui: &mut Ui, now: f64) -> Option<f64> {
    let id = ui.id().with("length");
    let mut length: f64 = ui.data(|data| data.get_temp(id)).unwrap_or(10.0);
    let mut time = now;
    ui.spacing_mut().slider_width = ui.available_width() - 122.0;
    let slider = egui::Slider::new(&mut time, 0.0..=length).show_value(false).smart_aim(false);
    let slider = named(ui.add(slider.clamping(egui::SliderClamping::Never)), "timeline");
    ui.add_sized(
        [62.0, 18.0],
        egui::Label::new(egui::RichText::new(format!("{now:.2} s")).monospace()).truncate(),
    );
    let end = ui.add(egui::DragValue::new(&mut length).range(0.1..=600.0).speed(0.1).prefix("/ "));
    named(end, "timeline length").on_hover_text("The seconds that the timeline spans");
    ui.data_mut(|data| data.insert_temp(id, length));

    // A pointer that is held still seeks only once. The effect stops at a whole step, so the slider
    // would otherwise report a change in every frame.
    let last = ui.data_mut(|data| data.remove_temp::<f64>(slider.id));
    if slider.is_pointer_button_down_on() {
        ui.data_mut(|data| data.insert_temp(slider.id, time));
    }
    (slider.changed() && last != Some(time)).then_some(time.clamp(0.0, length))
}
