//! Playing, stepping and scrubbing. It acts on every instance of the selected effect.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use motes_ecs::{PlayState, Playback};

use super::{
    actions::Action,
    backend,
    lanes::{self, Ruler},
};
use crate::{
    instances,
    state::{GizmoMode, Inspector},
    widgets::named,
};

/// `beside` adds to its second row. Returns the timeline's scale.
pub(super) fn show(
    ui: &mut Ui,
    inspector: &mut Inspector,
    world: &mut World,
    beside: impl FnOnce(&mut Ui),
) -> Ruler {
    let roots = inspector
        .selected
        .map(|subject| instances::effect_roots(subject, world))
        .unwrap_or_default();
    let first = roots.first().and_then(|&root| world.get::<Playback>(root)).cloned();
    let mut changes: Vec<Box<dyn Fn(&mut Playback)>> = Vec::new();
    let shown = first.clone().unwrap_or_default();
    // The span holds still during a drag, or a bar would run away from the pointer.
    let (id, is_held) = (ui.id().with("span held"), ui.input(|it| it.pointer.any_down()));
    let held = ui.data(|data| data.get_temp(id)).filter(|_| is_held);
    let span =
        held.or(inspector.current().map(|it| lanes::span_of(it.current.effect()))).unwrap_or(10.0);
    ui.data_mut(|data| data.insert_temp(id, span));
    let mut ruler = Ruler { across: ui.max_rect().x_range(), span, now: shown.time() as f32 };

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
            if let Some(time) =
                timeline(ui, shown.time(), &mut ruler, egui::Id::new(inspector.selected))
            {
                changes.push(Box::new(move |playback| {
                    playback.pause();
                    playback.seek(time);
                }));
            }
        });
    });
    ui.horizontal_wrapped(|ui| {
        beside(ui);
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
        backend::show(ui, &roots, world);
    });
    backend::explain(ui, &roots, world);

    for &root in &roots {
        if let Some(mut playback) = world.get_mut::<Playback>(root) {
            for change in &changes {
                change(&mut playback);
            }
        }
    }
    ruler
}

/// Returns the time that the user has scrubbed to.
fn timeline(ui: &mut Ui, now: f64, ruler: &mut Ruler, effect: egui::Id) -> Option<f64> {
    // The span fits the effect until the user sets it, and holds still during a drag.
    let (id, is_dragging) = (effect.with("span"), ui.input(|it| it.pointer.any_down()));
    let kept: Option<(f64, bool)> =
        ui.data(|data| data.get_temp(id)).filter(|&(_, is_set)| is_set || is_dragging);
    let (mut length, is_set) = kept.unwrap_or((ruler.span.into(), false));
    let mut time = now;
    ui.spacing_mut().slider_width = ui.available_width() - 122.0;
    let slider = egui::Slider::new(&mut time, 0.0..=length).show_value(false).smart_aim(false);
    let slider = named(ui.add(slider.clamping(egui::SliderClamping::Never)), "timeline");
    ui.add_sized(
        [62.0, 18.0],
        egui::Label::new(egui::RichText::new(format!("{now:.2} s")).monospace()).truncate(),
    );
    let end = ui.add(egui::DragValue::new(&mut length).range(0.1..=600.0).speed(0.1).prefix("/ "));
    let end = named(end, "timeline length").on_hover_text("The seconds that the timeline spans");
    ui.data_mut(|data| data.insert_temp(id, (length, is_set || end.changed())));
    (ruler.across, ruler.span) =
        (slider.rect.x_range().shrink(slider.rect.height() / 2.5), length as f32);

    // A pointer that is held still seeks only once. The effect stops at a whole step, so the slider
    // would otherwise report a change in every frame.
    let last = ui.data_mut(|data| data.remove_temp::<f64>(slider.id));
    if slider.is_pointer_button_down_on() {
        ui.data_mut(|data| data.insert_temp(slider.id, time));
    }
    (slider.changed() && last != Some(time)).then_some(time.clamp(0.0, length))
}
