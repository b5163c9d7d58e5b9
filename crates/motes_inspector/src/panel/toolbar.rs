//! The top of the column, with the effect's name and the save and undo buttons, and the errors at its foot.

use bevy::{
    asset::{AssetLoadError, LoadState},
    prelude::*,
};
use bevy_egui::egui::{self, RichText, Ui};

use super::{actions::Action, file_menu};
use crate::{document::Subject, state::Inspector};

pub(super) fn show(ui: &mut Ui, inspector: &mut Inspector, world: &mut World) {
    ui.horizontal(|ui| {
        file_menu::show(ui, inspector, world);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for (action, icon) in [
                (Action::Redo, Some("⮫")),
                (Action::Undo, Some("⮪")),
                (Action::Revert, None),
                (Action::SaveAs, None),
                (Action::Save, None),
            ] {
                action.button(ui, icon, inspector, world);
            }
            let Some(document) = inspector.current() else { return };
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                let mark = if document.is_unsaved() { "• " } else { "" };
                let title = RichText::new(format!("{mark}{}", document.title)).size(16.0).strong();
                let place = document
                    .path()
                    .map_or("It has no file yet".into(), |it| it.display().to_string());
                ui.add(egui::Label::new(title).truncate()).on_hover_text(place);
            });
        });
    });
}

/// Draws any errors over the foot of `area`, so that nothing moves when one comes or goes.
pub(super) fn show_problems(
    ui: &mut Ui,
    area: egui::Rect,
    inspector: &mut Inspector,
    world: &World,
) {
    let ui = &mut ui.new_child(
        egui::UiBuilder::new().max_rect(area).layout(egui::Layout::bottom_up(egui::Align::LEFT)),
    );
    let subject = inspector.selected;
    let problems = match inspector.current() {
        Some(document) => [
            document.unreadable.clone(),
            document.error.as_ref().map(ToString::to_string),
            document.notice.clone(),
        ],
        None => [subject.and_then(|subject| load_failure(subject, world)), None, None],
    };
    for problem in problems.into_iter().flatten() {
        let color = ui.visuals().error_fg_color;
        egui::Frame::new()
            .fill(ui.visuals().panel_fill.lerp_to_gamma(color, 0.14))
            .inner_margin(5)
            .corner_radius(3)
            .show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.colored_label(color, problem);
            });
    }
}

/// Why an effect has never loaded.
fn load_failure(subject: Subject, world: &World) -> Option<String> {
    let Subject::Asset(id) = subject else { return None };
    let LoadState::Failed(error) = world.get_resource::<AssetServer>()?.load_state(id) else {
        return None;
    };
    Some(match &*error {
        AssetLoadError::AssetLoaderError(inner) => {
            inner.error().to_string().lines().next()?.to_owned()
        }
        other => other.to_string(),
    })
}
